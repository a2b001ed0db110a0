//! The incremental, parallel build of a whole content folder.

use std::collections::{HashMap, HashSet};
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use rayon::prelude::*;
use spinney_deps::{FileHashes, Fingerprint, Input, Store};
use spinney_vfs::{AssetPath, RootKind, Vfs};

use crate::compile::{Compiler, idle_rule_warning};
use crate::inputs::{self, Inputs};
use crate::report::{Findings, Reporter};
use crate::{
    Diagnostic, Error, ErrorKind, Progress, Project, Report, SceneBuilder, Status, builtin,
};

pub(crate) mod exports;
mod folders;
mod recovery;

use folders::Owner;

const SOURCE_EXTENSIONS: [&str; 3] = ["fbx", "gltf", "glb"];

/// How often one run goes back for files saved meanwhile. What is still changing after that is
/// left to the next run.
const MAX_REVISITS: usize = 3;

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
    must_stop: Option<&'a AtomicBool>,
}

impl<'a> Build<'a> {
    /// A build of what is stale, on every core.
    pub fn new(project: &'a Project) -> Self {
        Self {
            project,
            builders: Vec::new(),
            force: false,
            jobs: None,
            progress: &|_| {},
            must_stop: None,
        }
    }

    /// Adds a scene builder after the others.
    pub fn builder(mut self, builder: &'a dyn SceneBuilder) -> Self {
        self.builders.push(builder);
        self
    }

    /// Whether to build fresh sources too, and to take over another content folder's output.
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

    /// Starts no further source once `flag` is set. What was built by then stays built.
    pub fn stop_when(self, flag: &'a AtomicBool) -> Self {
        Self { must_stop: Some(flag), ..self }
    }

    /// Brings the output folder up to date, after any other build of that folder has ended.
    ///
    /// # Errors
    ///
    /// If the content or output folder cannot be used. A source's errors are in the report.
    pub fn run(&self) -> Result<Report, Error> {
        let Project { content, out, .. } = self.project;
        self.check_scripts()?;
        folders::check(self.project)?;
        let unusable = |it: spinney_deps::Error| Error::new(it.path, ErrorKind::Output(it.kind));
        let threads =
            rayon::ThreadPoolBuilder::new().num_threads(self.jobs.map_or(0, NonZeroUsize::get));
        let threads = threads
            .build()
            .map_err(|it| Error::new(content, ErrorKind::Threads(it.to_string())))?;
        // The store reads its records on the threads of the pool that it is opened in.
        let store = threads
            .install(|| Store::open_announcing(out, &|| (self.progress)(Progress::Waiting)))
            .map_err(unusable)?;
        let mut run = Run::new(self, &store);

        let mut diagnostics = Vec::new();
        if store.discarded() > 0 {
            recovery::adopt_products(&store, out).map_err(unusable)?;
            let message =
                "some of the build's state was damaged or from a later release, and is rebuilt";
            diagnostics.push(Diagnostic::warning(message));
        }
        let (sources, is_complete) = run.sources(&mut diagnostics);
        // A source in a folder that could not be listed may well still be there.
        let missing = if is_complete { run.missing(&sources) } else { Vec::new() };
        let owner = Owner::of(self.project)?;
        if !self.force {
            owner.check_succession(self.project, &store, &missing, !sources.is_empty())?;
        }
        let removed: Vec<_> = missing.into_iter().map(|source| run.remove(source)).collect();
        if is_complete && store.owner().as_ref() != Some(&owner) {
            store.set_owner(&owner).map_err(unusable)?;
        }

        (self.progress)(Progress::Found(sources.len()));
        let update = |source: &AssetPath| {
            if self.must_stop.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
                return Err(Error::new(out, ErrorKind::Stopped));
            }
            let outcome = run.update(source, self.force);
            (self.progress)(Progress::Finished(source.as_str()));
            Ok(outcome)
        };
        let mut outcomes: Vec<_> = threads
            .install(|| sources.par_iter().with_max_len(1).map(update).collect::<Result<_, _>>())?;

