/// A path that cannot be used, or a folder that cannot be listed.
#[derive(Debug, thiserror::Error)]
#[error("{path}: {kind}")]
#[non_exhaustive]
pub struct Error {
    /// The path at fault.
    pub path: String,
    /// What is wrong with it.
    pub kind: ErrorKind,
}

/// The cause of an [`Error`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The path names no file.
    #[error("the path is empty")]
    Empty,
    /// The path starts with a slash or a drive.
    #[error("the path is absolute, but must be relative to the mod's folder")]
    Absolute,
    /// The path has more `..` than folders.
    #[error("the path leaves the mod's folder")]
    Escapes,
    /// A name on disk has no spelling as an [`AssetPath`](crate::AssetPath).
    #[error("the name is not UTF-8, or holds a backslash; rename it")]
    UnportableName,
    /// A folder could not be read.
    #[error("cannot list the folder: {0}")]
    List(std::io::ErrorKind),
}
