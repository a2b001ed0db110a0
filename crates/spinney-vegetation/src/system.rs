//! Running the system: keeping a view filled, and reading it from any thread.

mod census;
mod coordinator;
mod handle;
mod instance;
mod job;
mod schedule;
mod stream;
mod table;
mod threads;

pub use self::census::{AreaCensus, Census};
pub use self::coordinator::Step;
pub use self::handle::Handle;
pub use self::instance::Instance;
pub use self::stream::{Event, Stream};
pub use self::threads::{Stepper, System};
