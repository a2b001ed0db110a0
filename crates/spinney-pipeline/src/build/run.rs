//! One pass over the sources, with one view of the files.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use parking_lot::Mutex;
use spinney_deps::{Entry, Input, Store};
use spinney_prefab::ProductKind;
use spinney_vfs::{AssetPath, RootKind, Vfs};

use super::drives::Unmounted;
use super::outcome::Outcome;
use super::{Made, exports, observe, status};

use crate::Diagnostic;
use crate::build::Build;
use crate::build::cache::{Query, SharedCache};
use crate::build::job::JobKind;
use crate::build::progress::Progress;
use crate::build::report::Status;
use crate::build::texture_jobs::TextureJobs;
use crate::compile::findings::Findings;
use crate::compile::inputs;

pub(super) struct Run<'a, 'b> {
    pub(super) build: &'a Build<'b>,
    store: &'a Store,
    pub(super) cache: &'a SharedCache,
    pub(super) textures: &'a TextureJobs<'a>,
    pub(super) vfs: Vfs,
    pub(super) unmounted: Unmounted,
    /// By which of the project's rules and repairs cover a source, as nothing else of the source matters.
    settings: Mutex<HashMap<Vec<bool>, Arc<[Input]>>>,
}

impl<'a, 'b> Run<'a, 'b> {
    pub(super) fn new(
        build: &'a Build<'b>,
        store: &'a Store,
        cache: &'a SharedCache,
        textures: &'a TextureJobs<'a>,
        vfs: Vfs,
    ) -> Self {
        let unmounted = Unmounted::default();
        Self { build, store, cache, textures, vfs, unmounted, settings: Mutex::default() }
    }

    /// The same run, with a fresh view of the files.
    pub(super) fn anew(self) -> Self {
        Self { vfs: self.build.project.sources_vfs(), settings: Mutex::default(), ..self }
    }

    fn settings(&self, source: &AssetPath) -> Arc<[Input]> {
        let rules = self.build.project.rules.iter().map(|rule| rule.covers(source.as_str()));
        let repairs = self.build.project.repairs.iter().map(|it| it.paths.matches(source.as_str()));
        let covering = rules.chain(repairs).collect();
        if let Some(known) = self.settings.lock().get(&covering) {
            return Arc::clone(known);
        }
        // Not under the lock, as this calls the builders.
        let settings = self.build.settings(source).into();
        Arc::clone(self.settings.lock().entry(covering).or_insert(settings))
    }

    /// Saves each new source a flush of its own.
    pub(super) fn expect_products(&self, sources: &[AssetPath]) {
        let job = |it: &AssetPath| {
            (it.to_string(), ProductKind::ALL.map(|kind| kind.of(it.as_str())).into())
        };
        let new = sources.iter().filter(|source| !self.store.has(source.as_str()));
        // What fails here fails again for each source, whose own error says more.
        _ = self.store.expect(new.map(job).collect());
    }

    /// The sources on record that are not among these.
    pub(super) fn missing(&self, sources: &[AssetPath]) -> Vec<String> {
        let present: HashSet<&str> = sources.iter().map(AssetPath::as_str).collect();
        JobKind::Model
            .jobs(self.store)
            .into_iter()
            .filter(|job| !present.contains(job.as_str()))
            .collect()
    }

    /// The textures that any model in the output folder links. One that failed keeps its last.
    pub(super) fn linked_textures(&self, outcomes: &[Outcome]) -> HashSet<String> {
        let current = || outcomes.iter().filter(|outcome| outcome.status != Status::Failed);
        let known: HashSet<&str> = current().map(|outcome| outcome.source.as_str()).collect();
        let others =
            JobKind::Model.jobs(self.store).into_iter().filter(|job| !known.contains(&job[..]));
        let stored = others.filter_map(|job| self.store.summary::<Findings>(&job));
        let textures = current().flat_map(|outcome| outcome.findings.textures.clone());
        textures.chain(stored.flat_map(|findings| findings.textures)).map(|it| it.path).collect()
    }

    pub(super) fn remove(&self, source: String) -> Outcome {
        let reason = format!("{source} disappeared");
        if let Some(cause) = self.unmounted.hiding_source(&source) {
            return Outcome::held(source, reason, cause);
        }
        let removal = self.store.remove(&source);
        let mut outcome = Outcome::new(source, Status::Removed, Some(reason), Findings::default());
        removal.unwrap_or_else(|cause| outcome.fail(&cause));
        outcome
    }

