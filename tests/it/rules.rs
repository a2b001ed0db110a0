//! Properties, names and rules, from a source to its prefab.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::scratch::Scratch;

/// A project with one source, `a.gltf`. Its mesh 0 is a triangle with no material, and its mesh 1
/// is the same with a property that makes it a collider.
pub(crate) fn project(settings: &str, nodes: &Value) -> Scratch {
    let list = nodes.as_array().unwrap();
    let children = list.iter().filter_map(|it| it["children"].as_array()).flatten();
    let children: HashSet<u64> = children.filter_map(Value::as_u64).collect();
    let primitives = json!([{ "attributes": { "POSITION": 0 } }]);
    let gltf = json!({
        "asset": { "version": "2.0", "generator": "Khronos glTF Blender I/O" },
        "scenes": [{ "nodes": (0..list.len() as u64).filter(|it| !children.contains(it)).collect::<Vec<_>>() }],
        "nodes": nodes,
        "meshes": [
            { "primitives": primitives },
            { "primitives": primitives, "extras": { "o3de.default.physics.collision": true } },
        ],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
            "min": [0, 0, 0], "max": [1, 1, 0] }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "uri": "a.bin", "byteLength": 36 }],
    });
    let scratch = Scratch::empty();
    scratch.write("spinney.toml", settings);
    scratch.write("a.gltf", gltf.to_string());
    scratch.write("a.bin", [0_f32, 0., 0., 1., 0., 0., 0., 1., 0.].map(f32::to_le_bytes).concat());
    scratch
}

fn entities(scratch: &Scratch) -> Vec<Value> {
    scratch.succeed(&["build", "--strict"]);
    scratch.json("out/a.gltf.prefab.json")["entities"].as_array().unwrap().clone()
}

/// Each expected line is an entity's path and its components.
#[track_caller]
fn check(scratch: &Scratch, expected: &[&str]) {
    let (mut paths, mut lines) = (Vec::<String>::new(), Vec::new());
    for entity in entities(scratch) {
        let above = entity["parent"].as_u64().map(|at| format!("{}/", paths[at as usize]));
        let mut line = above.unwrap_or_default() + entity["name"].as_str().unwrap();
        paths.push(line.clone());
        for component in entity["components"].as_array().unwrap() {
            line += &match component["lods"].as_array() {
                Some(levels) => format!(" mesh*{}", levels.len()),
                None => format!(" {}", component["type"].as_str().unwrap()),
            };
        }
        lines.push(line);
    }
    assert_eq!(lines, expected);
}

fn meshes(names: &[&str]) -> Value {
    names.iter().map(|name| json!({ "name": name, "mesh": 0 })).collect()
}

#[test]
fn a_property_on_the_mesh_counts_for_its_node() {
    let nodes = json!([{ "name": "a", "mesh": 1 }, { "name": "b", "mesh": 0 }]);
    check(&project("", &nodes), &["a collider", "b mesh*1"]);
}

#[test]
fn an_enum_property_gives_its_label() {
    let scratch = Scratch::empty();
    scratch.write(
        "a.fbx",
        r#"; FBX 7.5.0 project file
FBXHeaderExtension: { FBXVersion: 7500 }
Objects: {
    Model: 1, "Model::a", "Null" {
        Properties70: {
            P: "team", "Enum", "", "A+U",1, "red~blue"
            P: "o3de_entity_component", "Enum", "", "A+U",2, "Lamp~Lift~Door"
        }
    }
}
Connections: {
    C: "OO",1,0
}
"#,
    );
    scratch.succeed(&["build", "."]);
    let entity = &scratch.json("out/a.fbx.prefab.json")["entities"][0];
    assert_eq!(entity["properties"], json!({ "team": "blue" }));
    assert_eq!(entity["components"], json!([{ "type": "custom", "name": "Door" }]));
}

#[test]
fn blenders_duplicate_number_does_not_hide_a_level() {
    check(&project("", &meshes(&["wall_lod0", "wall_lod1.001"])), &["wall_lod0 mesh*2"]);
}

#[test]
fn names_that_only_resemble_a_convention_mean_nothing() {
    let scratch = project("conventions.godot = true", &meshes(&["Front_Wheel", "Buoy_physalis"]));
    check(&scratch, &["Front_Wheel mesh*1", "Buoy_physalis mesh*1"]);
}

