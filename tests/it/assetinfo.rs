//! O3DE's `.assetinfo` sidecar, from a source to its products.

use glam::{Affine3A, Quat, Vec3};
use serde_json::{Value, json};

use crate::rules::project;
use crate::scratch::{Scratch, items};

const SIDECAR: &str = "a.gltf.assetinfo";

fn car(values: &Value) -> Scratch {
    let nodes = json!([
        { "name": "Car", "children": [1, 2, 3, 4], "translation": [5, 0, 0] },
        { "name": "Body", "mesh": 0 },
        { "name": "Far.001", "mesh": 0 },
        { "name": "Far_001", "mesh": 0 },
        { "name": "transform", "mesh": 1 },
    ]);
    let scratch = project("", &nodes);
    scratch.write(SIDECAR, json!({ "values": values }).to_string());
    scratch
}

fn select(selected: &[&str], unselected: &[&str]) -> Value {
    let paths = |it: &[&str]| it.iter().map(|it| format!("RootNode.Car{it}")).collect::<Value>();
    json!({ "selectedNodes": paths(selected), "unselectedNodes": paths(unselected) })
}

fn mesh_group(selection: &Value, rules: &Value) -> Value {
    json!({ "$type": "{07B356B7-3635-40B5-878A-FAC4EFD5AD86} MeshGroup", "name": "car",
        "nodeSelectionList": selection, "rules": { "rules": rules } })
}

fn physics_group(selection: &Value, mut fields: Value) -> Value {
    fields["$type"] = "{5b03c8e6-8cee-4da0-a7fa-cd88689dd45b} MeshGroup".into();
    fields["name"] = "hull".into();
    fields["NodeSelectionList"] = selection.clone();
    fields
}

fn manifest(scratch: &Scratch) -> Value {
    scratch.succeed(&["build"]);
    scratch.json("out/a.gltf.manifest.json")
}

/// Each drawn mesh as `level:path`.
fn drawn(manifest: &Value) -> Vec<String> {
    let levels = items(&manifest["mesh_groups"]).flat_map(|it| items(&it["levels"]));
    let line = |level: &Value, mesh: &Value| {
        format!("{}:{}", level["level"], mesh["node"]["path"].as_str().unwrap())
    };
    levels.flat_map(|level| items(&level["meshes"]).map(move |it| line(level, it))).collect()
}

#[test]
fn unlisted_nodes_follow_their_parent_unless_a_level_lists_them() {
    let lod = json!([{ "$type": "{6E796AC8-1484-4909-860A-6D3F22A7346F} LodRule",
        "nodeSelectionList": [select(&[".Far_001"], &[])] }]);
    let selection =
        select(&["", ".Body.transform", ".Body.UVMap"], &[".transform_1", ".Far_001_1"]);
    let scratch = car(&json!([mesh_group(&selection, &lod)]));
    scratch.succeed(&["build", "--strict"]);
    let manifest = manifest(&scratch);
    assert_eq!(drawn(&manifest), ["0:Car/Body", "1:Car/Far.001"]);
    assert_eq!(manifest["mesh_groups"][0]["levels"][0]["screen_coverage"], 0.25);
    assert_eq!(manifest["colliders"][0]["node"]["path"], "Car/transform");
    let explained = scratch.succeed(&["explain", "a.gltf"]).stdout;
    assert!(explained.contains("the sidecar a.gltf.assetinfo"), "{explained}");
}

#[test]
fn physics_groups_replace_the_default_colliders() {
    let slots = json!({ "Slots": [{ "MaterialAsset": { "assetHint": "glass" } }] });
    for (mut fields, shape) in [
        (json!({}), "mesh"),
        (json!({ "export method": 1 }), "convex"),
        (json!({ "export method": 1, "DecomposeMeshes": true }), "decompose"),
        (
            json!({ "export method": 2, "PrimitiveAssetParams": { "PrimitiveShapeTarget": 1 } }),
            "sphere",
        ),
    ] {
        fields["PhysicsMaterialSlots"] = slots.clone();
        let manifest = manifest(&car(&json!([physics_group(&select(&[".Body"], &[]), fields)])));
        let [collider] = items(&manifest["colliders"]).as_slice() else { panic!("{manifest}") };
        let found = ["shape", "name", "material", "also_drawn"].map(|key| &collider[key]);
        assert_eq!(json!(found), json!([shape, "hull", "glass", true]));
    }
}

