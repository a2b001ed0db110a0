//! Takes back the products in an output folder that has lost its state.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use spinney_deps::Store;
use spinney_prefab::ProductKind;
use spinney_vfs::{AssetPath, RootKind, Vfs};

use crate::Diagnostic;
use crate::build::job::JobKind;
use crate::compile::textures::is_texture_path;
use crate::error::Error;

/// A prefab that lies where its own `source` says was built here, and names its models. What a
/// user's scene builder made is not known.
pub(super) fn adopt_products(
    store: &Store,
    out: &Path,
    sources: &[AssetPath],
) -> Result<Option<Diagnostic>, Error> {
    let walk = Vfs::new().with_root(RootKind::Content, out).walk(RootKind::Content);
    let mut jobs = Vec::new();
    for path in walk.files.iter().map(|file| file.path.as_str()) {
        let source = ProductKind::Prefab.source_of(path);
        let Some(source) = source.filter(|it| !store.has(it)) else { continue };
        let bytes = fs::read(out.join(path)).unwrap_or_default();
        let prefab: serde_json::Value = serde_json::from_slice(&bytes).unwrap_or_default();
        if prefab["source"] == source {
            let is_made =
                |kind: &ProductKind| *kind != ProductKind::Physics || prefab["physics"].is_string();
            let products = ProductKind::ALL.into_iter().filter(is_made).map(|kind| kind.of(source));
            jobs.push((source.to_owned(), products.collect()));
        }
    }
    let Some((first, _)) = jobs.first() else { return Ok(None) };
    let sources: HashSet<&str> = sources.iter().map(AssetPath::as_str).collect();
    if store.discarded() == 0 && !jobs.iter().any(|(source, _)| sources.contains(&source[..])) {
        return Ok(Some(Diagnostic::warning(format!(
            "{} holds the products of {} sources that this content folder lacks, such as {first}; \
             they may be another project's, so they stay",
            out.display(),
            jobs.len(),
        ))));
    }
    for path in walk.files.iter().map(|file| file.path.as_str()).filter(|it| is_texture_path(it)) {
        let job = JobKind::Texture.job(path);
        jobs.extend((!store.has(&job)).then(|| (job, vec![path.to_owned()])));
    }
    store.adopt(jobs)?;
    Ok(None)
}
