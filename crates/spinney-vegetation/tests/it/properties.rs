use std::collections::BTreeSet;
use std::time::Duration;

use glam::DVec3;
use proptest::collection::vec;
use proptest::prelude::*;
use spinney_strategies::{area, camera_walk, seeded, shape, world};
use spinney_vegetation::*;

use crate::{flat, ids, planting, settled, spawner};

#[derive(Clone, Debug)]
enum Edit {
    Register(Box<Area>),
    Unregister(String),
    Mute(String),
    Unmute(String),
    Look(DVec3),
    Resize(u32, u32),
    RefreshAll,
    ClearAll,
}

fn edits() -> impl Strategy<Value = Vec<(Edit, u8)>> {
    let edit = prop_oneof![
        6 => area().prop_map(|area| Edit::Register(Box::new(area))),
        2 => "[a-e]".prop_map(Edit::Unregister),
        2 => "[a-e]".prop_map(Edit::Mute),
        1 => "[a-e]".prop_map(Edit::Unmute),
        3 => camera_walk().prop_map(|walk| Edit::Look(walk[0])),
        1 => (1..5u32, 2..4u32).prop_map(|(view, density)| Edit::Resize(view, density)),
        1 => Just(Edit::RefreshAll),
        1 => Just(Edit::ClearAll),
    ];
    vec((edit, any::<u8>()), 1..7)
}

