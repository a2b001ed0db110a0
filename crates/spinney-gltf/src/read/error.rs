//! Why a file cannot be read.

use std::io;

use spinney_scene::LimitExceeded;

/// Where a glTF file is unsound, and how.
#[derive(Debug, thiserror::Error)]
#[error("{place}: {kind}")]
#[non_exhaustive]
pub struct ReadError {
    /// A JSON path such as `meshes[0].primitives[1]`, a line and column, or a byte offset.
    pub place: String,
    /// The cause.
    pub kind: ReadErrorKind,
}

/// The causes of a [`ReadError`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say what each variant and field is")]
pub enum ReadErrorKind {
    #[error("the file is cut short")]
    Truncated,
    #[error("invalid JSON: {message}")]
    Json { message: String },
    #[error("glTF version {found:?} is not supported; export version 2")]
    Version { found: String },
    #[error("the file requires {}, which spinney cannot read; export without it", names.join(" and "))]
    RequiredExtensions { names: Vec<String> },
    #[error("{key:?} is missing")]
    Missing { key: &'static str },
    #[error("expected {expected}, found {found}")]
    Unexpected { expected: String, found: String },
    #[error("there is no entry {index} among the {count} {list}")]
    Index { index: usize, count: usize, list: &'static str },
    #[error("needs {needed} bytes, and its data has {available}")]
    OutOfBounds { needed: usize, available: usize },
    #[error("the data URI is not valid base64")]
    DataUri,
    #[error("the {codec} data is damaged: {cause}")]
    Compressed { codec: &'static str, cause: String },
    #[error("buffer {path:?} was not found")]
    BufferNotFound { path: String },
    #[error("buffer {path:?} cannot be read: {cause}")]
    BufferUnreadable { path: String, cause: io::Error },
    #[error("node {node} already has a parent")]
    SecondParent { node: usize },
    #[error("the node is its own ancestor")]
    Cycle,
    #[error(transparent)]
    Limit(LimitExceeded),
}

impl ReadErrorKind {
    pub(super) fn unexpected(expected: impl ToString, found: impl ToString) -> Self {
        Self::Unexpected { expected: expected.to_string(), found: found.to_string() }
    }
}