#[test]
fn rules_reach_the_meshes_of_their_group() {
    let rules = json!([
        { "$type": "TangentsRule", "tangentSpace": 0 },
        { "$type": "StaticMeshAdvancedRule", "vertexColorStreamName": "Disabled" },
        { "$type": "LodRule", "isAutoLodGenerationEnabled": true, "nodeSelectionList": [{}, {}] },
    ]);
    let manifest = manifest(&car(&json!([mesh_group(&select(&[".Body"], &[]), &rules)])));
    let effects: Value = items(&manifest["rules"]).map(|it| it["effect"].clone()).collect();
    assert_eq!(effects, json!([{ "tangents": "source" }, { "vertex_colors": "none" }]));
    assert_eq!(drawn(&manifest), ["0:Car/Body", "1:Car/Body", "2:Car/Body"]);
    assert_eq!(manifest["mesh_groups"][0]["levels"][2]["simplify"]["ratio"], 0.25);
}

#[test]
fn coordinates_move_only_their_group_in_a_z_up_world() {
    let half = 0.5_f64.sqrt();
    for rotation in [json!([0, 0, 90]), json!([0, 0, half, half])] {
        let rules = json!([{ "$type": "CoordinateSystemRule", "useAdvancedData": true,
            "translation": [0, 0, 1], "rotation": rotation, "scale": 2 }]);
        let scratch = car(&json!([
            mesh_group(&select(&[".Body"], &[]), &rules),
            mesh_group(&select(&[".Far_001"], &[]), &json!([])),
        ]));
        scratch.succeed(&["build", "--strict"]);
        let prefab = scratch.json("out/a.gltf.prefab.json");
        let local = |name: &str| {
            let entity = items(&prefab["entities"]).find(|it| it["name"] == name).unwrap();
            let numbers = |key| serde_json::from_value::<Vec<f32>>(entity[key].clone()).unwrap();
            Affine3A::from_scale_rotation_translation(
                Vec3::from_slice(&numbers("scale")),
                Quat::from_slice(&numbers("rotation")),
                Vec3::from_slice(&numbers("translation")),
            )
        };
        for (name, expected) in [("Body", [0., 1., -12.]), ("Far.001", [6., 0., 0.])] {
            let found = (local("Car") * local(name)).transform_point3(Vec3::X);
            assert!(found.abs_diff_eq(expected.into(), 1e-4), "{name}: {found}");
        }
    }
}

#[test]
fn what_has_no_effect_is_named() {
    let scratch = car(&json!([
        mesh_group(&select(&[".Body", ".Gone"], &[]), &json!([{ "$type": "UVsRule" }])),
        mesh_group(&select(&[".Body"], &[]), &json!([])),
        { "$type": "ActorGroup", "name": "driver" },
    ]));
    let run = scratch.succeed(&["build"]);
    for name in ["RootNode.Car.Gone", "UVsRule", "ActorGroup \"driver\"", "an earlier group"] {
        assert!(run.stderr.contains(name), "{name}: {}", run.stderr);
    }
}

