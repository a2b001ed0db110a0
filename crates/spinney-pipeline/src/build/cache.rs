//! A build's use of the shared cache.

mod waiting;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use serde::Serialize;
use spinney_deps::{Cache, Entry, FileHashes, Fingerprint, Input, Product, Pruned};
use spinney_vfs::{AssetPath, Vfs};

use self::waiting::Waiting;
use crate::Diagnostic;
use crate::build::observe;
use crate::compile::findings::Findings;
use crate::compile::inputs;
use crate::error::{Error, ErrorKind};
use crate::project::{CacheMode, Project, is_address};

/// A larger entry takes longer to send than to wait for, and is not worth a copy.
const MOST_BYTES_LEFT_WAITING: usize = 2 << 20;

/// Deletes the entries of a shared cache that were used longest ago, until at most `max_bytes` are
/// left. Builds may go on meanwhile. `place` is as [`Project::cache`].
///
/// # Errors
///
/// If the cache cannot be listed, or stays too large because an entry cannot be deleted.
pub fn prune_cache(place: &Path, max_bytes: u64) -> Result<Pruned, Error> {
    let cache = open(place)?;
    let waiting = Waiting::default();
    let pruned = waiting.install(|| cache.prune(max_bytes))?;
    let fault = cache.faults().into_iter().next().filter(|_| pruned.kept_bytes > max_bytes);
    fault.map_or(Ok(pruned), |fault| Err(fault.into()))
}

fn open(place: &Path) -> Result<Cache, Error> {
    if !is_address(place) {
        return Ok(Cache::open(place)?);
    }
    #[cfg(feature = "s3")]
    let bucket = spinney_s3::Bucket::from_env(&place.to_string_lossy())
        .map(Cache::remote)
        .map_err(|it| it.to_string());
    #[cfg(not(feature = "s3"))]
    let bucket = Err("this spinney was built without its feature `s3`".to_owned());
    // Not by its address, into which somebody may have typed a secret.
    bucket.map_err(|cause| Error::new("bucket", ErrorKind::Bucket(cause)))
}

/// The project's cache, if it has one that can be reached.
#[derive(Default)]
pub(crate) struct SharedCache {
    cache: Option<Arc<Cache>>,
    waiting: Waiting,
}

/// What a source is looked up by.
#[derive(Clone, Copy)]
pub(crate) struct Query<'a> {
    pub(crate) source: &'a AssetPath,
    pub(crate) settings: &'a [Input],
    pub(crate) vfs: &'a Vfs,
    pub(crate) hashes: &'a FileHashes,
}

impl SharedCache {
    pub(crate) fn open(project: &Project, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let folder = project.cache.as_ref().filter(|_| project.cache_mode != CacheMode::Off);
        let Some(folder) = folder else { return Self::default() };
        let is_writable = project.cache_mode == CacheMode::ReadWrite;
        // Only the last folder: one above it is missing when the share is not mounted.
        if is_writable && !is_address(folder) && !folder.exists() && fs::create_dir(folder).is_ok()
        {
            let folder = folder.display();
            let message = format!("the cache {folder} was missing, so an empty one was made");
            diagnostics.push(Diagnostic::warning(message));
        }
        let cache = open(folder).map_err(|fault| {
            diagnostics.push(Diagnostic::warning(format!("building without the cache {fault}")));
        });
        let cache = cache.ok().map(|cache| if is_writable { cache } else { cache.read_only() });
        Self { cache: cache.map(Arc::new), ..Self::default() }
    }

    pub(crate) fn is_reachable(&self) -> bool {
        self.cache.as_ref().is_some_and(|cache| !cache.has_given_up())
    }

    /// Runs look-ups that are made in parallel. For a remote cache, they get threads to wait on.
    pub(crate) fn overlapping<T: Send>(
        &self,
        count: usize,
        look_ups: impl FnOnce() -> T + Send,
    ) -> T {
        let is_remote = self.cache.as_ref().is_some_and(|cache| cache.is_remote());
        if is_remote && count > 1 { self.waiting.install(look_ups) } else { look_ups() }
    }

