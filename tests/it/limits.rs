//! `--limit` and `--confine`, and what a model can make `convert` read.

use serde_json::json;

use crate::scratch::{Scratch, items};

const CAR: &str = "content/models/vehicles/car.fbx";
const CAR_GLB: &str = "content/models/vehicles_gltf/car.glb";
const PICTURE: &str = "content/materials/wood/planks_color.png";

/// A glTF file with a material for each of these textures.
fn textured(paths: &[&str]) -> String {
    let each =
        |make: &dyn Fn(usize) -> serde_json::Value| Vec::from_iter((0..paths.len()).map(make));
    let document = json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": each(&|it| json!({ "attributes": { "POSITION": 0 }, "material": it })) }],
        "accessors": [{ "componentType": 5126, "count": 3, "type": "VEC3" }],
        "materials": each(&|it| json!({ "emissiveTexture": { "index": it } })),
        "textures": each(&|it| json!({ "source": it })),
        "images": each(&|it| json!({ "uri": paths[it] })),
    });
    document.to_string()
}

/// Converts `upload/models/a.gltf`, and gives the number of images embedded and the warnings.
fn embed(scratch: &Scratch, paths: &[&str], switches: &[&str]) -> (usize, String) {
    scratch.write("upload/models/a.gltf", textured(paths));
    let run =
        scratch.succeed(&[&["convert", "upload/models/a.gltf", "-o", "a.glb"], switches].concat());
    (scratch.json("a.glb")["images"].as_array().map_or(0, Vec::len), run.stderr)
}

#[test]
fn each_limit_refuses_by_name() {
    let scratch = Scratch::sample();
    for model in [CAR, CAR_GLB] {
        for name in ["nesting", "nodes", "array_length", "unpacked_bytes"] {
            for command in [&["convert", model, "-o", "a.glb"][..], &["inspect", model]] {
                let run = scratch.run(&[command, &["--limit", &format!("{name}=2")]].concat());
                let advice = format!("; to allow that, raise the limit `{name}` from 2\n");
                assert!(run.status == 1 && run.stderr.ends_with(&advice), "{run:?}");
            }
        }
    }
    assert!(!scratch.path("a.glb").exists());
}

#[test]
fn mistaken_limit_is_wrong_usage() {
    for (setting, hint) in
        [("node=1", "`nodes`"), ("nodes", "NAME=VALUE"), ("nodes=-1", "whole number")]
    {
        let run = Scratch::empty().run(&["convert", "a.fbx", "--limit", setting]);
        assert!(run.status == 2 && run.stderr.contains(hint), "{run:?}");
    }
}

#[test]
fn image_past_a_limit_is_left_out() {
    let scratch = Scratch::sample();
    let path = format!("../../{PICTURE}");
    let (images, warnings) = embed(&scratch, &[&path], &["--limit", "image_side=8"]);
    assert!(images == 0 && warnings.ends_with("`image_side` from 8\n"), "{warnings}");
}

#[test]
fn a_picture_that_is_named_often_is_read_and_stored_once() {
    let scratch = Scratch::sample();
    scratch.write("upload/models/a.png", scratch.read(PICTURE));
    scratch.write("upload/models/copy.png", scratch.read(PICTURE));
    let paths: Vec<_> = (0..9).map(|it| format!("D:/prop{it}/a.png")).collect();
    let paths: Vec<_> = paths.iter().map(String::as_str).chain(["copy.png"]).collect();
    let limit = ["--limit", "unpacked_bytes=80_000"];
    assert_eq!(embed(&scratch, &paths, &limit), (1, String::new()));
    let glb = scratch.json("a.glb");
    assert!(items(&glb["materials"]).all(|it| it["emissiveTexture"].is_object()));
}

#[test]
fn only_what_is_an_image_is_embedded() {
    let scratch = Scratch::sample();
    scratch.write("secret.png", "a password");
    scratch.write("headed.png", b"\x89PNG\r\n\x1a\na password");
    let (images, warnings) =
        embed(&scratch, &["../../secret.png", "../../headed.png"], &["--confine", "."]);
    assert_eq!((images, warnings.matches("was left out").count()), (0, 2));
    assert!(!String::from_utf8_lossy(&scratch.read("a.glb")).contains("password"));
}

#[test]
fn confining_keeps_textures_in_one_folder() {
    let scratch = Scratch::sample();
    scratch.write("upload/textures/a.png", scratch.read(PICTURE));
    scratch.write("upload-not/b.png", scratch.read(PICTURE));
    let confine = ["--confine", "upload"];
    assert_eq!(embed(&scratch, &["../textures/a.png"], &confine), (1, String::new()));

    let absolute = scratch.path("upload-not/b.png");
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut outside =
        vec!["../../upload-not/b.png", "%2E%2E/..\\UPLOAD-NOT/b.png", absolute.to_str().unwrap()];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&absolute, scratch.path("upload/textures/link.png")).unwrap();
        std::os::unix::fs::symlink(scratch.path("upload-not"), scratch.path("upload/door"))
            .unwrap();
        outside.extend(["../textures/link.png", "../door/b.png"]);
    }
    for path in outside {
        assert_eq!(embed(&scratch, &[path], &["--confine", "."]), (1, String::new()));
        let (images, warnings) = embed(&scratch, &[path], &confine);
        assert!(images == 0 && warnings.contains("are confined to"), "{warnings}");
    }
    assert_eq!(scratch.run(&["convert", CAR, "--confine", "nowhere"]).status, 1);
}

#[test]
fn confining_holds_buffers_too() {
    let scratch = Scratch::empty();
    scratch
        .write("a.gltf", r#"{ "asset": { "version": "2.0" }, "buffers": [{ "uri": "a.bin" }] }"#);
    scratch.write("a.bin", "points");
    scratch.write("other/file", "");
    scratch.succeed(&["inspect", "a.gltf", "--confine", "."]);
    let run = scratch.run(&["inspect", "a.gltf", "--confine", "other"]);
    assert!(run.status == 1 && run.stderr.contains("are confined to"), "{run:?}");
}

#[test]
#[cfg(unix)]
fn pipe_is_never_opened() {
    let scratch = Scratch::empty();
    scratch.write(
        "upload/models/b.gltf",
        r#"{ "asset": { "version": "2.0" }, "buffers": [{ "uri": "pipe" }] }"#,
    );
    let made =
        std::process::Command::new("mkfifo").arg(scratch.path("upload/models/pipe")).status();
    assert!(made.unwrap().success());
    let (images, warnings) = embed(&scratch, &["pipe"], &[]);
    assert!(images == 0 && warnings.ends_with("was not found\n"), "{warnings}");
    assert!(scratch.run(&["inspect", "upload/models/b.gltf"]).stderr.ends_with("was not found\n"));
}
