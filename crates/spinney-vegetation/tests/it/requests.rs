use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use glam::DVec3;
use spinney_vegetation::*;

use crate::{count, flat, ids, planting, settled, spawner};

fn run(stepper: &mut Stepper, millis: u64) -> Step {
    let mut steps = std::iter::repeat_with(|| stepper.step(Duration::from_millis(millis)));
    steps.find(|&step| step != Step::Worked).unwrap()
}

fn counting_samples() -> (World, Arc<AtomicUsize>) {
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&calls);
    let mut world = flat([spawner("a")]);
    world.surfaces = vec![Surface::new(move |_, _| {
        counter.fetch_add(1, Relaxed);
        Some(SurfaceHit::new(0.0, DVec3::Y))
    })];
    (world, calls)
}

fn pond() -> Area {
    let mut pond = Area::new("pond", AreaKind::Blocker);
    pond.shape = Some(Shape::cuboid(DVec3::splat(2.0)).unwrap());
    pond
}

#[test]
fn nothing_grows_before_the_first_camera() {
    let mut stepper = Stepper::new(flat([spawner("a")])).unwrap();
    stepper.settle().unwrap();
    assert_eq!(count(&stepper), 0);
}

#[test]
fn nearest_sector_is_published_first() {
    let mut stepper = Stepper::new(flat([spawner("a")])).unwrap();
    stepper.set_camera(DVec3::new(5.0, 0.0, -1.0)).unwrap();
    while count(&stepper) == 0 {
        assert_eq!(stepper.step(Duration::ZERO), Step::Worked);
    }
    assert_eq!(count(&stepper), 16);
    assert_eq!(stepper.instances_in_aabb(Aabb::EVERYWHERE)[0].sector(), SectorId { x: 1, z: -1 });
}

#[test]
fn requests_wait_for_the_interval_unless_the_view_moves() {
    let mut stepper = settled(flat([spawner("a")]), DVec3::ZERO);
    stepper.mute_area("a");
    assert_eq!(
        (run(&mut stepper, 499), count(&stepper)),
        (Step::Waiting(Duration::from_millis(1)), 144)
    );
    assert_eq!((run(&mut stepper, 500), count(&stepper)), (Step::Idle, 0));
    stepper.unmute_area("a");
    stepper.set_camera(DVec3::X * 4.0).unwrap();
    assert_eq!((run(&mut stepper, 501), count(&stepper)), (Step::Idle, 144));
}

#[test]
fn ids_survive_a_refresh_and_an_edit_but_not_a_clear() {
    let mut stepper = settled(flat([spawner("a")]), DVec3::ZERO);
    let before = ids(&stepper);
    stepper.refresh_all_areas();
    stepper.register_area(pond()).unwrap();
    stepper.settle().unwrap();
    assert_eq!(ids(&stepper).iter().filter(|id| before.contains(id)).count(), 140);
    stepper.clear_all_areas();
    stepper.settle().unwrap();
    assert_eq!(ids(&stepper).iter().filter(|id| !before.contains(id)).count(), 140);
}

#[test]
fn a_world_that_discards_samples_takes_them_again_for_a_refill() {
    let (mut world, calls) = counting_samples();
    world.discards_samples = true;
    let mut stepper = settled(world, DVec3::ZERO);
    let before = ids(&stepper);
    stepper.refresh_area(spawner("a")).unwrap();
    stepper.settle().unwrap();
    assert_eq!(calls.load(Relaxed), 2 * 144);
    assert_eq!(ids(&stepper), before);
}

#[test]
fn only_a_surface_change_samples_again_and_only_where_it_is() {
    let (world, calls) = counting_samples();
    let mut stepper = settled(world, DVec3::ZERO);
    stepper.register_area(pond()).unwrap();
    stepper.settle().unwrap();
    assert_eq!(calls.load(Relaxed), 144);
    let dent = Aabb::new(DVec3::ONE, DVec3::splat(2.0));
    stepper.surface_changed(dent, dent).unwrap();
    stepper.settle().unwrap();
    assert_eq!(calls.load(Relaxed), 144 + 16);
}

#[test]
fn layer_beats_priority_which_beats_name() {
    let winner = |ranks: [(u32, u32); 2]| {
        let (mut a, mut b) = (spawner("a"), spawner("b"));
        [(a.layer, a.priority), (b.layer, b.priority)] = ranks;
        planting(&settled(flat([b, a]), DVec3::ZERO)).remove(0).0
    };
    assert_eq!([[(0, 9), (1, 0)], [(1, 0), (1, 1)], [(1, 1), (1, 1)]].map(winner), ["b", "b", "a"]);
}

