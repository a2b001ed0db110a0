use std::fmt;

use serde::{Deserialize, Deserializer, Serialize};
use spinney_scene::{NodeId, Scene};

use crate::Level;

/// What is to be made of a scene. A mesh node that it does not list is left out of the products.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Manifest {
    #[serde(deserialize_with = "known_version")]
    version: u32,
    /// What is drawn.
    #[serde(default)]
    pub mesh_groups: Vec<MeshGroup>,
    /// What is collided with.
    #[serde(default)]
    pub colliders: Vec<Collider>,
    /// All else that happens to single nodes. Of two rules of a kind on one mesh, the later wins.
    #[serde(default)]
    pub rules: Vec<Rule>,
    /// The nodes that are left out, each with all below it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub omitted: Vec<Member>,
}

impl Manifest {
    /// The version of the format that this release writes, and the latest that it reads.
    pub const VERSION: u32 = 1;
}

impl Default for Manifest {
    fn default() -> Self {
        let version = Self::VERSION;
        Self {
            version,
            mesh_groups: Vec::new(),
            colliders: Vec::new(),
            rules: Vec::new(),
            omitted: Vec::new(),
        }
    }
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        version @ 1..=Manifest::VERSION => Ok(version),
        version => Err(serde::de::Error::custom(format!(
            "manifest version {version} is unknown to this release, which reads up to {}",
            Manifest::VERSION
        ))),
    }
}

/// Names a node in a way that outlives the scene in memory.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct NodeRef {
    /// The node's place in [`Scene::nodes`]. It is needed because paths can repeat.
    pub index: usize,
    /// The node's [`Scene::path`].
    pub path: String,
}

impl NodeRef {
    /// Refers to a node, if the scene has it. This walks the scene.
    pub fn of(scene: &Scene, node: NodeId) -> Option<Self> {
        let index = scene.nodes().position(|id| id == node)?;
        Some(Self { index, path: scene.path(node) })
    }
}

/// One drawn part, with its levels of detail.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct MeshGroup {
    /// A name for people.
    pub name: String,
    /// The node whose entity draws the part.
    pub node: NodeRef,
    /// At least one, finest first.
    pub levels: Vec<Level>,
}

impl MeshGroup {
    /// A group from its parts.
    pub fn new(name: impl Into<String>, node: NodeRef, levels: Vec<Level>) -> Self {
        Self { name: name.into(), node, levels }
    }
}

/// A mesh node of a [`Level`], or a node that is omitted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Member {
    /// The node.
    pub node: NodeRef,
    /// Why it is listed.
    pub cause: Cause,
}

impl Member {
    /// A member from its parts.
    pub fn new(node: NodeRef, cause: Cause) -> Self {
        Self { node, cause }
    }
}

/// A mesh node that is collided with.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Collider {
    /// The node.
    pub node: NodeRef,
    /// What the mesh stands for.
    pub shape: Shape,
    /// Whether a [`Level`] may list the node too. Otherwise it is not drawn.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub also_drawn: bool,
    /// The group that it belongs to.
    pub name: Option<String>,
    /// Its physics material.
    pub material: Option<String>,
    /// The most vertices that each of its convex hulls may have: at least 4.
    #[serde(default = "default_max_hull_vertices")]
    pub max_hull_vertices: u8,
    /// The most hulls that it may be decomposed into: 1 to 1024.
    #[serde(default = "default_max_hulls")]
    pub max_hulls: u16,
    /// What made it a collider, then what gave its other fields.
    pub causes: Vec<Cause>,
}

impl Collider {
    /// A collider with no name or material.
    pub fn new(node: NodeRef, shape: Shape, cause: Cause) -> Self {
        Self {
            node,
            shape,
            also_drawn: false,
            name: None,
            material: None,
            max_hull_vertices: default_max_hull_vertices(),
            max_hulls: default_max_hulls(),
            causes: vec![cause],
        }
    }
}

/// The most that PhysX takes.
fn default_max_hull_vertices() -> u8 {
    u8::MAX
}

fn default_max_hulls() -> u16 {
    16
}

/// What a [`Collider`]'s mesh stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Shape {
    /// Its triangles.
    Mesh,
    /// Its convex hull.
    Convex,
    /// Several convex hulls.
    Decompose,
    /// A box.
    Box,
    /// A sphere.
    Sphere,
    /// A capsule.
    Capsule,
    /// An upright capsule around the stem of all that is drawn at and below the node, which need
    /// have no mesh.
    Trunk,
}

/// Something that happens to one node.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Rule {
    /// The node.
    pub node: NodeRef,
    /// What happens.
    pub effect: Effect,
    /// Why.
    pub causes: Vec<Cause>,
}

impl Rule {
    /// A rule with one cause.
    pub fn new(node: NodeRef, effect: Effect, cause: Cause) -> Self {
        Self { node, effect, causes: vec![cause] }
    }
}

/// What a [`Rule`] does.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Effect {
    /// Every slot of the mesh gets the material at this path.
    Material(String),
    /// The mesh gets its tangents this way.
    Tangents(Tangents),
    /// The mesh's vertex colors mean this.
    VertexColors(VertexColors),
    /// The node and all below it move.
    Coordinates(Coordinates),
    /// The entity is an attachment point of this name.
    Socket(String),
    /// The entity gets a custom component of this name.
    Component(String),
}

/// Where a mesh's tangents come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Tangents {
    /// The MikkTSpace algorithm.
    Mikkt,
    /// The source file.
    Source,
    /// It has none.
    None,
}

/// What a mesh's vertex colors mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum VertexColors {
    /// They multiply the material's color.
    Tint,
    /// They do so, and were painted in sRGB.
    Srgb,
    /// They are numbers for a shader.
    Data,
    /// They are dropped.
    None,
}

/// A move in the space of a node's parent. The fields apply in the order given here.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Coordinates {
    /// The node whose place and orientation become the origin.
    pub origin: Option<NodeRef>,
    /// Greater than 0.
    pub scale: f64,
    /// About X, then Y, then Z.
    pub rotation_degrees: [f64; 3],
    /// Along X, Y and Z.
    pub translation_meters: [f64; 3],
}

impl Default for Coordinates {
    fn default() -> Self {
        Self { origin: None, scale: 1.0, rotation_degrees: [0.0; 3], translation_meters: [0.0; 3] }
    }
}

/// Why a manifest holds an entry.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cause {
    /// Nothing says otherwise.
    Default,
    /// This key, as the artist spelled it, on the node or on one above it.
    Property(String),
    /// This name, of the node or of one above it, follows a naming convention.
    Name(String),
    /// The node is below the LodGroup of this name.
    LodGroup(String),
    /// The user's rule of this label.
    UserRule(String),
    /// The scene builder of this name.
    Builder(String),
    /// O3DE's sidecar of this file name.
    AssetInfo(String),
}

impl fmt::Display for Cause {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Default => write!(formatter, "the default"),
            Self::Property(key) => write!(formatter, "the property `{key}`"),
            Self::Name(name) => write!(formatter, "the name {name:?}"),
            Self::LodGroup(name) => write!(formatter, "the LodGroup {name:?}"),
            Self::UserRule(label) => write!(formatter, "{label}"),
            Self::Builder(name) => write!(formatter, "the scene builder {name}"),
            Self::AssetInfo(name) => write!(formatter, "the sidecar {name}"),
        }
    }
}
