//! Builds, from a Python call.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use pyo3::prelude::*;
use spinney_pipeline::Build;

use crate::builder::PythonBuilder;
use crate::error;
use crate::interrupt::interruptible;
use crate::project::Folders;

/// Returns the report as JSON. `cache` is a folder and a mode.
#[pyfunction]
pub(crate) fn build(
    py: Python<'_>,
    folders: Folders,
    scripts: Vec<PathBuf>,
    builders: Vec<Py<PyAny>>,
    cache: (Option<PathBuf>, Option<String>),
    force: bool,
    jobs: Option<NonZeroUsize>,
) -> PyResult<String> {
    let mut project = folders.into_project()?;
    project.scripts.extend(scripts);
    project.cache = cache.0.or(project.cache);
    if let Some(mode) = cache.1 {
        project.cache_mode = serde_json::from_value(mode.into()).map_err(error)?;
    }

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
