//! Writes a scene graph as GLB.
//!
//! ```
//! use spinney_scene::{Node, Scene};
//!
//! let mut scene = Scene::default();
//! let car = scene.add_node(None, Node::new("Car"));
//! let glb = spinney_gltf::Export::new(&scene).to_glb()?;
//! assert_eq!(glb.node_index(car), Some(0));
//! assert!(glb.to_bytes().starts_with(b"glTF"));
//! # Ok::<(), spinney_gltf::WriteError>(())
//! ```
//!
//! # Invariants
//!
//! - Knows nothing of rules or FBX, and opens no file.
//! - What it writes is valid glTF, whatever the scene holds. What it had to change or leave out
//!   for that is a warning.
//! - Equal scenes give equal bytes: everything is written in the order of the hierarchy.

mod extras;
mod write;

pub use extras::value_to_json;
pub use write::{Export, Glb, WriteError};
