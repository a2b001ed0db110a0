use std::path::PathBuf;
use std::{fmt, io};

use crate::Diagnostic;

/// Why nothing could be built. The failure of one source in a build is part of its report.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub struct Error {
    /// The file or folder at fault.
    pub path: PathBuf,
    /// What is wrong with it.
    pub kind: ErrorKind,
}

/// The cause of an [`Error`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// It is missing, or the system refused.
    #[error("cannot read: {0}")]
    Read(io::Error),
    /// The folder that linked files were to be confined to cannot be used.
    #[error("cannot confine linked files to it: {0}")]
    Confine(std::io::ErrorKind),
    /// A settings file breaks its format.
    #[error("line {line}: {message}")]
    #[non_exhaustive]
    Settings {
        /// Counted from 1.
        line: usize,
        /// What is wrong there.
        message: String,
    },
    /// Products would be taken for sources.
    #[error("the output folder is the content folder; choose another, which may be inside it")]
    OutputIsContent,
    /// The output folder is in the content folder and has this source, which builds would skip.
    #[error("holds the source {0}, so it cannot be the output folder; choose another")]
    OutputHoldsSource(String),
    /// The products of this source would land in the content folder.
    #[error("would put the products of {0} in the content folder; choose another output folder")]
    OutputAmongSources(String),
    /// A depfile would take the place of a file that the same run reads or writes.
    #[error("is one of the model's own files, so it cannot be the depfile")]
    DepfileInUse,
    /// The output folder was built from this other content folder.
    #[error(
        "holds the products of another content folder, {}; choose another output folder, or \
         pass --force to remove them",
        .0.display()
    )]
    OutputOfOtherContent(PathBuf),
    /// The content folder has no sources, and is not the one that had this many.
    #[error(
        "has no models, where the last build had {0}; check that it is the right folder and is \
         mounted, or pass --force to remove their products"
    )]
    NoSources(usize),
    /// It is not one of the project's sources.
    #[error("is not in the content folder, {}", .0.display())]
    OutsideContent(PathBuf),
    /// It is no model of the content folder.
    #[error("is no source in {}; for the sources that depend on it, use --reverse", .0.display())]
    NoSource(PathBuf),
    /// The caller stopped the build.
    #[error("the build was stopped")]
    Stopped,
    /// It is a script, and no builder can run one.
    #[error(
        "this program cannot run Python scripts; install spinney's Python package, and run the same command as `python -m spinney`"
    )]
    Script,
    /// The output folder or the cache cannot be kept.
    #[error("{0}")]
    Output(spinney_deps::ErrorKind),
    /// The cache is a bucket that cannot be asked, for this cause.
    #[error("{0}")]
    Bucket(String),
    /// A farm has no cache to put its products in.
    #[error("a farm hands its products over through the cache; name one that may be written to")]
    FarmWithoutCache,
    /// The system gave no threads to build on.
    #[error("cannot start the build's threads: {0}")]
    Threads(String),
    /// A model has these errors.
    #[error("{}", .0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("; "))]
    Source(Vec<Diagnostic>),
}

impl Error {
    pub(crate) fn new(path: impl Into<PathBuf>, kind: ErrorKind) -> Self {
        Self { path: path.into(), kind }
    }
}

impl From<spinney_deps::Error> for Error {
    fn from(fault: spinney_deps::Error) -> Self {
        Self::new(fault.path, ErrorKind::Output(fault.kind))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.path.display(), self.kind)
    }
}
