//! Builds the project's worlds. They come after the models, whose products they name.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use spinney_deps::{Fingerprint, Input, Product, Store};
use spinney_disk::Resolve;
use spinney_prefab::ProductKind;
use spinney_text::fold;
use spinney_vfs::AssetPath;
use spinney_world::{BuiltWorld, Host, HostError};

use super::job::JobKind;
use super::outcome::Outcome;
use super::progress::Progress;
use super::report::Status;
use super::{Build, SETTING_SCOPE};
use crate::compile::builtin;
use crate::compile::findings::Findings;
use crate::project::paths::route;
use crate::{Diagnostic, WorldHost};

/// A file, by its path from the content folder.
const FILE_SCOPE: &str = "world-file";
/// The same for a plant's model, of which only the path of its product matters.
const MODEL_SCOPE: &str = "world-model";
const MODEL_EXTENSIONS: [&str; 3] = ["fbx", "gltf", "glb"];

pub(super) struct Worlds<'a, 'b> {
    build: &'a Build<'b>,
    store: &'a Store,
    /// Both absolute.
    content: PathBuf,
    out: PathBuf,
    /// By their folded paths.
    sources: BTreeMap<String, &'a AssetPath>,
    /// What the worlds rest on, whether or not they could be built.
    pub(super) watched: BTreeSet<PathBuf>,
}

impl<'a, 'b> Worlds<'a, 'b> {
    pub(super) fn new(build: &'a Build<'b>, store: &'a Store, sources: &'a [AssetPath]) -> Self {
        let [content, out] = [&build.project.content, &build.project.out]
            .map(|it| it.resolve().unwrap_or_else(|_| it.clone()));
        let named = sources.iter().filter(|_| !build.project.worlds.is_empty());
        let sources = named.map(|it| (fold(it.as_str()), it)).collect();
        Self { build, store, content, out, sources, watched: BTreeSet::new() }
    }

    pub(super) fn update_all(&mut self) -> Vec<Outcome> {
        let worlds = &self.build.project.worlds;
        let names: Vec<String> = worlds
            .iter()
            .map(|it| it.file_name().unwrap_or_default().to_string_lossy().into())
            .collect();
        let mut outcomes = Vec::new();
        for name in JobKind::World.jobs(self.store).into_iter().filter(|it| !names.contains(it)) {
            let removal = self.store.remove(&JobKind::World.job(&name));
            let reason = Some(format!("{name} is no longer in `worlds`"));
            let mut outcome = Outcome::new(name, Status::Removed, reason, Findings::default());
            removal.unwrap_or_else(|cause| outcome.fail(&cause));
            outcomes.push(outcome);
        }
        for (path, name) in worlds.iter().zip(names) {
            outcomes.push(self.update(path, name));
        }
        outcomes
    }

    fn update(&mut self, path: &Path, name: String) -> Outcome {
        let job = JobKind::World.job(&name);
        let reason = match self.store.status(&job, &|input| self.observe(input, path)) {
            _ if self.build.force => "forced".to_owned(),
            spinney_deps::Status::Stale(reason) => reason.to_string(),
            spinney_deps::Status::Fresh(done) => {
                let files = self.store.inputs(&job).into_iter().filter(|it| it.scope == FILE_SCOPE);
                self.watched.extend(files.map(|it| self.content.join(it.name)));
                let mut outcome = Outcome::new(name, Status::Fresh, None, done.summary);
                outcome.products = done.products;
                return outcome;
            }
        };

        (self.build.progress)(Progress::Building(&name));
        let (mut host, mut models) = (WorldHost::default(), BTreeSet::new());
        let built = self.make(path, &name, &mut host, &mut models);
        self.watched.extend(host.paths().cloned());
        let mut outcome =
            Outcome::new(name.clone(), Status::Failed, Some(reason), Findings::default());
        let world = match built {
            Ok(world) => world,
            Err(cause) => {
                outcome.findings.diagnostics.push(Diagnostic::error(cause.to_string()));
                return outcome;
            }
        };

        let warn = |it: &spinney_world::Warning| {
            Diagnostic::warning(format!("line {}: {}", it.place.line, it.message))
        };
        outcome.findings.diagnostics.extend(world.warnings.iter().map(warn));
        let mut products: Vec<_> =
            world.files.into_iter().map(|(path, bytes)| Product::new(path, bytes)).collect();
        // Last, so that a game which reloads it finds its data.
        products.push(Product::new(&name, world.text.into_bytes()));
        outcome.findings.disk_bytes = products.iter().map(|it| it.bytes.len() as u64).sum();
        match self.store.commit(
            &job,
            self.inputs(path, &host, &models),
            &products,
            &outcome.findings,
        ) {
            Err(cause) => outcome.fail(&cause),
            Ok(()) => {
                outcome.status = Status::Built;
                outcome.products = products.into_iter().map(|it| it.path).collect();
            }
        }
        outcome
    }