#[test]
fn an_override_reaches_a_primitive_with_no_material() {
    let extras = json!({ "o3de.default.material": "oak.vmat" });
    let scratch = project("", &json!([{ "name": "a", "mesh": 0, "extras": extras }]));
    scratch.write("oak.vmat", "");
    assert_eq!(entities(&scratch)[0]["components"][0]["lods"][0]["materials"], json!(["oak.vmat"]));
}

#[test]
fn a_mesh_with_mesh_children_is_drawn_once() {
    let nodes = json!([{ "name": "a", "mesh": 0, "children": [1] }, { "name": "b", "mesh": 0 }]);
    let scratch = project("", &nodes);
    check(&scratch, &["a mesh*1", "a/b mesh*1"]);
    let nodes = scratch.json("out/a.gltf.glb")["nodes"].as_array().unwrap().clone();
    assert_eq!(nodes.iter().filter(|node| node.get("mesh").is_some()).count(), 2);
    for entity in entities(&scratch) {
        let drawn = entity["components"][0]["lods"][0]["node"].as_u64().unwrap();
        assert_eq!(nodes[drawn as usize].get("children"), None);
    }
}

#[test]
fn nested_empties_stay_entities() {
    let nodes = json!([
        { "name": "a", "children": [1] },
        { "name": "b", "children": [2] },
        { "name": "c", "children": [3] },
        { "name": "d", "mesh": 0 },
    ]);
    check(&project("", &nodes), &["a", "a/b", "a/b/c", "a/b/c/d mesh*1"]);
}

#[test]
fn uneven_and_negative_scale_reach_the_prefab() {
    let scratch = project("", &json!([{ "name": "a", "mesh": 0, "scale": [2, -1, 0.5] }]));
    assert_eq!(entities(&scratch)[0]["scale"], json!([2.0, -1.0, 0.5]));
}

#[test]
fn siblings_that_differ_only_in_suffix_stay_apart() {
    let names = ["w_lod0", "w_lod1", "w_lod0.001", "w_lod1.001", "w_phys"];
    let scratch = project("", &meshes(&names));
    check(&scratch, &["w_lod0 mesh*2", "w_lod0.001 mesh*2", "w_phys collider"]);
}

#[test]
fn the_project_switches_conventions_and_a_sidecar_overrules_it() {
    let nodes = json!([
        { "name": "a-col", "mesh": 0 },
        { "name": "b_phys", "mesh": 0 },
        { "name": "c-noimp", "extras": { "note": 1 }, "children": [3] },
        { "name": "d", "mesh": 0 },
    ]);
    let scratch = project("", &nodes);
    check(&scratch, &["a-col mesh*1", "b_phys collider", "c-noimp", "c-noimp/d mesh*1"]);
    scratch.write("spinney.toml", "[conventions]\ngodot = true\no3de = false");
    check(&scratch, &["a-col mesh*1 collider", "b_phys mesh*1"]);
    scratch.write("a.gltf.toml", "conventions.o3de = true");
    check(&scratch, &["a-col mesh*1 collider", "b_phys collider"]);
}

#[test]
fn a_rule_matches_a_propertys_value() {
    let rule = "[[rule]]\nproperty = 'kind'\nvalue = 'wall*'\nset.o3de.entity.component = 'Wall'";
    let nodes = json!([
        { "name": "a", "extras": { "kind": "Wall, low" } },
        { "name": "b", "extras": { "kind": "door" } },
    ]);
    check(&project(rule, &nodes), &["a custom", "b"]);
}

#[test]
fn a_bad_value_names_the_file_node_key_value_and_fix() {
    let nodes = json!([{ "name": "n", "mesh": 0, "extras": { "o3de_default_lod": "far" } }]);
    let run = project("", &nodes).run(&["build"]);
    let expected = r#"error: a.gltf: node "n": `o3de_default_lod` is "far", but must be a whole number from 0 to 4"#;
    assert_eq!((run.status, run.stderr.lines().next()), (1, Some(expected)));
}

#[test]
fn the_published_schemas_are_current() {
    let scratch = Scratch::empty();
    scratch.succeed(&["schemas"]);
    let published = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/schemas");
    for name in ["prefab", "manifest", "project", "sidecar", "world"] {
        let file = format!("{name}.schema.json");
        let stored: Value =
            serde_json::from_slice(&fs::read(published.join(&file)).unwrap()).unwrap();
        let current = scratch.json(&format!("schemas/{file}"));
        assert!(stored == current, "{file} is out of date; run `cargo xtask schemas`");
    }
}
