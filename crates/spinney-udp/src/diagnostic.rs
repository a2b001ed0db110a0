use std::fmt;

use serde::{Deserialize, Serialize};

use crate::key::MAX_NAME_BYTES;

/// Something wrong with a source, for the person who can mend it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether the source can still be built.
    pub severity: Severity,
    /// The name of the node that it concerns, if it concerns one.
    pub node: Option<String>,
    /// What was found, and what to do.
    pub message: String,
}

/// How bad a [`Diagnostic`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Severity {
    /// The source is built, perhaps not as meant.
    Warning,
    /// The source is not built.
    Error,
}

impl Diagnostic {
    /// A warning about the whole source.
    pub fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, node: None, message: message.into() }
    }

    /// An error about the whole source.
    pub fn error(message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, ..Self::warning(message) }
    }

    /// The same diagnostic, about one node. A name of over 1024 bytes is cut short.
    #[must_use]
    pub fn at_node(self, name: impl Into<String>) -> Self {
        Self { node: Some(abridged(&name.into())), ..self }
    }

    /// Whether it stops the source from being built.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// One name may stand in any number of messages.
pub(crate) fn abridged(name: &str) -> String {
    let (start, rest) = name.split_at(name.floor_char_boundary(MAX_NAME_BYTES));
    format!("{start}{}", if rest.is_empty() { "" } else { "…" })
}

impl From<spinney_scene::Warning> for Diagnostic {
    fn from(warning: spinney_scene::Warning) -> Self {
        Self { node: warning.node, ..Self::warning(warning.message) }
    }
}

/// Shows the node and the message, without the severity.
impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(node) = &self.node {
            write!(formatter, "node {node:?}: ")?;
        }
        formatter.write_str(&self.message)
    }
}
