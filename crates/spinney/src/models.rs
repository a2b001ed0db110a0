use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};

use spinney_pipeline::{finest_level, finest_level_within};
use spinney_scene::Scene;

/// The models that a world names, each read once and at its finest level.
#[derive(Default)]
pub(crate) struct Models {
    scenes: HashMap<PathBuf, Scene>,
    home: Option<PathBuf>,
}

impl Models {
    /// Those of no project see only the files below `home`.
    pub(crate) fn within(home: &Path) -> Self {
        Self { home: Some(home.to_owned()), ..Self::default() }
    }

    pub(crate) fn get(&mut self, path: &Path) -> anyhow::Result<&Scene> {
        Ok(match (self.scenes.entry(path.to_owned()), &self.home) {
            (Entry::Occupied(known), _) => known.into_mut(),
            (Entry::Vacant(slot), Some(home)) => slot.insert(finest_level_within(path, home)?),
            (Entry::Vacant(slot), None) => slot.insert(finest_level(path)?),
        })
    }
}
