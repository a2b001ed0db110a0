//! Turns the user-defined properties and names of a scene's nodes into a manifest of rules.
//!
//! Start at [`evaluate`]. [`o3de::apply`] then lays O3DE's own manifest over the result.
//!
//! ```
//! use spinney_scene::{Content, Mesh, MeshInstance, Node, Scene};
//!
//! let mut scene = Scene::default();
//! let mesh = scene.add_mesh(Mesh::default());
//! for name in ["crate_lod0", "crate_lod1", "crate_phys"] {
//!     let mut node = Node::new(name);
//!     node.content = Content::Mesh(MeshInstance::new(mesh));
//!     scene.add_node(None, node);
//! }
//!
//! let manifest = spinney_udp::evaluate(&scene, &Default::default()).manifest;
//! assert_eq!(manifest.mesh_groups[0].levels.len(), 2);
//! assert_eq!(manifest.colliders[0].node.path, "crate_phys");
//! ```
//!
//! # Invariants
//!
//! - Pure: it reads no file and changes no scene.
//! - After [`evaluate`], every mesh node is in exactly one level of one group, is a collider, or
//!   is listed as omitted. A mesh is both drawn and a collider only by `o3de.default.physics.visible`,
//!   a trunk, or Godot's `-col` and `-convcol`.
//! - A user's rule beats a property, and a property beats a name.
//! - Every entry of a manifest says what caused it.
//! - All of a scene's faults are reported together.

mod check;
mod diagnostic;
mod error;
mod evaluate;
mod groups;
mod key;
mod level;
mod manifest;
mod max;
mod names;
pub mod o3de;
mod options;
mod origins;
mod properties;
mod roles;
mod settings;
mod thresholds;
mod user_rule;
mod value;
mod workload;

pub use diagnostic::{Diagnostic, Severity};
pub use error::Error;
pub use evaluate::{Evaluation, evaluate};
pub use level::{Impostor, Level, LevelKind, Simplify};
pub use manifest::{
    Cause, Collider, Coordinates, Effect, Manifest, Member, MeshGroup, NodeRef, Rule, Shape,
    Tangents, VertexColors,
};
pub use options::{Conventions, Options};
pub use properties::game_properties;
pub use user_rule::UserRule;
pub use workload::workload;
