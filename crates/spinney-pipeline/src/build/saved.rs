//! Building what one saved file affects, without a look at the others.

use std::path::Path;

use spinney_vfs::{AssetPath, RootKind};

use super::cache::SharedCache;
use super::folders::Owner;
use super::run::Run;
use super::texture_jobs::TextureJobs;
use super::{Build, outcome};
use crate::build::report::{Report, SourceReport, Status};
use crate::error::Error;
use crate::project::paths::{real_path, route};

impl Report {
    /// The sources that are this file of the content folder, or that depend on it.
    pub fn sources_using(&self, content: &Path, file: &Path) -> Vec<&str> {
        let content = real_path(content).ok().filter(|content| file.starts_with(content));
        let Some(file) = content.map(|content| route(&content, file)) else { return Vec::new() };
        let uses = |row: &&SourceReport| {
            row.source == file || row.dependencies.iter().any(|it| it.path == file)
        };
        self.sources.iter().filter(uses).map(|row| row.source.as_str()).collect()
    }
}

impl Build<'_> {
    /// Brings just these sources up to date, for a watcher that knows what was saved. The report has
    /// the rows of those whose products it wrote, and the cache's warnings.
    ///
    /// Follow it with [`Build::run`], to which it leaves worlds, removals, errors, and any source that
    /// this content folder has not built here before.
    ///
    /// # Errors
    ///
    /// If the output folder cannot be used.
    pub fn run_ahead(&self, sources: &[&str]) -> Result<Report, Error> {
        self.check_scripts()?;
        let threads = self.threads()?;
        let (store, vfs) = self.open_store(&threads, || self.project.sources_vfs())?;
        if !Owner::is_of(&store, self.project)? {
            return Ok(Report::default());
        }
        let mut diagnostics = Vec::new();
        let cache = SharedCache::open(self.project, &mut diagnostics);
        let textures = TextureJobs::new(Some(&store), &cache, false, self.progress);
        let run = Run::new(self, &store, &cache, &textures, vfs);
        let known = |source: &&str| {
            let path = AssetPath::new(source).ok().filter(|_| store.has(source))?;
            (run.vfs.find(RootKind::Content, &path)?.path == path).then_some(path)
        };
        let sources: Vec<AssetPath> = sources.iter().filter_map(known).collect();
        let mut outcomes = threads.install(|| self.for_each(&sources, |it| run.update(it)))?;
        outcomes.retain(|it| matches!(it.status, Status::Built | Status::Cached));
        diagnostics.extend(cache.finish());
        // The store is not closed, since it would keep the stamps of only the files that it saw.
        let report = outcome::report(self.project, &run.vfs, outcomes, Vec::new());
        // Its own warnings are dropped: a rule that these sources do not match may match others.
        Ok(Report { diagnostics, ..report })
    }
}
