//! Brings every source up to date: it is fresh, or the cache has it, or a farm or this machine builds it.

use std::collections::HashSet;

use spinney_vfs::AssetPath;

use super::farming;
use super::outcome::Outcome;
use super::run::Run;
use crate::Diagnostic;
use crate::build::report::Status;
use crate::error::Error;

/// What became of a source, or else why it is stale.
type State = Result<Outcome, String>;

/// The outcomes are in the order of the sources.
pub(super) fn update_all(
    run: &Run<'_, '_>,
    sources: &[AssetPath],
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Vec<Outcome>, Error> {
    let build = run.build;
    let mut states =
        build.for_each(sources, |it| run.keep(it, build.force).map(|it| build.finish(it)))?;
    if !build.force && run.cache.is_reachable() {
        fetch(run, stale(sources, &mut states).collect(), Status::Cached)?;
    }

    let mut delivered = HashSet::new();
    if let Some(farm) = build.farm.filter(|_| run.cache.is_reachable()) {
        let names: Vec<&str> =
            stale(sources, &mut states).map(|(source, _)| source.as_str()).collect();
        delivered = farming::send(run, farm, &names, diagnostics);
        let is_delivered =
            |(source, _): &(&AssetPath, &mut State)| delivered.contains(source.as_str());
        fetch(run, stale(sources, &mut states).filter(is_delivered).collect(), Status::Built)?;
        let misfits = stale(sources, &mut states).filter(is_delivered).count();
        diagnostics.extend(farming::misfit_warning(misfits).filter(|_| run.cache.is_reachable()));
    }

    build.for_each(stale(sources, &mut states).collect::<Vec<_>>(), |(source, state)| {
        if let Err(reason) = state {
            let outcome = run.compile(source, std::mem::take(reason));
            // What the farm delivered has been told of.
            *state = Ok(if delivered.contains(source.as_str()) {
                outcome
            } else {
                build.finish(outcome)
            });
        }
    })?;
    Ok(states.into_iter().flatten().collect())
}

fn stale<'a>(
    sources: &'a [AssetPath],
    states: &'a mut [State],
) -> impl Iterator<Item = (&'a AssetPath, &'a mut State)> {
    sources.iter().zip(states).filter(|(_, state)| state.is_err())
}

fn fetch(
    run: &Run<'_, '_>,
    stale: Vec<(&AssetPath, &mut State)>,
    status: Status,
) -> Result<(), Error> {
    let take = |(source, state): (&AssetPath, &mut State)| {
        if let Err(reason) = state
            && let Some(outcome) = run.take_from_cache(source, status, reason)
        {
            *state = Ok(if status == Status::Cached { run.build.finish(outcome) } else { outcome });
        }
    };
    run.cache.overlapping(stale.len(), || run.build.for_each(stale, take)).map(drop)
}
