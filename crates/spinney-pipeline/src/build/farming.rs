//! Brings the sources up to date with a farm's help.

use std::collections::{BTreeSet, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;
use spinney_vfs::AssetPath;

use super::outcome::Outcome;
use super::run::Run;
use crate::Diagnostic;
use crate::build::farm::Farm;
use crate::build::farm::Filled;
use crate::build::progress::Progress;
use crate::build::report::Status;
use crate::error::Error;

pub(super) fn update_all(
    run: &Run<'_, '_>,
    farm: &dyn Farm,
    sources: &[AssetPath],
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Vec<Outcome>, Error> {
    let build = run.build;
    let reused =
        build.for_each(sources, |it| run.reuse(it, build.force).map(|it| build.finish(it)))?;
    let stale = sources.iter().zip(&reused).filter(|(_, outcome)| outcome.is_err());
    let stale: Vec<&str> = stale.map(|(source, _)| source.as_str()).collect();
    let stored = send(run, farm, &stale, diagnostics);

    let misfits = AtomicUsize::new(0);
    let settle = |(source, reused): (&AssetPath, Result<Outcome, String>)| match reused {
        Ok(outcome) => outcome,
        Err(reason) if stored.contains(source.as_str()) => {
            run.take_from_cache(source, Status::Built, &reason).unwrap_or_else(|| {
                misfits.fetch_add(1, Ordering::Relaxed);
                run.compile(source, reason)
            })
        }
        Err(reason) => build.finish(run.compile(source, reason)),
    };
    let outcomes = build.for_each(sources.iter().zip(reused).collect::<Vec<_>>(), settle)?;
    if let count @ 1.. = misfits.into_inner() {
        diagnostics.push(Diagnostic::warning(format!(
            "{count} of the farm's results did not fit, and were built again here; its workers \
             need the same spinney, content and cache"
        )));
    }
    Ok(outcomes)
}

/// The sources that the farm put in the cache.
fn send(
    run: &Run<'_, '_>,
    farm: &dyn Farm,
    stale: &[&str],
    diagnostics: &mut Vec<Diagnostic>,
) -> HashSet<String> {
    let (stored, warnings) = (Mutex::new(HashSet::new()), Mutex::new(BTreeSet::new()));
    let done = |filled: Filled| {
        warnings.lock().extend(filled.warnings);
        for source in filled.stored {
            if stored.lock().insert(source.clone()) {
                (run.build.progress)(Progress::Finished(&source));
            }
        }
    };
    let result = if stale.is_empty() { Ok(()) } else { farm.build(stale, &done) };
    let of_workers = warnings.into_inner().into_iter().map(|it| format!("on the farm: {it}"));
    let failure = result.err().map(|cause| format!("the farm left work to this machine: {cause}"));
    diagnostics.extend(of_workers.chain(failure).map(Diagnostic::warning));
    stored.into_inner()
}