#[test]
fn a_sidecar_that_cannot_be_followed_fails_its_source() {
    let physics = r#"{"$type": "{5B03C8E6-8CEE-4DA0-A7FA-CD88689DD45B} MeshGroup","#;
    let script = r#"{"values": [{"$type": "ScriptProcessorRule", "scriptFilename": "a/b.py"}]}"#;
    for (text, expected) in [
        ("{\"values\": [\n  {7\n]}", "a.gltf.assetinfo: line 2, column 4: "),
        ("{\"values\": [\n  {}]}", "line 2, column 4: missing field `$type`"),
        (
            &format!("{{\"values\": [\n{physics}\n\"DecomposeMeshes\": 7}}]}}"),
            "line 3, column 20: ",
        ),
        ("{ /* é\n */ \"values\": [ // a\n  {7\n]}", "line 3, column 4: "),
        ("<ObjectStream/>", "to convert it, open the model in O3DE"),
        (script, "\"a/b.py\"; list that script under `scripts` in spinney.toml"),
    ] {
        let scratch = car(&json!([]));
        scratch.write(SIDECAR, text);
        let run = scratch.run(&["build"]);
        assert!(run.status != 0 && run.stderr.contains(expected), "{}", run.stderr);
    }
}

#[test]
fn adding_a_sidecar_in_utf_16_rebuilds_its_source() {
    let scratch = car(&json!([mesh_group(&select(&[".Body"], &[]), &json!([]))]));
    let text = format!("\u{feff}{}\r\n", String::from_utf8(scratch.read(SIDECAR)).unwrap());
    std::fs::remove_file(scratch.path(SIDECAR)).unwrap();
    assert_eq!(drawn(&manifest(&scratch)).len(), 3);
    scratch.write(SIDECAR, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(drawn(&manifest(&scratch)), ["0:Car/Body"]);
}

#[test]
fn a_coordinate_rule_is_a_half_turn_unless_it_is_set_to_one() {
    for (rule, x) in [
        (json!({ "$type": "CoordinateSystemRule" }), -5.0),
        (json!({ "$type": "CoordinateSystemRule", "targetCoordinateSystem": 1 }), 5.0),
    ] {
        let scratch = car(&json!([mesh_group(&select(&[".Body"], &[]), &json!([rule]))]));
        scratch.succeed(&["build", "--strict"]);
        assert_eq!(scratch.json("out/a.gltf.glb")["nodes"][0]["translation"][0], x);
    }
}

#[test]
fn a_level_takes_what_it_lists_from_the_group_but_never_all() {
    let check = |ticked: &[&str], listed: &str| {
        let lod = json!([{ "$type": "LodRule", "nodeSelectionList": [select(&[listed], &[])] }]);
        drawn(&manifest(&car(&json!([mesh_group(&select(ticked, &[]), &lod)]))))
    };
    assert_eq!(check(&[".Body", ".Far_001"], ".Far_001"), ["0:Car/Body", "1:Car/Far.001"]);
    assert_eq!(check(&[".Body"], ".Body"), ["0:Car/Body"]);
}

#[test]
fn a_selection_with_exceptions_takes_what_it_does_not_name() {
    let selection = select(&[".Body"], &[".Far_001", ".transform_1"]);
    let scratch = car(&json!([mesh_group(&selection, &json!([]))]));
    assert_eq!(drawn(&manifest(&scratch)), ["0:Car/Body", "0:Car/Far_001"]);
}

#[test]
fn comments_and_the_editors_own_entries_change_nothing() {
    let own = json!([{ "$type": "ProceduralMeshGroupRule" }, { "$type": "UnmodifiableRule" }]);
    let values = json!([
    mesh_group(&select(&[".Body"], &[]), &own),
    mesh_group(&select(&[".Body", ".Far_001"], &[]), &json!([{ "$type": "SkinRule" }])),
    physics_group(&json!({ "unselectedNodes": [{}, "RootNode", "RootNode.Car"] }), json!({})),
    { "$type": "PrefabGroup", "name": "a_gltf.procprefab" },
    { "$type": "ImportGroup" },
    ]);
    let scratch = car(&values);
    scratch.write(SIDECAR, format!("// Why.\n{{\"values\": /* all */ {values}}}"));
    scratch.succeed(&["build", "--strict"]);
    let manifest = manifest(&scratch);
    assert_eq!(drawn(&manifest), ["0:Car/Body", "0:Car/Far.001"]);
    assert_eq!(manifest["colliders"][0]["node"]["path"], "Car/transform");
}