    fn make(
        &self,
        path: &Path,
        name: &str,
        host: &mut WorldHost,
        models: &mut BTreeSet<PathBuf>,
    ) -> Result<BuiltWorld, HostError> {
        let bytes =
            host.bytes(path).map_err(|cause| format!("cannot read {}: {cause}", path.display()))?;
        let target = self.out.join(name);
        if target.exists()
            && !fs::read(&target)?.starts_with(BuiltWorld::FIRST_LINE.trim_end().as_bytes())
        {
            return Err(format!(
                "{} exists, and spinney did not write it; move it, or build elsewhere",
                target.display()
            )
            .into());
        }
        let mut find_product = |model: &Path| {
            models.insert(model.to_owned());
            self.product(model)
        };
        Ok(spinney_world::build(&bytes, path, host, &format!("{name}.data"), &mut find_product)?)
    }

    fn product(&self, model: &Path) -> Result<Option<String>, HostError> {
        if !model
            .extension()
            .is_some_and(|own| MODEL_EXTENSIONS.iter().any(|it| own.eq_ignore_ascii_case(it)))
        {
            return Ok(None);
        }
        let from = |folder: &Path| route(folder, &real(model, &self.content));
        if let Some(source) = self.sources.get(&fold(&from(&self.content))) {
            return Ok(Some(ProductKind::Model.of(source.as_str())));
        }
        match from(&self.out) {
            _ if !model.is_file() => Err("there is no such model".into()),
            built if !built.starts_with("../") && Path::new(&built).is_relative() => {
                Ok(Some(built))
            }
            _ => Err("it is no source of this build, so a game would not have it".into()),
        }
    }

    fn inputs(&self, world: &Path, host: &WorldHost, models: &BTreeSet<PathBuf>) -> Vec<Input> {
        let mut inputs =
            vec![Input::new(SETTING_SCOPE, "the version of spinney, or the world's place", None)];
        let files: BTreeSet<&PathBuf> = host.paths().collect();
        inputs.extend(files.iter().map(|it| Input::new(FILE_SCOPE, self.name_of(it), None)));
        inputs.extend(models.iter().map(|it| Input::new(MODEL_SCOPE, self.name_of(it), None)));
        for input in &mut inputs {
            input.fingerprint = self.observe(input, world);
        }
        // What was read counts, as the file may have been saved since.
        for (input, path) in inputs[1..].iter_mut().zip(files) {
            input.fingerprint = host.tried.get(path).copied().flatten().or(input.fingerprint);
        }
        inputs
    }

    fn observe(&self, input: &Input, world: &Path) -> Option<Fingerprint> {
        let path = self.content.join(&input.name);
        match input.scope.as_str() {
            FILE_SCOPE => self.store.hashes().of(&path).ok(),
            MODEL_SCOPE => Some(Fingerprint::of(self.product(&path).ok()??.as_bytes())),
            _ => {
                let code = JobKind::World.code_fingerprint();
                Some(Fingerprint::of(
                    format!("{} {code} {}", builtin::VERSION, self.name_of(world)).as_bytes(),
                ))
            }
        }
    }

    fn name_of(&self, path: &Path) -> String {
        route(&self.content, &real(path, &self.content))
    }
}

/// Absolute and without links, apart from those below the content folder: a linked model belongs
/// where its link is.
fn real(path: &Path, content: &Path) -> PathBuf {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let mut plain = PathBuf::new();
    for part in whole.components() {
        let keeps_links = plain.starts_with(content) && part != std::path::Component::ParentDir;
        plain.push(part);
        if !keeps_links {
            plain = plain.resolve().unwrap_or(plain);
        }
    }
    plain
}
