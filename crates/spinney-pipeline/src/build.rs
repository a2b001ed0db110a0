//! The incremental, parallel build of a whole content folder.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::fs;
use std::num::NonZeroUsize;

use rayon::prelude::*;
use spinney_deps::{FileHashes, Fingerprint, Input, Store};
use spinney_material::Catalog;
use spinney_vfs::{AssetPath, RootKind, Vfs};

use crate::compile::{Compiler, idle_rule_warning};
use crate::inputs::{self, Inputs};
use crate::project::real_path;
use crate::report::Findings;
use crate::{
    Diagnostic, Error, ErrorKind, Progress, Project, Report, SceneBuilder, SourceReport, Status,
    builtin,
};

const SOURCE_EXTENSIONS: [&str; 3] = ["fbx", "gltf", "glb"];

/// The scope of the inputs that are not files.
const SETTING_SCOPE: &str = "setting";

/// A build of every source of a project.
#[must_use]
pub struct Build<'a> {
    pub(crate) project: &'a Project,
    pub(crate) builders: Vec<&'a dyn SceneBuilder>,
    force: bool,
    jobs: Option<NonZeroUsize>,
    progress: &'a (dyn Fn(Progress<'_>) + Sync),
}

impl<'a> Build<'a> {
    /// A build of what is stale, on every core.
    pub fn new(project: &'a Project) -> Self {
        Self { project, builders: Vec::new(), force: false, jobs: None, progress: &|_| {} }
    }

    /// Adds a scene builder after the others.
    pub fn builder(mut self, builder: &'a dyn SceneBuilder) -> Self {
        self.builders.push(builder);
        self
    }

    /// Whether to build fresh sources too.
    pub fn force(self, force: bool) -> Self {
        Self { force, ..self }
    }

    /// Limits the number of threads.
    pub fn jobs(self, jobs: NonZeroUsize) -> Self {
        Self { jobs: Some(jobs), ..self }
    }

    /// Calls `progress` as the build goes on.
    pub fn progress(self, progress: &'a (dyn Fn(Progress<'_>) + Sync)) -> Self {
        Self { progress, ..self }
    }

    /// Brings the output folder up to date, after any other build of that folder has ended.
    ///
    /// # Errors
    ///
    /// If the content or output folder cannot be used. A source's errors are in the report.
    pub fn run(&self) -> Result<Report, Error> {
        let Project { content, out, .. } = self.project;
        fs::read_dir(content).map_err(|cause| Error::new(content, ErrorKind::Read(cause)))?;
        if real_path(out).ok() == Some(real_path(content)?) {
            return Err(Error::new(out, ErrorKind::OutputIsContent));
        }
        let store =
            Store::open(out).map_err(|it| Error::new(it.path, ErrorKind::Output(it.kind)))?;
        let run = Run {
            build: self,
            store,
            vfs: self.project.vfs().skipping_folders_with(spinney_deps::STATE_FOLDER),
            hashes: FileHashes::default(),
        };

        let mut diagnostics = Vec::new();
        if run.store.discarded() > 0 {
            let message =
                "some of the build's state was damaged or from a later release, and is rebuilt";
            diagnostics.push(Diagnostic::warning(message));
        }
        let (sources, is_complete) = run.sources(&mut diagnostics);
        // A source in a folder that could not be listed may well still be there.
        let mut outcomes = if is_complete { run.remove_all_but(&sources) } else { Vec::new() };

        let threads =
            rayon::ThreadPoolBuilder::new().num_threads(self.jobs.map_or(0, NonZeroUsize::get));
        let threads = threads
            .build()
            .map_err(|it| Error::new(content, ErrorKind::Threads(it.to_string())))?;
        (self.progress)(Progress::Found(sources.len()));
        let update = |source: &AssetPath| {
            let outcome = run.update(source);
            (self.progress)(Progress::Finished(source.as_str()));
            outcome
        };
        threads.install(|| outcomes.par_extend(sources.par_iter().with_max_len(1).map(update)));
        Ok(run.report(outcomes, diagnostics))
    }

    /// All that shapes a source's products besides files. Rules for other sources are no part of it.
    pub(crate) fn settings(&self, source: &AssetPath) -> Vec<Input> {
        let Build { project, builders, .. } = self;
        let builders: Vec<_> = builders.iter().map(|it| (it.name(), it.version())).collect();
        // Debug text may change between releases, but then the first input changes too.
        let described = [
            ("the version of spinney", builtin::VERSION.to_owned()),
            ("the scene builders", format!("{builders:?}")),
            (
                "the settings",
                format!(
                    "{:?}",
                    (&project.materials, project.conventions, project.rules_for(source))
                ),
            ),
        ];
        let input = |(name, text): (&str, String)| {
            Input::new(SETTING_SCOPE, name, Some(Fingerprint::of(text.as_bytes())))
        };
        described.map(input).into()
    }
}

/// Compares what a source was built from with the present.
pub(crate) fn status(
    store: &Store,
    source: &AssetPath,
    settings: &[Input],
    vfs: &Vfs,
    hashes: &FileHashes,
) -> spinney_deps::Status<Findings> {
    store.status(source.as_str(), &|input: &Input| match input.scope.as_str() {
        SETTING_SCOPE => settings.iter().find(|it| it.name == input.name)?.fingerprint,
        _ => inputs::observe(input, vfs, hashes),
    })
}

