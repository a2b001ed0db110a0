//! Units of work that carry all they read, so that any thread can run them in any order.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crate::error::Error;
use crate::fill::draft::Draft;
use crate::fill::plan::Plan;
use crate::fill::samples::Samples;
use crate::fill::snapshot::Snapshot;
use crate::key::Key;
use crate::sector::SectorId;

#[derive(Clone, Copy)]
pub(crate) struct JobId {
    pub(crate) grid: usize,
    pub(crate) sector: SectorId,
    /// Unique. A sector that has been dirtied since no longer awaits it.
    pub(crate) number: u64,
}

pub(crate) struct Job {
    pub(crate) id: JobId,
    pub(crate) plan: Arc<Plan>,
    pub(crate) neighbors: Vec<Arc<Draft>>,
    pub(crate) pass: Pass,
}

pub(crate) enum Pass {
    Draft { samples: Option<Arc<Samples>>, earlier: Vec<Arc<Snapshot>> },
    Border { draft: Arc<Draft>, removed: Vec<Key>, previous: Option<Arc<Snapshot>>, first_id: u64 },
}

pub(crate) struct Outcome {
    pub(crate) id: JobId,
    pub(crate) result: Result<Output, Error>,
}

pub(crate) enum Output {
    Draft(Option<Arc<Samples>>, Arc<Draft>),
    Snapshot(Arc<Snapshot>),
}

impl Job {
    /// Whether running it costs less than waking a worker. Such a job calls no host's code.
    pub(crate) fn is_trivial(&self) -> bool {
        matches!(self.pass, Pass::Border { .. }) && self.neighbors.is_empty()
    }

    pub(crate) fn run(self) -> Outcome {
        let id = self.id;
        // A job shares only immutable data, so a panic leaves nothing half changed.
        let result = catch_unwind(AssertUnwindSafe(|| self.produce())).map_err(|payload| {
            let message = (payload.downcast_ref::<&str>().copied())
                .or_else(|| payload.downcast_ref::<String>().map(String::as_str))
                .unwrap_or("no message");
            Error::Panicked { sector: id.sector, message: message.to_owned() }
        });
        Outcome { id, result }
    }

    fn produce(self) -> Output {
        let Self { id: JobId { sector, .. }, plan, neighbors, pass } = self;
        match pass {
            Pass::Draft { samples, earlier } => {
                let samples = samples.unwrap_or_else(|| {
                    Arc::new(Samples::new(&plan.ground, &plan.settings, sector))
                });
                let draft = Draft::new(&plan, sector, &samples, &neighbors, &earlier);
                let is_kept = !plan.discards_samples && !samples.are_cheap();
                Output::Draft(is_kept.then_some(samples), Arc::new(draft))
            }
            Pass::Border { draft, removed, previous, first_id } => {
                let snapshot = Snapshot::new(
                    &plan,
                    draft,
                    &neighbors,
                    &removed,
                    previous.as_deref(),
                    first_id,
                );
                Output::Snapshot(Arc::new(snapshot))
            }
        }
    }
}