    /// Builds a source again if a file has changed since `last`, and says whether it did.
    pub(super) fn revisit(&self, source: &AssetPath, last: &mut Outcome) -> bool {
        let settings = self.settings(source);
        let is_same =
            |it: &Input| it.fingerprint == observe(it, &settings, &self.vfs, self.store.hashes());
        let has_failed = last.status == Status::Failed;
        let is_gone = self.vfs.find(RootKind::Content, source).is_none_or(|it| it.path != *source);
        if is_gone || (has_failed && last.tried.iter().all(is_same)) {
            return false;
        }
        let outcome = self.update(source);
        let is_news = outcome.status != Status::Fresh;
        if is_news || has_failed {
            *last = outcome;
        }
        is_news
    }

    pub(super) fn update(&self, source: &AssetPath) -> Outcome {
        self.keep(source, false).unwrap_or_else(|reason| {
            self.take_from_cache(source, Status::Cached, &reason)
                .unwrap_or_else(|| self.compile(source, reason))
        })
    }

    /// Keeps a source's products, or else says why it is stale.
    pub(super) fn keep(&self, source: &AssetPath, force: bool) -> Result<Outcome, String> {
        if force {
            return Err("forced".to_owned());
        }
        match status(self.store, source, &self.settings(source), &self.vfs, self.store.hashes()) {
            spinney_deps::Status::Fresh(done) => {
                match self.textures.first_missing(&done.summary.textures) {
                    Some(path) => Err(format!("the texture {path} was missing or out of date")),
                    None => Ok(Outcome {
                        products: done.products,
                        ..Outcome::new(source.to_string(), Status::Fresh, None, done.summary)
                    }),
                }
            }
            spinney_deps::Status::Stale(reason) => {
                let reason = reason.to_string();
                match self.unmounted_input(source) {
                    Some(cause) => Ok(Outcome::held(source.to_string(), reason, cause)),
                    None => Err(reason),
                }
            }
        }
    }

    fn unmounted_input(&self, source: &AssetPath) -> Option<String> {
        let inputs = self.store.inputs(source.as_str());
        let mut gone = inputs.iter().filter(|input| inputs::has_disappeared(input, &self.vfs));
        gone.find_map(|input| self.unmounted.hiding_input(&input.name))
    }

    pub(super) fn take_from_cache(
        &self,
        source: &AssetPath,
        status: Status,
        reason: &str,
    ) -> Option<Outcome> {
        let Entry { inputs, products, summary: findings, .. } =
            self.cache.get(self.query(source, &self.settings(source)))?;
        if self.textures.first_missing(&findings.textures).is_some() {
            return None;
        }
        let made = Made { inputs, products: Some(products), findings };
        Some(self.commit(source, status, reason.to_owned(), made))
    }

    pub(super) fn compile(&self, source: &AssetPath, reason: String) -> Outcome {
        (self.build.progress)(Progress::Building(source.as_str()));
        let settings = self.settings(source);
        let query = self.query(source, &settings);
        let mut made = self.build.make(query, self.textures);
        if let Some(cause) = self.textures.fault(&made.findings.textures) {
            made.findings.diagnostics.push(Diagnostic::error(cause));
            made.products = None;
        }
        if let Some(products) = &made.products {
            self.cache.put(query, &made.inputs, products, &made.findings);
        }
        self.commit(source, Status::Built, reason, made)
    }

    fn query<'q>(&'q self, source: &'q AssetPath, settings: &'q [Input]) -> Query<'q> {
        Query { source, settings, vfs: &self.vfs, hashes: self.store.hashes() }
    }

    /// Adds what only this output folder knows, and writes the products.
    fn commit(&self, source: &AssetPath, status: Status, reason: String, made: Made) -> Outcome {
        let Made { inputs, products, mut findings } = made;
        findings.reason = Some(reason.clone());
        findings.edited_since_export =
            exports::edited_since_export(self.store, source, &inputs, &findings);
        let mut outcome = Outcome::new(source.to_string(), Status::Failed, Some(reason), findings);
        outcome.tried.clone_from(&inputs);
        let Some(products) = products else { return outcome };
        match self.store.commit(source.as_str(), inputs, &products, &outcome.findings) {
            Err(cause) => outcome.fail(&cause),
            Ok(()) => {
                (outcome.status, outcome.tried) = (status, Vec::new());
                outcome.products = products.into_iter().map(|product| product.path).collect();
            }
        }
        outcome
    }
}