struct Run<'a> {
    build: &'a Build<'a>,
    store: Store,
    vfs: Vfs,
    hashes: FileHashes,
}

struct Outcome {
    source: String,
    status: Status,
    reason: Option<String>,
    products: Vec<String>,
    findings: Findings,
}

impl Outcome {
    fn fail(&mut self, cause: &spinney_deps::Error) {
        self.status = Status::Failed;
        self.findings.diagnostics.push(Diagnostic::error(cause.to_string()));
    }
}

impl Run<'_> {
    /// The sources, and whether every folder could be searched for them.
    fn sources(&self, diagnostics: &mut Vec<Diagnostic>) -> (Vec<AssetPath>, bool) {
        let walk = self.vfs.walk_first(RootKind::Content);
        let mut is_complete = true;
        for error in walk.errors {
            let unlisted = matches!(error.kind, spinney_vfs::ErrorKind::List(_));
            is_complete &= !unlisted;
            let diagnostic = if unlisted { Diagnostic::error } else { Diagnostic::warning };
            diagnostics.push(diagnostic(error.to_string()));
        }
        let is_source = |path: &AssetPath| {
            path.extension().is_some_and(|it| {
                SOURCE_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(it))
            })
        };
        (walk.files.into_iter().map(|file| file.path).filter(is_source).collect(), is_complete)
    }

    fn remove_all_but(&self, sources: &[AssetPath]) -> Vec<Outcome> {
        let present: HashSet<&str> = sources.iter().map(AssetPath::as_str).collect();
        let remove = |source: String| {
            let (removal, reason) =
                (self.store.remove(&source), Some(format!("{source} disappeared")));
            let (products, findings) = Default::default();
            let mut outcome =
                Outcome { source, status: Status::Removed, reason, products, findings };
            removal.unwrap_or_else(|cause| outcome.fail(&cause));
            outcome
        };
        self.store
            .jobs()
            .into_iter()
            .filter(|job| !present.contains(job.as_str()))
            .map(remove)
            .collect()
    }

    fn update(&self, source: &AssetPath) -> Outcome {
        let Build { project, builders, force, .. } = self.build;
        let mut settings = self.build.settings(source);
        let outcome = |status, reason, products, findings| Outcome {
            source: source.to_string(),
            status,
            reason,
            products,
            findings,
        };
        let reason = match (!force)
            .then(|| status(&self.store, source, &settings, &self.vfs, &self.hashes))
        {
            Some(spinney_deps::Status::Fresh(done)) => {
                return outcome(Status::Fresh, None, done.products, done.summary);
            }
            Some(spinney_deps::Status::Stale(reason)) => reason.to_string(),
            None => "forced".to_owned(),
        };

        (self.build.progress)(Progress::Building(source.as_str()));
        let inputs = Inputs::new(&self.vfs);
        let compiler = Compiler {
            project,
            builders,
            source,
            inputs: &inputs,
            diagnostics: Default::default(),
        };
        let (products, mut findings) = compiler.products();
        findings.reason = Some(reason.clone());
        let mut outcome = outcome(Status::Failed, Some(reason), Vec::new(), findings);
        if let Some(products) = products {
            settings.extend(inputs.into_probed(&self.hashes));
            match self.store.commit(source.as_str(), settings, &products, &outcome.findings) {
                Err(cause) => outcome.fail(&cause),
                Ok(()) => {
                    outcome.status = Status::Built;
                    outcome.products = products.into_iter().map(|product| product.path).collect();
                    outcome.products.sort();
                }
            }
        }
        outcome
    }

    fn report(&self, mut outcomes: Vec<Outcome>, mut diagnostics: Vec<Diagnostic>) -> Report {
        let project = self.build.project;
        for entry in &project.rules {
            let may_match = |outcome: &Outcome| {
                outcome.findings.matched_rules.iter().any(|label| label == entry.rule.label())
                    || (outcome.status == Status::Failed && entry.covers(&outcome.source))
            };
            diagnostics
                .extend((!outcomes.iter().any(may_match)).then(|| idle_rule_warning(&entry.rule)));
        }

        diagnostics.extend(self.vfs.errors().iter().map(|it| Diagnostic::warning(it.to_string())));
        let catalog = LazyCell::new(|| Catalog::new(&self.vfs, &project.materials));
        outcomes.sort_by(|a, b| a.source.cmp(&b.source));
        let row = |Outcome { source, status, reason, products, findings }| {
            let Findings { materials, dependencies, mut diagnostics, unresolved, .. } = findings;
            diagnostics.extend(unresolved.iter().map(|name| miss_warning(name, &catalog)));
            SourceReport { source, status, reason, products, materials, dependencies, diagnostics }
        };
        Report { sources: outcomes.into_iter().map(row).collect(), diagnostics }
    }
}

pub(crate) fn miss_warning(name: &str, catalog: &Catalog) -> Diagnostic {
    let fix = match catalog.suggest(name).as_slice() {
        [] => format!("name it by its path, or set `{}`", spinney_material::PATH_PROPERTY),
        namesakes => format!("did you mean `{}`?", namesakes.join("` or `")),
    };
    Diagnostic::warning(format!("material {name:?} matches no material file; {fix}"))
}
