use avian3d::prelude::RigidBody;
use bevy::prelude::*;
use spinney_bevy::*;

use crate::game::{Game, logged};
use crate::project::{CAR, Project};

#[derive(Component, Reflect, Default, Debug, PartialEq)]
#[reflect(Component, Default)]
struct VehicleComponent {
    hit_points: u32,
    drivable: bool,
    center_of_mass: Vec3,
    display_name: String,
    fuel: f32,
}

#[derive(Component, Reflect)]
#[reflect(Component)]
struct WheelComponent {
    radius: String,
}

fn car() -> Project {
    let project = Project::new(&["vehicles/car.fbx"]);
    project.build();
    project
}

fn part(game: &Game, root: Entity, name: &str) -> Entity {
    game.get::<PrefabInstance>(root).entity(name).unwrap()
}

#[test]
fn levels_switch_with_the_nearest_camera() {
    let project = car();
    let mut game = Game::new(&project);
    let root = game.prefab(CAR, ());
    let (body, camera) = (part(&game, root, "BodyGroup"), game.spawn(Camera3d::default()));
    let shown_from = |game: &mut Game, meters: f32| {
        game.set(camera, Transform::from_xyz(0.0, 1.0, meters));
        game.update();
        game.get::<Levels>(body)
            .entities()
            .iter()
            .map(|&it| game.get::<InheritedVisibility>(it).get())
            .collect::<Vec<_>>()
    };
    // Its diagonal of 4.8 m covers a quarter of the screen from 23 m, and an eighth from 46 m.
    assert_eq!(shown_from(&mut game, 22.0), [true, false, false]);
    assert_eq!(shown_from(&mut game, 25.0), [false, true, false]);
    assert_eq!(shown_from(&mut game, 50.0), [false, false, true]);
    game.spawn((
        Camera3d::default(),
        Camera { order: 1, ..default() },
        Transform::from_xyz(5.0, 0.0, 0.0),
    ));
    assert_eq!(shown_from(&mut game, 50.0), [true, false, false]);
}

#[test]
fn properties_fill_the_games_components_or_say_why_not() {
    let project = car();
    let mut game = Game::new(&project);
    let root = game.prefab(CAR, ());
    let car = part(&game, root, "Car");
    let expected = VehicleComponent {
        hit_points: 250,
        drivable: true,
        center_of_mass: vec3(0.0, 0.1, 0.45),
        display_name: "Roadster \"Mk II\"".into(),
        fuel: 0.0,
    };
    assert_eq!(game.get::<VehicleComponent>(car), &expected);
    assert_eq!(game.get::<Properties>(car)["mass_kg"], 1180.5);
    assert_eq!(game.count::<WheelComponent>(), 0);
    assert!(
        logged("`WheelComponent` is left out")[0]
            .contains("`radius` is a `alloc::string::String`, which 0.34 is not")
    );
}

#[test]
fn a_collider_stops_a_body_and_moves_with_its_entity() {
    for shape in ["mesh", "convex", "box"] {
        let project = Project::new(&["vehicles/car.fbx"]);
        project.write(
            "content/models/vehicles/car.fbx.toml",
            format!("[[rule]]\nnode = 'Hull'\nset.'o3de.default.physics.collision' = '{shape}'"),
        );
        let mut game = Game::new(project.build());
        let root = game.prefab(CAR, Transform::from_xyz(10.0, 0.0, 0.0));
        let (hit, distance) = game.cast(vec3(10.0, 5.0, -0.3), Dir3::NEG_Y).unwrap();
        let collider = game.get::<Collider>(hit);
        assert!(
            format!("{:?}", collider.shape)
                .to_lowercase()
                .starts_with(&shape.replace("box", "cuboid"))
        );
        assert_eq!(
            (collider.name.as_deref(), collider.material.as_deref()),
            (Some("chassis"), Some("metal"))
        );
        assert!((distance - 3.6).abs() < 0.1, "{shape}: {distance}");

        let cube = game.spawn((
            RigidBody::Dynamic,
            avian3d::prelude::Collider::cuboid(0.2, 0.2, 0.2),
            Transform::from_xyz(10.0, 2.0, -0.3),
        ));
        game.frames(90);
        assert!((game.get::<Transform>(cube).translation.y - 1.5).abs() < 0.1, "{shape}");
        game.world_mut().despawn(cube);

        let car = part(&game, root, "Car");
        game.set(car, Transform::from_xyz(0.0, -1.0, 0.0));
        game.frames(3);
        assert!(
            (game.cast(vec3(10.0, 5.0, -0.3), Dir3::NEG_Y).unwrap().1 - distance - 1.0).abs()
                < 1e-3,
            "{shape}"
        );
    }
}

