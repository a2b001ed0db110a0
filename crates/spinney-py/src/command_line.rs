//! `python -m spinney`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use pyo3::prelude::*;
use spinney_pipeline::{BuilderError, Farm, Project, SceneBuilder};

use crate::builder::PythonBuilder;
use crate::farm::DaskFarm;
use crate::message;

/// Runs the command line, and returns its exit status.
#[pyfunction]
pub(crate) fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| spinney::run(arguments, Some(&PythonHost)))
}

struct PythonHost;

impl spinney::Host for PythonHost {
    fn load_scripts(
        &self,
        scripts: &[PathBuf],
        content: &Path,
    ) -> Result<Box<dyn SceneBuilder>, BuilderError> {
        let builder = Python::attach(|py| {
            PythonBuilder::load(py, scripts, content, Vec::new()).map_err(|it| message(py, &it))
        });
        Ok(Box::new(builder?))
    }

    fn dask_farm(&self, address: &str, project: &Project) -> Result<Box<dyn Farm>, BuilderError> {
        let farm =
            Python::attach(|py| DaskFarm::new(py, address, project).map_err(|it| message(py, &it)));
        Ok(Box::new(farm?))
    }
}
