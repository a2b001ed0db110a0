//! Times queries while another thread refills the view.

use std::hint::{black_box, spin_loop};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::anyhow;
use glam::{DVec2, DVec3};
use spinney_vegetation::{Aabb, Area, Handle, Step, Stepper, World};

use super::filling::settled_stepper;
use super::quantile;

const ROUNDS: usize = 5;
const QUERIES: u32 = 2000;
const SIDE_METERS: f64 = 32.0;
/// Without it, queries would fall in bursts between two fills, and few would meet one.
const PAUSE: Duration = Duration::from_micros(100);

/// The 99th percentiles of a query's seconds.
pub(super) struct Tails {
    pub(super) idle: f64,
    pub(super) refilling: f64,
    /// While refilling, if each pass over a sector and each query holds the same mutex.
    pub(super) locked: f64,
}

/// Two threads get it in turn. An unfair mutex would starve the queries, and flatter us.
struct FairMutex<T> {
    turnstile: Mutex<()>,
    value: Mutex<T>,
}

impl<T> FairMutex<T> {
    fn lock(&self) -> MutexGuard<'_, T> {
        let _next_in_line = self.turnstile.lock();
        self.value.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn measure(world: &World) -> anyhow::Result<Tails> {
    let view = world.settings.view_bounds(DVec3::ZERO)?;
    let mut world = world.clone();
    world.settings.thread_processing_interval = Duration::ZERO;
    let forest = world.areas[0].clone();
    let stepper = settled_stepper(world)?;
    let handle = Handle::clone(&stepper);
    let stepper = FairMutex { turnstile: Mutex::new(()), value: Mutex::new(stepper) };

    let mut rounds: [Vec<f64>; 3] = Default::default();
    for _ in 0..ROUNDS {
        let lock_free = || tail(view, |bounds| query(&handle, bounds));
        let locked = || tail(view, |bounds| query(&stepper.lock(), bounds));
        rounds[0].push(lock_free());
        rounds[1].push(while_refilling(&stepper, &forest, lock_free)?);
        rounds[2].push(while_refilling(&stepper, &forest, locked)?);
    }
    let [idle, refilling, locked] = rounds.map(|tails| quantile(tails, 0.5));
    Ok(Tails { idle, refilling, locked })
}

fn while_refilling(
    stepper: &FairMutex<Stepper>,
    forest: &Area,
    work: impl FnOnce() -> f64,
) -> anyhow::Result<f64> {
    let is_done = AtomicBool::new(false);
    thread::scope(|scope| {
        let worker = scope.spawn(|| {
            while !is_done.load(Ordering::Relaxed) {
                stepper.lock().refresh_area(forest.clone())?;
                while stepper.lock().step(Duration::ZERO) == Step::Worked {}
            }
            anyhow::Ok(())
        });
        let result = work();
        is_done.store(true, Ordering::Relaxed);
        worker.join().map_err(|_| anyhow!("the worker panicked"))??;
        Ok(result)
    })
}

/// Asks about the same squares each time, spread evenly over the view.
fn tail([min, max]: [DVec2; 2], ask: impl Fn(Aabb)) -> f64 {
    // Roberts's sequence, from the powers of the plastic number.
    const STRIDE: DVec2 = DVec2::new(0.754_877_666, 0.569_840_291);
    let time = |number: u32| {
        let low = min + (STRIDE * f64::from(number)).fract() * (max - min - SIDE_METERS);
        let high = low + SIDE_METERS;
        let bounds = Aabb::new(
            DVec3::new(low.x, f64::NEG_INFINITY, low.y),
            DVec3::new(high.x, f64::INFINITY, high.y),
        );
        let rest = Instant::now();
        while rest.elapsed() < PAUSE {
            spin_loop();
        }
        let start = Instant::now();
        ask(bounds);
        start.elapsed().as_secs_f64()
    };
    quantile((0..QUERIES).map(time).collect(), 0.99)
}

fn query(handle: &Handle, bounds: Aabb) {
    handle.enumerate_instances_in_aabb(bounds, |instance| {
        black_box(instance.position());
        ControlFlow::Continue(())
    });
}
