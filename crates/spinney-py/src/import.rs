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
        self.files(model)?.import(&self.options()?).map_err(error)
    }

    pub(crate) fn files(&self, model: &Path) -> PyResult<BesideModel> {
        spinney_pipeline::linked_files(model, self.confine.as_deref()).map_err(error)
    }

    pub(crate) fn options(&self) -> PyResult<Options> {
        let mut options = Options::default();
        for (name, &value) in &self.limits {
            options.limits.set(name, value).map_err(error)?;
        }
        Ok(options)
    }
}
