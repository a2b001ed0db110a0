//! `spinney explain`.

use serde_json::{Value, json};

use crate::rules::project;
use crate::scratch::Scratch;

#[test]
fn each_node_has_its_role_and_cause_even_beside_an_error() {
    let nodes = json!([
        { "name": "top", "children": [1, 2, 3], "extras": { "o3de.default.lod": 9 } },
        { "name": "w", "mesh": 0 },
        { "name": "w_lod1", "mesh": 0 },
        { "name": "proxy", "mesh": 1 },
    ]);
    let scratch = project("[[rule]]\nnode = 'proxy'\nset.o3de.default.physics.name = 'n'", &nodes);
    let run = scratch.run(&["explain", "a.gltf"]);
    let expected = r#"a.gltf is to be built: not built before

Nodes
  top       no mesh
    w       level 0 of "w", down to 25% of the screen  <- the default
    w_lod1  level 1 of "w"  <- the name "w_lod1"
    proxy   mesh collider in "n"  <- the property `o3de.default.physics.collision`, rule 1 of spinney.toml
"#;
    assert_eq!((run.status, run.stdout.as_str()), (1, expected));
    assert!(run.stderr.contains("`o3de.default.lod` is 9"), "{}", run.stderr);
    assert!(!scratch.path("out").exists());
}

#[test]
fn it_says_why_a_source_was_built_or_will_be() {
    let scratch = project("", &json!([{ "name": "a", "mesh": 0 }]));
    let headline =
        || scratch.succeed(&["explain", "a.gltf"]).stdout.lines().next().unwrap().to_owned();
    scratch.succeed(&["build"]);
    scratch.write("a.gltf.toml", "");
    assert_eq!(headline(), "a.gltf is to be built: a.gltf.toml appeared");
    scratch.succeed(&["build"]);
    assert_eq!(headline(), "a.gltf is up to date; last built: a.gltf.toml appeared");
}

#[test]
fn material_candidates_come_in_order_with_their_place() {
    let scratch = project("game = 'game'", &json!([{ "name": "a", "mesh": 0 }]));
    let mut gltf = scratch.json("a.gltf");
    gltf["materials"] = json!([{ "name": "oak.001" }]);
    gltf["meshes"][0]["primitives"][0]["material"] = json!(0);
    scratch.write("a.gltf", gltf.to_string());
    scratch.write("game/oak.vmat_c", "");
    let run = scratch.succeed(&["explain", "a.gltf", "--json"]);
    let explanation: Value = serde_json::from_str(&run.stdout).unwrap();
    let expected = json!([
        { "step": 2, "path": "oak.001.vmat", "found_in": null, "root": null, "looked_in": [0, 1] },
        { "step": 2, "path": "oak.vmat", "found_in": "game", "root": 1, "looked_in": [0, 1] },
    ]);
    assert_eq!(explanation["materials"][0]["candidates"], expected);
}

#[test]
fn only_a_blender_file_with_no_properties_gets_the_hint() {
    let scratch = Scratch::empty();
    for (generator, extras, hinted) in [
        ("Khronos glTF Blender I/O", json!({}), true),
        ("Khronos glTF Blender I/O", json!({ "a": 1 }), false),
        ("Maya", json!({}), false),
    ] {
        let gltf = json!({ "asset": { "version": "2.0", "generator": generator },
            "scenes": [{ "nodes": [0] }], "nodes": [{ "extras": extras }] });
        scratch.write("a.gltf", gltf.to_string());
        let run = scratch.succeed(&["explain", "a.gltf"]);
        assert_eq!(run.stdout.contains("Custom Properties"), hinted, "{gltf}");
    }
}

#[test]
fn a_file_that_is_no_source_is_an_error() {
    let scratch = project("content = 'art'", &json!([]));
    scratch.write("art/note.txt", "");
    for (file, cause) in [("a.gltf", "is not in the content folder"), ("b.gltf", "cannot read")] {
        let run = scratch.run(&["explain", file]);
        assert!(run.status == 1 && run.stderr.contains(&format!("{file}: {cause}")), "{run:?}");
    }
}
