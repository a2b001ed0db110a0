use avian3d::prelude::{LinearVelocity, LockedAxes, RigidBody};
use bevy::math::DVec3;
use bevy::prelude::*;
use spinney_bevy::spinney_vegetation::{Aabb, Key, Surface, SurfaceHit, glam};
use spinney_bevy::*;

use crate::game::{Game, logged};
use crate::project::Project;

/// A pine on every eighth meter, 5 m up.
fn orchard(density: u32) -> Project {
    let project = Project::new(&["nature/pine.fbx"]);
    write_orchard(&project, density);
    project.build();
    project
}

fn write_orchard(project: &Project, density: u32) {
    let area = "[{ name = 'orchard', descriptors = [{ name = 'pine', asset = 'content/models/nature/pine.fbx' }] }]";
    let settings = format!("{{ view_area_grid_size = 9, sector_point_density = {density} }}");
    project.write(
        "world.toml",
        format!(
            "settings = {settings}\nsurface = [{{ kind = 'plane', height = 5 }}]\narea = {area}"
        ),
    );
}

fn count(world: &World, root: Entity) -> usize {
    world.get::<Vegetation>(root).map_or(0, |it| it.instance_count_in_aabb(Aabb::EVERYWHERE))
}

/// The plant that is met on the way from (1, 6, 0) along X, and how far away.
fn first_trunk(game: &mut Game) -> (Key, f32) {
    let (hit, distance) = game.cast(vec3(1.0, 6.0, 0.0), Dir3::X).unwrap();
    (game.get::<Plant>(hit).key, distance.round())
}

#[test]
fn a_ray_gives_a_trunks_key_and_its_removal_survives_a_save() {
    let project = orchard(2);
    let plants = project.scatter();
    let key_at = |x: f64| -> Key {
        let plant =
            plants.iter().find(|it| it["position"] == serde_json::json!([x, 5.0, 0.0])).unwrap();
        plant["key"].as_str().unwrap().parse().unwrap()
    };
    let mut game = Game::new(&project);
    game.spawn(VegetationViewer);
    let root = game.vegetation(());
    assert_eq!(
        (count(game.world(), root), first_trunk(&mut game)),
        (plants.len(), (key_at(8.0), 7.0))
    );
    game.world_mut().get_mut::<RemovedPlants>(root).unwrap().insert(key_at(8.0));
    game.settle(root);
    assert_eq!(first_trunk(&mut game), (key_at(16.0), 15.0));

    let saved = game.get::<RemovedPlants>(root).to_string();
    let mut game = Game::new(&project);
    game.spawn(VegetationViewer);
    let root = game.vegetation(saved.parse::<RemovedPlants>().unwrap());
    assert_eq!(
        (count(game.world(), root), first_trunk(&mut game).0),
        (plants.len() - 1, key_at(16.0))
    );
    game.world_mut().get_mut::<RemovedPlants>(root).unwrap().clear();
    game.settle(root);
    assert_eq!(first_trunk(&mut game).0, key_at(8.0));
}

#[test]
fn a_body_walks_on_the_ground_until_a_trunk_stops_it() {
    let project = orchard(2);
    let mut game = Game::new(&project);
    let walker = game.spawn((VegetationViewer, Transform::from_xyz(3.0, 6.0, 0.0)));
    game.vegetation(());
    game.set(
        walker,
        (
            RigidBody::Dynamic,
            avian3d::prelude::Collider::cuboid(1.0, 1.0, 3.0),
            LockedAxes::ROTATION_LOCKED,
        ),
    );
    for _ in 0..180 {
        game.world_mut().get_mut::<LinearVelocity>(walker).unwrap().x = 4.0;
        game.update();
    }
    let place = game.get::<Transform>(walker).translation;
    assert!((7.0..7.5).contains(&place.x) && (place.y - 5.5).abs() < 0.05, "{place}");
}

