//! Lets other machines build a project's stale sources. They hand the products over through the
//! shared cache, where each is verified like any other, so a farm can cost time but never a wrong
//! product.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use spinney_deps::FileHashes;
use spinney_vfs::AssetPath;

use crate::Diagnostic;
use crate::build::Build;
use crate::build::cache::{Query, SharedCache};
use crate::build::texture_jobs::TextureJobs;
use crate::compile::builder::BuilderError;
use crate::error::Error;
use crate::project::paths::real_path;

/// Workers that see the same content and the same cache as a [`Build`].
pub trait Farm: Sync {
    /// Has [`Build::fill_cache`] called for each of `sources`, and passes each result to `done`.
    /// The build itself then compiles the sources that did not arrive.
    ///
    /// # Errors
    ///
    /// If some of the work was not done. The build goes on, with a warning.
    fn build(&self, sources: &[&str], done: &(dyn Fn(Filled) + Sync)) -> Result<(), BuilderError>;
}

/// What [`Build::fill_cache`] did. It passes between machines in any form that serde writes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Filled {
    /// The sources whose products are now in the cache.
    pub stored: Vec<String>,
    /// What went wrong with the cache.
    pub warnings: Vec<String>,
}

impl Build<'_> {
    /// A worker's side of a [`Farm`]: builds these sources into the cache, and leaves the output
    /// folder alone. A source that fails is left out, for the build that asked to report.
    ///
    /// # Errors
    ///
    /// If the content folder cannot be read, or the project's scripts cannot be run.
    pub fn fill_cache(&self, sources: &[&str]) -> Result<Filled, Error> {
        self.check_scripts()?;
        real_path(&self.project.content)?;
        let mut diagnostics = Vec::new();
        let cache = SharedCache::open(self.project, &mut diagnostics);
        let (vfs, hashes) = (self.project.sources_vfs(), FileHashes::default());
        let textures = TextureJobs::new(None, &cache, false, self.progress);
        let store = |name: &&str| {
            let source = AssetPath::new(name).ok().filter(|_| cache.is_reachable())?;
            let settings = self.settings(&source);
            let query = Query { source: &source, settings: &settings, vfs: &vfs, hashes: &hashes };
            let made = self.make(query, &textures);
            let is_stored = cache.put(query, &made.inputs, &made.products?, &made.findings);
            is_stored.then(|| source.to_string())
        };
        let stored = self.threads()?.install(|| sources.par_iter().filter_map(store).collect());
        diagnostics.extend(cache.warnings());
        Ok(Filled { stored, warnings: diagnostics.iter().map(Diagnostic::to_string).collect() })
    }
}
