use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};

use spinney_scene::Scene;

/// The models that a world names, each read once and at its finest level.
#[derive(Default)]
pub(crate) struct Models(HashMap<PathBuf, Scene>);

impl Models {
    pub(crate) fn get(&mut self, path: &Path) -> anyhow::Result<&Scene> {
        Ok(match self.0.entry(path.to_owned()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => slot.insert(spinney_pipeline::finest_level(path)?),
        })
    }
}
