//! Reads glTF 2.0 into a scene graph, and writes a scene graph as GLB.
//!
//! Start at [`read()`] or [`Export`].
//!
//! ```
//! use spinney_scene::{Node, Scene};
//!
//! let mut scene = Scene::default();
//! let car = scene.add_node(None, Node::new("Car"));
//! let glb = spinney_gltf::Export::new(&scene).to_glb()?;
//! assert_eq!(glb.node_index(car), Some(0));
//!
//! let again = spinney_gltf::read(&glb.to_bytes(), &mut |_path| Ok(None))?;
//! assert!(again.scene.find("Car").is_some());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Invariants
//!
//! - Knows nothing of rules or FBX, and opens no file.
//! - Reading checks each value where it is used, never recurses over nodes, and keeps to the
//!   [limits](spinney_scene::Limits). What it repairs or leaves out is a warning.
//! - What it writes is valid glTF, whatever the scene holds. What it had to change or leave out
//!   for that is a warning.
//! - No home folder is written: in names and properties it becomes `~`.
//! - Equal scenes give equal bytes: everything is written in the order of the hierarchy.

mod extras;
mod generator;
mod home_folders;
mod joints;
mod names;
mod read;
mod write;

pub use serde_json;

pub use extras::value_to_json;
pub use generator::Generator;
pub use home_folders::{without_home_folders, without_private_metadata};
pub use read::{ReadError, ReadErrorKind, is_gltf, read, read_with};
pub use spinney_scene::{ImportOptions as Options, Imported};
pub use write::{Export, Glb, WriteError};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
