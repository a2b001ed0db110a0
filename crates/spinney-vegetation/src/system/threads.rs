//! The two ways to run a coordinator: on its own thread, or on the host's.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crossbeam::channel::{self, Receiver, Sender};
use crossbeam::queue::SegQueue;

use crate::error::Error;
use crate::system::coordinator::{Coordinator, Waiter};
use crate::system::handle::Request;
use crate::system::job::{Job, Outcome};
use crate::system::{Handle, Step};
use crate::world::World;

/// Enough that a worker never waits for the coordinator, and few enough that little is wasted
/// when the camera jumps.
const JOBS_PER_WORKER: usize = 8;

/// While the workers have plenty to do, the coordinator looks in this often. Waking it for each
/// outcome would take a tenth of their time.
const ROUND: Duration = Duration::from_millis(1);

/// A world that is kept planted by a background thread, which sleeps when there is nothing to do.
///
/// It dereferences to a [`Handle`]. Dropping it stops the threads once their current sectors are
/// done; handles that outlive it go on answering from the last sectors published.
#[derive(Debug)]
pub struct System {
    handle: Handle,
    must_stop: Arc<AtomicBool>,
    threads: Vec<JoinHandle<()>>,
}

/// A world that is planted by the host's own calls, with no thread and no clock.
///
/// It dereferences to a [`Handle`].
pub struct Stepper {
    coordinator: Coordinator,
    now: Duration,
}

/// The coordinator's end of the workers.
struct Pool {
    jobs: Sender<Job>,
    outcomes: Arc<SegQueue<Outcome>>,
    vacancies: usize,
}

impl System {
    /// Starts one background thread.
    pub fn start(world: World) -> Result<Self, Error> {
        Self::start_with_workers(world, 0)
    }

    /// Starts the background thread, and `workers` more that fill sectors for it.
    pub fn start_with_workers(world: World, workers: usize) -> Result<Self, Error> {
        let coordinator = Coordinator::new(world)?;
        let handle = coordinator.handle.clone();
        let must_stop = Arc::new(AtomicBool::new(false));
        let mut system = Self { handle, must_stop: Arc::clone(&must_stop), threads: Vec::new() };

        let (jobs, queued) = channel::unbounded();
        let outcomes = Arc::new(SegQueue::new());
        let vacancies = workers.saturating_mul(JOBS_PER_WORKER);
        let pool = (workers > 0).then(|| Pool { jobs, outcomes: Arc::clone(&outcomes), vacancies });
        let thread = spawn("vegetation", move || coordinate(coordinator, pool, &must_stop))?;
        system.handle.shared.coordinator.get_or_init(|| thread.thread().clone());
        system.threads.push(thread);

        for _ in 0..workers {
            let (queued, outcomes, handle) =
                (queued.clone(), Arc::clone(&outcomes), system.handle.clone());
            let must_stop = Arc::clone(&system.must_stop);
            let body = move || work(&queued, workers, &outcomes, &handle, &must_stop);
            system.threads.push(spawn("vegetation worker", body)?);
        }
        Ok(system)
    }

    /// Skips the interval, and blocks until all that was sent before is published.
    ///
    /// Fails if a fill has panicked since the last call, or the areas do not fit together.
    pub fn settle(&self) -> Result<(), Error> {
        ask_to_settle(&self.handle).wait()
    }
}

impl Drop for System {
    fn drop(&mut self) {
        self.must_stop.store(true, Ordering::Release);
        self.handle.wake();
        for thread in self.threads.drain(..) {
            // A panic has already been printed, and a destructor has nobody to hand it to.
            let _ = thread.join();
        }
    }
}

impl Deref for System {
    type Target = Handle;

    fn deref(&self) -> &Handle {
        &self.handle
    }
}

impl Stepper {
    /// Checks the world. Nothing is planted until it is stepped.
    pub fn new(world: World) -> Result<Self, Error> {
        Ok(Self { coordinator: Coordinator::new(world)?, now: Duration::ZERO })
    }

    /// Takes the requests that are due, and runs at most one pass over one sector. `now` is the
    /// host's clock, counted from any start.
    pub fn step(&mut self, now: Duration) -> Step {
        self.now = now;
        self.coordinator.step(now)
    }

    /// Skips the interval, and steps until all that was sent is published. Fails as
    /// [`System::settle`] does.
    pub fn settle(&mut self) -> Result<(), Error> {
        let waiter = ask_to_settle(self);
        while self.step(self.now) == Step::Worked {}
        waiter.wait()
    }
}

impl Deref for Stepper {
    type Target = Handle;

    fn deref(&self) -> &Handle {
        &self.coordinator.handle
    }
}

impl fmt::Debug for Stepper {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Stepper").field(&**self).finish()
    }
}

impl Pool {
    /// As [`Coordinator::step`], but hands out every job that can start and runs only trivial ones.
    fn step(&mut self, coordinator: &mut Coordinator, now: Duration) -> Step {
        while let Some(outcome) = self.outcomes.pop() {
            self.vacancies += 1;
            coordinator.finish(outcome);
        }
        coordinator.poll(now);
        while self.vacancies > 0 {
            let Some(job) = coordinator.next_job() else { return coordinator.rest(now) };
            if job.is_trivial() {
                coordinator.finish(job.run());
                continue;
            }
            self.vacancies -= 1;
            // Fails only when the workers have stopped, and then nobody wants the result.
            let _ = self.jobs.send(job);
        }
        coordinator.publish();

        Step::Idle
    }
}

fn ask_to_settle(handle: &Handle) -> Arc<Waiter> {
    let waiter = Arc::new(Waiter::default());
    handle.send(Request::Settle(Arc::clone(&waiter)));
    waiter
}

fn spawn(name: &str, body: impl FnOnce() + Send + 'static) -> Result<JoinHandle<()>, Error> {
    let builder = thread::Builder::new().name(name.to_owned());
    builder.spawn(body).map_err(|error| Error::Thread(error.to_string()))
}

fn coordinate(mut coordinator: Coordinator, mut pool: Option<Pool>, must_stop: &AtomicBool) {
    let start = Instant::now();
    while !must_stop.load(Ordering::Acquire) {
        let step = match &mut pool {
            Some(pool) => pool.step(&mut coordinator, start.elapsed()),
            None => coordinator.step(start.elapsed()),
        };
        // With no job queued, every worker that finishes wakes the coordinator.
        let has_queued = pool.as_ref().is_some_and(|pool| !pool.jobs.is_empty());
        match step {
            Step::Worked => {}
            _ if has_queued => thread::park_timeout(ROUND),
            Step::Waiting(time) => thread::park_timeout(time),
            Step::Idle => thread::park(),
        }
    }
}

fn work(
    jobs: &Receiver<Job>,
    workers: usize,
    outcomes: &SegQueue<Outcome>,
    handle: &Handle,
    must_stop: &AtomicBool,
) {
    for job in jobs.iter().take_while(|_| !must_stop.load(Ordering::Acquire)) {
        outcomes.push(job.run());
        if jobs.len() <= 2 * workers {
            handle.wake();
        }
    }
}
