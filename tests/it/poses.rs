//! Skinned, morphed, mirrored and sheared meshes, when they are planted or moved.

use glam::DVec3;
use serde_json::{Value, json};

use crate::rules::project;
use crate::scratch::{Scratch, items};

fn scene(scratch: &Scratch, file: &str) -> spinney_scene::Scene {
    spinney_pipeline::load_lod0(&scratch.path(file), None).unwrap().scene
}

/// What a GLB file draws.
pub(crate) fn triangles(scratch: &Scratch, file: &str) -> Vec<[DVec3; 3]> {
    scene(scratch, file).world_triangles()
}

/// Mesh 0 is a unit triangle that skin 0 ties to node 0, and whose morph target doubles it.
fn model(nodes: &Value) -> Scratch {
    let scratch = project("", nodes);
    let mut gltf = scratch.json("a.gltf");
    gltf["skins"] = json!([{ "joints": [0] }]);
    gltf["meshes"][0]["primitives"][0] = json!({ "attributes": { "POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2 }, "targets": [{ "POSITION": 0 }] });
    let mut push = |list: &str, item: Value| gltf[list].as_array_mut().unwrap().push(item);
    push("accessors", json!({ "componentType": 5121, "count": 3, "type": "VEC4" }));
    push(
        "accessors",
        json!({ "bufferView": 1, "componentType": 5126, "count": 3, "type": "VEC4" }),
    );
    push("bufferViews", json!({ "buffer": 1, "byteLength": 48 }));
    push("buffers", json!({ "uri": "b.bin", "byteLength": 48 }));
    scratch.write("b.bin", [1_f32, 0., 0., 0.].map(f32::to_le_bytes).concat().repeat(3));
    scratch.write("a.gltf", gltf.to_string());
    scratch
}

/// Plants the model once at the origin, and gives its triangle.
fn plant(scratch: &Scratch) -> [DVec3; 3] {
    scratch.write(
        "world.toml",
        r#"surface = [{ kind = "plane" }]
area = [{ name = "grove", descriptors = [{ name = "tree", asset = "a.gltf" }] }]"#,
    );
    scratch.succeed(&["scatter", "world.toml", "--region", "0,0,0.5,0.5", "-o", "world.glb"]);
    assert_eq!(scratch.json("world.glb")["extensionsRequired"], json!(["EXT_mesh_gpu_instancing"]));
    triangles(scratch, "world.glb").pop().unwrap()
}

/// The same corners in the same turn, from any first one.
#[track_caller]
fn assert_same(found: [DVec3; 3], expected: [DVec3; 3]) {
    let agree =
        |shift: usize| (0..3).all(|it| found[(it + shift) % 3].abs_diff_eq(expected[it], 1e-4));
    assert!((0..3).any(agree), "{found:?} is not {expected:?}");
}

#[test]
fn a_plant_has_the_shape_of_its_model() {
    for nodes in [
        json!([{ "scale": [3, 3, 3] }, { "mesh": 0, "skin": 0, "scale": [0.01, 0.01, 0.01] }]),
        json!([{}, { "mesh": 0, "weights": [0.5] }]),
        json!([{}, { "mesh": 0, "scale": [1, -2, 1] }]),
        json!([{ "scale": [1, 3, 1], "children": [1] }, { "mesh": 0, "rotation": [0, 0, 0.6, 0.8] }]),
        json!([{}, { "mesh": 0, "translation": [0.8, 2, 0] }]),
    ] {
        let scratch = model(&nodes);
        scratch.succeed(&["convert", "a.gltf"]);
        assert_same(plant(&scratch), triangles(&scratch, "a.glb")[0]);
        let world = scene(&scratch, "world.glb");
        assert!(world.nodes().all(|node| world[node].transform.scale.min_element() > 0.0));
    }
}

#[test]
fn a_plant_far_from_its_origin_stands_on_its_foot() {
    let scratch = model(&json!([{}, { "mesh": 0, "translation": [20, 7, -3] }]));
    assert_same(plant(&scratch), [DVec3::ZERO, DVec3::X, DVec3::Y].map(|it| it - DVec3::X / 2.0));
}

#[test]
fn coordinates_move_a_skinned_mesh_once_and_its_skeleton_if_all_agree() {
    let doubled = json!({ "mesh": 0, "skin": 0, "extras": { "o3de.default.coordinate.scale": 2 } });
    let plain = json!({ "mesh": 0, "skin": 0 });
    for (other, heights, hips_y) in [(&doubled, [4.0, 4.0], 2.0), (&plain, [4.0, 2.0], 1.0)] {
        let scratch = model(&json!([{ "name": "hips", "translation": [0, 1, 0] }, doubled, other]));
        scratch.succeed(&["build"]);
        let drawn = triangles(&scratch, "out/a.gltf.glb");
        let tops: Vec<f64> =
            drawn.iter().map(|it| it.iter().fold(0.0, |top, it| it.y.max(top))).collect();
        assert_eq!(tops, heights);
        let glb = scratch.json("out/a.gltf.glb");
        let hips = items(&glb["nodes"]).find(|it| it["name"] == "hips").unwrap();
        assert_eq!(hips["translation"][1], hips_y);
    }
}
