//! Running the system: keeping the views filled, and reading them from any thread.

mod backlog;
mod batches;
mod census;
mod coordinator;
mod grid;
mod handle;
mod instance;
mod job;
mod schedule;
mod stream;
mod table;
mod threads;
mod viewer;

pub use self::batches::{Batch, PackedTransform, SectorEvent, SectorPlants, SectorStream};
pub use self::census::{AreaCensus, Census};
pub use self::coordinator::Step;
pub use self::handle::Handle;
pub use self::instance::Instance;
pub use self::stream::{Event, Stream};
pub use self::threads::{Stepper, System};
pub use self::viewer::Viewer;
