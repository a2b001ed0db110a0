use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};

use spinney_pipeline::{Lod0, load_lod0};
use spinney_scene::Scene;

use crate::output;

/// The models that a world names, each read once and at its finest level.
#[derive(Default)]
pub(crate) struct Models {
    models: BTreeMap<PathBuf, Lod0>,
    confine: Option<PathBuf>,
}

impl Models {
    pub(crate) fn new(confine: Option<PathBuf>) -> Self {
        Self { confine, ..Self::default() }
    }

    pub(crate) fn get(&mut self, path: &Path) -> anyhow::Result<&Scene> {
        let model = match self.models.entry(path.to_owned()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => slot.insert(load_lod0(path, self.confine.as_deref())?),
        };
        Ok(&model.scene)
    }

    /// Every file that has been read for them.
    pub(crate) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.models.values().flat_map(|model| &model.files)
    }

    /// Those files, and the places where another could arrive that would change them.
    pub(crate) fn watched_paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.files().chain(self.models.values().flat_map(|model| &model.absent))
    }

    pub(crate) fn warn_of_missing_textures(&self) {
        for (path, model) in &self.models {
            for warning in &model.texture_warnings {
                output::diagnostic(Some(&path.display().to_string()), warning);
            }
        }
    }
}
