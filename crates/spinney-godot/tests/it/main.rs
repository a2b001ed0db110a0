//! The add-on in the real Godot, on what the real `spinney` builds. `tests/scripts` has the checks.

mod project;

use std::fs;

use crate::project::{Project, assert_clean, errors, own};

const PINES: &str = "worlds = ['world.toml']
[[rule]]
path = '**/pine.fbx'
set = { 'o3de.default.vertex_colors' = 'data', 'o3de.default.lod.impostor' = true }";
const PINE: &str = "descriptors = [{ name = 'pine', asset = 'content/models/nature/pine.fbx' }]";

#[track_caller]
fn check(project: &Project, script: &str) {
    assert_clean(
        &project.run(&format!("tests/scripts/{script}.gd"), &["--headless", "--fixed-fps", "60"]),
    );
}

fn planted(world: &str) -> Project {
    let project = Project::new(&["nature/pine.fbx"]);
    project.set_settings(PINES);
    project.write("heights.r16", [0; 8]);
    project.write("world.toml", format!("{world}\n{PINE}"));
    project.spinney(&["build"]);
    project.spinney(&["scatter", "world.toml", "-o", "game/plants.json"]);
    project.import();
    project
}

/// A pine on every eighth meter, 5 m up.
fn orchard() -> Project {
    planted(
        "settings = { view_area_grid_size = 9, sector_point_density = 2 }
        surface = [{ kind = 'heightmap', file = 'heights.r16', min = [-1e3, -1e3], max = [1e3, 1e3], range = [5, 6] }]
        [[area]]
        name = 'orchard'",
    )
}

#[test]
fn a_model_becomes_one_finished_scene() {
    let project = Project::new(&["vehicles/car.fbx", "props"]);
    project.set_settings("materials.extension = 'tres'");
    project.write(
        "game/materials/vehicles/rubber.tres",
        "[gd_resource type=\"StandardMaterial3D\" format=3]\n[resource]\n",
    );
    project.copy(&own("tests/scripts/vehicle.gd"), "game/vehicle.gd");
    for name in ["rig.gltf", "rig.gltf.toml"] {
        project.copy(&own("../../tests/engines").join(name), format!("content/{name}"));
    }
    project.spinney(&["build"]);
    project.import();
    check(&project, "car");
    check(&project, "rig");
}

#[test]
fn a_model_is_imported_again_for_its_prefab_and_its_physics_file_and_outlives_a_damaged_one() {
    let project = Project::new(&["props/crate.fbx"]);
    let describe = || {
        let log = project.run("tests/scripts/describe.gd", &["--headless"]);
        log.lines().find_map(|it| it.strip_prefix("crate: ")).unwrap().to_owned()
    };
    let build = |shape: &str| {
        project.write(
            "content/models/props/crate.fbx.toml",
            format!(
                "[[rule]]\nnode = 'crate_phys'\nset.'o3de.default.physics.collision' = '{shape}'"
            ),
        );
        project.spinney(&["build"]);
        fs::read(project.path("game/out/models/props/crate.fbx.glb")).unwrap()
    };
    let model = build("sphere");
    project.import();
    assert_eq!(describe(), "SphereShape3D");
    assert!(build("convex") == model);
    project.import();
    assert_eq!(describe(), "ConvexPolygonShape3D");

    fs::remove_file(project.path("game/out/models/props/crate.fbx.physics.glb")).unwrap();
    let log = project.godot(&["--headless", "--import"]);
    assert!(
        matches!(errors(&log)[..], [line] if line.contains("crate.fbx.prefab.json: its physics file is missing")),
        "{log}"
    );
    project.write(
        "game/out/models/props/crate.fbx.prefab.json",
        r#"{"version": 1, "entities": [{"name": 7}]}"#,
    );
    let log = project.godot(&["--headless", "--import"]);
    assert!(matches!(errors(&log)[..], [line] if line.contains("entities[0] is damaged")), "{log}");
    assert_eq!(describe(), "");
}

#[test]
fn a_world_grows_what_scatter_lists_in_a_project_and_in_an_exported_pack() {
    let project = orchard();
    check(&project, "orchard");
    let log = project.run("tests/scripts/faults.gd", &["--headless"]);
    let causes = [
        "res://absent.toml: there is no such file",
        "live.toml:1:1: unknown key `sede`",
        "16 hexadecimal digits",
    ];
    assert!(
        errors(&log).len() == 3
            && errors(&log).iter().zip(causes).all(|(line, cause)| line.contains(cause)),
        "{log}"
    );

    let preset = "[preset.0]\nname='Game'\nplatform='Linux'\nrunnable=true\nexport_filter='all_resources'\ninclude_filter=''\nexclude_filter=''\n[preset.0.options]\nbinary_format/embed_pck=false";
    project.write("game/export_presets.cfg", preset.replace('\'', "\""));
    assert_clean(&project.godot(&["--headless", "--export-pack", "Game", "../game.pck"]));
    for folder in ["game/out", "game/.godot"] {
        fs::remove_dir_all(project.path(folder)).unwrap();
    }
    assert_clean(&project.run(
        "tests/scripts/orchard.gd",
        &["--headless", "--fixed-fps", "60", "--main-pack", "../game.pck"],
    ));
}

#[test]
fn a_frame_has_trees_where_scatter_says_and_the_wind_sways_them() {
    let project = planted(
        "settings = { sector_size_in_meters = 64, sector_point_density = 4, view_area_grid_size = 17 }
        surface = [{ kind = 'plane' }]
        [[area]]
        name = 'pines'
        shape = { kind = 'path', points = [[-24, -40], [400, -500]], width = 30 }
        filters = [{ kind = 'chance', gradient = 0.4 }]
        modifiers = [{ kind = 'rotation' }, { kind = 'scale', range = [0.8, 1.3] }]",
    );
    assert_clean(&project.run("tests/scripts/picture.gd", &["--resolution", "960x320"]));
}

#[test]
fn the_samples_player_stands_on_the_island_and_fells_a_tree_for_good() {
    let project = Project::new(&["nature", "vehicles/car.fbx"]);
    for name in ["island", "world.toml"] {
        project.copy(&own("../../docs/sample").join(name), name);
    }
    for name in ["forest.gd", "forest.tscn", "player.gd"] {
        project.copy(&own("game").join(name), format!("game/{name}"));
    }
    project.set_settings(PINES);
    project.spinney(&["build"]);
    project.import();
    check(&project, "game");
}
