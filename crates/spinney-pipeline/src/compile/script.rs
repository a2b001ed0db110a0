use spinney_deps::Fingerprint;

/// A file of code that a [`SceneBuilder`](crate::SceneBuilder) runs. Every source depends on it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Script {
    pub(crate) path: String,
    pub(crate) fingerprint: Fingerprint,
}

impl Script {
    /// `path` is relative to the content folder, and may climb out of it. `code` is what was run.
    pub fn new(path: impl Into<String>, code: &[u8]) -> Self {
        Self { path: path.into(), fingerprint: Fingerprint::of(code) }
    }

    /// The path, relative to the content folder.
    pub fn path(&self) -> &str {
        &self.path
    }
}
