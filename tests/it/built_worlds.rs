//! Worlds as products of a build.

use std::fs;

use serde_json::Value;

use crate::scratch::{Scratch, items};

const WORLD: &str = "
settings = { view_area_grid_size = 4, sector_point_density = 6 }
surface = [{ kind = 'mesh', mesh.file = 'content/models/nature/terrain.fbx' }]
[[area]]
name = 'stones'
descriptors = [{ name = 'rock', asset = 'content/models/nature/rock.fbx' }]
filters = [
    { kind = 'chance', gradient = { kind = 'image', file = 'mask.tga', min = [-16, -16], max = [16, 16] } },
    { kind = 'distance_between', radius = 'mesh' },
]";

/// A gray TGA of 2 by 2 pixels, which only the host decodes.
fn write_mask(scratch: &Scratch, values: [u8; 4]) {
    let header = [0, 0, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 2, 0, 8, 0];
    scratch.write("mask.tga", [&header[..], &values].concat());
}

fn project() -> Scratch {
    let scratch = Scratch::sample();
    let settings = "content = 'content'\nworlds = ['world.toml']\nexclude = ['models/props/**', 'models/vehicles*/**']";
    scratch.write("spinney.toml", settings);
    scratch.write("world.toml", WORLD);
    write_mask(&scratch, [0, 255, 255, 120]);
    scratch
}

fn plants(scratch: &Scratch, world: &str) -> Vec<(Value, Value)> {
    scratch.succeed(&["scatter", world, "-o", "plants.json"]);
    items(&scratch.json("plants.json")["instances"])
        .map(|it| (it["key"].clone(), it["position"].clone()))
        .collect()
}

#[test]
fn a_built_world_grows_the_same_plants_with_no_model_reader_or_codec() {
    let scratch = project();
    let expected = plants(&scratch, "world.toml");
    assert!(expected.len() > 20);
    scratch.succeed(&["build"]);
    fs::remove_dir_all(scratch.path("content")).unwrap();
    fs::remove_file(scratch.path("mask.tga")).unwrap();
    assert_eq!(plants(&scratch, "out/world.toml"), expected);

    let file =
        spinney_world::load(&scratch.path("out/world.toml"), &mut |_| Err("no models".into()))
            .unwrap();
    assert!(
        file.asset_path(&file.world.areas[0].descriptors[0].asset)
            .ends_with("out/models/nature/rock.fbx.glb")
    );
}

#[test]
fn a_world_is_built_again_for_its_data_and_removed_with_its_entry() {
    let scratch = project();
    let status = || {
        let report: Value =
            serde_json::from_str(&scratch.succeed(&["build", "--json"]).stdout).unwrap();
        items(&report["sources"]).find(|it| it["source"] == "world.toml").unwrap()["status"].clone()
    };
    assert_eq!([status(), status()], ["built", "fresh"]);
    write_mask(&scratch, [255, 0, 0, 0]);
    assert_eq!(status(), "built");
    assert_eq!(plants(&scratch, "out/world.toml"), plants(&scratch, "world.toml"));

    let settings = String::from_utf8(scratch.read("spinney.toml")).unwrap();
    scratch.write("spinney.toml", settings.replace("'world.toml'", ""));
    assert_eq!(status(), "removed");
    assert!(
        !scratch.path("out/world.toml").exists() && !scratch.path("out/world.toml.data").exists()
    );
}

#[test]
fn a_plant_that_a_game_would_not_have_fails_its_world_alone() {
    let scratch = project();
    scratch.write("world.toml", WORLD.replace("nature/rock", "props/crate"));
    let run = scratch.run(&["build"]);
    assert!(run.status == 1 && run.stderr.contains("no source of this build"), "{run:?}");
    assert!(
        scratch.path("out/models/nature/rock.fbx.glb").exists()
            && !scratch.path("out/world.toml").exists()
    );
}

#[test]
fn upgrade_rewrites_a_world_once() {
    let scratch = project();
    scratch.write("old.toml", format!("version = 1{WORLD}"));
    scratch.succeed(&["upgrade", "world.toml"]);
    assert_eq!(plants(&scratch, "world.toml"), plants(&scratch, "old.toml"));
    assert!(scratch.succeed(&["upgrade", "world.toml"]).stderr.contains("up to date"));
}
