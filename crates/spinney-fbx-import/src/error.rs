use spinney_fbx::{Location, Record};
use spinney_scene::LimitExceeded;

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
    /// The file asks for more than the limits allow.
    #[error("{}{excess}", place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default())]
    #[non_exhaustive]
    Limit {
        /// The location and the path of the record at fault, unless it is the whole file.
        place: Option<String>,
        /// Which limit.
        excess: LimitExceeded,
    },
    /// The file ends between two of its sections.
    #[error("the file is cut short: it has no {section} section")]
    #[non_exhaustive]
    MissingSection {
        /// The first section that is absent.
        section: &'static str,
    },
}

impl Error {
    pub(crate) fn at(record: Record<'_>, cause: String) -> Self {
        Self::Content { location: record.location(), path: record.path(), cause }
    }

    pub(crate) fn limit_at(record: Record<'_>, excess: LimitExceeded) -> Self {
        Self::Limit { place: Some(format!("{}, in {}", record.location(), record.path())), excess }
    }
}

impl From<LimitExceeded> for Error {
    fn from(excess: LimitExceeded) -> Self {
        Self::Limit { place: None, excess }
    }
}
