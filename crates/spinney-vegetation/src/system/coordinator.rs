//! The one owner of the registry and the caches, which therefore need no locks.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use crate::error::Error;
use crate::fill::registry::Registry;
use crate::key::Key;
use crate::math::Aabb;
use crate::system::Handle;
use crate::system::handle::{Request, Shared};
use crate::system::job::{Job, Outcome};
use crate::system::schedule::Schedule;
use crate::system::table::Table;
use crate::world::World;

/// What [`Stepper::step`](crate::Stepper::step) found to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// One pass over one sector was run, and more may be due.
    Worked,
    /// Requests are queued, and the processing interval holds them back for this long.
    Waiting(Duration),
    /// The view is up to date.
    Idle,
}

/// Where a thread that chose to block waits for the view to settle.
#[derive(Default)]
pub(crate) struct Waiter {
    result: Mutex<Option<Result<(), Error>>>,
    ready: Condvar,
}

impl Waiter {
    pub(crate) fn wait(&self) -> Result<(), Error> {
        let mut result = self.result.lock();
        loop {
            match result.take() {
                Some(result) => return result,
                None => self.ready.wait(&mut result),
            }
        }
    }
}

pub(crate) struct Coordinator {
    pub(crate) handle: Handle,
    registry: Registry,
    schedule: Schedule,
    /// Replaced tables that are still being read. A query that was the last to let go of one would
    /// have to free its sectors, and could wait for the allocator's lock.
    retired: Vec<Arc<Table>>,
    last_pickup: Option<Duration>,
    waiters: Vec<Arc<Waiter>>,
    /// Why the registry gives no plan. The last good plan stays in force meanwhile.
    invalid: Option<Error>,
    /// The first panic that no waiter has been told of.
    panic: Option<Error>,
}

impl Coordinator {
    pub(crate) fn new(world: World) -> Result<Self, Error> {
        let registry = Registry::new(&world)?;
        let schedule = Schedule::new(registry.plans(&[])?, world.removed.clone());
        let handle = Handle {
            shared: Arc::new(Shared { removed: Mutex::new(world.removed), ..Shared::default() }),
        };
        Ok(Self {
            handle,
            registry,
            schedule,
            retired: Vec::new(),
            last_pickup: None,
            waiters: Vec::new(),
            invalid: None,
            panic: None,
        })
    }

    /// Follows the viewers, and takes the queued requests if they are due.
    pub(crate) fn poll(&mut self, now: Duration) {
        let is_urgent = self.handle.shared.is_urgent.swap(false, Ordering::AcqRel);
        let has_moved = self.follow_viewers();
        if self.time_to_pickup(now).is_some_and(|wait| wait.is_zero() || is_urgent || has_moved) {
            self.last_pickup = Some(now);
            self.schedule.retry_failed();
            self.take_requests();
        }
        // Read again: a waiter that was just taken must get the camera that was set before it.
        self.follow_viewers();
    }

    pub(crate) fn next_job(&mut self) -> Option<Job> {
        self.schedule.next_job()
    }

    pub(crate) fn finish(&mut self, outcome: Outcome) {
        if let Err(error) = self.schedule.finish(outcome) {
            self.handle.shared.error.store(Some(Arc::new(error.clone())));
            self.panic.get_or_insert(error);
        }
    }

    pub(crate) fn publish(&mut self) {
        if let Some(table) = self.schedule.take_table() {
            self.retired.push(self.handle.shared.table.swap(Arc::new(table)));
        }
        self.retired.retain(|table| Arc::strong_count(table) > 1);
    }

    /// Call when no job can start. Releases the waiters if none is running either.
    pub(crate) fn rest(&mut self, now: Duration) -> Step {
        self.publish();
        if self.schedule.is_settled() && !self.waiters.is_empty() {
            let result = self.panic.take().or_else(|| self.invalid.clone()).map_or(Ok(()), Err);
            for waiter in self.waiters.drain(..) {
                *waiter.result.lock() = Some(result.clone());
                waiter.ready.notify_one();
            }
        }
        self.time_to_pickup(now).map_or(Step::Idle, Step::Waiting)
    }

    pub(crate) fn step(&mut self, now: Duration) -> Step {
        self.poll(now);
        let Some(job) = self.next_job() else { return self.rest(now) };
        // What a request destroyed must not stay in sight for as long as the job takes.
        self.publish();
        self.finish(job.run());
        self.publish();
        Step::Worked
    }

    /// Returns whether a view has changed.
    fn follow_viewers(&mut self) -> bool {
        self.handle
            .shared
            .viewers
            .take_positions()
            .is_some_and(|all| self.schedule.set_viewers(all))
    }

    /// `None` if nothing is queued.
    fn time_to_pickup(&self, now: Duration) -> Option<Duration> {
        let interval = self.registry.settings.thread_processing_interval;
        let due = self.last_pickup.map_or(now, |last| last.saturating_add(interval));
        (!self.handle.shared.requests.is_empty()).then(|| due.saturating_sub(now))
    }

    fn take_requests(&mut self) {
        let shared = Arc::clone(&self.handle.shared);
        let (mut is_edited, mut toggled) = (false, BTreeSet::new());
        // Counted first, so that a sender who never pauses cannot keep the coordinator here.
        for request in std::iter::from_fn(|| shared.requests.pop()).take(shared.requests.len()) {
            is_edited |= self.apply(request, &mut toggled);
        }
        self.schedule.toggle_removed(&toggled);
        if is_edited {
            let plans = self.registry.plans(self.schedule.plans());
            self.invalid = plans.map(|plans| self.schedule.adopt(plans)).err();
            if let Some(error) = &self.invalid {
                shared.error.store(Some(Arc::new(error.clone())));
            }
        }
    }

    /// Returns whether the registry changed. Keys are gathered, since finding their sectors takes a
    /// pass over all.
    fn apply(&mut self, request: Request, toggled: &mut BTreeSet<Key>) -> bool {
        let registry = &mut self.registry;
        match request {
            Request::Register(area) => {
                registry.areas.insert(area.name.clone(), area);
                return true;
            }
            Request::Unregister(name) => return registry.areas.remove(&name).is_some(),
            Request::Mute(name) => return registry.muted.insert(name),
            Request::Unmute(name) => return registry.muted.remove(&name),
            Request::Settings(settings) => {
                return std::mem::replace(&mut registry.settings, settings) != settings;
            }
            Request::Grid(name, settings) => {
                return registry.grids.insert(name, settings) != Some(settings);
            }
            Request::ToggleRemoved(keys) => {
                for key in keys {
                    if !toggled.remove(&key) {
                        toggled.insert(key);
                    }
                }
            }
            Request::RefreshAll => self.schedule.resample(Aabb::EVERYWHERE),
            Request::SurfaceChanged(bounds) => self.schedule.resample(bounds),
            Request::SourceChanged(bounds) => self.schedule.invalidate_host_answers(bounds),
            Request::ClearAll => self.schedule.clear(),
            Request::Settle(waiter) => self.waiters.push(waiter),
        }
        false
    }
}
