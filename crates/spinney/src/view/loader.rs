//! Reads what the user asked to see, and notes which files that took.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use spinney_disk::Resolve;
use spinney_pipeline::WorldHost;
use spinney_pipeline::{Diagnostic, Project, STATE_FOLDER, linked_files};
use tempfile::TempDir;

use super::files::Files;
use super::model::Model;
use super::world::Planting;
use crate::Host;
use crate::scripts::Scripts;

pub(super) struct Loader<'a> {
    pub(super) content: Option<PathBuf>,
    pub(super) game: Vec<PathBuf>,
    pub(super) confine: Option<PathBuf>,
    pub(super) host: Option<&'a dyn Host>,
    /// Where a folder of no project is built.
    pub(super) temporary_out: Option<TempDir>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Subject {
    Model,
    /// A project, or any folder of sources.
    Folder,
    /// A build's output folder.
    Output,
    World,
}

#[derive(Default)]
pub(super) struct Loaded {
    pub(super) models: Vec<Model>,
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) planting: Option<Planting>,
}

/// What a load looked at. It is filled even by one that fails.
#[derive(Default)]
pub(super) struct Trail {
    pub(super) inputs: Vec<PathBuf>,
    pub(super) out: Option<PathBuf>,
}

impl Subject {
    pub(super) fn of(path: &Path) -> anyhow::Result<Self> {
        let name = path.display();
        let found = fs::metadata(path).with_context(|| format!("{name}: cannot read"))?;
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        Ok(match extension.to_str() {
            _ if path.join(STATE_FOLDER).is_dir() => Self::Output,
            _ if found.is_dir() => Self::Folder,
            _ if path.ends_with(Project::FILE_NAME) => bail!("{name}: name the project's folder"),
            Some("toml") => Self::World,
            Some("fbx" | "gltf" | "glb") => Self::Model,
            _ => bail!("{name}: is no .fbx, .gltf or .glb model, folder or .toml world"),
        })
    }
}

impl Loader<'_> {
    pub(super) fn load(
        &mut self,
        subject: Subject,
        path: &Path,
        files: &mut Files,
        trail: &mut Trail,
    ) -> anyhow::Result<Loaded> {
        match subject {
            Subject::Model => {
                let model = self.model(path, folder_of(path), files, trail)?;
                Ok(Loaded { models: vec![model], ..Loaded::default() })
            }
            Subject::Folder | Subject::Output if self.confine.is_some() => bail!(
                "{}: a build is bounded by its content folders; --confine is for a model or a world",
                path.display()
            ),
            Subject::Folder => self.sources(path, files, trail),
            Subject::Output => self.output(path, files, trail),
            Subject::World => self.world(path, files, trail),
        }
    }

    /// A model of no project finds its materials below `home`, if it is there itself.
    fn model(
        &self,
        path: &Path,
        home: &Path,
        files: &mut Files,
        trail: &mut Trail,
    ) -> anyhow::Result<Model> {
        trail.inputs.push(path.to_owned());
        if let Some(model) = Model::product(path, files) {
            return Ok(model);
        }
        let folder = folder_of(path);
        let owner = self.project(folder, trail)?.filter(|it| is_within(folder, &it.content));
        // A lone model's folder may be a whole home folder, which is too much to watch.
        trail.inputs.extend(owner.iter().flat_map(Project::watched_paths));
        let is_bounded_by_roots = owner.is_some() && self.confine.is_none();
        let mut project = owner.unwrap_or_else(|| {
            self.with_flags(Project::new(if is_within(folder, home) { home } else { folder }, ""))
        });
        if !is_bounded_by_roots {
            project = project.with_linked_files(linked_files(path, self.confine.as_deref())?);
        }
        let compiled = Scripts::load(&project, self.host)?.build(&project).compile(path)?;
        trail.inputs.extend(compiled.present.iter().chain(&compiled.absent).cloned());
        Ok(Model::compiled(compiled, &project, files))
    }

    fn world(&self, path: &Path, files: &mut Files, trail: &mut Trail) -> anyhow::Result<Loaded> {
        let mut surfaces = WorldHost::new(self.confine.clone());
        let file = surfaces.load(path);
        trail.inputs.extend(surfaces.paths().cloned());
        let file = file?;
        let diagnostics =
            file.warnings.iter().map(|it| Diagnostic::warning(it.to_string())).collect();

        let descriptors = file.world.areas.iter().flat_map(|area| &area.descriptors);
        let assets: BTreeSet<&String> =
            descriptors.map(|it| &it.asset).filter(|it| !it.is_empty()).collect();
        let model = |asset: &&String| {
            let model = self.model(&file.asset_path(asset), folder_of(path), files, trail);
            let mut model = model.unwrap_or_else(|cause| {
                Model::absent(Diagnostic::warning(format!("has no model to draw: {cause:#}")))
            });
            model.name.clone_from(asset);
            model
        };
        let models = assets.iter().map(model).collect();
        let assets = assets.into_iter().cloned().collect();
        let planting = Some(Planting::start(file, surfaces, assets)?);
        Ok(Loaded { models, diagnostics, planting })
    }

    pub(super) fn project(
        &self,
        folder: &Path,
        trail: &mut Trail,
    ) -> anyhow::Result<Option<Project>> {
        let found = Project::find(folder).inspect_err(|it| trail.inputs.push(it.path.clone()))?;
        let found = found.or_else(|| Some(Project::new(self.content.as_ref()?, "out")));
        Ok(found.map(|mut project| {
            project.content = self.content.clone().unwrap_or(project.content);
            self.with_flags(project)
        }))
    }

    pub(super) fn with_flags(&self, mut project: Project) -> Project {
        if !self.game.is_empty() {
            project.game.clone_from(&self.game);
        }
        project
    }
}

pub(super) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."))
}

fn is_within(path: &Path, folder: &Path) -> bool {
    matches!((real_path(path), real_path(folder)), (Some(path), Some(top)) if path.starts_with(&top))
}

/// Absolute and without links, as far as it exists: an output folder may have been deleted.
pub(super) fn real_path(path: &Path) -> Option<PathBuf> {
    let whole = std::path::absolute(path).ok()?;
    let existing = whole.ancestors().find(|above| above.exists())?;
    let rest = whole.strip_prefix(existing).ok()?;
    Some(existing.resolve().ok()?.join(rest).components().collect())
}
