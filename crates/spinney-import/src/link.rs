//! Where a model's linked files come from.

use std::io;
use std::path::PathBuf;

/// A file that a model names.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Link<'a> {
    /// What the file is needed as.
    pub kind: LinkKind,
    /// The paths that the model gives for it, as written, a relative one first. They are
    /// untrusted, may use either slash, and may come from another machine.
    pub paths: &'a [String],
}

/// What a linked file is needed as.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum LinkKind {
    /// An image. The model loads without it.
    Texture,
    /// The geometry of a glTF file. The model does not load without it.
    Buffer,
}

/// Finds the files that a model links. A closure will do.
pub trait LinkedFiles {
    /// The file's bytes, or `None` if it is nowhere to be found.
    fn read(&mut self, link: Link<'_>) -> io::Result<Option<Vec<u8>>>;

    /// One name for the file that [`read`](Self::read) would give, if that is known. A texture
    /// that goes by many paths is then read once.
    fn identify(&mut self, _link: Link<'_>) -> Option<PathBuf> {
        None
    }
}

impl<F: FnMut(Link<'_>) -> io::Result<Option<Vec<u8>>>> LinkedFiles for F {
    fn read(&mut self, link: Link<'_>) -> io::Result<Option<Vec<u8>>> {
        self(link)
    }
}
