//! Builds, from a Python call or from the command line.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use pyo3::prelude::*;
use spinney_pipeline::{Build, BuilderError, SceneBuilder};

use crate::builder::PythonBuilder;
use crate::error;
use crate::interrupt::interruptible;
use crate::project::Folders;

/// Returns the report as JSON.
#[pyfunction]
pub(crate) fn build(
    py: Python<'_>,
    folders: Folders,
    scripts: Vec<PathBuf>,
    builders: Vec<Py<PyAny>>,
    force: bool,
    jobs: Option<NonZeroUsize>,
) -> PyResult<String> {
    let mut project = folders.into_project()?;
    project.scripts.extend(scripts);

    let has_builders = !project.scripts.is_empty() || !builders.is_empty();
    let builder = has_builders
        .then(|| PythonBuilder::load(py, &project.scripts, &project.content, builders))
        .transpose()?;
    interruptible(py, move |must_stop| {
        let build = Build::new(&project).force(force).stop_when(must_stop);
        let build = builder.iter().fold(build, |build, builder| build.builder(builder));
        let report = jobs.into_iter().fold(build, Build::jobs).run().map_err(error)?;
        serde_json::to_string(&report).map_err(error)
    })
}

/// Runs the command line, and returns its exit status.
#[pyfunction]
pub(crate) fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    fn host(scripts: &[PathBuf], content: &Path) -> Result<Box<dyn SceneBuilder>, BuilderError> {
        Python::attach(|py| match PythonBuilder::load(py, scripts, content, Vec::new()) {
            Ok(builder) => Ok(Box::new(builder) as Box<dyn SceneBuilder>),
            Err(cause) => Err(cause.value(py).to_string().into()),
        })
    }
    py.detach(|| spinney::run(arguments, Some(&host)))
}
