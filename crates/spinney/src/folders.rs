//! The flags that say where a project's files are. They win over `spinney.toml`.

use std::path::{Path, PathBuf};

use spinney_pipeline::Project;

#[derive(clap::Args)]
pub(crate) struct Folders {
    /// The folder of the products [default: from spinney.toml, or else `out`]
    #[arg(short, long)]
    out: Option<PathBuf>,
    /// A folder or VPK of compiled materials, or a gameinfo.gi; repeat it for more, in the order of search
    #[arg(long, value_name = "PATH")]
    game: Vec<PathBuf>,
    /// A Python scene builder, after those of spinney.toml; it needs `python -m spinney`
    #[arg(long, value_name = "FILE")]
    script: Vec<PathBuf>,
}

impl Folders {
    /// The project of the current folder, or of `content` alone. Without either, there is none.
    pub(crate) fn project(&self, content: Option<&Path>) -> anyhow::Result<Option<Project>> {
        let found = Project::find(Path::new("."))?.or_else(|| Some(Project::new(content?, "out")));
        Ok(found.map(|project| self.apply(project, content)))
    }

    pub(crate) fn apply(&self, mut project: Project, content: Option<&Path>) -> Project {
        project.content = content.map_or(project.content, Path::to_owned);
        project.out = self.out.clone().unwrap_or(project.out);
        if !self.game.is_empty() {
            project.game.clone_from(&self.game);
        }
        project.scripts.extend_from_slice(&self.script);
        project
    }
}
