use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use glam::DVec3;
use spinney_vegetation::*;

use crate::{count, flat, ids, planting, settled, spawner};

/// Once lit, a fire at (2, 2) clears a square that spills into all eight sectors around.
#[derive(Clone, Default)]
struct Fire(Arc<AtomicBool>);

const HEARTH: DVec3 = DVec3::new(2.0, 0.0, 2.0);
const BURN_METERS: f64 = 3.0;

impl Fire {
    fn spares(&self, position: DVec3) -> bool {
        !self.0.load(SeqCst) || (position - HEARTH).abs().max_element() > BURN_METERS
    }
}

impl GradientSource for Fire {
    fn value(&self, position: DVec3) -> f64 {
        self.spares(position).into()
    }

    fn reach_meters(&self) -> f64 {
        BURN_METERS
    }
}

impl FilterSource for Fire {
    fn passes(&self, point: &Point<'_>) -> bool {
        self.spares(point.position)
    }

    fn reach_meters(&self) -> f64 {
        BURN_METERS
    }
}

impl AreaSource for Fire {
    fn claim(&self, point: &Point<'_>, _: &[Descriptor]) -> Verdict {
        if self.spares(point.position) { Verdict::Spawn } else { Verdict::Block }
    }

    fn reach_meters(&self) -> f64 {
        BURN_METERS
    }
}

/// Blocks all of its bounds.
struct Plot(Aabb, f64);

impl AreaSource for Plot {
    fn claim(&self, _: &Point<'_>, _: &[Descriptor]) -> Verdict {
        Verdict::Block
    }

    fn bounds(&self) -> Aabb {
        self.0
    }

    fn reach_meters(&self) -> f64 {
        self.1
    }
}

fn filtered(filter: Filter) -> World {
    let mut area = spawner("a");
    area.filters.push(filter);
    flat([area])
}

fn distributed(source: impl GradientSource + 'static) -> World {
    filtered(Filter::distribution(Gradient::new(source).unwrap(), Range::SIGNIFICANT))
}

fn hosted(source: impl AreaSource + 'static) -> Area {
    let mut area = spawner("a");
    area.kind = AreaKind::Host(HostArea::new(source).unwrap());
    area
}

fn check_fire(world: impl Fn(Fire) -> World) {
    let fire = Fire::default();
    let mut stepper = settled(world(fire.clone()), DVec3::ZERO);
    let before = ids(&stepper);
    fire.0.store(true, SeqCst);
    stepper.source_changed(Aabb::new(HEARTH, HEARTH)).unwrap();
    stepper.settle().unwrap();
    assert_eq!((before.len(), count(&stepper)), (144, 144 - 49));
    assert!(ids(&stepper).iter().all(|id| before.contains(id)));
}

#[test]
fn a_change_of_a_gradient_is_felt_as_far_as_it_reaches() {
    check_fire(distributed);
}

#[test]
fn a_change_of_a_filter_is_felt_as_far_as_it_reaches() {
    check_fire(|fire| filtered(Filter::new("fire", fire).unwrap()));
}

#[test]
fn a_change_of_an_area_is_felt_as_far_as_it_reaches() {
    check_fire(|fire| flat([hosted(fire)]));
}

#[test]
fn a_change_of_a_gradient_repaints_the_ground() {
    check_fire(|fire| {
        let burnt = vec![Tag::new("burnt")];
        let rule = |tags| TagRule::new(tags, Range::SIGNIFICANT);
        let mut world = filtered(Filter::surface_mask(rule(vec![]), rule(burnt.clone())));
        let ash = Gradient::new(fire).unwrap().invert().unwrap();
        world.surface_modifiers.push(SurfaceModifier::new(burnt, ash, Range::SIGNIFICANT).unwrap());
        world
    });
}

#[test]
fn a_change_asks_again_only_where_it_is() {
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&calls);
    let world = distributed(move |_| counter.fetch_add(1, SeqCst) as f64);
    let mut stepper = settled(world, DVec3::ZERO);
    stepper.source_changed(Aabb::new(HEARTH, HEARTH)).unwrap();
    stepper.settle().unwrap();
    assert_eq!(calls.load(SeqCst), 144 + 16);
}

#[test]
fn a_gradient_is_clamped_and_nan_counts_as_zero() {
    let planted = |value: f64| count(&settled(distributed(move |_| value), DVec3::ZERO));
    assert_eq!([7.0, -7.0, f64::NAN].map(planted), [144, 0, 0]);
}

