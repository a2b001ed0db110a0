//! The incremental, parallel build of a whole content folder.

use std::num::NonZeroUsize;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;
use spinney_deps::{FileHashes, Fingerprint, Input, Product, Store};
use spinney_material::Resolver;
use spinney_vfs::{AssetPath, RootKind, Vfs};

use crate::Diagnostic;
use crate::build::cache::{Query, SharedCache};
use crate::build::farm::Farm;
use crate::build::job::JobKind;
use crate::build::progress::Progress;
use crate::build::report::{Report, Status};
use crate::build::texture_jobs::TextureJobs;
use crate::compile::builder::SceneBuilder;
use crate::compile::findings::Findings;
use crate::compile::inputs::Inputs;
use crate::compile::script::Script;
use crate::compile::textures::TextureSink;
use crate::compile::{Compiler, builtin, inputs};
use crate::error::{Error, ErrorKind};
use crate::project::{CacheMode, Project};

pub(crate) mod cache;
mod depfile;
mod drives;
pub mod explain;
mod exports;
pub(crate) mod farm;
mod farming;
mod folders;
pub(crate) mod graph;
mod job;
mod missing_files;
mod outcome;
pub(crate) mod progress;
mod recovery;
pub(crate) mod report;
mod run;
mod saved;
pub(crate) mod single;
mod sources;
mod texture_jobs;
mod updating;
mod worlds;

