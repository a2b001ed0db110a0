/// One of the files that a build makes of a source model. Its name is the source's, with an ending.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ProductKind {
    /// What is drawn.
    Model,
    /// The colliders.
    Physics,
    /// The rules that were applied.
    Manifest,
    /// The entities.
    Prefab,
}

impl ProductKind {
    /// Every kind.
    pub const ALL: [Self; 4] = [Self::Model, Self::Physics, Self::Manifest, Self::Prefab];

    /// What follows the source's name, such as `.prefab.json`.
    pub fn ending(self) -> &'static str {
        match self {
            Self::Model => ".glb",
            Self::Physics => ".physics.glb",
            Self::Manifest => ".manifest.json",
            Self::Prefab => ".prefab.json",
        }
    }

    /// The path of this product of the source at `source`.
    pub fn of(self, source: &str) -> String {
        format!("{source}{}", self.ending())
    }

    /// The path of the source, if `path` has this kind's ending.
    pub fn source_of(self, path: &str) -> Option<&str> {
        path.strip_suffix(self.ending())
    }
}
