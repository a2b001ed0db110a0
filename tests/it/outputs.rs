//! What a command may replace, what it leaves behind, and how it signs its files.

use serde_json::json;

use crate::confinement::{edited, textured};
use crate::incremental::{model, model_with_buffer, project, shape};
use crate::leaks::{PICTURE, world};
use crate::scratch::{Scratch, tree};

#[track_caller]
fn check_refusal(scratch: &Scratch, line: &str, cause: &str) {
    let before = tree(&scratch.path("."));
    let run = scratch.run(&line.split(' ').collect::<Vec<_>>());
    assert!(run.status == 2 && run.stderr.contains(cause), "{line}: {run:?}");
    assert!(tree(&scratch.path(".")) == before, "{line}");
}

#[test]
fn no_output_replaces_an_input() {
    let scratch = Scratch::empty();
    scratch.write("a.gltf", model_with_buffer("a", "a.bin"));
    scratch.write("a.bin", shape(0));
    scratch.write("b.glb", textured("b.png"));
    scratch.write("b.png", PICTURE);
    let mut hills =
        png::Encoder::new(std::fs::File::create(scratch.path("hills.png")).unwrap(), 2, 2);
    hills.set_depth(png::BitDepth::Sixteen);
    hills.write_header().unwrap().write_image_data(&[0; 8]).unwrap();
    scratch.write("plants.toml", world("b.glb"));
    scratch.write("hills.toml", "[[surface]]\nkind = 'heightmap'\nfile = 'hills.png'\nmin = [0, 0]\nmax = [9, 9]\nrange = [0, 1]");
    std::fs::hard_link(scratch.path("a.bin"), scratch.path("same.glb")).unwrap();
    for line in [
        "convert a.gltf -o a.bin",
        "convert a.gltf -o absent/../a.bin",
        "convert a.gltf -o same.glb",
        "convert b.glb -o b.png",
        "scatter hills.toml -o hills.png",
        "scatter plants.toml --region 0,0,1,1 -o b.glb",
        "scatter plants.toml --region 0,0,1,1 -o b.png",
    ] {
        check_refusal(&scratch, line, "would replace the input");
    }
}

#[test]
fn a_default_name_replaces_only_what_spinney_wrote() {
    let scratch = Scratch::empty();
    scratch.write("a.gltf", model("a"));
    scratch.write("a.glb", "the artist's");
    scratch.write("schemas/world.schema.json", r#"{ "title": "The game's own" }"#);
    for (default, named) in [("convert a.gltf", "a.glb"), ("schemas", "schemas")] {
        check_refusal(&scratch, default, "spinney did not write it");
        let default: Vec<_> = default.split(' ').collect();
        scratch.succeed(&[&default[..], &["-o", named]].concat());
        scratch.succeed(&default);
    }
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_is_written_through() {
    let scratch = Scratch::empty();
    std::os::unix::fs::symlink("game/a.glb", scratch.path("link.glb")).unwrap();
    for name in ["first", "second"] {
        scratch.write("a.gltf", model(name));
        scratch.succeed(&["convert", "a.gltf", "-o", "link.glb"]);
        assert_eq!(scratch.json("game/a.glb")["nodes"][0]["name"], name);
        assert!(scratch.path("link.glb").is_symlink());
    }
}

#[cfg(unix)]
#[test]
fn a_signal_leaves_no_draft() {
    use std::os::unix::process::ExitStatusExt;

    for signal in [2, 15] {
        let scratch = Scratch::empty();
        scratch.write("world.toml", world("none"));
        let line = ["scatter", "world.toml", "--region", "0,0,3000,3000", "-o", "plants.json"];
        let mut child = scratch.command(&line).spawn().unwrap();
        let count = || std::fs::read_dir(scratch.path(".")).unwrap().count();
        while count() == 1 {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::yield_now();
        }
        let kill = format!("kill -{signal} {}", child.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert_eq!((child.wait().unwrap().signal(), count()), (Some(signal), 1));
    }
}

#[test]
fn a_region_too_large_for_a_glb_is_refused_before_any_output_is_begun() {
    let scratch = Scratch::empty();
    scratch.write("world.toml", world("none"));
    let run =
        scratch.run(&["scatter", "world.toml", "--region", "0,0,9000,9000", "-o", "new/a.glb"]);
    assert!(run.status == 1 && run.stderr.contains("at most 16000000 instances"), "{run:?}");
    assert!(!scratch.path("new").exists());
}

#[test]
fn a_large_region_with_few_plants_fits_a_glb() {
    let scratch = Scratch::empty();
    scratch.write("a.gltf", model("a"));
    let island =
        "kind = 'shape', shape = { kind = 'box', size = [16, 2, 16], center = [600, 0, 600] }";
    scratch.write("world.toml", world("a.gltf").replace("kind = 'plane'", island));
    let run = scratch.succeed(&[
        "scatter",
        "world.toml",
        "--region",
        "0,0,1200,1200",
        "--plain-nodes",
        "-o",
        "a.glb",
    ]);
    assert!(run.stderr.contains("wrote 4"), "{run:?}");
}

#[test]
fn each_command_signs_the_start_of_its_glb() {
    let scratch = Scratch::sample();
    let car = "content/models/vehicles/car.fbx";
    scratch.write("cars.toml", world(car));
    scratch.succeed(&["convert", car, "-o", "convert.glb"]);
    scratch.succeed(&["scatter", "cars.toml", "--region", "0,0,1,1", "-o", "scatter.glb"]);
    scratch.succeed(&["compile", car]);
    for (file, command) in [
        ("convert.glb", "convert"),
        ("scatter.glb", "scatter"),
        ("out/models/vehicles/car.fbx.glb", "build"),
    ] {
        let start = String::from_utf8_lossy(&scratch.read(file)[..512]).into_owned();
        assert!(start.contains(&format!(r#""generator":"spinney {command}""#)), "{start}");
    }
}

#[test]
fn rules_apply_once_whatever_a_file_is_called() {
    let scratch = project(&[]);
    let doubled =
        edited(|gltf| gltf["nodes"][0]["extras"] = json!({ "o3de.default.coordinate.scale": 2 }));
    scratch.write("content/a.gltf", doubled);
    scratch.succeed(&["build"]);
    scratch.write("content/renamed.glb", scratch.read("out/a.gltf.glb"));
    scratch.succeed(&["build"]);
    scratch.succeed(&["convert", "content/a.gltf", "-o", "source.gltf.glb"]);
    scratch.succeed(&["convert", "content/renamed.glb", "-o", "product.glb"]);
    for file in ["content/renamed.glb", "out/renamed.glb.glb", "source.gltf.glb", "product.glb"] {
        let scene = spinney_pipeline::load_lod0(&scratch.path(file), None).unwrap().scene;
        assert_eq!(scene.world_triangles()[0][2].y, 18.0, "{file}");
    }
}
