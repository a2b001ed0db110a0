//! The format of a `.prefab.json` product.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The entities that an engine makes of one source.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Prefab {
    /// The version of the format.
    pub version: u32,
    /// The source's path in the content folder.
    pub source: String,
    /// The name of the model file, which lies beside the prefab.
    pub model: String,
    /// The name of the physics file, if there are colliders.
    pub physics: Option<String>,
    /// Around the finest levels of all parts at rest, if anything is drawn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bounds: Option<Bounds>,
    /// Parents before their children.
    pub entities: Vec<Entity>,
}

impl Prefab {
    /// The version of the format that this release writes.
    pub const VERSION: u32 = 1;

    /// A prefab with no entities and no physics file.
    pub fn new(source: impl Into<String>, model: impl Into<String>) -> Self {
        let (source, model) = (source.into(), model.into());
        Self {
            version: Self::VERSION,
            source,
            model,
            physics: None,
            bounds: None,
            entities: Vec::new(),
        }
    }
}

/// A place in the hierarchy, with what the engine puts there.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Entity {
    /// The name of its node.
    pub name: String,
    /// The index of an earlier entity.
    pub parent: Option<usize>,
    /// In meters, relative to the parent.
    pub translation: [f32; 3],
    /// A quaternion: x, y, z, w.
    pub rotation: [f32; 4],
    /// May be uneven or negative.
    pub scale: [f32; 3],
    /// Whether nothing is drawn from here down. Colliders still count.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
    /// What the artist attached for the game to read.
    pub properties: Map<String, Value>,
    /// What the entity is.
    pub components: Vec<Component>,
}

impl Entity {
    /// An empty root entity at the origin.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            parent: None,
            translation: [0.0; 3],
            rotation: [0.0, 0.0, 0.0, 1.0],
            scale: [1.0; 3],
            hidden: false,
            properties: Map::new(),
            components: Vec::new(),
        }
    }
}

/// One aspect of an [`Entity`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Component {
    /// It is drawn.
    Mesh(Mesh),
    /// It is collided with.
    Collider(Collider),
    /// Other things attach to it.
    Socket(Socket),
    /// It has a component of the game's own.
    Custom(Custom),
}

/// A drawn part.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Mesh {
    /// Its own levels of detail, finest first.
    pub lods: Vec<Lod>,
    /// Around its finest level at rest, in its entity's space.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bounds: Option<Bounds>,
}

/// A box along the axes.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Bounds {
    /// The corner with the least X, Y and Z.
    pub min: [f32; 3],
    /// The opposite corner.
    pub max: [f32; 3],
}

/// One level of detail of a [`Mesh`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Lod {
    /// 0 is the finest.
    pub level: u8,
    /// The model's node that, with its transform and children, gives it in the entity's space.
    pub node: usize,
    /// The least fraction of the screen's height that the part covers while this level is drawn.
    pub screen_coverage: f64,
    /// How many triangles it draws.
    #[serde(default)]
    pub triangles: usize,
    /// If it was generated: the farthest that it and the finest level are from one another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error_meters: Option<f32>,
    /// Whether it is a few cards with pictures of the finest level.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub impostor: bool,
    /// The engine material of each primitive at or below `node`, depth first.
    pub materials: Vec<Option<String>>,
}

/// A collision shape.
///
/// Physics engines cannot stretch a shape, so the measures of a box, sphere or capsule are in
/// meters and in the space of the whole prefab, with every entity's scale already applied.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Collider {
    /// What the triangles of `node` stand for.
    pub shape: Shape,
    /// The physics file's node that, with its transform and children, gives the triangles.
    pub node: usize,
    /// The compound that it belongs to.
    pub name: Option<String>,
    /// Its physics material.
    pub material: Option<String>,
    /// The middle of a box, sphere or capsule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub center: Option<[f32; 3]>,
    /// The edges of a box.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<[f32; 3]>,
    /// The radius of a sphere or capsule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub radius: Option<f32>,
    /// The distance between the centers of a capsule's caps, along Y before `rotation`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub height: Option<f32>,
    /// Turns a box or capsule about its center, as a quaternion.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rotation: Option<[f32; 4]>,
}

/// What the triangles of a [`Collider`] stand for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Shape {
    /// Themselves.
    #[default]
    Mesh,
    /// Their convex hull.
    Convex,
    /// A box.
    Box,
    /// A sphere.
    Sphere,
    /// A capsule.
    Capsule,
}

/// An attachment point.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Socket {
    /// What the game calls it.
    pub name: String,
}

/// A component that the game defines.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Custom {
    /// The game's name for its type.
    pub name: String,
    /// What a scene builder put there.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub properties: Map<String, Value>,
}

impl Custom {
    /// A component with no properties.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), properties: Map::new() }
    }
}
