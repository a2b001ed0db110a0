//! Filling one sector. Everything here is a pure function of a plan, and knows no threads.

mod candidate;
pub(crate) mod draft;
pub(crate) mod plan;
mod pose;
mod refusal;
pub(crate) mod samples;
pub(crate) mod snapshot;
mod spacing;
pub(crate) mod turn;

pub use self::refusal::Refusal;
pub use self::snapshot::InstanceId;
