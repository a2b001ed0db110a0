//! Generated levels of detail and tangents, on the sample project's files.

use glam::Vec3;
use serde_json::Value;
use spinney_pipeline::load_lod0;
use spinney_scene::Scene;

use crate::scratch::Scratch;

/// A project of one sample model, whose sidecar sets `keys`.
fn project(model: &str, keys: &str) -> Scratch {
    let (sample, scratch) = (Scratch::sample(), Scratch::empty());
    scratch.write("spinney.toml", "content = 'content'\n");
    scratch.write("content/a.fbx", sample.read(&format!("content/models/{model}.fbx")));
    scratch.write("content/a.fbx.toml", format!("[[rule]]\nset = {{ {keys} }}\n"));
    scratch
}

fn lods(scratch: &Scratch) -> Vec<Value> {
    let prefab = scratch.json("out/a.fbx.prefab.json");
    prefab["entities"][0]["components"][0]["lods"].as_array().unwrap().clone()
}

#[test]
fn grass_halves_at_each_level_and_reports_its_error() {
    let scratch = project("nature/grass_tuft", "'o3de.default.lod.generate' = 2");
    scratch.succeed(&["build"]);
    let lods = lods(&scratch);
    assert_eq!(lods.iter().map(|lod| &lod["triangles"]).collect::<Vec<_>>(), [48, 24, 12]);
    assert!(lods[0].get("error_meters").is_none());
    assert!((0.01..1.0).contains(&lods[1]["error_meters"].as_f64().unwrap()));
}

#[test]
fn a_level_that_misses_its_target_says_what_to_change() {
    let keys = "'o3de.default.lod.generate' = 2, 'o3de.default.lod.error' = 0.00001";
    let stderr = project("nature/terrain", keys).succeed(&["build"]).stderr;
    assert!(stderr.contains("level 2 has") && stderr.contains("raise `o3de.default.lod.error`"));
}

#[test]
fn mikkt_bitangents_point_up_the_image() {
    let scratch = project("props/crate", "'o3de.default.tangents' = 'mikkt'");
    let scene: Scene = load_lod0(&scratch.path("content/a.fbx"), None).unwrap().scene;
    let instance = scene.nodes().find_map(|node| scene[node].mesh()).unwrap();
    let primitive = &scene[instance.mesh].primitives[0];
    let vertices = primitive.vertices();
    assert!(!primitive.triangles().is_empty());
    for triangle in primitive.triangles() {
        let [a, b, c] = triangle.map(|vertex| vertex as usize);
        let tangent = vertices.tangents[a];
        let bitangent: Vec3 = vertices.normals[a].cross(tangent.truncate()) * tangent.w;
        let edge = |to: usize| vertices.positions[to] - vertices.positions[a];
        let step = |to: usize| vertices.uv_sets[0][to] - vertices.uv_sets[0][a];
        let down = (edge(c) * step(b).x - edge(b) * step(c).x) / step(b).perp_dot(step(c));
        assert!(bitangent.dot(down) < 0.0);
    }
}

#[test]
fn only_primitives_under_a_normal_map_get_tangents_unasked() {
    let scratch = Scratch::sample();
    let scene = load_lod0(&scratch.path("content/models/props/well_max.fbx"), None).unwrap().scene;
    let instance = scene.nodes().find_map(|node| scene[node].mesh()).unwrap();
    let facts = |primitive: &spinney_scene::Primitive| {
        let material = &scene[instance.material(primitive.material_slot).unwrap()];
        (material.normal_map.is_some(), !primitive.vertices().tangents.is_empty())
    };
    let found: Vec<_> = scene[instance.mesh].primitives.iter().map(facts).collect();
    assert_eq!(found, [(false, false), (false, false), (true, true)]);
}

#[test]
fn a_clip_can_reveal_a_mesh_that_is_hidden_at_rest() {
    use spinney_scene::{Animation, Channel, Interpolation, Track};

    let sample = Scratch::sample();
    let mut scene =
        spinney_import::import_file(&sample.path("content/models/nature/grass_tuft.fbx"))
            .unwrap()
            .scene;
    let (tuft, mut clip) = (scene.roots().next().unwrap(), Animation::default());
    scene[tuft].visible = false;
    let track = Track::Visibility(vec![false, true]);
    clip.channels.push(Channel::new(tuft, Interpolation::Step, vec![0.0, 1.0], track));
    scene.animations.push(clip);
    let scratch = Scratch::empty();
    scratch.write("content/a.glb", spinney_gltf::Export::new(&scene).to_glb().unwrap().to_bytes());
    scratch.succeed(&["build", "content", "-o", "out"]);

    let model = spinney_import::import_file(&scratch.path("out/a.glb.glb")).unwrap().scene;
    let hidden: Vec<_> = model.nodes().filter(|&node| !model[node].visible).collect();
    let animated: Vec<_> =
        model.animations[0].channels.iter().map(|channel| channel.node).collect();
    assert_eq!((hidden.len(), &hidden), (1, &animated));
}
