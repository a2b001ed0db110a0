//! A scene graph of nodes, meshes, materials, skins and animation.
//!
//! Importers build a [`Scene`], within [`Limits`], and everything after them reads one.
//!
//! ```
//! use spinney_scene::{Node, PropertyMap, Scene, Value};
//!
//! let mut scene = Scene::default();
//! let car = scene.add_node(None, Node::new("Car"));
//! let mut wheel = Node::new("Wheel");
//! wheel.properties = PropertyMap::from_iter([("radius", Value::F64(0.34))]);
//! let wheel = scene.add_node(Some(car), wheel);
//!
//! assert_eq!(scene.find("Car/Wheel"), Some(wheel));
//! assert_eq!(scene[wheel].properties.get("radius"), Some(&Value::F64(0.34)));
//! ```
//!
//! # Invariants
//!
//! - Knows no file format.
//! - Space is right-handed, Y up, +Z front, in meters. UVs start at an image's top left.
//! - The nodes form a forest, and every walk follows its order, never the arena's.
//! - Nothing here recurses over the hierarchy, so its depth is unlimited.
//! - A [`Primitive`] has its indices in range and its attributes of one length.
//! - An id means something only to the scene that gave it, and to clones of that scene.

mod animation;
mod budget;
mod graft;
mod hierarchy;
mod import;
mod limits;
mod material;
mod mesh;
mod node;
mod pose;
mod property;
mod scene;
mod shading;
mod transform;
mod warning;

pub use glam;

pub use animation::{Animation, Channel, Interpolation, Joint, Skin, Track};
pub use budget::Budget;
pub use import::{ImportOptions, Imported};
pub use limits::{Limit, LimitExceeded, Limits, UnknownLimit};
pub use material::{
    AlphaMode, Filter, Guesses, Image, ImageChannel, Material, MinFilter, TextureMap, UvTransform,
    Wrap,
};
pub use mesh::{
    ColorUse, Influences, Mesh, MeshError, MorphOffsets, Primitive, Topology, Vertices,
};
pub use node::{
    Camera, Content, Light, LightKind, LodGroup, LodThresholds, MeshInstance, Node, Projection,
};
pub use pose::RestPose;
pub use property::{PropertyMap, Value};
pub use scene::{ImageId, MaterialId, MeshId, NodeId, Scene, SkinId, Source};
pub use shading::{ExtensionMap, MapUsage, MaterialExtension, SpecularGlossiness, VariantMaterial};
pub use transform::Transform;
pub use warning::{Warning, WarningKind};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
