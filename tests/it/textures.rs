//! Textures as products of their own.

use std::fs;

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::incremental::{assert_equals_a_clean_build, model, project};
use crate::scratch::Scratch;

pub(crate) fn png(side: u32, pixel: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    let pixels: Vec<u8> = (0..side * side).flat_map(|at| pixel(at % side, at / side)).collect();
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, side, side);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    bytes
}

pub(crate) fn flat(gray: u8) -> Vec<u8> {
    png(8, |_, _| [gray, gray, gray, 255])
}

/// A triangle whose color is the picture at `uri`.
pub(crate) fn showing(uri: &str) -> String {
    let mut document: Value = serde_json::from_str(&model("thing")).unwrap();
    document["materials"][0]["pbrMetallicRoughness"] =
        json!({ "baseColorTexture": { "index": 0 } });
    document["textures"] = json!([{ "source": 0 }]);
    document["images"] = json!([{ "uri": uri }]);
    document.to_string()
}

/// Keys of `[textures]`, each of which gives other products.
const ENCODINGS: [&str; 4] =
    ["format = 'source'", "format = 'bc'", "format = 'basis'", "format = 'bc', max_side = 4"];

fn configure(scratch: &Scratch, encoding: &str) {
    let textures = format!("textures = {{ shared = true, {encoding} }}");
    scratch.write("spinney.toml", format!("content = 'content'\ncache = 'cache'\n{textures}"));
}

fn sharing() -> Scratch {
    let scratch = project(&["plain.gltf"]);
    configure(&scratch, ENCODINGS[0]);
    fs::create_dir(scratch.path("cache")).unwrap();
    scratch.write("content/atlas.png", flat(1));
    scratch.write("content/other.png", flat(1));
    scratch.write("content/a.gltf", showing("atlas.png"));
    scratch.write("content/deep/b.gltf", showing("../other.png"));
    scratch
}

fn uri(scratch: &Scratch, source: &str) -> String {
    scratch.json(&format!("out/{source}.glb"))["images"][0]["uri"].as_str().unwrap().to_owned()
}

#[test]
fn equal_pictures_are_one_product_which_outlasts_an_edit_of_its_model() {
    let scratch = sharing();
    scratch.succeed(&["build", "--strict"]);
    let path = uri(&scratch, "a.gltf");
    assert_eq!(uri(&scratch, "deep/b.gltf"), format!("../{path}"));
    assert_eq!(scratch.read(&format!("out/{path}")), flat(1));
    let written = || fs::metadata(scratch.path("out").join(&path)).unwrap().modified().unwrap();
    let before = written();
    scratch.write("content/a.gltf", showing("atlas.png") + " ");
    assert!(scratch.succeed(&["build"]).stderr.starts_with("1 built"));
    assert_eq!(written(), before);
}

#[test]
fn a_model_that_fails_keeps_its_texture() {
    let scratch = sharing();
    scratch.write("content/atlas.png", flat(2));
    scratch.succeed(&["build"]);
    scratch.write("content/a.gltf", "{ broken");
    assert_eq!(scratch.run(&["build"]).status, 1);
    assert_eq!(scratch.read(&format!("out/{}", uri(&scratch, "a.gltf"))), flat(2));
}

#[test]
fn compile_writes_the_textures_of_its_source() {
    let scratch = sharing();
    scratch.succeed(&["compile", "a.gltf"]);
    assert_eq!(scratch.read(&format!("out/{}", uri(&scratch, "a.gltf"))), flat(1));
}

proptest! {
    #![proptest_config(spinney_strategies::seeded(24))]
    #[test]
    fn any_edits_leave_the_textures_of_a_clean_build(
        encoding in prop::sample::select(&ENCODINGS[..2]),
        edits in prop::collection::vec((0..9, 0..4_u8), 1..8),
    ) {
        let scratch = sharing();
        configure(&scratch, encoding);
        scratch.succeed(&["build"]);
        for (edit, gray) in edits {
            match edit {
                0 => scratch.write("content/atlas.png", flat(gray)),
                1 => scratch.write("content/other.png", flat(gray)),
                2 => _ = fs::remove_file(scratch.path("content/a.gltf")),
                3 => scratch.write("content/a.gltf", showing("other.png")),
                4 => _ = fs::remove_file(scratch.path("content/other.png")),
                5 => _ = fs::remove_dir_all(scratch.path("out/textures")),
                6 => _ = fs::remove_dir_all(scratch.path("cache/v1")),
                7 => configure(&scratch, ENCODINGS[usize::from(gray)]),
                _ => _ = fs::remove_dir_all(scratch.path("out/.spinney")),
            }
            scratch.succeed(&["build"]);
            assert_equals_a_clean_build(&scratch);
        }
    }
}