    pub(crate) fn get(&self, query: Query<'_>) -> Option<Entry<Findings>> {
        let Query { settings, vfs, hashes, .. } = query;
        self.cache.as_ref()?.get(query.key(), &|input| observe(input, settings, vfs, hashes))
    }

    pub(crate) fn put(
        &self,
        query: Query<'_>,
        inputs: &[Input],
        products: &[Product],
        findings: &Findings,
    ) -> bool {
        if !self.is_reachable() {
            return false;
        }
        // Warnings quote the paths that a model gives.
        let json = serde_json::to_vec(findings).map(spinney_gltf::without_home_folders);
        let findings = json.and_then(|json| serde_json::from_slice::<Findings>(&json));
        findings.is_ok_and(|findings| self.store(query.key(), inputs, products, findings))
    }

    pub(crate) fn get_texture(&self, path: &str, code: &Input) -> Option<Vec<Product>> {
        let entry =
            self.cache.as_ref()?.get::<()>(texture_key(path, code), &|_| code.fingerprint)?;
        Some(entry.products)
    }

    pub(crate) fn put_texture(&self, path: &str, code: Input, products: &[Product]) -> bool {
        self.store(texture_key(path, &code), &[code], products, ())
    }

    /// A small entry goes to a remote cache while the build goes on. If that fails, the cache is no
    /// longer reachable once [`Self::finish`] returns.
    fn store(
        &self,
        key: Fingerprint,
        inputs: &[Input],
        products: &[Product],
        summary: impl Serialize + Send + 'static,
    ) -> bool {
        let Some(cache) = self.cache.as_ref().filter(|_| self.is_reachable()) else { return false };
        let bytes: usize = products.iter().map(|product| product.bytes.len()).sum();
        if !cache.is_remote() || bytes > MOST_BYTES_LEFT_WAITING {
            return cache.put(key, inputs, products, &summary);
        }
        let (cache, inputs, products) = (Arc::clone(cache), inputs.to_vec(), products.to_vec());
        self.waiting.spawn(move || _ = cache.put(key, &inputs, &products, &summary));
        true
    }

    /// Waits for what is on its way, and gives a warning for each cause of failure: a share that goes
    /// away fails every source alike.
    pub(crate) fn finish(&self) -> Vec<Diagnostic> {
        self.waiting.finish();
        let mut causes = BTreeMap::<String, Vec<PathBuf>>::new();
        for fault in self.cache.iter().flat_map(|cache| cache.faults()) {
            causes.entry(fault.kind.to_string()).or_default().push(fault.path);
        }
        let warning = |(cause, paths): (String, Vec<PathBuf>)| {
            let first = paths.iter().min().map(|it| it.display().to_string()).unwrap_or_default();
            let more = match paths.len() - 1 {
                0 => String::new(),
                count => format!(" (and {count} more)"),
            };
            Diagnostic::warning(format!("the cache's {first}{more}: {cause}; built without it"))
        };
        causes.into_iter().map(warning).collect()
    }
}

fn texture_key(path: &str, code: &Input) -> Fingerprint {
    key(path, code.fingerprint, env::consts::ARCH)
}

impl Query<'_> {
    /// The key only narrows the search: an entry's own inputs decide whether it is used.
    fn key(&self) -> Fingerprint {
        let own = inputs::of_source(self.source, self.vfs, self.hashes);
        let parts = self.settings.iter().filter_map(|it| it.fingerprint).chain(own);
        key(self.source.as_str(), parts, env::consts::ARCH)
    }
}

/// Processors of another architecture round differently, since compilers fuse operations for some,
/// and so make other bytes.
fn key(
    path: &str,
    parts: impl IntoIterator<Item = Fingerprint>,
    architecture: &str,
) -> Fingerprint {
    let start = Fingerprint::of(architecture.as_bytes()).and(path.as_bytes());
    parts.into_iter().fold(start, |key, part| key.and(part.to_string().as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arm_and_x86_have_keys_of_their_own() {
        let [arm, x86] =
            ["aarch64", "x86_64"].map(|it| key("car.fbx", [Fingerprint::of(b"car")], it));
        assert_ne!(arm, x86);
    }
}
