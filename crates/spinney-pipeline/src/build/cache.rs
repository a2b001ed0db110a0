//! A build's use of the shared cache.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use spinney_deps::{Cache, Entry, FileHashes, Fingerprint, Input, Product, Pruned};
use spinney_vfs::{AssetPath, Vfs};

use crate::Diagnostic;
use crate::build::observe;
use crate::compile::findings::Findings;
use crate::compile::inputs;
use crate::error::Error;
use crate::project::{CacheMode, Project};

/// Deletes the entries of a shared cache that were used longest ago, until at most `max_bytes` are
/// left. Builds may go on meanwhile.
///
/// # Errors
///
/// If the cache cannot be listed, or stays too large because an entry cannot be deleted.
pub fn prune_cache(folder: &Path, max_bytes: u64) -> Result<Pruned, Error> {
    let cache = Cache::open(folder)?;
    let pruned = cache.prune(max_bytes)?;
    let fault = cache.faults().into_iter().next().filter(|_| pruned.kept_bytes > max_bytes);
    fault.map_or(Ok(pruned), |fault| Err(fault.into()))
}

/// The project's cache, if it has one that can be reached.
pub(crate) struct SharedCache(Option<Cache>);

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
        let Some(folder) = folder else { return Self(None) };
        let is_writable = project.cache_mode == CacheMode::ReadWrite;
        // Only the last folder: one above it is missing when the share is not mounted.
        if is_writable && !folder.exists() && fs::create_dir(folder).is_ok() {
            let folder = folder.display();
            let message = format!("the cache {folder} was missing, so an empty one was made");
            diagnostics.push(Diagnostic::warning(message));
        }
        let cache = Cache::open(folder).map_err(|fault| {
            diagnostics.push(Diagnostic::warning(format!("building without the cache {fault}")));
        });
        Self(cache.ok().map(|cache| if is_writable { cache } else { cache.read_only() }))
    }

    pub(crate) fn is_reachable(&self) -> bool {
        self.0.is_some()
    }

    pub(crate) fn get(&self, query: Query<'_>) -> Option<Entry<Findings>> {
        let Query { settings, vfs, hashes, .. } = query;
        self.0.as_ref()?.get(query.key(), &|input| observe(input, settings, vfs, hashes))
    }

    pub(crate) fn put(
        &self,
        query: Query<'_>,
        inputs: &[Input],
        products: &[Product],
        findings: &Findings,
    ) -> bool {
        let Some(cache) = &self.0 else { return false };
        // Warnings quote the paths that a model gives.
        let json = serde_json::to_vec(findings).map(spinney_gltf::without_home_folders);
        let findings = json.and_then(|json| serde_json::from_slice::<Findings>(&json));
        findings.is_ok_and(|findings| cache.put(query.key(), inputs, products, &findings))
    }

    pub(crate) fn get_texture(&self, path: &str, code: &Input) -> Option<Vec<Product>> {
        let entry = self.0.as_ref()?.get::<()>(texture_key(path, code), &|_| code.fingerprint)?;
        Some(entry.products)
    }

    pub(crate) fn put_texture(&self, path: &str, code: Input, products: &[Product]) {
        if let Some(cache) = &self.0 {
            cache.put(texture_key(path, &code), &[code], products, &());
        }
    }

    /// One for each cause, as a share that goes away fails every source alike.
    pub(crate) fn warnings(&self) -> Vec<Diagnostic> {
        let mut causes = BTreeMap::<String, Vec<PathBuf>>::new();
        for fault in self.0.iter().flat_map(Cache::faults) {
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
    code.fingerprint.unwrap_or(Fingerprint::of(b"")).and(path.as_bytes())
}

impl Query<'_> {
    /// The key only narrows the search: an entry's own inputs decide whether it is used.
    fn key(&self) -> Fingerprint {
        let own = inputs::of_source(self.source, self.vfs, self.hashes);
        let parts = self.settings.iter().filter_map(|it| it.fingerprint).chain(own);
        parts.fold(Fingerprint::of(self.source.as_str().as_bytes()), |key, part| {
            key.and(part.to_string().as_bytes())
        })
    }
}
