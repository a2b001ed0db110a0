use glam::{DQuat, Vec3};

use crate::{MaterialId, MeshId, PropertyMap, SkinId, Transform, VariantMaterial};

/// One place in the hierarchy, and what stands there.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Node {
    /// As the artist named it. Names may be empty or repeated.
    pub name: String,
    /// Relative to the parent.
    pub transform: Transform,
    /// A node that is not visible hides all below it.
    pub visible: bool,
    /// Whether an importer added this empty node, to express its child's transform or as a spare joint.
    pub helper: bool,
    /// What the node holds.
    pub content: Content,
    /// What the artist attached to it.
    pub properties: PropertyMap,
}

impl Node {
    /// A visible, empty node at its parent's origin.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            transform: Transform::IDENTITY,
            visible: true,
            helper: false,
            content: Content::Empty,
            properties: PropertyMap::default(),
        }
    }

    /// The node's content, if that is a mesh.
    pub fn mesh(&self) -> Option<&MeshInstance> {
        match &self.content {
            Content::Mesh(instance) => Some(instance),
            _ => None,
        }
    }
}

/// What a [`Node`] holds.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub enum Content {
    /// Nothing: a group or a marker.
    #[default]
    Empty,
    /// A mesh, which other nodes may share.
    Mesh(MeshInstance),
    /// A bone of a skeleton. Any other node can be a skin's joint too.
    Bone,
    /// A camera.
    Camera(Camera),
    /// A light.
    Light(Light),
    /// A switch between levels of detail, which are the node's children, finest first.
    LodGroup(LodGroup),
}

impl Content {
    /// The variant's name in snake case, such as `lod_group`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Empty => "empty",
            Self::Mesh(_) => "mesh",
            Self::Bone => "bone",
            Self::Camera(_) => "camera",
            Self::Light(_) => "light",
            Self::LodGroup(_) => "lod_group",
        }
    }
}

/// One use of a mesh.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct MeshInstance {
    /// The geometry.
    pub mesh: MeshId,
    /// Moves the mesh within its node, and not the node's children.
    pub offset: Transform,
    /// The material of each of the mesh's slots. A slot past the end has none.
    pub materials: Vec<Option<MaterialId>>,
    /// The materials that stand in for those in each variant.
    pub variants: Vec<VariantMaterial>,
    /// With a skin, the joints alone place the mesh.
    pub skin: Option<SkinId>,
    /// The weight of each of the mesh's morph targets. A weight past the end is 0.
    pub morph_weights: Vec<f32>,
}

impl MeshInstance {
    /// The mesh as it is, with no materials.
    pub fn new(mesh: MeshId) -> Self {
        Self {
            mesh,
            offset: Transform::IDENTITY,
            materials: Vec::new(),
            variants: Vec::new(),
            skin: None,
            morph_weights: Vec::new(),
        }
    }

    /// The material of one slot.
    pub fn material(&self, slot: usize) -> Option<MaterialId> {
        self.materials.get(slot).copied().flatten()
    }
}

/// A camera that looks along -Z with +Y up, once turned by `orientation`.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// Its own name, if it has one apart from its node's.
    pub name: Option<String>,
    /// Turns the camera within its node, and not the node's children.
    pub orientation: DQuat,
    /// The shape of the view.
    pub projection: Projection,
    /// The distance to the near plane.
    pub near_meters: f32,
    /// The distance to the far plane, which may be infinite.
    pub far_meters: f32,
}

impl Camera {
    /// A camera that is not turned within its node.
    pub fn new(projection: Projection, near_meters: f32, far_meters: f32) -> Self {
        Self { name: None, orientation: DQuat::IDENTITY, projection, near_meters, far_meters }
    }
}

/// The shape of a [`Camera`]'s view.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// A pyramid.
    Perspective {
        /// The whole angle from the bottom of the picture to its top.
        vertical_fov_radians: f32,
        /// Width over height; without one, the viewport's.
        aspect_ratio: Option<f32>,
    },
    /// A box.
    Orthographic {
        /// From the middle of the picture to its side.
        half_width_meters: f32,
        /// From the middle of the picture to its top.
        half_height_meters: f32,
    },
}

/// A light that shines along -Z, once turned by `orientation`.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// Its own name, if it has one apart from its node's.
    pub name: Option<String>,
    /// Turns the light within its node, and not the node's children.
    pub orientation: DQuat,
    /// How the light spreads.
    pub kind: LightKind,
    /// Linear RGB.
    pub color: Vec3,
    /// In lux for a directional light, and in candela otherwise.
    pub intensity: f32,
    /// Where the light ends, if it does.
    pub range_meters: Option<f32>,
}

impl Light {
    /// A white light of intensity 1.
    pub fn new(kind: LightKind) -> Self {
        Self {
            name: None,
            orientation: DQuat::IDENTITY,
            kind,
            color: Vec3::ONE,
            intensity: 1.0,
            range_meters: None,
        }
    }
}

/// How a [`Light`] spreads.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum LightKind {
    /// From a point, in all directions.
    Point,
    /// In parallel rays.
    Directional,
    /// From a point, in a cone.
    Spot {
        /// From the axis to where the light starts to fade.
        inner_radians: f32,
        /// From the axis to where it is gone.
        outer_radians: f32,
    },
}

/// The settings of a switch between levels of detail.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct LodGroup {
    /// Where each level yields to the next, if the file says.
    pub thresholds: Option<LodThresholds>,
    /// The fraction of the screen's height below which not even the last level is drawn.
    pub cull_screen_fraction: Option<f64>,
}

/// Entry `i` is where level `i` yields to level `i + 1`.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum LodThresholds {
    /// Rising distances from the camera.
    DistanceMeters(Vec<f64>),
    /// Falling fractions of the screen's height, from 1 to 0.
    ScreenFraction(Vec<f64>),
}
