//! The levels of detail of a manifest's parts.

use serde::{Deserialize, Serialize};

use crate::{Cause, Member};

/// One level of detail of a [`MeshGroup`](crate::MeshGroup).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Level {
    /// 0 is the finest.
    pub level: u8,
    /// The least fraction of the screen's height that the part covers while this level is drawn.
    /// If the next level is generated, its measured error may lower this in the products.
    pub screen_coverage: f64,
    /// At least one. Those of a generated level are the finest level's.
    pub meshes: Vec<Member>,
    /// Where its triangles come from.
    #[serde(flatten)]
    pub kind: LevelKind,
}

impl Level {
    /// An authored level from its parts.
    pub fn new(level: u8, screen_coverage: f64, meshes: Vec<Member>) -> Self {
        Self { level, screen_coverage, meshes, kind: LevelKind::Authored }
    }

    /// Whether an artist made it.
    pub fn is_authored(&self) -> bool {
        self.kind == LevelKind::Authored
    }
}

/// Where the triangles of a [`Level`] come from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(from = "LevelKeys", into = "LevelKeys")]
#[non_exhaustive]
pub enum LevelKind {
    /// Its meshes, as the artist made them.
    Authored,
    /// The finest level's, with fewer triangles.
    Simplified(Simplify),
    /// A few cards, with pictures of the finest level.
    Impostor(Impostor),
}

/// A level's kind, as a manifest spells it.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct LevelKeys {
    /// If present, the level is generated from its meshes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    simplify: Option<Simplify>,
    /// If present, the level is a few cards with pictures of its meshes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    impostor: Option<Impostor>,
}

impl From<LevelKeys> for LevelKind {
    fn from(keys: LevelKeys) -> Self {
        let generated = keys.impostor.map(Self::Impostor).or(keys.simplify.map(Self::Simplified));
        generated.unwrap_or(Self::Authored)
    }
}

impl From<LevelKind> for LevelKeys {
    fn from(kind: LevelKind) -> Self {
        match kind {
            LevelKind::Authored => Self { simplify: None, impostor: None },
            LevelKind::Simplified(simplify) => Self { simplify: Some(simplify), impostor: None },
            LevelKind::Impostor(impostor) => Self { simplify: None, impostor: Some(impostor) },
        }
    }
}

/// How a generated [`Level`] is made from the finest one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Simplify {
    /// The share of the finest level's triangles to aim for: above 0 and below 1.
    pub ratio: f64,
    /// The most that the surface may move, as a fraction of the mesh's size.
    pub max_error: f64,
    /// Whether the mesh's cards are foliage, which is thinned. If absent, the build guesses.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub foliage: Option<bool>,
    /// What asked for the level, then what gave its ratio and error.
    pub causes: Vec<Cause>,
}

impl Simplify {
    /// A request with one cause.
    pub fn new(ratio: f64, max_error: f64, cause: Cause) -> Self {
        Self { ratio, max_error, foliage: None, causes: vec![cause] }
    }
}

/// How an impostor is baked from the finest [`Level`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Impostor {
    /// The side of its pictures, in pixels: 32 to 4096.
    pub size: u16,
    /// What asked for it, then what gave its size.
    pub causes: Vec<Cause>,
}
