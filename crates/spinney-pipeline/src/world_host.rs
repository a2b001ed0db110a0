//! Gives a world the files that it names, from the disk.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};

use glam::DVec3;
use spinney_deps::Fingerprint;
use spinney_disk::Resolve;
use spinney_scene::Scene;
use spinney_world::{Host, HostError, Picture, Samples, WorldFile};

use crate::error::Error;
use crate::lod0::{Lod0, load_lod0};

/// A [`Host`] that reads every model and picture that a build does. Each model is read once, at its
/// finest level.
#[derive(Debug, Default)]
pub struct WorldHost {
    models: BTreeMap<PathBuf, Lod0>,
    confine: Option<PathBuf>,
    /// All other paths that were tried, with what was read there.
    pub(crate) tried: BTreeMap<PathBuf, Option<Fingerprint>>,
}

impl WorldHost {
    /// `confine` is as for [`load_lod0`].
    pub fn new(confine: Option<PathBuf>) -> Self {
        Self { confine, ..Self::default() }
    }

    /// Reads a world file.
    ///
    /// # Errors
    ///
    /// As [`spinney_world::load`].
    pub fn load(&mut self, path: &Path) -> Result<WorldFile, spinney_world::Error> {
        self.tried.entry(path.to_owned()).or_default();
        spinney_world::load_with(path, self)
    }

    /// What a model draws at level 0.
    ///
    /// # Errors
    ///
    /// As [`load_lod0`].
    pub fn model(&mut self, path: &Path) -> Result<&Scene, Error> {
        let model = match self.models.entry(path.to_owned()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => {
                slot.insert(load_lod0(path, self.confine.as_deref()).inspect_err(|_| {
                    // Either may be why it fails.
                    self.tried.extend(
                        [path.to_owned(), path.with_added_extension("toml")].map(|it| (it, None)),
                    );
                })?)
            }
        };
        Ok(&model.scene)
    }

    /// The models that have been read.
    pub fn models(&self) -> impl Iterator<Item = (&Path, &Lod0)> {
        self.models.iter().map(|(path, model)| (path.as_path(), model))
    }

    /// Every file that has been read, and every place where one could arrive that would change the
    /// world.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        let of_models =
            self.models.values().flat_map(|model| model.files.iter().chain(&model.absent));
        self.tried.keys().chain(of_models)
    }
}

impl Host for WorldHost {
    fn bytes(&mut self, path: &Path) -> Result<Vec<u8>, HostError> {
        let bytes = spinney_world::read_file(path);
        self.tried.insert(path.to_owned(), bytes.as_deref().ok().map(Fingerprint::of));
        bytes
    }

    fn triangles(&mut self, path: &Path) -> Result<Vec<[DVec3; 3]>, HostError> {
        Ok(self.model(plain(path)?)?.world_triangles())
    }

    fn lines(&mut self, path: &Path) -> Result<Vec<Vec<DVec3>>, HostError> {
        Ok(self.model(plain(path)?)?.world_lines())
    }

    fn decode(&mut self, bytes: &[u8], most_pixels: u64) -> Result<Picture, HostError> {
        let decoded = spinney_texture::decode_channels(bytes, most_pixels)?;
        let pixels = 0..decoded.values[0].len();
        let values =
            pixels.flat_map(|pixel| decoded.values.iter().map(move |channel| channel[pixel]));
        let samples = if decoded.is_unbounded {
            Samples::Floats(values.collect())
        } else {
            Samples::Integers(
                values.map(|value| (value * f32::from(u16::MAX)).round() as u16).collect(),
            )
        };
        Ok(Picture { columns: decoded.width, channels: decoded.values.len(), samples })
    }

    fn exists(&mut self, path: &Path) -> bool {
        self.tried.entry(path.to_owned()).or_default();
        path.exists()
    }

    fn canonical(&self, path: &Path) -> PathBuf {
        path.resolve().unwrap_or_else(|_| path.to_owned())
    }
}

/// A device or a pipe may never end.
fn plain(path: &Path) -> Result<&Path, HostError> {
    if path.exists() && !path.is_file() { Err("it is no plain file".into()) } else { Ok(path) }
}