/// Sends the edit, and makes the same change to the world and camera that a fresh run would get.
fn apply(edit: Edit, handle: &Handle, world: &mut World, camera: &mut DVec3) {
    match edit {
        Edit::Register(area) => {
            world.areas.retain(|other| other.name != area.name);
            world.areas.push((*area).clone());
            handle.register_area(*area).unwrap();
        }
        Edit::Unregister(name) => {
            world.areas.retain(|area| area.name != name);
            handle.unregister_area(&name);
        }
        Edit::Mute(name) => {
            handle.mute_area(&name);
            world.muted.push(name);
        }
        Edit::Unmute(name) => {
            world.muted.retain(|other| *other != name);
            handle.unmute_area(&name);
        }
        Edit::Look(position) => {
            *camera = position;
            handle.set_camera(position).unwrap();
        }
        Edit::Resize(view, density) => {
            (world.settings.view_area_grid_size, world.settings.sector_point_density) =
                (view, density);
            handle.set_settings(world.settings).unwrap();
        }
        Edit::RefreshAll => handle.refresh_all_areas(),
        Edit::ClearAll => handle.clear_all_areas(),
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn camera_history_does_not_change_the_planting(world in world(), walk in camera_walk()) {
        let mut walked = Stepper::new(world.clone()).unwrap();
        for &camera in &walk {
            walked.set_camera(camera).unwrap();
            walked.settle().unwrap();
        }
        prop_assert_eq!(planting(&walked), planting(&settled(world, walk[walk.len() - 1])));
    }

    #[test]
    fn threads_settle_after_any_edits_to_what_a_fresh_stepper_plants(
        mut world in world(),
        edits in edits(),
    ) {
        world.settings.thread_processing_interval = Duration::ZERO;
        for workers in [0, 1, 2, 8] {
            let (mut world, mut camera) = (world.clone(), DVec3::ZERO);
            let system = System::start_with_workers(world.clone(), workers).unwrap();
            system.set_camera(camera).unwrap();
            for (edit, pause) in edits.clone() {
                if pause % 2 == 0 {
                    system.settle().unwrap();
                }
                apply(edit, &system, &mut world, &mut camera);
            }
            system.settle().unwrap();
            let fresh = settled(world, camera);
            prop_assert_eq!(planting(&system), planting(&fresh));
            prop_assert_eq!(system.census(Aabb::EVERYWHERE), fresh.census(Aabb::EVERYWHERE));
        }
    }

    // A second surface, a filter after the modifiers and kept samples each take the general route.
    #[test]
    fn shortcuts_plant_what_the_general_route_does(mut world in world()) {
        world.surfaces.truncate(1);
        world.surface_modifiers.clear();
        world.areas.push(spawner("plain"));
        let mut general = world.clone();
        world.discards_samples = true;
        general.surfaces.push(Surface::new(|_, _| None));
        let pass = Filter::new("pass", |_: &Point<'_>| true).unwrap().at_stage(Stage::Post);
        general.areas.last_mut().unwrap().filters.push(pass);
        let [short, general] = [world, general].map(|world| settled(world, DVec3::ZERO));
        prop_assert_eq!(planting(&short), planting(&general));
        prop_assert_eq!(short.census(Aabb::EVERYWHERE), general.census(Aabb::EVERYWHERE));
    }

    #[test]
    fn no_point_is_claimed_twice(mut world in world()) {
        // Unmoved instances stand on their points.
        world.areas.iter_mut().for_each(|area| area.modifiers.clear());
        let stepper = settled(world, DVec3::ZERO);
        let all = planting(&stepper);
        let points = BTreeSet::from_iter(all.iter().map(|one| one.2.to_array().map(f64::to_bits)));
        prop_assert_eq!(points.len(), all.len());
        let census = stepper.census(Aabb::EVERYWHERE);
        prop_assert!(census.areas.iter().map(|area| area.claimed).sum::<u64>() <= census.points);
    }

    #[test]
    fn censuses_of_sectors_add_up_and_agree_with_the_queries(world in world()) {
        let size = f64::from(world.settings.sector_size_in_meters);
        let stepper = settled(world, DVec3::ZERO);
        let (mut sum, all) = (Census::default(), planting(&stepper));
        for index in 0..25 {
            let corner = DVec3::new(f64::from(2 - index % 5), 0.0, f64::from(2 - index / 5)) * size;
            sum.add(&stepper.census(Aabb::new(corner, corner)));
        }
        prop_assert_eq!(&sum, &stepper.census(Aabb::EVERYWHERE));
        for area in sum.areas {
            prop_assert_eq!(area.planted, all.iter().filter(|one| one.0 == area.name).count() as u64);
            prop_assert_eq!(area.offered, area.claimed + area.refused.iter().map(|one| one.1).sum::<u64>());
        }
    }

    #[test]
    fn interrupted_fills_and_drains_end_where_a_fresh_run_does(mut world in world(), edits in edits()) {
        world.settings.thread_processing_interval = Duration::ZERO;
        let mut camera = DVec3::ZERO;
        let mut stepper = settled(world.clone(), camera);
        let mut stream = stepper.stream();
        stream.set_batch_size(7).unwrap();
        let (mut held, mut seen) = (BTreeSet::new(), BTreeSet::new());
        let mut replay = |event| match event {
            Event::Create(instance) => assert!(held.insert(instance.id()) && seen.insert(instance.id())),
            Event::Destroy(id) => assert!(held.remove(&id)),
            _ => unreachable!(),
        };
        for (edit, steps) in edits {
            apply(edit, &stepper, &mut world, &mut camera);
            for _ in 0..steps % 40 {
                stepper.step(Duration::ZERO);
                stream.drain(Duration::ZERO, &mut replay);
            }
        }
        stepper.settle().unwrap();
        prop_assert!(stream.drain(Duration::MAX, &mut replay));
        prop_assert_eq!(held, BTreeSet::from_iter(ids(&stepper)));
        prop_assert_eq!(planting(&stepper), planting(&settled(world, camera)));
    }

    #[test]
    fn an_edit_reaches_the_spaced_sectors_around_it(seed: u64, shape in shape(), radius in 0.6..2.5f64) {
        let mut forest = spawner("forest");
        forest.filters.push(Filter::distance_between(Radius::Meters(radius)).unwrap());
        let mut world = flat([forest]);
        (world.seed, world.settings.view_area_grid_size) = (seed, 8);
        let mut stepper = settled(world.clone(), DVec3::ZERO);
        let mut pond = Area::new("pond", AreaKind::Blocker);
        pond.shape = Some(shape);
        apply(Edit::Register(Box::new(pond)), &stepper, &mut world, &mut DVec3::default());
        stepper.settle().unwrap();
        prop_assert_eq!(planting(&stepper), planting(&settled(world, DVec3::ZERO)));
    }

    #[test]
    fn spacing_holds_across_sector_borders(seed: u64, radius in 0.3..3.0f64, jitter in 0.0..2.0f64) {
        let mut forest = spawner("forest");
        forest.filters.push(Filter::distance_between(Radius::Meters(radius)).unwrap());
        forest.modifiers.push(Modifier::position([Range::new(-jitter, jitter).unwrap(); 3], Snap::Off));
        let mut world = flat([forest]);
        (world.seed, world.settings.view_area_grid_size) = (seed, 6);
        let all = planting(&settled(world, DVec3::ZERO));
        prop_assert!(all.len() > 1);
        for (index, one) in all.iter().enumerate() {
            for other in &all[..index] {
                prop_assert!((one.2 - other.2).abs().max_element() > 2.0 * radius);
            }
        }
    }

    #[test]
    fn a_box_query_finds_what_checking_every_instance_finds(world in world(), corners in camera_walk()) {
        let stepper = settled(world, DVec3::ZERO);
        let around = Aabb::around(corners);
        let bounds = Aabb::new(around.min - DVec3::Y, around.max + DVec3::Y);
        let all = stepper.instances_in_aabb(Aabb::EVERYWHERE);
        let inside: Vec<_> = all.iter().filter(|i| bounds.contains(i.position())).map(Instance::id).collect();
        prop_assert_eq!(stepper.instance_count_in_aabb(bounds), inside.len());
        prop_assert_eq!(Vec::from_iter(stepper.instances_in_aabb(bounds).iter().map(Instance::id)), inside);
    }
}