#[test]
fn a_clip_moves_a_socket_and_the_skin_of_every_level() {
    let project = Project::new(&[]);
    project.write("content/rig.gltf", include_bytes!("../../../../tests/engines/rig.gltf"));
    project
        .write("content/rig.gltf.toml", include_bytes!("../../../../tests/engines/rig.gltf.toml"));
    let mut game = Game::new(project.build());
    let root = game.prefab("rig.gltf.prefab.json", ());
    let clip = game
        .world()
        .resource::<Assets<Prefab>>()
        .get(&game.get::<PrefabRoot>(root).0)
        .unwrap()
        .clip("Lift")
        .unwrap();
    let instance = game.get::<PrefabInstance>(root);
    let (player, hand, bone) = (
        instance.player().unwrap(),
        instance.socket("hand").unwrap(),
        instance.entity("Bone").unwrap(),
    );
    game.world_mut().get_mut::<AnimationPlayer>(player).unwrap().play(clip);
    game.frames(30);
    assert!(game.get::<GlobalTransform>(hand).translation().distance(vec3(1.0, 1.0, 0.0)) < 0.1);
    let mut skins = game.world_mut().query::<&bevy::mesh::skinning::SkinnedMesh>();
    assert_eq!(Vec::from_iter(skins.iter(game.world()).map(|it| it.joints.clone())), [[bone]; 3]);
    // A sphere around a triangle that is 4 m wide and 1 m high, on the joint.
    let (_, distance) = game.cast(vec3(2.0, 20.0, 0.0), Dir3::NEG_Y).unwrap();
    assert!((20.0 - distance - 1.5 - 17f32.sqrt() / 2.0).abs() < 0.15, "{distance}");
}

#[cfg(feature = "render")]
#[test]
fn the_games_material_replaces_the_models() {
    let project = car();
    let mut game = Game::new(&project);
    game.prefab(CAR, ());
    let own = game.world_mut().add_asset(StandardMaterial::default());
    game.world_mut()
        .resource_mut::<EngineMaterials>()
        .insert("materials/vehicles/car_paint.vmat".into(), own.clone());
    game.prefab(CAR, ());
    let mut meshes = game.world_mut().query::<(&Name, &MeshMaterial3d<StandardMaterial>)>();
    let painted: Vec<_> = meshes
        .iter(game.world())
        .filter(|(_, it)| it.0 == own)
        .map(|(name, _)| name.as_str())
        .collect();
    assert!(painted.len() == 4 && painted.iter().all(|it| it.ends_with("CarPaint")), "{painted:?}");
}

#[test]
fn a_rebuilt_prefab_shows_and_a_broken_one_leaves_the_last() {
    let project = Project::new(&["props/crate.fbx"]);
    let mut game = Game::new(project.build());
    let root = game.prefab("models/props/crate.fbx.prefab.json", ());
    let (meshes, own) = (game.count::<Mesh3d>(), game.spawn(ChildOf(root)));
    project.set_rule("'o3de.default.material' = 'materials/metal/gold.vmat'");
    project.build();
    game.until(|world| world.query::<&EngineMaterial>().iter(world).any(|it| it.contains("gold")));
    assert!(game.count::<Mesh3d>() == meshes && game.world().get_entity(own).is_ok());

    project.write("out/models/props/crate.fbx.glb", "glTF and no more");
    game.until(|_| !logged("crate.fbx.glb: it is no GLB file, or is cut short").is_empty());
    game.frames(3);
    assert_eq!(game.count::<Mesh3d>(), meshes);
}

#[test]
fn each_missing_or_damaged_file_is_one_message() {
    let project = car();
    let prefab = std::fs::read_to_string(project.path(format!("out/{CAR}"))).unwrap();
    project.write("out/models/vehicles/cut.prefab.json", &prefab[..99]);
    project
        .write("out/models/vehicles/lonely.prefab.json", prefab.replace("car.fbx.glb", "gone.glb"));
    project.write(
        "out/models/vehicles/stale.prefab.json",
        prefab.replace("\"node\": 3", "\"node\": 300"),
    );
    let mut game = Game::new(&project);
    for (name, cause) in [
        ("cut", "not a prefab"),
        ("lonely", "gone.glb"),
        ("stale", "no node 300"),
        ("absent", "not found"),
    ] {
        let file = format!("models/vehicles/{name}.prefab.json");
        let root = PrefabRoot(game.world().load_asset(file.clone()));
        game.spawn(root);
        game.until(|_| !logged(&file).is_empty());
        game.frames(5);
        assert!(
            matches!(&logged(&file)[..], [line] if line.contains(cause)),
            "{:?}",
            logged(&file)
        );
    }
    game.prefab(CAR, ());
}
