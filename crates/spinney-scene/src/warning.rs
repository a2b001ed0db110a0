use std::fmt;

/// A flaw that was worked around, or something that was left out.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    /// What sort of flaw it is.
    pub kind: WarningKind,
    /// The name of the node that it concerns, if it concerns one.
    pub node: Option<String>,
    /// What was found, and what was done about it.
    pub message: String,
}

/// The sorts of [`Warning`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WarningKind {
    /// The input breaks its format's rules, and a sensible value stands in.
    Repaired,
    /// The input holds something that the result cannot.
    Unsupported,
    /// A linked file was not found or could not be read.
    MissingFile,
}

impl Warning {
    /// A warning about the whole file.
    pub fn new(kind: WarningKind, message: impl Into<String>) -> Self {
        Self { kind, node: None, message: message.into() }
    }

    /// The same warning, about one node.
    #[must_use]
    pub fn at_node(self, name: impl Into<String>) -> Self {
        Self { node: Some(name.into()), ..self }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(node) = &self.node {
            write!(f, "node {node:?}: ")?;
        }
        f.write_str(&self.message)
    }
}