use drives::Unmounted;
use folders::Owner;
use outcome::Outcome;
use run::Run;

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
    /// Made once for all sources, as a table of remaps can be long.
    materials: OnceLock<(Resolver<'a>, Fingerprint)>,
    farm: Option<&'a dyn Farm>,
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
            materials: OnceLock::new(),
            farm: None,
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

    /// Sends the stale sources to a farm first. The project needs a cache that may be written to.
    pub fn farm(self, farm: &'a dyn Farm) -> Self {
        Self { farm: Some(farm), ..self }
    }

    /// Whether to build fresh and cached sources too, and to take over another content folder's
    /// output.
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
        let Project { content, out, cache, cache_mode, .. } = self.project;
        self.check_scripts()?;
        folders::check(self.project)?;
        if self.farm.is_some() && (cache.is_none() || *cache_mode != CacheMode::ReadWrite) {
            return Err(Error::new(content, ErrorKind::FarmWithoutCache));
        }
        let threads = self.threads()?;
        let (store, (vfs, walk)) = self.open_store(&threads, || {
            let vfs = self.project.sources_vfs();
            let walk = vfs.walk_first(RootKind::Content);
            (vfs, walk)
        })?;
        let mut diagnostics = Vec::new();
        let cache = SharedCache::open(self.project, &mut diagnostics);
        let textures = TextureJobs::new(Some(&store), &cache, self.force, self.progress);
        let mut run = Run::new(self, &store, &cache, &textures, vfs);

        let search = threads.install(|| sources::search(self.project, &run.vfs, walk, &store));
        let sources = &search.sources[..];
        diagnostics.extend_from_slice(&search.diagnostics);
        folders::check_destinations(self.project, sources)?;
        if store.discarded() > 0 {
            let message =
                "some of the build's state was damaged or from a later release, and is rebuilt";
            diagnostics.push(Diagnostic::warning(message));
        }
        if store.discarded() > 0 || store.is_new() {
            diagnostics.extend(recovery::adopt_products(&store, out, sources)?);
        }
        // A source in a folder that could not be listed may well still be there.
        let missing = if search.is_partial { Vec::new() } else { run.missing(sources) };
        run.unmounted = self.take_ownership(&store, &search, &missing)?;
        let removed: Vec<_> = missing.into_iter().map(|source| run.remove(source)).collect();
        run.expect_products(sources);

        (self.progress)(Progress::Found(sources.len()));
        let mut outcomes =
            threads.install(|| updating::update_all(&run, sources, &mut diagnostics))?;
        let mut was_busy = outcomes.iter().any(|it| it.status != Status::Fresh);
        for _ in 0..MAX_REVISITS {
            // On a full disk, the sources' own errors say more.
            if !was_busy || store.look_again().is_err() {
                break;
            }
            run = run.anew();
            let both = sources.par_iter().zip(&mut outcomes).with_max_len(1);
            was_busy = threads.install(|| {
                both.map(|(it, last)| run.revisit(it, last)).reduce(|| false, |a, b| a | b)
            });
        }

        outcomes.extend(removed);
        let removal = textures.remove_all_but(&run.linked_textures(&outcomes));
        diagnostics.extend(removal.err().map(|cause| Diagnostic::error(cause.to_string())));
        diagnostics.extend(cache.finish());
        let mut worlds = worlds::Worlds::new(self, &store, sources);
        outcomes.extend(threads.install(|| worlds.update_all()));
        let (vfs, watched) = (run.vfs, worlds.watched);
        let (mut report, closing) = threads
            .join(|| outcome::report(self.project, &vfs, outcomes, diagnostics), || store.close());
        report.indirect_paths.extend(watched);
        report.skipped = search.skipped;
        report.diagnostics.extend(closing.err().map(|it| Diagnostic::warning(it.to_string())));
        Ok(report)
    }

    pub(crate) fn threads(&self) -> Result<rayon::ThreadPool, Error> {
        let count = self.jobs.map_or(0, NonZeroUsize::get);
        let threads = rayon::ThreadPoolBuilder::new().num_threads(count).build();
        threads.map_err(|it| Error::new(&self.project.content, ErrorKind::Threads(it.to_string())))
    }

    /// The store reads its records on the threads of the pool that it is opened in.
    fn open_store<T: Send>(
        &self,
        threads: &rayon::ThreadPool,
        meanwhile: impl FnOnce() -> T + Send,
    ) -> Result<(Store, T), Error> {
        let announce = || (self.progress)(Progress::Waiting);
        Ok(threads.install(|| Store::open_beside(&self.project.out, &announce, meanwhile))?)
    }

    pub(crate) fn materials(&self) -> &(Resolver<'a>, Fingerprint) {
        let options = &self.project.materials;
        let fingerprint = || Fingerprint::of(format!("{options:?}").as_bytes());
        self.materials.get_or_init(|| (Resolver::new(options), fingerprint()))
    }

    /// Stops a build of the wrong folder, and notes whose output folder this is.
    fn take_ownership(
        &self,
        store: &Store,
        search: &sources::Search,
        missing: &[String],
    ) -> Result<Unmounted, Error> {
        let last = store.owner::<Owner>();
        let mut owner = Owner::of(self.project, drives::identities(self.project, &search.sources))?;
        let mut unmounted = Unmounted::default();
        if !self.force {
            owner.check_succession(self.project, store, missing, !search.sources.is_empty())?;
            let then = last.as_ref().map(|it| it.folders.clone()).unwrap_or_default();
            unmounted = Unmounted::find(self.project, &then, &owner.folders);
            owner.folders.extend(unmounted.identities());
        }
        if !search.is_partial && last.as_ref() != Some(&owner) {
            store.set_owner(&owner)?;
        }
        Ok(unmounted)
    }

    /// In parallel, until the caller stops the build.
    fn for_each<T: Send, R: Send>(
        &self,
        items: impl IntoParallelIterator<Item = T, Iter: IndexedParallelIterator>,
        work: impl Fn(T) -> R + Sync,
    ) -> Result<Vec<R>, Error> {
        let unless_stopped = |item| match self.must_stop {
            Some(flag) if flag.load(Ordering::Relaxed) => {
                Err(Error::new(&self.project.out, ErrorKind::Stopped))
            }
            _ => Ok(work(item)),
        };
        items.into_par_iter().with_max_len(1).map(unless_stopped).collect()
    }

    fn finish(&self, outcome: Outcome) -> Outcome {
        (self.progress)(Progress::Finished(&outcome.source));
        outcome
    }

    fn compiler<'c>(&'c self, source: &'c AssetPath, inputs: &'c Inputs<'c>) -> Compiler<'c> {
        Compiler::new(self.project, &self.builders, &self.materials().0, source, inputs)
    }

    /// Compiles a source, and notes all that it took.
    fn make(
        &self,
        Query { source, settings, vfs, hashes }: Query<'_>,
        textures: &dyn TextureSink,
    ) -> Made {
        let inputs = Inputs::hashing(vfs, hashes);
        let (products, findings) = self.compiler(source, &inputs).products(textures);
        let inputs = settings.iter().cloned().chain(inputs.into_probed(hashes)).collect();
        Made { inputs, products, findings }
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
        // A record is asked only about its own inputs, so this is what shows a new script.
        let describe = |it: &&'a dyn SceneBuilder| {
            (it.name(), it.version(), it.scripts().iter().map(Script::path).collect::<Vec<_>>())
        };
        let builders: Vec<_> = builders.iter().map(describe).collect();
        // Debug text may change between releases, but then the first input changes too.
        let described = [
            (
                "the version of spinney",
                format!("{} {}", builtin::VERSION, JobKind::Model.code_fingerprint()),
            ),
            ("the scene builders", format!("{builders:?}")),
            (
                "the settings",
                format!(
                    "{:?}",
                    (
                        self.materials().1,
                        project.conventions,
                        &project.limits,
                        &project.textures,
                        project.meshes,
                        project.rules_for(source),
                        project.repairs_for(source),
                        project.resolves_materials
                    )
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

/// A source's products, or `None` if it failed, and what they were made from.
pub(crate) struct Made {
    pub(crate) inputs: Vec<Input>,
    pub(crate) products: Option<Vec<Product>>,
    pub(crate) findings: Findings,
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

pub(crate) fn observe(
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
