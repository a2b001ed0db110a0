use std::io;
use std::path::{Path, PathBuf};

/// A file in the output folder or the cache that could not be kept in order.
#[derive(Debug, thiserror::Error)]
#[error("{}: {kind}", path.display())]
#[non_exhaustive]
pub struct Error {
    /// The file or folder at fault.
    pub path: PathBuf,
    /// What went wrong.
    pub kind: ErrorKind,
}

/// The cause of an [`Error`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The system refused to read it.
    #[error("cannot read: {0}")]
    Read(io::Error),
    /// The system refused to create or change it.
    #[error("cannot write: {0}")]
    Write(io::Error),
    /// The system refused to delete it.
    #[error("cannot remove: {0}")]
    Remove(io::Error),
    /// A product's path is absolute, holds `..`, or lies in the state folder.
    #[error("a product must lie inside the output folder, and outside `.spinney`")]
    ProductPath,
    /// Two products have one path.
    #[error("this is already a product of {0}")]
    ProductClash(String),
    /// The store or the cache was opened for reading only.
    #[error("was opened for reading only")]
    ReadOnly,
    /// An entry of a cache fails its checksums.
    #[error("is damaged")]
    Damaged,
    /// A job's summary has no JSON form.
    #[error("cannot record the job: {0}")]
    Summary(serde_json::Error),
}

impl Error {
    pub(crate) fn new(path: impl Into<PathBuf>, kind: ErrorKind) -> Self {
        Self { path: path.into(), kind }
    }

    pub(crate) fn at<E>(path: &Path, kind: fn(E) -> ErrorKind) -> impl FnOnce(E) -> Self {
        move |cause| Self::new(path, kind(cause))
    }
}