        let mut was_busy = outcomes.iter().any(|it| it.status != Status::Fresh);
        for _ in 0..MAX_REVISITS {
            // On a full disk, the sources' own errors say more.
            if !was_busy || store.look_again().is_err() {
                break;
            }
            run = Run::new(self, &store);
            let both = sources.par_iter().zip(&mut outcomes).with_max_len(1);
            was_busy = threads.install(|| {
                both.map(|(it, last)| run.revisit(it, last)).reduce(|| false, |a, b| a | b)
            });
        }

        outcomes.extend(removed);
        let mut report = run.report(outcomes, diagnostics);
        report
            .diagnostics
            .extend(store.close().err().map(|it| Diagnostic::warning(it.to_string())));
        Ok(report)
    }

    /// Products made without a project's scripts would be wrong, and nothing would show it.
    pub(crate) fn check_scripts(&self) -> Result<(), Error> {
        let is_hosted = self.builders.iter().any(|builder| !builder.scripts().is_empty());
        let unrun = self.project.scripts.first().filter(|_| !is_hosted);
        unrun.map_or(Ok(()), |script| Err(Error::new(script, ErrorKind::Script)))
    }

    /// All that shapes a source's products besides files. Rules for other sources are no part of it.
    pub(crate) fn settings(&self, source: &AssetPath) -> Vec<Input> {
        let Build { project, builders, .. } = self;
        let builders: Vec<_> = builders.iter().map(|it| (it.name(), it.version())).collect();
        // Debug text may change between releases, but then the first input changes too.
        let described = [
            (
                "the version of spinney",
                format!("{} {}", builtin::VERSION, env!("SPINNEY_CODE_FINGERPRINT")),
            ),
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
        let scripts = self.builders.iter().flat_map(|builder| builder.scripts());
        // First, so that the reason for a rebuild names the file.
        let scripts =
            scripts.map(|script| Input::new(SETTING_SCOPE, &script.path, Some(script.fingerprint)));
        scripts.chain(described.map(input)).collect()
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
    store.status(source.as_str(), &|input| observe(input, settings, vfs, hashes))
}

fn observe(
    input: &Input,
    settings: &[Input],
    vfs: &Vfs,
    hashes: &FileHashes,
) -> Option<Fingerprint> {
    match input.scope.as_str() {
        SETTING_SCOPE => settings.iter().find(|it| it.name == input.name)?.fingerprint,
        _ => inputs::observe(input, vfs, hashes),
    }
}

pub(crate) fn is_source(path: &AssetPath) -> bool {
    path.extension()
        .is_some_and(|it| SOURCE_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(it)))
}

/// One pass over the sources, with one view of the files.
struct Run<'a> {
    build: &'a Build<'a>,
    store: &'a Store,
    vfs: Vfs,
    /// By which of the project's rules cover a source, as nothing else of the source matters.
    settings: Mutex<HashMap<Vec<bool>, Arc<[Input]>>>,
}

struct Outcome {
    source: String,
    status: Status,
    reason: Option<String>,
    products: Vec<String>,
    findings: Findings,
    /// What a failed source was tried with. The store knows only of successes.
    tried: Vec<Input>,
}

impl Outcome {
    fn fail(&mut self, cause: &spinney_deps::Error) {
        self.status = Status::Failed;
        self.findings.diagnostics.push(Diagnostic::error(cause.to_string()));
    }
}

impl<'a> Run<'a> {
    fn new(build: &'a Build<'a>, store: &'a Store) -> Self {
        let vfs = build.project.sources_vfs();
        Self { build, store, vfs, settings: Mutex::default() }
    }

