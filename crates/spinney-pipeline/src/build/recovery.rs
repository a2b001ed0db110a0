//! Takes back the products in an output folder that has lost its state.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use spinney_deps::Store;
use spinney_vfs::{AssetPath, RootKind, Vfs};

use crate::builtin::{MANIFEST_ENDING, MODEL_ENDING, PHYSICS_ENDING, PREFAB_ENDING};
use crate::{Diagnostic, Error};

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
        let source = path.strip_suffix(PREFAB_ENDING).and_then(|it| it.strip_suffix('.'));
        let Some(source) = source.filter(|it| !store.has(it)) else { continue };
        let bytes = fs::read(out.join(path)).unwrap_or_default();
        let prefab: serde_json::Value = serde_json::from_slice(&bytes).unwrap_or_default();
        if prefab["source"] == source {
            let physics = prefab["physics"].is_string().then_some(PHYSICS_ENDING);
            let endings = [MODEL_ENDING, MANIFEST_ENDING, PREFAB_ENDING].into_iter().chain(physics);
            jobs.push((source.to_owned(), endings.map(|it| format!("{source}.{it}")).collect()));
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
    store.adopt(jobs)?;
    Ok(None)
}
