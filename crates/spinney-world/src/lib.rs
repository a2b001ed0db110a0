//! Reads a world file into a vegetation [`World`].
//!
//! Start at [`load`], or at [`parse`] if you have the text.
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

mod area;
mod coverage;
mod descriptor;
mod effort;
mod error;
mod excerpt;
mod gradient;
mod limits;
mod picture;
mod reader;
mod rule;
#[cfg(feature = "schema")]
mod schema;
mod shape;
mod surface;
mod value;

use std::path::{Path, PathBuf};

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use glam::{DAffine3, DVec3};
use spinney_vegetation::World;

pub use crate::error::{Error, ErrorKind, Place};
#[cfg(feature = "schema")]
pub use crate::schema::schema;

/// The newest version of the format that this release reads.
pub const FORMAT_VERSION: u32 = 1;

/// Gives the triangles that a model file draws at its finest level, in world pose, Y up, in meters.
pub type ReadModel<'a> =
    dyn FnMut(&Path) -> Result<Vec<[DVec3; 3]>, Box<dyn std::error::Error + Send + Sync>> + 'a;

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
        reader::resolve(&self.folder, asset)
    }
}

/// Reads the world file at `path`, and the pictures and models that it names.
///
/// The text may be UTF-8, UTF-16 or Windows-1252.
pub fn load(path: &Path, read_model: &mut ReadModel<'_>) -> Result<WorldFile, Error> {
    let bytes = std::fs::read(path).map_err(|error| Error::unreadable(path, error))?;
    let guess = match bytes[..] {
        [1..=0x7F, 0, ..] => UTF_16LE,
        [0, 1..=0x7F, ..] => UTF_16BE,
        _ if str::from_utf8(&bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    };
    // A byte-order mark overrules the guess.
    parse(&guess.decode(&bytes).0, path, read_model)
}

/// Reads a world from its text. `path` names it in errors, and its paths start from there.
pub fn parse(text: &str, path: &Path, read_model: &mut ReadModel<'_>) -> Result<WorldFile, Error> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let folder = path.parent().unwrap_or(Path::new(""));
    reader::read(text, folder, read_model).map_err(|fault| fault.locate(path, text))
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
