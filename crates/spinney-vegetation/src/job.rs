//! Units of work that carry all they read, so that any thread can run them in any order.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crate::draft::Draft;
use crate::ground::Samples;
use crate::plan::Plan;
use crate::snapshot::Snapshot;
use crate::{Error, SectorId};

/// Which pass of which sector a job is, and for which state of that sector.
#[derive(Clone, Copy)]
pub(crate) struct Ticket {
    pub(crate) sector: SectorId,
    pub(crate) generation: u64,
}

pub(crate) struct Job {
    pub(crate) ticket: Ticket,
    pub(crate) plan: Arc<Plan>,
    pub(crate) neighbors: Vec<Arc<Draft>>,
    pub(crate) pass: Pass,
}

pub(crate) enum Pass {
    Draft { samples: Option<Arc<Samples>> },
    Border { draft: Arc<Draft>, previous: Option<Arc<Snapshot>>, first_id: u64 },
}

pub(crate) struct Outcome {
    pub(crate) ticket: Ticket,
    pub(crate) result: Result<Product, Error>,
}

pub(crate) enum Product {
    Draft(Option<Arc<Samples>>, Arc<Draft>),
    Snapshot(Arc<Snapshot>),
}

impl Job {
    /// Whether running it costs less than waking a worker. Such a job calls no host's code.
    pub(crate) fn is_slight(&self) -> bool {
        matches!(self.pass, Pass::Border { .. }) && self.neighbors.is_empty()
    }

    pub(crate) fn run(self) -> Outcome {
        let ticket = self.ticket;
        // A job shares only immutable data, so a panic leaves nothing half changed.
        let result = catch_unwind(AssertUnwindSafe(|| self.produce())).map_err(|payload| {
            let message = (payload.downcast_ref::<&str>().copied())
                .or_else(|| payload.downcast_ref::<String>().map(String::as_str))
                .unwrap_or("no message");
            Error::Panicked { sector: ticket.sector, message: message.to_owned() }
        });
        Outcome { ticket, result }
    }

    fn produce(self) -> Product {
        let Self { ticket: Ticket { sector, .. }, plan, neighbors, pass } = self;
        match pass {
            Pass::Draft { samples } => {
                let samples =
                    samples.unwrap_or_else(|| Arc::new(plan.ground.sample(&plan.settings, sector)));
                let draft = Draft::new(&plan, sector, &samples, &neighbors);
                Product::Draft((!plan.discards_samples).then_some(samples), Arc::new(draft))
            }
            Pass::Border { draft, previous, first_id } => {
                let snapshot =
                    Snapshot::new(&plan, draft, &neighbors, previous.as_deref(), first_id);
                Product::Snapshot(Arc::new(snapshot))
            }
        }
    }
}