#[test]
fn a_post_filter_sees_the_moved_point() {
    let east = Filter::new("east", |point: &Point<'_>| point.position.x >= 100.0).unwrap();
    let mut world = filtered(east.at_stage(Stage::Post));
    let shift = Modifier::position([Range::new(100.0, 100.0).unwrap(); 3], Snap::Off);
    world.areas[0].modifiers.push(shift);
    assert_eq!(count(&settled(world, DVec3::ZERO)), 8 * 12);
}

#[test]
fn an_area_leaves_blocks_spawns_or_picks() {
    let first_plant = |verdict: Verdict| {
        let mut area = hosted(move |_: &Point<'_>| verdict);
        area.descriptors.push(Descriptor::new("vine"));
        area.modifiers.push(Modifier::scale(Range::new(2.0, 2.0).unwrap()).unwrap());
        let all = planting(&settled(flat([area, spawner("b")]), DVec3::ZERO));
        all.first().map_or(String::new(), |one| format!("{} {} {}", one.0, one.1, one.4))
    };
    let verdicts =
        [Verdict::Leave, Verdict::Block, Verdict::Spawn, Verdict::Plant(1), Verdict::Plant(2)];
    assert_eq!(verdicts.map(first_plant), ["b plant 1", "", "a plant 2", "a vine 2", "b plant 1"]);
}

#[test]
fn an_area_acts_only_in_its_bounds() {
    let plot = hosted(Plot(Aabb::new(DVec3::ZERO, DVec3::ONE), 0.0));
    let stepper = settled(flat([plot, spawner("b")]), DVec3::ZERO);
    assert_eq!((count(&stepper), stepper.census(Aabb::EVERYWHERE).areas[0].offered), (140, 16));
}

#[test]
fn bad_bounds_and_reaches_are_refused() {
    let stepper = settled(flat([]), DVec3::ZERO);
    for bounds in [Aabb::new(DVec3::ONE, DVec3::ZERO), Aabb::new(DVec3::NAN, DVec3::ONE)] {
        let error = HostArea::new(Plot(bounds, 0.0)).unwrap_err().to_string();
        assert!(error.starts_with("`bounds` must be"), "{error}");
        assert!(stepper.source_changed(bounds).is_err());
        assert!(stepper.surface_changed(Aabb::EVERYWHERE, bounds).is_err());
    }
    for reach in [-1.0, f64::NAN, f64::INFINITY] {
        let error = HostArea::new(Plot(Aabb::EVERYWHERE, reach)).unwrap_err().to_string();
        assert!(error.starts_with("`reach_meters` must be"), "{error}");
    }
}

#[test]
fn a_panic_in_any_source_keeps_the_old_sector_and_is_tried_again() {
    let broken = Arc::new(AtomicBool::new(false));
    fn trap<T: Copy>(broken: &Arc<AtomicBool>, answer: T) -> impl Fn(f64) -> T + use<T> {
        let broken = Arc::clone(broken);
        move |x| if x == 1.0 && broken.load(SeqCst) { panic!("host bug") } else { answer }
    }
    let (gradient, filter) = (trap(&broken, 1.0), trap(&broken, true));
    let (area, surface) =
        (trap(&broken, Verdict::Spawn), trap(&broken, SurfaceHit::new(0.0, DVec3::Y)));
    let mut on_terrain = flat([spawner("a")]);
    on_terrain.surfaces = vec![Surface::new(move |x, _| Some(surface(x)))];
    let worlds = [
        on_terrain,
        distributed(move |at: DVec3| gradient(at.x)),
        filtered(Filter::new("trap", move |at: &Point<'_>| filter(at.position.x)).unwrap()),
        flat([hosted(move |at: &Point<'_>| area(at.position.x))]),
    ];
    for (world, workers) in worlds.iter().flat_map(|world| [0, 1, 2, 8].map(|n| (world, n))) {
        let system = System::start_with_workers(world.clone(), workers).unwrap();
        let fail = || assert!(system.settle().unwrap_err().to_string().ends_with("host bug"));
        broken.store(true, SeqCst);
        system.set_camera(DVec3::ZERO).unwrap();
        fail();
        fail();
        assert_eq!(count(&system), 96);
        broken.store(false, SeqCst);
        assert_eq!((system.settle(), count(&system)), (Ok(()), 144));
        let before = ids(&system);
        broken.store(true, SeqCst);
        system.refresh_all_areas();
        fail();
        assert_eq!(ids(&system), before);
    }
}
