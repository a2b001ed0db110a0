//! Has a farm build the stale sources, and then their slow textures.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use parking_lot::Mutex;
use rayon::prelude::*;

use super::run::Run;
use crate::Diagnostic;
use crate::build::farm::{Farm, Filled, texture_job};
use crate::build::progress::Progress;

/// The sources that the farm put in the cache, with all their textures.
pub(super) fn send(
    run: &Run<'_, '_>,
    farm: &dyn Farm,
    stale: &[&str],
    diagnostics: &mut Vec<Diagnostic>,
) -> HashSet<String> {
    let (delivered, all) = (Mutex::new(HashSet::new()), Mutex::new(Filled::default()));
    let deliver = |source: &str| {
        if delivered.lock().insert(source.to_owned()) {
            (run.build.progress)(Progress::Finished(source));
        }
    };
    let done = |filled: Filled| {
        filled.stored.iter().for_each(|source| deliver(source));
        let mut all = all.lock();
        all.warnings.extend(filled.warnings);
        all.awaiting.extend(filled.awaiting);
        all.textures.extend(filled.textures);
    };
    let ask = |jobs: &[&str]| if jobs.is_empty() { Ok(()) } else { farm.build(jobs, &done) };

    let mut unmade = BTreeMap::new();
    let result = ask(stale).and_then(|()| {
        unmade = unmade_textures(run, &all.lock().awaiting);
        let jobs: Vec<String> =
            unmade.iter().map(|(path, source)| texture_job(source, path)).collect();
        ask(&Vec::from_iter(jobs.iter().map(String::as_str)))?;
        let all = all.lock();
        all.textures.iter().for_each(|path| _ = unmade.remove(path));
        let is_whole = |paths: &[String]| !paths.iter().any(|path| unmade.contains_key(path));
        all.awaiting
            .iter()
            .filter(|(_, paths)| is_whole(paths))
            .for_each(|(source, _)| deliver(source));
        Ok(())
    });

    let warnings = BTreeSet::from_iter(all.into_inner().warnings);
    let of_workers = warnings.into_iter().map(|it| format!("on the farm: {it}"));
    let failure = result.err().map(|cause| format!("the farm left work to this machine: {cause}"));
    diagnostics.extend(of_workers.chain(failure).map(Diagnostic::warning));
    delivered.into_inner()
}

pub(super) fn misfit_warning(count: usize) -> Option<Diagnostic> {
    (count > 0).then(|| {
        Diagnostic::warning(format!(
            "{count} of the farm's results did not fit, and were built again here; its workers \
         need the same spinney, content, cache and kind of processor"
        ))
    })
}

/// Each awaited texture that is neither fresh nor cached, with one source that links it.
fn unmade_textures(
    run: &Run<'_, '_>,
    awaiting: &BTreeMap<String, Vec<String>>,
) -> BTreeMap<String, String> {
    let links =
        awaiting.iter().flat_map(|(source, paths)| paths.iter().map(move |path| (path, source)));
    let links = Vec::from_iter(BTreeMap::from_iter(links));
    let is_unmade = |(path, _): &&(&String, &String)| run.build.force || !run.textures.has(path);
    run.cache.overlapping(links.len(), || {
        links
            .par_iter()
            .with_max_len(1)
            .filter(is_unmade)
            .map(|&(path, source)| (path.clone(), source.clone()))
            .collect()
    })
}
