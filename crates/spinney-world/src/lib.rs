//! Reads a world file into a vegetation [`World`].
//!
//! Start at [`load`], or at [`parse`] if you have the text. An engine with a file system of its
//! own starts at [`from_bytes`].
//!
//! ```
//! let text = r#"
//!     surface = [{ kind = "plane" }]
//!     area = [{ name = "meadow", descriptors = [{ name = "daisy" }] }]
//! "#;
//! let mut no_models = |_: &std::path::Path| Err("this host reads no models".into());
//! let file = spinney_world::parse(text, "world.toml".as_ref(), &mut no_models)?;
//! assert_eq!(file.world.areas[0].descriptors[0].asset, "daisy");
//! # Ok::<(), spinney_world::Error>(())
//! ```
//!
//! # Invariants
//!
//! - Knows no model format and nothing of the build: its host turns a path into triangles.
//! - Ignores nothing. A key, kind or name that it does not know is an error with a line.
//! - A world that loads also starts, and keeps to its `[limits]`.
//! - Every later release reads a file of version 1 as this one does.

mod de;
mod error;
mod file;
mod host;
mod node;
mod reference;
mod resolve;
#[cfg(feature = "schema")]
mod schema;

use std::path::{Path, PathBuf};

use glam::DAffine3;
use spinney_vegetation::World;
use toml::de::{DeTable, DeValue};

use crate::error::Fault;
pub use crate::error::{Error, ErrorKind, Place};
use crate::host::Disk;
pub use crate::host::{Host, HostError, ReadModel};
use crate::node::Node;
pub use crate::reference::{Need, Reference};
#[cfg(feature = "schema")]
pub use crate::schema::schema;

/// The newest version of the format that this release reads.
pub const FORMAT_VERSION: u32 = 1;

/// A world, and what an exporter needs to draw it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WorldFile {
    /// What to plant.
    pub world: World,
    /// For each of the world's surfaces, the model file that it is made of, if any.
    pub surface_models: Vec<Option<PlacedModel>>,
    /// The pictures that it reads: heightmaps and masks.
    pub pictures: Vec<PathBuf>,
    folder: PathBuf,
}

/// A model file, and where the world puts it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlacedModel {
    /// The path that the host was asked for.
    pub path: PathBuf,
    /// Its scale, rotation and translation.
    pub world_from_model: DAffine3,
}

impl WorldFile {
    /// The file that a descriptor's asset names.
    pub fn asset_path(&self, asset: &str) -> PathBuf {
        host::locate(&self.folder, asset)
    }
}

/// Reads the world file at `path`, and the pictures and models that it names.
///
/// The text may be UTF-8, UTF-16 or Windows-1252.
pub fn load(path: &Path, read_model: &mut ReadModel<'_>) -> Result<WorldFile, Error> {
    let bytes = std::fs::read(path).map_err(|error| Error::unreadable(path, error))?;
    from_bytes(&bytes, path, &mut Disk(read_model))
}

/// Reads a world from its text. `path` names it in errors, and its paths start from there.
pub fn parse(text: &str, path: &Path, read_model: &mut ReadModel<'_>) -> Result<WorldFile, Error> {
    read(text, path, |file, root, folder| resolve::world(file, root, folder, &mut Disk(read_model)))
}

/// As [`load`], but opens nothing itself: `bytes` are the world file's, and the host gives the rest.
pub fn from_bytes(bytes: &[u8], path: &Path, host: &mut dyn Host) -> Result<WorldFile, Error> {
    let text = spinney_text::decode(bytes);
    read(&text, path, |file, root, folder| resolve::world(file, root, folder, host))
}

/// The files that a world names, sorted, for a host that must load them before [`from_bytes`].
///
/// Only the world's keys and types are checked.
pub fn references(bytes: &[u8], path: &Path) -> Result<Vec<Reference>, Error> {
    let text = spinney_text::decode(bytes);
    read(&text, path, |file, root, folder| Ok(reference::list(file, root, folder)))
}

/// Gives `finish` the typed file, the document that it was read from, and its folder.
fn read<T>(
    text: &str,
    path: &Path,
    finish: impl FnOnce(&file::World, Node<'_>, &Path) -> Result<T, Fault>,
) -> Result<T, Error> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let table = DeTable::parse(text).map_err(|error| {
        let fault = spinney_text::toml::Fault::of(&error, text);
        Fault::new(fault.offset, ErrorKind::Syntax(fault.message)).locate(path, text)
    })?;
    let document = DeValue::Table(table.into_inner());
    let (root, folder) = (Node::root(&document), path.parent().unwrap_or(Path::new("")));
    let result = file::World::read(root).and_then(|file| finish(&file, root, folder));
    result.map_err(|fault| fault.locate(path, text))
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
