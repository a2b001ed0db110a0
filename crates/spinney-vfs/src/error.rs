use std::path::Path;

/// A path that cannot be used, or a root that cannot be read.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{path}: {kind}")]
#[non_exhaustive]
pub struct Error {
    /// The path at fault.
    pub path: String,
    /// What is wrong with it.
    pub kind: ErrorKind,
}

impl Error {
    pub(crate) fn at(path: &Path, kind: ErrorKind) -> Self {
        Self { path: path.display().to_string(), kind }
    }
}

/// The cause of an [`Error`].
#[derive(Debug, Clone, thiserror::Error)]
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
    #[error("the name is not UTF-8, holds a backslash, or is one that Windows reserves; rename it")]
    UnportableName,
    /// A folder could not be read.
    #[error("cannot list the folder: {0}")]
    List(std::io::ErrorKind),
    /// An archive or a `gameinfo.gi` could not be read.
    #[error("cannot read: {0}")]
    Read(std::io::ErrorKind),
    /// A VPK archive is damaged, or of another kind.
    #[error("cannot use the archive: byte {offset}: {message}")]
    #[non_exhaustive]
    Archive {
        /// From the start of the file.
        offset: usize,
        /// What is wrong there.
        message: String,
    },
    /// KeyValues text breaks its format.
    #[error("line {line}: {message}")]
    #[non_exhaustive]
    Syntax {
        /// Counted from 1.
        line: usize,
        /// What is wrong there.
        message: String,
    },
    /// A `gameinfo.gi` names no roots.
    #[error("there is no `SearchPaths` block in a `FileSystem` block")]
    NoSearchPaths,
    /// A symbolic link in CONTENT leads out of every root.
    #[error(
        "this link leads out of the project's folders, and is not followed; to allow it, add the folder that it leads to after the first of `content`"
    )]
    LinkOutside,
    /// A root has these files, which are one file on Windows or macOS.
    #[error("`{}` differ only in letter case or in how accents are stored; keep one", .0.join("` and `"))]
    Clash(Vec<String>),
}