#[test]
fn colliders_follow_each_viewer_and_their_entities_are_used_again() {
    let project = orchard(2);
    let mut game = Game::new(&project);
    let viewer = game.spawn(VegetationViewer);
    let root = game.vegetation(());
    let (near, entities) = (game.count::<Plant>(), game.count::<Transform>());
    assert!(near > 20 && near < count(game.world(), root) / 4, "{near}");
    for x in [160.0, 320.0, 480.0] {
        game.set(viewer, Transform::from_xyz(x, 0.0, 0.0));
        game.settle(root);
        assert_eq!(game.cast(vec3(x + 1.0, 6.0, 0.0), Dir3::X).map(|it| it.1.round()), Some(7.0));
    }
    assert_eq!((game.count::<Plant>(), game.count::<Transform>()), (near, entities));
    assert_eq!(game.cast(vec3(1.0, 6.0, 0.0), Dir3::X), None);

    let second = game.spawn(VegetationViewer);
    game.settle(root);
    assert_eq!((game.count::<Plant>(), count(game.world(), root)), (2 * near, 2 * 324));
    game.world_mut().despawn(second);
    game.settle(root);
    assert_eq!((game.count::<Plant>(), count(game.world(), root)), (near, 324));
    game.world_mut().entity_mut(root).remove::<VegetationRoot>();
    game.update();
    assert_eq!((game.count::<Collider>(), game.count::<Vegetation>()), (0, 0));
}

#[test]
fn a_shifted_origin_keeps_far_places_exact() {
    let project = orchard(2);
    let mut game = Game::new(&project);
    let viewer = game.spawn(VegetationViewer);
    let at = |x: f64| VegetationSettings { origin: DVec3::X * x, ..default() };
    let root = game.vegetation(at(8e7));
    let (key, distance) = first_trunk(&mut game);
    assert_eq!(distance, 7.0);
    game.set(root, at(8e7 + 3.0));
    game.set(viewer, Transform::from_xyz(-3.0, 0.0, 0.0));
    game.frames(3);
    assert_eq!(first_trunk(&mut game), (key, 4.0));
}

#[test]
fn the_games_ground_replaces_the_worlds() {
    let project = orchard(2);
    let mut game = Game::new(&project);
    game.spawn(VegetationViewer);
    let ground =
        Surface::new(|x: f64, _| (x >= 0.0).then(|| SurfaceHit::new(-2.0, glam::DVec3::Y)));
    let root = game.vegetation(HostGround(vec![ground]));
    let plants = game.get::<Vegetation>(root).instances_in_aabb(Aabb::EVERYWHERE);
    assert!(plants.len() == 180 && plants.iter().all(|it| it.position().y == -2.0));
    assert_eq!(game.cast(vec3(4.0, 9.0, 4.0), Dir3::NEG_Y), None);
}

#[test]
fn a_rebuilt_world_is_planted_anew_and_a_broken_one_leaves_the_last() {
    let project = orchard(2);
    let mut game = Game::new(&project);
    game.spawn(VegetationViewer);
    let root = game.vegetation(());
    let felled = RemovedPlants([first_trunk(&mut game).0].into());
    game.set(root, felled.clone());
    write_orchard(&project, 4);
    project.build();
    game.until(|world| count(world, root) > 1290);
    assert_eq!(game.get::<Vegetation>(root).removed_keys(), felled.0);

    project.write("out/world.toml", "sede = 1");
    game.until(|_| !logged("world.toml:1:1: unknown key `sede`").is_empty());
    game.settle(root);
    assert!(count(game.world(), root) > 1290);
}

#[test]
fn a_world_that_was_not_built_says_so() {
    let project = orchard(2);
    project.write("out/source.toml", std::fs::read(project.path("world.toml")).unwrap());
    let mut game = Game::new(&project);
    let root = VegetationRoot(game.world().load_asset("source.toml"));
    game.spawn(root);
    game.until(|_| {
        logged("source.toml")
            .iter()
            .any(|it| it.contains("pine.fbx is no built model; list the world under `worlds`"))
    });
}

#[cfg(feature = "render")]
#[test]
fn far_plants_take_an_entity_for_each_sector_however_many_they_are() {
    for density in [2, 16] {
        let project = orchard(density);
        let mut game = Game::new(&project);
        let camera = game.spawn((
            Camera3d::default(),
            VegetationViewer,
            Transform::from_xyz(0.0, 400.0, 0.0),
        ));
        let root = game.vegetation(());
        let batches = |game: &mut Game| {
            Vec::from_iter(
                game.world_mut()
                    .query::<&PlantBatch>()
                    .iter(game.world())
                    .map(|it| (it.level, it.count)),
            )
        };
        assert_eq!(batches(&mut game), vec![(3, density.pow(2) as usize); 81]);

        game.set(camera, Transform::from_xyz(0.0, 7.0, 0.0));
        game.settle(root);
        let levels: std::collections::BTreeSet<usize> =
            batches(&mut game).iter().map(|it| it.0).collect();
        assert_eq!(Vec::from_iter(levels), [0, 1]);
    }
}
