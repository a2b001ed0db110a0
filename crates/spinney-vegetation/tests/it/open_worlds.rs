//! Keys, removal, several viewers and streams by sector, in worlds with grids.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use glam::DVec3;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use spinney_strategies::{camera_walk, open_world, seeded};
use spinney_vegetation::*;

use crate::{count, flat, settled, spawner};

fn by_key(handle: &Handle) -> BTreeMap<Key, String> {
    let all = handle.instances_in_aabb(Aabb::EVERYWHERE);
    let describe = |it: &Instance| {
        format!(
            "{} {} {} {} {}",
            it.area(),
            it.descriptor().name,
            it.position(),
            it.orientation(),
            it.scale()
        )
    };
    let keyed: BTreeMap<_, _> = all.iter().map(|it| (it.key(), describe(it))).collect();
    assert_eq!(keyed.len(), all.len(), "two plants have one key");
    keyed
}

fn some_keys(plants: &BTreeMap<Key, String>, picks: &[Index]) -> BTreeSet<Key> {
    let keys: Vec<Key> = plants.keys().copied().collect();
    picks.iter().filter(|_| !keys.is_empty()).map(|pick| *pick.get(&keys)).collect()
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_path_and_any_number_of_workers_plant_the_union_of_the_views(
        mut world in open_world(),
        walks in vec(camera_walk(), 1..4),
        picks in vec(any::<Index>(), 0..6),
    ) {
        world.settings.thread_processing_interval = Duration::ZERO;
        let alone = |walk: &Vec<DVec3>| by_key(&settled(world.clone(), walk[walk.len() - 1]));
        let mut union: BTreeMap<_, _> = walks.iter().flat_map(alone).collect();
        let removed = some_keys(&union, &picks);
        union.retain(|key, _| !removed.contains(key));
        for workers in [0, 1, 4] {
            let system = System::start_with_workers(world.clone(), workers).unwrap();
            let guest = system.add_viewer(DVec3::new(70.0, 0.0, -40.0)).unwrap();
            let viewers: Vec<_> = walks.iter().map(|walk| system.add_viewer(walk[0]).unwrap()).collect();
            removed.iter().for_each(|&key| system.remove(key));
            for (viewer, walk) in viewers.iter().zip(&walks) {
                for (step, &place) in walk.iter().enumerate() {
                    viewer.set_position(place).unwrap();
                    if (step + workers) % 2 == 0 {
                        system.settle().unwrap();
                    }
                }
            }
            drop(guest);
            system.settle().unwrap();
            prop_assert_eq!(&by_key(&system), &union);
        }
    }

    #[test]
    fn removing_plants_changes_no_other(mut world in open_world(), picks in vec(any::<Index>(), 1..9)) {
        let mut stepper = settled(world.clone(), DVec3::ZERO);
        let whole = by_key(&stepper);
        let removed = some_keys(&whole, &picks);
        let mut rest = whole.clone();
        rest.retain(|key, _| !removed.contains(key));

        stepper.set_removed_keys(removed.clone());
        stepper.settle().unwrap();
        prop_assert_eq!(&by_key(&stepper), &rest);
        stepper.clear_all_areas();
        stepper.settle().unwrap();
        prop_assert_eq!(&by_key(&stepper), &rest);
        world.removed = stepper.removed_keys();
        prop_assert_eq!(&by_key(&settled(world, DVec3::ZERO)), &rest);

        removed.iter().for_each(|&key| stepper.restore(key));
        stepper.settle().unwrap();
        prop_assert_eq!(by_key(&stepper), whole);
    }

    #[test]
    fn an_edit_of_one_grid_reaches_the_others(mut world in open_world(), pick: Index) {
        let mut stepper = settled(world.clone(), DVec3::ZERO);
        let name = pick.get(&world.areas).name.clone();
        stepper.mute_area(&name);
        stepper.settle().unwrap();
        world.muted.push(name);
        prop_assert_eq!(by_key(&stepper), by_key(&settled(world, DVec3::ZERO)));
    }

    #[test]
    fn a_host_of_batches_holds_what_a_query_finds(world in open_world(), walk in camera_walk()) {
        let mut stepper = Stepper::new(world).unwrap();
        let (mut stream, mut held) = (stepper.sector_stream(), BTreeMap::new());
        for (step, &place) in walk.iter().enumerate() {
            stepper.set_camera(place).unwrap();
            stepper.settle().unwrap();
            let budget = if step + 1 == walk.len() { Duration::MAX } else { Duration::ZERO };
            stream.drain(budget, |event| match event {
                SectorEvent::Replace(plants) => drop(held.insert(plants.id.clone(), plants)),
                SectorEvent::Remove(id) => assert!(held.remove(&id).is_some()),
                _ => unreachable!(),
            });
        }
        let mut drawn = BTreeMap::new();
        for plants in held.values() {
            for batch in &plants.batches {
                for (&key, transform) in batch.keys.iter().zip(&batch.transforms) {
                    let offset = transform.unpack().2.as_dvec3();
                    prop_assert!(batch.bounds.contains(offset));
                    drawn.insert(key, (&batch.asset, plants.origin + offset));
                }
            }
        }
        prop_assert_eq!(drawn.len(), count(&stepper));
        for instance in stepper.instances_in_aabb(Aabb::EVERYWHERE) {
            let (asset, position) = drawn[&instance.key()];
            prop_assert!(*asset == instance.descriptor().asset && position.distance(instance.position()) < 1e-4);
        }
    }
}

/// Saved games hold these.
#[test]
fn keys_keep_their_values() {
    let stepper = settled(flat([spawner("meadow")]), DVec3::ZERO);
    let keys = [DVec3::ZERO, DVec3::new(-3.0, 0.0, 6.0)]
        .map(|at| stepper.instances_in_aabb(Aabb::new(at, at))[0].key());
    assert_eq!(keys.map(|it| it.to_string()), ["c000000495dc721f", "fff801f553b34b38"]);
    assert_eq!(keys[1].to_string().parse(), Ok(keys[1]));
}

#[test]
fn slack_keeps_a_sector_through_a_step_back_and_forth() {
    let mut world = flat([spawner("meadow")]);
    world.settings.view_slack_in_meters = 1.0;
    let mut stepper = settled(world, DVec3::new(3.99, 0.0, 2.0));
    let mut stream = stepper.stream();
    let events = [3.99, 4.01, 3.99, 4.01, 5.5].map(|x| {
        stepper.set_camera(DVec3::new(x, 0.0, 2.0)).unwrap();
        stepper.settle().unwrap();
        let mut events = 0;
        stream.drain(Duration::MAX, |_| events += 1);
        events
    });
    assert_eq!(events, [144, 48, 0, 0, 48]);
}

#[test]
fn the_nearest_sector_is_delivered_first() {
    let mut world = flat([spawner("meadow")]);
    world.settings.view_area_grid_size = 9;
    let camera = DVec3::new(10.0, 0.0, -6.0);
    let mut distances = Vec::new();
    settled(world, camera).sector_stream().drain(Duration::MAX, |event| {
        let SectorEvent::Replace(plants) = event else { panic!("nothing was held") };
        distances.push((plants.origin + DVec3::new(2.0, 0.0, 2.0)).distance(camera));
    });
    assert_eq!((distances.len(), distances[0]), (81, 0.0));
    assert!(distances.windows(2).all(|it| it[0] <= it[1] + 2.0), "{distances:?}");
}
