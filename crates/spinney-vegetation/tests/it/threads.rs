use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Barrier};
use std::time::Duration;

use glam::DVec3;
use spinney_vegetation::*;

use crate::{count, flat, ids, spawner};

/// A settled system whose surface runs `trap` once, after `armed` is set.
fn with_trap(workers: usize, trap: impl Fn() + Send + Sync + 'static) -> (System, Arc<AtomicBool>) {
    let armed = Arc::new(AtomicBool::new(false));
    let trigger = Arc::clone(&armed);
    let mut world = flat([spawner("a")]);
    world.settings.thread_processing_interval = Duration::ZERO;
    world.surfaces = vec![Surface::new(move |_, _| {
        if trigger.swap(false, SeqCst) {
            trap();
        }
        Some(SurfaceHit::new(0.0, DVec3::Y))
    })];
    let system = System::start_with_workers(world, workers).unwrap();
    system.set_camera(DVec3::ZERO).unwrap();
    system.settle().unwrap();
    (system, armed)
}

#[test]
fn queries_requests_and_drains_return_while_a_fill_is_stalled() {
    for workers in [0, 1, 2, 8] {
        let gate = Arc::new(Barrier::new(2));
        let inside = Arc::clone(&gate);
        let (system, armed) = with_trap(workers, move || {
            inside.wait();
            inside.wait();
        });
        armed.store(true, SeqCst);
        system.refresh_all_areas();
        gate.wait();
        let (mut events, stalled_count) = (0, count(&system));
        system.stream().drain(Duration::MAX, |_| events += 1);
        assert_eq!(system.census(Aabb::EVERYWHERE).points, 144);
        system.mute_area("a");
        gate.wait();
        system.settle().unwrap();
        assert_eq!((stalled_count, events, count(&system)), (144, 144, 0));
    }
}

#[test]
fn a_panic_in_a_surface_is_reported_once_and_loses_no_sector() {
    for workers in [0, 1, 2, 8] {
        let (system, armed) = with_trap(workers, || panic!("terrain is gone"));
        let before = ids(&system);
        armed.store(true, SeqCst);
        system.refresh_all_areas();
        assert!(system.settle().unwrap_err().to_string().ends_with("panicked: terrain is gone"));
        assert_eq!((ids(&system), system.settle()), (before, Ok(())));
        system.mute_area("a");
        assert_eq!((system.settle(), count(&system)), (Ok(()), 0));
    }
}

#[test]
fn a_handle_still_answers_after_the_threads_have_stopped() {
    let (system, armed) = with_trap(2, || {});
    let handle = Handle::clone(&system);
    drop(system);
    assert_eq!((count(&handle), Arc::strong_count(&armed)), (144, 1));
}

/// A thread that spins, or polls more often than `WATCH`, never shows one unbroken sleep that long.
#[test]
#[cfg(target_os = "linux")]
fn an_idle_thread_sleeps_and_queries_do_not_wake_it() {
    const WATCH: Duration = Duration::from_millis(600);
    let (sender, receiver) = std::sync::mpsc::channel();
    let (system, armed) = with_trap(0, move || {
        sender
            .send(
                std::path::Path::new("/proc")
                    .join(std::fs::read_link("/proc/thread-self").unwrap())
                    .join("status"),
            )
            .unwrap();
    });
    armed.store(true, SeqCst);
    system.refresh_all_areas();
    system.settle().unwrap();
    let path = receiver.recv().unwrap();
    let activity = || {
        let status = std::fs::read_to_string(&path).unwrap();
        let wanted = |line: &&str| line.starts_with("State") || line.contains("ctxt_switches");
        status.lines().filter(wanted).collect::<String>()
    };
    let sleeps_through_queries = |_| {
        let (start, before) = (std::time::Instant::now(), activity());
        while start.elapsed() < WATCH && activity() == before {
            assert!(system.stream().drain(Duration::MAX, drop) && count(&system) == 144);
            std::thread::yield_now();
        }
        before.contains("sleeping") && activity() == before
    };
    // The first tries may catch it on its way to sleep.
    assert!((0..10).any(sleeps_through_queries));
}

#[test]
fn sectors_replaced_during_a_query_are_freed_by_the_next_step() {
    let token = Arc::new(());
    let held = Arc::clone(&token);
    let mut area = spawner("a");
    area.filters
        .push(Filter::new("holder", move |_: &Point<'_>| Arc::strong_count(&held) > 0).unwrap());
    let mut stepper = crate::settled(flat([area]), DVec3::ZERO);
    Handle::clone(&stepper).enumerate_instances_in_aabb(Aabb::EVERYWHERE, |_| {
        stepper.refresh_area(spawner("a")).unwrap();
        stepper.settle().unwrap();
        std::ops::ControlFlow::Break(())
    });
    assert_eq!(Arc::strong_count(&token), 2);
    stepper.step(Duration::ZERO);
    assert_eq!(Arc::strong_count(&token), 1);
}
