/// What a [`Build`](crate::Build) is doing. Its threads report at once.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress<'a> {
    /// Another build has the output folder, and this one waits for it to end.
    Waiting,
    /// There are this many sources.
    Found(usize),
    /// This source is stale, and its build begins.
    Building(&'a str),
    /// A shared texture is being made of this picture, or of one that this source embeds.
    Texture(&'a str),
    /// This source is done with, whatever its [status](crate::Status).
    Finished(&'a str),
}