#[test]
fn a_blender_cycle_is_reported_and_changes_nothing_until_mended() {
    let mut stepper = settled(flat([spawner("a")]), DVec3::ZERO);
    stepper
        .register_area(Area::new("knot", AreaKind::Blender(Blender::new(vec!["knot".into()]))))
        .unwrap();
    stepper.register_area(pond()).unwrap();
    let message = stepper.settle().unwrap_err().to_string();
    assert_eq!(
        (&*message, count(&stepper)),
        ("area `knot`: blenders form a cycle: knot -> knot", 144)
    );
    stepper.unregister_area("knot");
    assert_eq!((stepper.settle(), count(&stepper)), (Ok(()), 140));
}

#[test]
fn cameras_that_are_not_finite_or_too_far_are_refused() {
    let mut stepper = settled(flat([spawner("a")]), DVec3::ZERO);
    for camera in [DVec3::NAN, DVec3::X * 1e30, DVec3::Z * -1.1e9] {
        assert!(
            stepper.set_camera(camera).unwrap_err().to_string().starts_with("`camera` must be")
        );
    }
    stepper.set_camera(DVec3::splat(-1e9)).unwrap();
    stepper.settle().unwrap();
    assert_eq!(planting(&stepper)[1].2, DVec3::new(-1e9 - 3.0, 0.0, -1e9 - 4.0));
}

#[test]
fn a_clear_and_new_settings_skip_the_interval_and_bring_the_queue_along() {
    let mut stepper = settled(flat([spawner("a")]), DVec3::ZERO);
    stepper.register_area(pond()).unwrap();
    stepper.clear_all_areas();
    assert_eq!((stepper.step(Duration::ZERO), count(&stepper)), (Step::Worked, 0));
    assert_eq!((run(&mut stepper, 1), count(&stepper)), (Step::Idle, 140));
    stepper.unregister_area("pond");
    stepper.set_settings(flat([]).settings).unwrap();
    assert_eq!((run(&mut stepper, 2), count(&stepper)), (Step::Idle, 144));
}

#[test]
fn muting_is_a_flag_that_may_precede_registration_and_outlives_a_clear() {
    let mut stepper = settled(flat([]), DVec3::ZERO);
    stepper.mute_area("a");
    stepper.mute_area("a");
    stepper.register_area(spawner("a")).unwrap();
    stepper.clear_all_areas();
    assert_eq!((stepper.settle(), count(&stepper)), (Ok(()), 0));
    stepper.unmute_area("a");
    stepper.unmute_area("nobody");
    stepper.unregister_area("nobody");
    assert_eq!((stepper.settle(), count(&stepper)), (Ok(()), 144));
}

#[test]
fn a_blender_runs_a_muted_area_and_skips_an_unregistered_one() {
    let mix = Area::new("mix", AreaKind::Blender(Blender::new(vec!["pond".into(), "a".into()])));
    let mut stepper = settled(flat([mix, pond(), spawner("a")]), DVec3::ZERO);
    stepper.mute_area("a");
    assert_eq!((stepper.settle(), count(&stepper)), (Ok(()), 140));
    stepper.unregister_area("pond");
    assert_eq!((stepper.settle(), count(&stepper)), (Ok(()), 144));
    stepper.unmute_area("a");
    stepper.mute_area("mix");
    assert_eq!((stepper.settle(), count(&stepper)), (Ok(()), 0));
}

#[test]
fn sectors_out_of_view_go_farthest_first_as_new_ones_come() {
    let mut stepper = settled(flat([spawner("a")]), DVec3::ZERO);
    stepper.set_camera(DVec3::X * 400.0).unwrap();
    let column = |stepper: &Stepper, x: f64| {
        stepper.instance_count_in_aabb(Aabb::new(DVec3::new(x, 0.0, -4.0), DVec3::new(x, 0.0, 8.0)))
    };
    while stepper.step(Duration::ZERO) == Step::Worked {
        assert_eq!(count(&stepper), 144);
        assert!([-4.0, 0.0, 4.0].map(|x| column(&stepper, x)).is_sorted());
    }
    assert_eq!((column(&stepper, 4.0), column(&stepper, 400.0)), (0, 12));
}
