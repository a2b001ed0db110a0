//! Loads a folder: a project, a part of one, a build's output, or models that belong to no project.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use spinney_pipeline::{Diagnostic, Project, Report, STATE_FOLDER, Status};
use spinney_vfs::RootKind;

use super::files::Files;
use super::loader::{Loaded, Loader, Trail, real_path};
use super::model::Model;
use crate::scripts::Scripts;
use crate::{init, output};

impl Loader<'_> {
    pub(super) fn sources(
        &mut self,
        path: &Path,
        files: &mut Files,
        trail: &mut Trail,
    ) -> anyhow::Result<Loaded> {
        let project = self.project(path, trail)?;
        let is_whole = |project: &&Project| {
            real_path(path) == real_path(&project.content) || path.join(Project::FILE_NAME).exists()
        };
        if let Some(project) = project.as_ref().filter(is_whole) {
            return self.build(project, files, trail);
        }
        ensure!(
            has_models(path),
            "{}: holds no build, no spinney.toml and no .fbx, .gltf or .glb model",
            path.display()
        );
        if let Some(project) = project.filter(|it| it.file().is_some())
            && let Some((real, content)) = real_path(path).zip(real_path(&project.content))
            && let Ok(part) = real.strip_prefix(content)
        {
            let mut loaded = self.build(&project, files, trail)?;
            loaded.models.retain(|model| Path::new(&model.name).starts_with(part));
            // A folder that the project excludes is shown on its own.
            if !loaded.models.is_empty() {
                return Ok(loaded);
            }
        }
        let project = self.plain_project(path)?;
        self.build(&project, files, trail)
    }

    /// The folder need not exist any more.
    pub(super) fn output(
        &self,
        path: &Path,
        files: &mut Files,
        trail: &mut Trail,
    ) -> anyhow::Result<Loaded> {
        let real = real_path(path).with_context(|| format!("{}: cannot read", path.display()))?;
        let existing = real.ancestors().find(|above| above.exists()).unwrap_or(path);
        let is_owner =
            |it: &Project| self.content.is_some() || real_path(&it.out).as_ref() == Some(&real);
        if let Some(mut project) = self.project(existing, trail)?.filter(is_owner) {
            path.clone_into(&mut project.out);
            return self.build(&project, files, trail);
        }
        // Without the flags that it was built with, building again could change its products.
        trail.inputs.push(path.join(STATE_FOLDER).join("jobs"));
        let mut loaded = Self::stored(path, files)?;
        loaded.diagnostics.push(Diagnostic::warning(
            "no spinney.toml names this folder, so saved sources are not built; pass --content for that",
        ));
        Ok(loaded)
    }

    /// An output folder as its last build left it.
    pub(super) fn stored(out: &Path, files: &mut Files) -> anyhow::Result<Loaded> {
        Ok(of_report(Report::stored(out)?, &Project::new("", out), files))
    }

    fn build(
        &self,
        project: &Project,
        files: &mut Files,
        trail: &mut Trail,
    ) -> anyhow::Result<Loaded> {
        trail.inputs.extend(project.watched_paths());
        trail.out = Some(project.out.clone());
        let scripts = Scripts::load(project, self.host)?;
        trail.inputs.extend(scripts.watched_paths(project));
        let mut report = scripts.build(project).run()?;
        trail.inputs.append(&mut report.indirect_paths);
        Ok(of_report(report, project, files))
    }

    /// The settings that `spinney init` would write, with the products out of the user's way.
    fn plain_project(&mut self, folder: &Path) -> anyhow::Result<Project> {
        let extension = init::material_extension(folder);
        let mut project = Project::new(folder, self.temporary_out()?)
            .with_resolved_materials(extension.is_some() || !self.game.is_empty())
            // A pack's atlas would else be stored once for each of its models.
            .with_shared_textures(true);
        project.game.extend(Some(folder.join("game")).filter(|game| game.is_dir()));
        if let Some(extension) = extension {
            extension.clone_into(&mut project.materials.extension);
        }
        Ok(self.with_flags(project))
    }

    fn temporary_out(&mut self) -> anyhow::Result<PathBuf> {
        if let Some(folder) = &self.temporary_out {
            return Ok(folder.path().to_owned());
        }
        let folder = tempfile::TempDir::with_prefix("spinney-view-")
            .context("cannot make a temporary folder for the products")?;
        let path = self.temporary_out.insert(folder).path().to_owned();
        output::remove_on_signal(path.clone());
        output::note("building the models in a temporary folder");
        Ok(path)
    }
}

fn has_models(folder: &Path) -> bool {
    let files = Project::new(folder, "").vfs().walk(RootKind::Content).files;
    let mut extensions = files.iter().filter_map(|file| file.path.extension());
    extensions.any(|own| ["fbx", "gltf", "glb"].iter().any(|it| it.eq_ignore_ascii_case(own)))
}

fn of_report(report: Report, project: &Project, files: &mut Files) -> Loaded {
    let rows = report.sources.into_iter().filter(|row| row.status != Status::Removed);
    let (worlds, rows): (Vec<_>, Vec<_>) =
        rows.partition(|row| row.source.to_ascii_lowercase().ends_with(".toml"));
    let mut diagnostics = report.diagnostics;
    for world in worlds {
        diagnostics.extend(world.diagnostics.into_iter().map(|mut it| {
            it.node = Some(world.source.clone());
            it
        }));
    }
    let models = rows.into_iter().map(|row| Model::built(row, project, files)).collect();
    Loaded { models, diagnostics, planting: None }
}
