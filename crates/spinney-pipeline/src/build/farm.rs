//! Lets other machines build a project's stale sources. They hand the products over through the
//! shared cache, where each is verified like any other, so a farm can cost time but never a wrong
//! product.
//!
//! It is asked twice: for the models, and then for the textures in GPU formats that they link. So
//! each of those is encoded once, and one model's are spread over the workers.

use std::collections::{BTreeMap, BTreeSet};

use parking_lot::Mutex;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use spinney_deps::{FileHashes, Product};
use spinney_vfs::AssetPath;

use crate::Diagnostic;
use crate::build::Build;
use crate::build::cache::{Query, SharedCache};
use crate::build::texture_jobs::{TextureJobs, code};
use crate::compile::builder::BuilderError;
use crate::compile::textures::{MakeTexture, TextureSink};
use crate::error::Error;
use crate::project::paths::real_path;

/// Workers that see the same content and the same cache as a [`Build`].
pub trait Farm: Sync {
    /// Has [`Build::fill_cache`] called for each of `jobs`, and passes each result to `done`. A job is
    /// a source's path, or names a texture. The build itself then makes what did not arrive.
    ///
    /// # Errors
    ///
    /// If some of the work was not done. The build goes on, with a warning.
    fn build(&self, jobs: &[&str], done: &(dyn Fn(Filled) + Sync)) -> Result<(), BuilderError>;
}

/// What [`Build::fill_cache`] did. It passes between machines in any form that serde writes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Filled {
    /// The sources whose products are now in the cache.
    pub stored: Vec<String>,
    /// The sources that are in it but for these textures, which are jobs of their own.
    pub(super) awaiting: BTreeMap<String, Vec<String>>,
    /// The textures of such jobs that are now in it.
    pub(super) textures: Vec<String>,
    /// What went wrong with the cache.
    pub warnings: Vec<String>,
}

impl Build<'_> {
    /// A worker's side of a [`Farm`]: does these jobs into the cache, and leaves the output
    /// folder alone. A source that fails is left out, for the build that asked to report.
    ///
    /// # Errors
    ///
    /// If the content folder cannot be read, or the project's scripts cannot be run.
    pub fn fill_cache(&self, jobs: &[&str]) -> Result<Filled, Error> {
        self.check_scripts()?;
        real_path(&self.project.content)?;
        let mut diagnostics = Vec::new();
        let cache = SharedCache::open(self.project, &mut diagnostics);
        let (vfs, hashes) = (self.project.sources_vfs(), FileHashes::default());
        let textures = TextureJobs::new(None, &cache, false, self.progress);
        // By source, the textures to make. With none, the job is the model itself.
        let mut work = BTreeMap::<&str, BTreeSet<&str>>::new();
        for job in jobs.iter().filter(|_| cache.is_reachable()) {
            let (source, texture) = job.split_once(TEXTURE_SEPARATOR).unzip();
            work.entry(source.unwrap_or(job)).or_default().extend(texture);
        }
        let filled = Mutex::new(Filled::default());
        let fill = |(name, wanted): (&str, BTreeSet<&str>)| {
            let Ok(source) = AssetPath::new(name) else { return };
            let settings = self.settings(&source);
            let query = Query { source: &source, settings: &settings, vfs: &vfs, hashes: &hashes };
            if !wanted.is_empty() {
                self.make(query, &Wanted { paths: wanted, cache: &cache, filled: &filled });
                return;
            }
            let made = self.make(query, &Quick(&textures));
            if made.products.is_some_and(|it| cache.put(query, &made.inputs, &it, &made.findings)) {
                let mut slow: Vec<String> =
                    made.findings.textures.into_iter().map(|it| it.path).collect();
                slow.retain(|path| is_slow(path));
                let mut filled = filled.lock();
                if slow.is_empty() {
                    filled.stored.push(source.to_string());
                } else {
                    filled.awaiting.insert(source.to_string(), slow);
                }
            }
        };
        self.threads()?.install(|| work.into_par_iter().for_each(fill));

        diagnostics.extend(cache.finish());
        let filled = if cache.is_reachable() { filled.into_inner() } else { Filled::default() };
        Ok(Filled { warnings: diagnostics.iter().map(Diagnostic::to_string).collect(), ..filled })
    }
}

/// No source's path has one.
const TEXTURE_SEPARATOR: char = '\\';

pub(super) fn texture_job(source: &str, texture: &str) -> String {
    format!("{source}{TEXTURE_SEPARATOR}{texture}")
}

/// Encoding for the GPU takes longer than compiling the model again, which is how a worker gets at
/// the pictures.
fn is_slow(texture: &str) -> bool {
    texture.ends_with(".ktx2")
}

/// Makes a model's textures, but for the slow ones.
struct Quick<'a>(&'a TextureJobs<'a>);

impl TextureSink for Quick<'_> {
    fn provide(
        &self,
        path: &str,
        origin: &str,
        make: &MakeTexture<'_>,
    ) -> Result<(), spinney_texture::Error> {
        if is_slow(path) { Ok(()) } else { self.0.provide(path, origin, make) }
    }
}

/// Makes only these of a model's textures.
struct Wanted<'a> {
    paths: BTreeSet<&'a str>,
    cache: &'a SharedCache,
    filled: &'a Mutex<Filled>,
}

impl TextureSink for Wanted<'_> {
    fn provide(
        &self,
        path: &str,
        _: &str,
        make: &MakeTexture<'_>,
    ) -> Result<(), spinney_texture::Error> {
        let is_due =
            self.paths.contains(path) && !self.filled.lock().textures.iter().any(|it| it == path);
        if is_due && self.cache.put_texture(path, code(), &[Product::new(path, make()?)]) {
            self.filled.lock().textures.push(path.to_owned());
        }
        Ok(())
    }
}
