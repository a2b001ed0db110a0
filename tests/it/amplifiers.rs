//! Small sources in which one part multiplies another.

use serde_json::{Value, json};

use crate::rules::project;
use crate::scratch::Scratch;

const COLLISION: &str = "o3de.default.physics.collision";

/// `root`, and below it `count` instances of one triangle.
fn wide(mut root: Value, count: usize, child: impl Fn(usize) -> Value) -> Scratch {
    root["children"] = (1..=count).collect();
    let children = (0..count).map(child).map(|mut node| {
        node["mesh"] = 0.into();
        node
    });
    project("", &[root].into_iter().chain(children).collect())
}

fn instances(count: usize) -> Scratch {
    wide(json!({}), count, |_| json!({}))
}

fn edited(scratch: Scratch, edit: impl FnOnce(&mut Value)) -> Scratch {
    let mut gltf = scratch.json("a.gltf");
    edit(&mut gltf);
    scratch.write("a.gltf", gltf.to_string());
    scratch
}

fn with_file(scratch: Scratch, path: &str, text: &str) -> Scratch {
    scratch.write(path, text);
    scratch
}

fn chain(depth: usize) -> Scratch {
    let below = |at: usize| (at + 1..depth).take(1).collect::<Value>();
    project("", &(0..depth).map(|at| json!({ "mesh": 0, "children": below(at) })).collect())
}

fn long() -> String {
    "x".repeat(200_000)
}

fn groups(count: usize) -> String {
    let group = |number: usize| {
        json!({ "$type": "{07B356B7-3635-40B5-878A-FAC4EFD5AD86} MeshGroup",
            "name": number.to_string(), "nodeSelectionList": { "selectedNodes": ["RootNode"] } })
    };
    json!({ "values": (0..count).map(group).collect::<Value>() }).to_string()
}

#[track_caller]
fn check_refusal(scratch: &Scratch, cause: &str) {
    let run = scratch.run(&["build"]);
    assert!(run.status == 1 && run.stderr.contains(cause), "{:.500}", run.stderr);
}

#[test]
fn the_rules_refuse_what_paths_and_properties_multiply() {
    let rules = "[[rule]]\nproperty = 'a'\nset = {}\n".repeat(10_000);
    for scratch in [
        chain(5000),
        wide(json!({ "name": long() }), 1000, |_| json!({})),
        edited(instances(1000), |it| it["meshes"][0]["extras"] = json!({ "notes": long() })),
        with_file(instances(10_000), "a.gltf.toml", &rules),
    ] {
        check_refusal(&scratch, "raise the limit `unpacked_bytes`");
    }
    check_refusal(&with_file(instances(5000), "a.gltf.assetinfo", &groups(3000)), "groups");
    let inherited = json!({ "extras": { COLLISION: true, "o3de.default.physics.name": long() } });
    check_refusal(&wide(inherited, 2, |_| json!({})), "must be at most 1024 bytes");
}

#[test]
fn every_command_refuses_alike() {
    let scratch = chain(5000);
    for command in ["explain", "compile", "deps"] {
        let said = if command == "deps" { "it has errors" } else { "`unpacked_bytes`" };
        assert!(scratch.run(&[command, "a.gltf"]).stderr.contains(said), "{command}");
    }
}

#[test]
fn the_products_refuse_what_instances_multiply() {
    let named = |gltf: &mut Value| gltf["meshes"][0]["name"] = long().into();
    let stretched = |at: usize| json!({ "scale": [1, at + 1, 1] });
    let colliders = wide(json!({ "extras": { COLLISION: true } }), 2000, stretched);
    check_refusal(&edited(colliders, named), "with its colliders");

    let ratio =
        |at: usize| json!({ "extras": { "o3de.default.lod.ratio": 1.0 / (at + 2) as f64 } });
    let levels = wide(json!({ "extras": { "o3de.default.lod.generate": 4 } }), 1000, ratio);
    check_refusal(&edited(levels, named), "with its generated levels");

    let material = |at: usize| json!({ "extras": { "o3de.default.material": format!("m{at}") } });
    check_refusal(&edited(wide(json!({}), 2000, material), named), "material overrides");

    let long_path = edited(instances(1000), |gltf| {
        gltf["materials"] = json!([{ "extras": { "FBX_vmatPath": long() } }]);
        gltf["meshes"][0]["primitives"][0]["material"] = 0.into();
    });
    check_refusal(&long_path, "with its instances");
}

#[test]
fn colliders_are_refused_before_any_is_made() {
    let stretched = |at: usize| json!({ "scale": [1, at + 1, 1] });
    let build = |count: usize| {
        let colliders = wide(json!({ "extras": { COLLISION: "convex" } }), count, stretched);
        let primitives = vec![json!({ "attributes": { "POSITION": 0 }, "indices": 1 })];
        let scratch = edited(colliders, |gltf| {
            let view = json!({ "buffer": 1, "byteLength": 30_000 });
            let indices = json!({ "bufferView": 1, "componentType": 5121, "count": 30_000, "type": "SCALAR" });
            gltf["buffers"] = json!([gltf["buffers"][0], { "uri": "b.bin", "byteLength": 30_000 }]);
            gltf["bufferViews"] = json!([gltf["bufferViews"][0], view]);
            gltf["accessors"] = json!([gltf["accessors"][0], indices]);
            gltf["meshes"][0]["primitives"] = primitives.into();
        });
        scratch.write("b.bin", [0_u8, 1, 2].repeat(10_000));
        scratch.run(&["build"]).stderr
    };
    // The mesh is flat, so each collider that is made says so.
    assert!(build(2).contains("give it some thickness"));
    let stderr = build(400);
    assert!(
        stderr.contains("with its colliders") && !stderr.contains("thickness"),
        "{stderr:.500}"
    );
}

#[test]
fn a_deep_or_wide_scene_of_a_usual_size_is_built() {
    chain(300).succeed(&["build", "--strict"]);
    instances(3000).succeed(&["build", "--strict"]);
}

#[test]
fn thousands_of_materials_meet_thousands_of_remaps() {
    let materials = (0..3000).map(|it| json!({ "name": format!("m{it}") }));
    let scratch = edited(instances(1), |gltf| gltf["materials"] = materials.collect());
    let remaps: String = (0..3000).map(|it| format!("m{it} = 'new{it}'\n")).collect();
    scratch.write("spinney.toml", format!("[materials.remap]\n{remaps}"));
    let report = scratch.succeed(&["build", "--json"]).stdout;
    assert!(report.contains("\"new0.vmat\"") && report.contains("\"new2999.vmat\""));
}

#[test]
fn warnings_and_suggestions_come_to_an_end() {
    let scratch = with_file(instances(100), "a.gltf.assetinfo", &groups(100));
    let report = scratch.succeed(&["build", "--json"]).stdout;
    assert_eq!(report.matches("a.gltf.assetinfo: ").count(), 1001);

    let lost = |_| json!({ "extras": { "o3de.default.coordinate.origin": "pivot" } });
    let stderr = wide(json!({ "name": "pilot" }), 100, lost).run(&["build"]).stderr;
    let count = |text: &str| stderr.matches(text).count();
    assert_eq!((count("no node has that name"), count("did you mean \"pilot\"")), (100, 16));
}
