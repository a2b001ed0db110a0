use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use glam::{DVec2, DVec3};
use proptest::prelude::*;
use spinney_draw::{Batches, Eye, Level, Part, Renderer, Run, prefab_of};
use spinney_strategies::{camera_walk, seeded};
use spinney_vegetation::*;

/// Notes the level and the plants of each run.
struct Recorder {
    parts: Vec<Part>,
    runs: BTreeMap<usize, (usize, Vec<Key>)>,
    added: usize,
}

impl Renderer for Recorder {
    type Sector = ();
    type Run = usize;

    fn parts(&self, _: &str) -> &[Part] {
        &self.parts
    }

    fn add_sector(&mut self, _: &SectorPlants) {}

    fn remove_sector(&mut self, (): ()) {}

    fn add_run(&mut self, (): &mut (), plants: &SectorPlants, run: &Run) -> usize {
        self.added += 1;
        self.runs.insert(
            self.added,
            (run.level, plants.batches[run.batch].keys[run.plants.clone()].to_vec()),
        );
        self.added
    }

    fn remove_run(&mut self, run: usize) {
        self.runs.remove(&run).unwrap();
    }
}

/// With a right angle of view, its levels switch at 10 m and 20 m.
fn recorder() -> Recorder {
    let levels = [(0.1, 4), (0.05, 16), (0.0, 1000)]
        .map(|(screen_coverage, most_copies)| Level { screen_coverage, most_copies });
    Recorder {
        parts: vec![Part { size: 2.0, levels: levels.into() }],
        runs: BTreeMap::new(),
        added: 0,
    }
}

fn meadow() -> Stepper {
    let mut world = World::default();
    (world.settings.view_area_grid_size, world.settings.sector_point_density) = (5, 8);
    world.surfaces.push(Surface::plane(0.0, DVec2::ZERO).unwrap());
    world.areas.push(Area::spawner("meadow"));
    world.areas[0].descriptors.push(Descriptor::new("daisy"));
    Stepper::new(world).unwrap()
}

/// Gives each update no time, so that it takes many.
fn look(
    from: DVec3,
    stepper: &mut Stepper,
    batches: &mut Batches<(), usize>,
    recorder: &mut Recorder,
) {
    stepper.set_camera(from).unwrap();
    stepper.settle().unwrap();
    let eyes = [Eye::perspective(from, 90f64.to_radians())];
    assert!((0..100).any(|_| batches.update(&eyes, Instant::now(), recorder)));
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn each_plant_is_drawn_once_and_near_its_own_level(walk in camera_walk()) {
        let (mut stepper, mut recorder) = (meadow(), recorder());
        let mut batches = Batches::new(&stepper);
        for &camera in &walk {
            look(camera, &mut stepper, &mut batches, &mut recorder);
            let drawn: Vec<(Key, usize)> = recorder.runs.values().flat_map(|(level, keys)| keys.iter().map(|&key| (key, *level))).collect();
            prop_assert_eq!(drawn.len(), 1600);
            let levels = BTreeMap::from_iter(drawn);
            for plant in stepper.instances_in_aabb(Aabb::EVERYWHERE) {
                let level_at = |distance: f64| usize::from(distance > 10.0) + usize::from(distance > 20.0);
                let distance = plant.position().distance(camera);
                let allowed = level_at(distance - 10.0)..=level_at(distance + 1.0);
                prop_assert!(allowed.contains(&levels[&plant.key()]), "{} at {distance}", levels[&plant.key()]);
            }
            prop_assert!(recorder.runs.len() < 25 + 80);
        }
        batches.clear(&mut recorder);
        prop_assert!(recorder.runs.is_empty());
    }
}

#[test]
fn runs_are_made_anew_only_for_a_changed_model() {
    let (mut stepper, mut recorder) = (meadow(), recorder());
    let mut batches = Batches::new(&stepper);
    look(DVec3::ONE, &mut stepper, &mut batches, &mut recorder);
    let added = recorder.added;
    batches.redraw("oak");
    look(DVec3::ONE, &mut stepper, &mut batches, &mut recorder);
    assert_eq!(recorder.added, added);
    batches.redraw("daisy");
    look(DVec3::ONE, &mut stepper, &mut batches, &mut recorder);
    assert_eq!((recorder.added, recorder.runs.len()), (2 * added, added));

    // Without a camera nothing is drawn.
    assert!(
        batches.update(&[], Instant::now() + Duration::from_secs(60), &mut recorder)
            && recorder.runs.is_empty()
    );
}

#[test]
fn near_plants_are_those_within_reach_of_any_viewer() {
    let (mut stepper, mut recorder) = (meadow(), recorder());
    let mut batches = Batches::new(&stepper);
    look(DVec3::ZERO, &mut stepper, &mut batches, &mut recorder);
    let viewers = [DVec3::new(0.3, 1.0, 0.0), DVec3::new(4.0, 0.0, 15.0)];
    let is_near =
        |it: &&Instance| viewers.iter().any(|viewer| viewer.distance(it.position()) <= 6.5);
    let expected: BTreeSet<Key> = stepper
        .instances_in_aabb(Aabb::EVERYWHERE)
        .iter()
        .filter(is_near)
        .map(Instance::key)
        .collect();
    let near = batches.near(&viewers, 5.0, |_| Some(1.5));
    assert_eq!(near.iter().map(|it| it.key).collect::<BTreeSet<_>>(), expected);
    assert!(
        near.len() == expected.len() && near.len() > 40 && near.is_sorted_by_key(|it| it.distance)
    );
    assert!(batches.near(&viewers, 5.0, |_| None).is_empty());
}

#[test]
fn only_a_built_model_has_a_prefab() {
    assert_eq!(prefab_of("a/pine.FBX.glb").as_deref(), Some("a/pine.FBX.prefab.json"));
    assert_eq!(
        ["pine.glb", "pine.v2.glb", "pine.fbx", "daisy"].map(prefab_of),
        [None, None, None, None]
    );
}
