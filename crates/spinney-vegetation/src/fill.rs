//! Filling one sector. Everything here is a pure function of a plan, and knows no threads.

mod candidate;
pub(crate) mod draft;
mod drafting;
mod lint;
mod packing;
#[cfg(test)]
mod paths;
pub(crate) mod plan;
mod points;
mod pose;
mod queue;
mod reach;
mod refusal;
pub(crate) mod registry;
mod rules;
pub(crate) mod samples;
pub(crate) mod snapshot;
mod spacing;
pub(crate) mod turn;

pub use self::lint::Lint;
pub use self::refusal::Refusal;
pub use self::snapshot::InstanceId;
