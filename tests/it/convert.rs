use serde_json::{Value, json};

use crate::scratch::Scratch;

const CAR: &str = "content/models/vehicles/car.fbx";
const WELL: &str = "content/models/props/well_max.fbx";

#[test]
fn car_keeps_its_names_properties_sharing_and_textures() {
    let scratch = Scratch::sample();
    assert_eq!(scratch.succeed(&["convert", CAR, "-o", "car.glb"]).stderr, "");
    let glb = scratch.json("car.glb");
    let nodes = glb["nodes"].as_array().unwrap();
    let node = |name: &str| nodes.iter().find(|node| node["name"] == name).unwrap();
    assert_eq!(node("Car")["extras"]["display_name"], "Roadster \"Mk II\"");
    assert_eq!(node("Car")["extras"]["hit_points"], 250);
    assert_eq!(node("WheelFL")["mesh"], node("WheelRR")["mesh"]);
    assert!(nodes.iter().all(|node| node["scale"].is_null()));
    assert_eq!(glb["images"].as_array().unwrap().len(), 2);
}

#[test]
fn broken_input_gives_one_error_and_leaves_the_output_alone() {
    let scratch = Scratch::sample();
    let half = |path: &str| scratch.read(path)[..16_000].to_vec();
    let cases = [
        (half(CAR), "byte 16000, in Objects/Geometry", "the file is cut short"),
        (half(WELL), "line ", "the file is cut short"),
        (b"solid cube".to_vec(), "not ", "file"),
        (Vec::new(), "the file is empty", ""),
        (b"version https://git-lfs.github.com/spec/v1\n".to_vec(), "this is a Git LFS pointer", ""),
    ];
    scratch.write("kept.glb", "earlier");
    for (bytes, start, end) in cases {
        scratch.write("bad.fbx", bytes);
        for arguments in [&["convert", "bad.fbx"][..], &["convert", "bad.fbx", "-o", "kept.glb"]] {
            let run = scratch.run(arguments);
            let message = run.stderr.strip_prefix("error: bad.fbx: ").unwrap().trim_end();
            assert!(message.starts_with(start) && message.ends_with(end), "{message}");
            assert_eq!((run.status, message.lines().count()), (1, 1));
        }
    }
    assert!(!scratch.path("bad.glb").exists());
    assert_eq!(scratch.read("kept.glb"), b"earlier");
}

#[test]
fn input_is_never_overwritten() {
    let scratch = Scratch::empty();
    scratch.write("a.glb", "mine");
    assert_eq!(scratch.run(&["convert", "a.glb"]).status, 2);
    assert_eq!(scratch.read("a.glb"), b"mine");
}

#[test]
fn missing_texture_is_a_warning_unless_strict() {
    let scratch = Scratch::empty();
    scratch.write("car.fbx", Scratch::sample().read(CAR));
    assert_eq!(scratch.run(&["convert", "car.fbx", "--strict"]).status, 1);
    assert!(!scratch.path("car.glb").exists());
    let run = scratch.succeed(&["convert", "car.fbx"]);
    assert!(run.stderr.contains("car_paint_color.png\" was not found"), "{}", run.stderr);
}

#[test]
fn inspect_shows_the_tree_materials_and_authoring_files() {
    let scratch = Scratch::sample();
    let text = scratch.succeed(&["inspect", CAR]).stdout;
    for line in
        ["\n    BodyGroup (empty)\n", "\n    - hit_points = 250\n", "\n  CarPaint\n", "car.blend\n"]
    {
        assert!(text.contains(line), "{line:?} is not in {text}");
    }
    let report: Value =
        serde_json::from_str(&scratch.succeed(&["inspect", WELL, "--json"]).stdout).unwrap();
    assert_eq!(
        report["authoring_files"],
        json!([r"D:\Dev\main\content\mymod\source\props\well.max"])
    );
    assert_eq!(report["nodes"][1]["parent"], 0);
    assert_eq!(report["meshes"][0]["triangles"], 200);
}

#[test]
fn inspect_reads_a_large_files_vertices_only_on_request() {
    let scratch = Scratch::sample();
    let small = scratch.succeed(&["inspect", WELL]).stdout;
    let mut bytes = std::fs::read(scratch.path(WELL)).unwrap();
    bytes.resize(17 << 20, if bytes.starts_with(b";") { b'\n' } else { 0 });
    std::fs::write(scratch.path(WELL), bytes).unwrap();
    let quick = scratch.succeed(&["inspect", WELL]);
    let checked = scratch.succeed(&["inspect", WELL, "--check"]);
    assert_eq!([&quick.stdout, &checked.stdout], [&small, &small]);
    assert!(quick.stderr.contains("--check") && !checked.stderr.contains("--check"));
}

#[test]
fn a_file_that_is_read_in_pieces_converts_as_a_small_one() {
    let scratch = Scratch::sample();
    let mut model = b"; FBX 7.4.0 project file\nObjects: {\n".to_vec();
    // Each piece of the file gets a node of its own.
    for id in 1..=5 {
        model.extend(format!("Model: {id}, \"Model::N{id}\", \"Null\" {{\n}}\n").bytes());
        model.resize(id * (2 << 20), b' ');
    }
    scratch.write("large.fbx", [&model[..], b"}\nConnections: {\n}\n"].concat());
    scratch.succeed(&["convert", "large.fbx"]);
    let nodes = scratch.json("large.glb")["nodes"].clone();
    assert_eq!(
        nodes,
        json!((1..=5).map(|id| json!({ "name": format!("N{id}") })).collect::<Vec<_>>())
    );
}
