use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use glam::DVec3;
use spinney_vegetation::*;

use crate::{flat, ids, settled, spawner};

/// `+` for each creation and `-` for each destruction, and whether that was all.
fn drain(stream: &mut Stream, budget: Duration) -> (String, bool) {
    let mut signs = String::new();
    let done = stream.drain(budget, |event| {
        signs.push(if matches!(event, Event::Create(_)) { '+' } else { '-' });
    });
    (signs, done)
}

#[test]
fn one_batch_runs_even_without_a_budget() {
    let mut stream = settled(flat([spawner("a")]), DVec3::ZERO).stream();
    assert_eq!(drain(&mut stream, Duration::ZERO), ("+".repeat(100), false));
    stream.set_batch_size(22).unwrap();
    assert_eq!(drain(&mut stream, Duration::ZERO), ("+".repeat(22), false));
    assert_eq!(drain(&mut stream, Duration::ZERO), ("+".repeat(22), true));
}

#[test]
fn a_spent_budget_ends_the_drain_after_the_batch() {
    let mut stream = settled(flat([spawner("a")]), DVec3::ZERO).stream();
    stream.set_batch_size(3).unwrap();
    let mut events = 0;
    let done = stream.drain(Stream::DEFAULT_BUDGET, |_| {
        let start = Instant::now();
        while events == 0 && start.elapsed() < Stream::DEFAULT_BUDGET {}
        events += 1;
    });
    assert_eq!((events, done), (3, false));
    assert_eq!(drain(&mut stream, Duration::MAX), ("+".repeat(141), true));
}

#[test]
fn batch_size_is_from_1_to_2000() {
    let mut stream = settled(flat([]), DVec3::ZERO).stream();
    let allowed = [0, 1, 2000, 2001].map(|size| stream.set_batch_size(size).is_ok());
    assert_eq!(allowed, [false, true, true, false]);
}

#[test]
fn survivors_and_what_came_and_went_cause_no_event() {
    let mut stepper = settled(flat([spawner("a")]), DVec3::ZERO);
    let mut stream = stepper.stream();
    stream.drain(Duration::MAX, drop);
    stepper.refresh_all_areas();
    for view in [5, 3] {
        let mut settings = flat([]).settings;
        settings.view_area_grid_size = view;
        stepper.set_settings(settings).unwrap();
        stepper.settle().unwrap();
    }
    assert_eq!(drain(&mut stream, Duration::MAX), (String::new(), true));
}

#[test]
fn each_sector_is_destroyed_before_it_is_created_again() {
    let mut stepper = settled(flat([spawner("a")]), DVec3::ZERO);
    let mut stream = stepper.stream();
    stream.drain(Duration::MAX, drop);
    let mut changed = spawner("a");
    changed.descriptors[0].asset = "other".into();
    stepper.refresh_area(changed).unwrap();
    stepper.settle().unwrap();
    let sector = "-".repeat(16) + &"+".repeat(16);
    assert_eq!(drain(&mut stream, Duration::MAX), (sector.repeat(9), true));
}

#[test]
fn an_event_whose_callback_panicked_comes_again() {
    let stepper = settled(flat([spawner("a")]), DVec3::ZERO);
    let (mut stream, mut held, mut calls) = (stepper.stream(), Vec::new(), 0);
    let mut deliver = |event| {
        calls += 1;
        assert_ne!(calls, 20, "host bug");
        let Event::Create(instance) = event else { unreachable!() };
        held.push(instance.id());
    };
    assert!(catch_unwind(AssertUnwindSafe(|| stream.drain(Duration::MAX, &mut deliver))).is_err());
    assert!(stream.drain(Duration::MAX, &mut deliver));
    let mut published = ids(&stepper);
    published.sort();
    held.sort();
    assert_eq!(held, published);
}
