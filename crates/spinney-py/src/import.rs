use std::collections::HashMap;
use std::path::{Path, PathBuf};

use pyo3::prelude::*;
use spinney_import::{BesideModel, Imported, Options};

use crate::error;

/// The arguments that say what a model may ask for, and where from.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Bounds {
    limits: HashMap<String, u64>,
    confine: Option<PathBuf>,
}

impl Bounds {
    pub(crate) fn import(&self, model: &Path) -> PyResult<Imported> {
        let (mut options, mut files) = (Options::default(), BesideModel::new(model));
        for (name, &value) in &self.limits {
            options.limits.set(name, value).map_err(error)?;
        }
        if let Some(folder) = &self.confine {
            files = files.confined_to(folder).map_err(error)?;
        }
        files.import(&options).map_err(error)
    }
}
