//! What a program that embeds the command line adds to it.

use std::path::{Path, PathBuf};

use spinney_pipeline::{BuilderError, Farm, Project, SceneBuilder};

/// The parts of the command line that need Python.
pub trait Host {
    /// Loads scripts as one scene builder. `content` is the project's content folder.
    ///
    /// # Errors
    ///
    /// If a script cannot be read or run.
    fn load_scripts(
        &self,
        scripts: &[PathBuf],
        content: &Path,
    ) -> Result<Box<dyn SceneBuilder>, BuilderError>;

    /// The Dask cluster whose scheduler is at `address`, as a farm for `project`.
    ///
    /// # Errors
    ///
    /// If Dask is not installed.
    fn dask_farm(&self, address: &str, project: &Project) -> Result<Box<dyn Farm>, BuilderError>;
}
