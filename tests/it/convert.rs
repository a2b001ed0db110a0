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

/// Converts an FBX triangle in meters, with more lines in its geometry and with a material or none.
fn triangle(place: &str, points: &str, lines: &str, material: Option<&str>) -> Scratch {
    let object = material
        .map(|it| format!("Material: 3, \"Material::leaf\", \"\" {{ Properties70: {{ {it} }} }}"))
        .unwrap_or_default();
    let link = if material.is_some() { "C: \"OO\",3,1" } else { "" };
    let scratch = Scratch::empty();
    scratch.write(
        "a.fbx",
        format!(
            r#"; FBX 7.4.0 project file
GlobalSettings: {{ Properties70: {{ P: "UnitScaleFactor", "double", "", "",100 }} }}
Objects: {{
    Model: 1, "Model::card", "Mesh" {{ Properties70: {{
        P: "Lcl Translation", "Lcl Translation", "", "A",{place}
    }} }}
    Geometry: 2, "Geometry::card", "Mesh" {{
        Vertices: {points}
        PolygonVertexIndex: 0,1,-3
        {lines}
    }}
    {object}
}}
Connections: {{
    C: "OO",1,0
    C: "OO",2,1
    {link}
}}"#
        ),
    );
    scratch.succeed(&["convert", "a.fbx", "--strict"]);
    scratch
}

const CARD: &str = "0,0,0,1,0,0,0,1,0";

#[test]
fn an_fbx_mesh_without_a_material_is_matte() {
    let glb = triangle("0,0,0", CARD, "", None).json("a.glb");
    assert_eq!(glb["meshes"][0]["primitives"][0]["material"], 0);
    assert_eq!(glb["materials"][0]["pbrMetallicRoughness"]["metallicFactor"], 0.0);
}

#[test]
fn fbx_vertex_colors_tint_but_never_erase_a_mesh() {
    let attributes = |color: &str, file: &str| {
        let colors = format!(
            "LayerElementColor: 0 {{ MappingInformationType: \"AllSame\" Colors: {color} }}"
        );
        let scratch =
            triangle("0,0,0", CARD, &colors, Some(r#"P: "Opacity", "double", "", "",0.5"#));
        scratch.succeed(&["convert", "a.glb", "-o", "again.glb", "--strict"]);
        let glb = scratch.json(file);
        let attributes = &glb["meshes"][0]["primitives"][0]["attributes"];
        let kind = |name: &str| {
            Some(glb["accessors"][attributes[name].as_u64()? as usize]["type"].clone())
        };
        json!(["COLOR_0", "_COLOR_RGBA", "_COLOR_0"].map(kind))
    };
    for file in ["a.glb", "again.glb"] {
        assert_eq!(attributes("1,1,1,0", file), json!(["VEC3", "VEC4", null]));
        assert_eq!(attributes("1,0,0,1", file), json!(["VEC4", null, null]));
        assert_eq!(attributes("0,0,0,0", file), json!([null, null, "VEC4"]));
    }
}

#[test]
fn a_model_at_map_coordinates_keeps_its_shape_and_place() {
    for (place, points) in [
        ("0,0,0", "0,0,4000000.1,1,0,4000000.1,0,1,4000000.2"),
        ("0,0,4000000.1", "0,0,0,1,0,0,0,1,0.1"),
    ] {
        let scratch = triangle(place, points, "", None);
        let [a, _, c] = crate::poses::triangles(&scratch, "a.glb")[0];
        assert!((a.z - 4_000_000.1).abs() < 1e-4 && (c.z - 4_000_000.2).abs() < 1e-4, "{a} {c}");
    }
}

#[test]
fn the_coverage_at_which_a_model_vanishes_is_kept() {
    let scratch = crate::rules::project("", &json!([]));
    let mut gltf = scratch.json("a.gltf");
    gltf["scenes"] = json!([{ "nodes": [0] }]);
    gltf["nodes"] = json!([
    { "mesh": 0, "extensions": { "MSFT_lod": { "ids": [1] } }, "extras": { "MSFT_screencoverage": [0.4, 0.03] } },
    { "mesh": 0 },
    ]);
    scratch.write("a.gltf", gltf.to_string());
    scratch.succeed(&["convert", "a.gltf"]);
    assert_eq!(
        scratch.json("a.glb")["nodes"][1]["extras"]["MSFT_screencoverage"],
        json!([0.4, 0.03])
    );
}
