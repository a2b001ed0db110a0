//! Scene builders that a host program loads from a project's scripts.

use std::path::PathBuf;

use spinney_pipeline::{Build, Project, SceneBuilder};

use crate::Host;

/// A project's scripts, as they are on disk now.
pub(crate) struct Scripts(Option<Box<dyn SceneBuilder>>);

impl Scripts {
    /// Without a host nothing is loaded, and a build of a project that lists scripts refuses.
    pub(crate) fn load(project: &Project, host: Option<&dyn Host>) -> anyhow::Result<Self> {
        let host = host.filter(|_| !project.scripts.is_empty());
        let builder =
            host.map(|host| host.load_scripts(&project.scripts, &project.content)).transpose();
        builder.map(Self).map_err(anyhow::Error::from_boxed)
    }

    pub(crate) fn build<'a>(&'a self, project: &'a Project) -> Build<'a> {
        self.0.as_deref().into_iter().fold(Build::new(project), Build::builder)
    }

    /// The project's own, and the modules that its scripts import.
    pub(crate) fn watched_paths(&self, project: &Project) -> Vec<PathBuf> {
        let scripts = self.0.iter().flat_map(|builder| builder.scripts());
        scripts
            .map(|script| project.content.join(script.path()))
            .chain(project.watched_paths())
            // A settings file in the current folder would take over.
            .chain([Project::FILE_NAME.into()])
            .collect()
    }
}