    fn settings(&self, source: &AssetPath) -> Arc<[Input]> {
        let rules = self.build.project.rules.iter();
        let covering = rules.map(|rule| rule.covers(source.as_str())).collect();
        if let Some(known) = self.settings.lock().get(&covering) {
            return Arc::clone(known);
        }
        // Not under the lock, as this calls the builders.
        let settings = self.build.settings(source).into();
        Arc::clone(self.settings.lock().entry(covering).or_insert(settings))
    }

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
        (walk.files.into_iter().map(|file| file.path).filter(is_source).collect(), is_complete)
    }

    /// The sources on record that are not among these.
    fn missing(&self, sources: &[AssetPath]) -> Vec<String> {
        let present: HashSet<&str> = sources.iter().map(AssetPath::as_str).collect();
        self.store.jobs().into_iter().filter(|job| !present.contains(job.as_str())).collect()
    }

    fn remove(&self, source: String) -> Outcome {
        let (removal, reason) = (self.store.remove(&source), Some(format!("{source} disappeared")));
        let (products, findings, tried) = Default::default();
        let mut outcome =
            Outcome { source, status: Status::Removed, reason, products, findings, tried };
        removal.unwrap_or_else(|cause| outcome.fail(&cause));
        outcome
    }

    /// Builds a source again if a file has changed since `last`, and says whether it did.
    fn revisit(&self, source: &AssetPath, last: &mut Outcome) -> bool {
        let settings = self.settings(source);
        let is_same =
            |it: &Input| it.fingerprint == observe(it, &settings, &self.vfs, self.store.hashes());
        let has_failed = last.status == Status::Failed;
        let is_gone = self.vfs.find(RootKind::Content, source).is_none_or(|it| it.path != *source);
        if is_gone || (has_failed && last.tried.iter().all(is_same)) {
            return false;
        }
        let outcome = self.update(source, false);
        let is_news = outcome.status != Status::Fresh;
        if is_news || has_failed {
            *last = outcome;
        }
        is_news
    }

    fn update(&self, source: &AssetPath, force: bool) -> Outcome {
        let hashes = self.store.hashes();
        let settings = self.settings(source);
        let outcome = |status, reason, products, findings| Outcome {
            source: source.to_string(),
            status,
            reason,
            products,
            findings,
            tried: Vec::new(),
        };
        let reason =
            match (!force).then(|| status(self.store, source, &settings, &self.vfs, hashes)) {
                Some(spinney_deps::Status::Fresh(done)) => {
                    return outcome(Status::Fresh, None, done.products, done.summary);
                }
                Some(spinney_deps::Status::Stale(reason)) => reason.to_string(),
                None => "forced".to_owned(),
            };

        (self.build.progress)(Progress::Building(source.as_str()));
        let inputs = Inputs::hashing(&self.vfs, hashes);
        let (products, mut findings) = Compiler::new(self.build, source, &inputs).products();
        findings.reason = Some(reason.clone());
        let settings: Vec<Input> =
            settings.iter().cloned().chain(inputs.into_probed(hashes)).collect();
        findings.edited_since_export =
            exports::edited_since_export(self.store, source, &settings, &findings);
        let mut outcome = outcome(Status::Failed, Some(reason), Vec::new(), findings);
        outcome.tried.clone_from(&settings);
        if let Some(products) = products {
            match self.store.commit(source.as_str(), settings, &products, &outcome.findings) {
                Err(cause) => outcome.fail(&cause),
                Ok(()) => {
                    outcome.status = Status::Built;
                    outcome.tried = Vec::new();
                    outcome.products = products.into_iter().map(|product| product.path).collect();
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
        let reporter = Reporter::new(&self.vfs, &project.materials);
        outcomes.sort_by(|a, b| a.source.cmp(&b.source));
        let row = |Outcome { source, status, reason, products, findings, .. }| {
            reporter.row(source, status, reason, products, findings)
        };
        Report { sources: outcomes.into_iter().map(row).collect(), diagnostics }
    }
}
