use std::path::PathBuf;

use pyo3::prelude::*;
use spinney_pipeline::Project;

use crate::error;

/// The arguments that say where a project's files are. They win over its settings.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Folders {
    /// A settings file, or a folder to look for one in and above.
    project: PathBuf,
    content: Option<PathBuf>,
    out: Option<PathBuf>,
    game: Option<Vec<PathBuf>>,
}

impl Folders {
    pub(crate) fn into_project(self) -> PyResult<Project> {
        let Self { project: start, content, out, game } = self;
        let found =
            if start.is_file() { Project::load(&start).map(Some) } else { Project::find(&start) };
        let missing = || {
            error(format!(
                "there is no spinney.toml in {} or above; name the content folder",
                start.display()
            ))
        };
        let mut project = (found.map_err(error)?)
            .or_else(|| Some(Project::new(content.as_ref()?, "out")))
            .ok_or_else(missing)?;
        project.content = content.unwrap_or(project.content);
        project.out = out.unwrap_or(project.out);
        project.game = game.unwrap_or(project.game);
        Ok(project)
    }
}
