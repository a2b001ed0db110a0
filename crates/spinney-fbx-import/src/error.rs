use spinney_fbx::{Location, Record};

/// Why a file gives no scene.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes are not sound FBX.
    #[error(transparent)]
    Syntax(#[from] spinney_fbx::Error),
    /// A record is sound, but what it says is impossible.
    #[error("{location}, in {path}: {cause}")]
    #[non_exhaustive]
    Content {
        /// Where the record is.
        location: Location,
        /// The names of the records down to it.
        path: String,
        /// What is impossible.
        cause: String,
    },
    /// The file ends between two of its sections.
    #[error("the file is cut short: it has no {section} section")]
    MissingSection {
        /// The first section that is absent.
        section: &'static str,
    },
}

impl Error {
    pub(crate) fn at(record: Record<'_>, cause: String) -> Self {
        Self::Content { location: record.location(), path: record.path(), cause }
    }
}
