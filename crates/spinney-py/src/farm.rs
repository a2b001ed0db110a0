//! Both ends of a Dask farm. `spinney/_dask.py` carries the work between them.

use std::num::NonZeroUsize;
use std::path::{PathBuf, absolute};

use pyo3::prelude::*;
use spinney_pipeline::{Build, BuilderError, CacheMode, Farm, Filled, Project};

use crate::builder::PythonBuilder;
use crate::error;

/// What a worker needs to make the same project, with no path left to its own current folder.
#[derive(FromPyObject, IntoPyObjectRef)]
#[pyo3(from_item_all)]
pub(crate) struct Setup {
    settings: Option<PathBuf>,
    content: PathBuf,
    game: Vec<PathBuf>,
    scripts: Vec<PathBuf>,
    cache: Option<PathBuf>,
}

impl Setup {
    fn of(project: &Project) -> std::io::Result<Self> {
        let all = |paths: &[PathBuf]| paths.iter().map(absolute).collect::<Result<_, _>>();
        Ok(Self {
            settings: project.file().map(absolute).transpose()?,
            content: absolute(&project.content)?,
            game: all(&project.game)?,
            scripts: all(&project.scripts)?,
            cache: project.absolute_cache()?,
        })
    }

    fn into_project(self) -> Result<Project, spinney_pipeline::Error> {
        let mut project = match self.settings {
            Some(file) => Project::load(&file)?,
            None => Project::new("", ""),
        };
        (project.content, project.game, project.scripts) = (self.content, self.game, self.scripts);
        (project.cache, project.cache_mode) = (self.cache, CacheMode::ReadWrite);
        Ok(project)
    }
}

pub(crate) struct DaskFarm {
    module: Py<PyModule>,
    address: String,
    setup: Setup,
}

impl DaskFarm {
    pub(crate) fn new(py: Python<'_>, address: &str, project: &Project) -> PyResult<Self> {
        let module = py.import("spinney._dask")?.unbind();
        Ok(Self { module, address: address.to_owned(), setup: Setup::of(project)? })
    }
}

impl Farm for DaskFarm {
    fn build(&self, sources: &[&str], done: &(dyn Fn(Filled) + Sync)) -> Result<(), BuilderError> {
        Python::attach(|py| {
            let run = || {
                let arguments = (&self.address, &self.setup, sources);
                for result in self.module.bind(py).call_method1("run", arguments)?.try_iter()? {
                    done(serde_json::from_str(&result?.extract::<String>()?).map_err(error)?);
                }
                Ok(())
            };
            run().map_err(|cause| crate::message(py, &cause))
        })
    }
}

/// Runs on a worker, in one of its slots, and returns the result as JSON.
#[pyfunction]
pub(crate) fn fill_cache(py: Python<'_>, setup: Setup, sources: Vec<String>) -> PyResult<String> {
    let project = setup.into_project().map_err(error)?;
    let builder = (!project.scripts.is_empty())
        .then(|| PythonBuilder::load(py, &project.scripts, &project.content, Vec::new()))
        .transpose()?;
    py.detach(|| {
        let build = Build::new(&project).jobs(NonZeroUsize::MIN);
        let build = builder.iter().fold(build, |build, builder| build.builder(builder));
        let sources: Vec<&str> = sources.iter().map(String::as_str).collect();
        serde_json::to_string(&build.fill_cache(&sources).map_err(error)?).map_err(error)
    })
}
