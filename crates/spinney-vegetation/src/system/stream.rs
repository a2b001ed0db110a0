use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use crate::error::{Error, between};
use crate::fill::InstanceId;
use crate::fill::snapshot::Snapshot;
use crate::sector::GridSector;
use crate::system::backlog::Backlog;
use crate::system::{Handle, Instance};

/// A change that the host should make to its own objects.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// Add this instance.
    Create(Instance),
    /// Remove the instance that was created with this id.
    Destroy(InstanceId),
}

/// Tells a host what to create and destroy, a little each frame.
///
/// It compares what it has delivered with what is published, so a host that never drains builds
/// no backlog, and an instance that came and went between two drains is never reported.
pub struct Stream {
    batch_size: usize,
    /// It counts `events` as delivered.
    backlog: Backlog,
    /// The undelivered events of `sector`.
    events: VecDeque<Event>,
    sector: Option<GridSector>,
}

impl Stream {
    /// A budget that suits a frame.
    pub const DEFAULT_BUDGET: Duration = Duration::from_micros(500);

    /// Sets how many events go out between two looks at the clock: 1 to 2000, by default 100.
    pub fn set_batch_size(&mut self, events: usize) -> Result<(), Error> {
        between("batch_size", events, 1, 2000)?;
        self.batch_size = events;
        Ok(())
    }

    /// Delivers one batch of events, then more until the budget is spent. Sectors nearest to a
    /// viewer come first, and their destructions before their creations. Returns whether the host
    /// now holds all that was published.
    ///
    /// If `deliver` panics, its event counts as not delivered, and the stream stays usable.
    pub fn drain(&mut self, budget: Duration, mut deliver: impl FnMut(Event)) -> bool {
        let start = Instant::now();
        self.catch_up();
        loop {
            for _ in 0..self.batch_size {
                let Some(event) = self.next_event() else { return true };
                deliver(event.clone());
                self.events.pop_front();
            }
            if start.elapsed() >= budget {
                return self.next_event().is_none();
            }
        }
    }

    pub(crate) fn new(handle: Handle) -> Self {
        Self {
            batch_size: 100,
            backlog: Backlog::new(handle),
            events: VecDeque::new(),
            sector: None,
        }
    }

    fn catch_up(&mut self) {
        self.backlog.catch_up();
        if let Some(sector) =
            self.sector.take_if(|it| !self.events.is_empty() && self.backlog.differs(it))
        {
            self.compare(sector);
        }
    }

    fn next_event(&mut self) -> Option<&Event> {
        while self.events.is_empty() {
            let sector = self.backlog.next()?;
            self.compare(sector);
        }
        self.events.front()
    }

    /// Replaces `events`, which must be empty or the same sector's.
    fn compare(&mut self, sector: GridSector) {
        let ids = |snapshot: Option<&Arc<Snapshot>>| -> FxHashSet<InstanceId> {
            snapshot.iter().flat_map(|snapshot| &snapshot.ids).copied().collect()
        };
        let new = self.backlog.table.get(&sector).cloned();
        let (mut held, wanted) = (ids(self.backlog.held(&sector)), ids(new.as_ref()));
        for undelivered in self.events.drain(..) {
            match undelivered {
                Event::Create(instance) => held.remove(&instance.id()),
                Event::Destroy(id) => held.insert(id),
            };
        }
        let mut gone: Vec<InstanceId> = held.difference(&wanted).copied().collect();
        gone.sort_unstable();
        self.events.extend(gone.into_iter().map(Event::Destroy));
        self.backlog.mark_delivered(&sector);
        self.sector = Some(sector);
        let Some(snapshot) = new else { return };
        let fresh = (0..snapshot.len()).filter(|&index| !held.contains(&snapshot.ids[index]));
        let create =
            |index: usize| Event::Create(Instance { snapshot: Arc::clone(&snapshot), index });
        self.events.extend(fresh.map(create));
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream").field("batch_size", &self.batch_size).finish_non_exhaustive()
    }
}
