//! The flags that say where a project's files are. They win over `spinney.toml`.

use std::path::{Path, PathBuf};

use spinney_pipeline::Project;

use crate::output;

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

/// A model, and the project to build it in.
#[derive(clap::Args)]
pub(crate) struct OneSource {
    /// The model: a file, or a path in the content folder
    source: PathBuf,
    /// The folder of source models [default: from spinney.toml, or else the model's]
    #[arg(long, value_name = "DIR")]
    content: Option<PathBuf>,
    #[command(flatten)]
    folders: Folders,
}

impl OneSource {
    pub(crate) fn locate(&self) -> anyhow::Result<(Project, PathBuf)> {
        let project = self.folders.apply(self.find_project()?, self.content.as_deref());
        let in_content = project.content.join(&self.source);
        let is_in_content = !self.source.exists() && in_content.exists();
        Ok((project, if is_in_content { in_content } else { self.source.clone() }))
    }

    /// The output folder, if a flag gave it.
    pub(crate) fn typed_out(&self) -> Option<&Path> {
        self.folders.out.as_deref()
    }

    /// The project that `build` would use here, or else the one that the model lies in.
    fn find_project(&self) -> anyhow::Result<Project> {
        let here = Path::new(".");
        let folder = self.source.parent().filter(|it| it.is_dir()).unwrap_or(here);
        for start in [here, folder] {
            if let Some(project) = Project::find(start)? {
                return Ok(project);
            }
        }
        if self.content.is_none() {
            output::note(
                "with no spinney.toml or --content, materials are looked for beside the model",
            );
            let files = spinney_import::BesideModel::new(&self.source);
            return Ok(Project::new(folder, "out").with_linked_files(files));
        }
        Ok(Project::new(folder, "out"))
    }
}
