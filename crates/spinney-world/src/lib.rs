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
//! - A file of version 1 is migrated as it is read, and grows the plants that it always did.

mod data;
mod de;
mod error;
mod file;
mod host;
mod migrate;
mod node;
mod reference;
mod resolve;
#[cfg(feature = "rewrite")]
mod rewrite;
#[cfg(feature = "schema")]
mod schema;

use std::path::{Path, PathBuf};

use glam::DAffine3;
use spinney_vegetation::World;
use toml::de::{DeTable, DeValue};

pub use crate::data::picture::{Picture, Samples};
use crate::error::Fault;
pub use crate::error::{Error, ErrorKind, Place, Warning};
use crate::host::Disk;
pub use crate::host::{Host, HostError, ReadModel, read_file};
use crate::migrate::Migration;
use crate::node::Node;
pub use crate::reference::{Need, Reference};
use crate::resolve::Notes;
#[cfg(feature = "rewrite")]
pub use crate::rewrite::{BuiltWorld, FindProduct, build, upgrade};
#[cfg(feature = "schema")]
pub use crate::schema::schema;

/// The newest version of the format that this release reads.
pub const FORMAT_VERSION: u32 = 2;

/// A world, and what an exporter needs to draw it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WorldFile {
    /// What to plant.
    pub world: World,
    /// For each of the world's surfaces, the model file that it is made of, if any.
    pub surface_models: Vec<Option<PlacedModel>>,
    /// The files that it reads, other than models: heightmaps, masks, lists and so on.
    pub data_files: Vec<PathBuf>,
    /// What to show its author.
    pub warnings: Vec<Warning>,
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
/// The text may be UTF-8, UTF-16 or Windows-1252. Pictures must be PNG or raw; for others, give
/// [`load_with`] a host that decodes them.
pub fn load(path: &Path, read_model: &mut ReadModel<'_>) -> Result<WorldFile, Error> {
    load_with(path, &mut Disk(read_model))
}

/// As [`load`], with a host for all files but the world file itself.
pub fn load_with(path: &Path, host: &mut dyn Host) -> Result<WorldFile, Error> {
    let bytes = std::fs::read(path).map_err(|error| Error::unreadable(path, error))?;
    from_bytes(&bytes, path, host)
}

/// Reads a world from its text. `path` names it in errors, and its paths start from there.
pub fn parse(text: &str, path: &Path, read_model: &mut ReadModel<'_>) -> Result<WorldFile, Error> {
    from_text(text, path, &mut Disk(read_model))
}

/// As [`load`], but opens nothing itself: `bytes` are the world file's, and the host gives the rest.
pub fn from_bytes(bytes: &[u8], path: &Path, host: &mut dyn Host) -> Result<WorldFile, Error> {
    from_text(&spinney_text::decode(bytes), path, host)
}

/// The files that a world names, sorted, for a host that must load them before [`from_bytes`].
///
/// Only the world's keys and types are checked.
pub fn references(bytes: &[u8], path: &Path) -> Result<Vec<Reference>, Error> {
    let text = spinney_text::decode(bytes);
    read(&text, path, FORMAT_VERSION, |source, _| {
        Ok(reference::list(source.file, source.root, source.folder))
    })
}

fn from_text(text: &str, path: &Path, host: &mut dyn Host) -> Result<WorldFile, Error> {
    read(text, path, FORMAT_VERSION, |source, mut notes| {
        let mut file = resolve::world(source.file, source.root, source.folder, host, &mut notes)?;
        file.warnings = Warning::locate_all(notes.warnings, path, source.text);
        Ok(file)
    })
}

/// A world file that has been read, and migrated if it had to be.
struct Source<'a> {
    text: &'a str,
    file: &'a file::World,
    root: Node<'a>,
    folder: &'a Path,
    #[cfg_attr(not(feature = "rewrite"), expect(dead_code))]
    migration: &'a Migration,
}

/// `assumed` is the version of a file that states none.
fn read<T>(
    text: &str,
    path: &Path,
    assumed: u32,
    finish: impl FnOnce(Source<'_>, Notes) -> Result<T, Fault>,
) -> Result<T, Error> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let table = DeTable::parse(text).map_err(|error| {
        let fault = spinney_text::toml::Fault::of(&error, text);
        Fault::new(fault.offset, ErrorKind::Syntax(fault.message)).locate(path, text)
    })?;
    let locate = |fault: Fault| fault.locate(path, text);
    let mut document = DeValue::Table(table.into_inner());
    let mut file = file::World::read(Node::root(&document)).map_err(locate)?;
    let migration = match file.version.unwrap_or(assumed) {
        1 => Migration::of(Node::root(&document)),
        _ => Migration::default(),
    };
    if !migration.edits.is_empty() {
        migration.apply(&mut document);
        file = file::World::read(Node::root(&document)).map_err(locate)?;
    }
    let notes = Notes { warnings: migration.warnings.clone(), ..Notes::default() };
    let (root, folder) = (Node::root(&document), path.parent().unwrap_or(Path::new("")));
    finish(Source { text, file: &file, root, folder, migration: &migration }, notes).map_err(locate)
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
