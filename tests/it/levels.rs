//! Generated levels of detail and tangents, on the sample project's files.

use std::collections::BTreeSet;

use glam::{Vec2, Vec3};
use serde_json::Value;
use spinney_pipeline::load_lod0;
use spinney_scene::{Content, Mesh, MeshInstance, Node, Primitive, Scene, Topology, Vertices};

use crate::scratch::Scratch;
use crate::textures::{flat, png};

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
fn a_level_that_saves_nothing_is_left_out_and_says_what_to_change() {
    let keys = "'o3de.default.lod.generate' = 2, 'o3de.default.lod.error' = 0.00001";
    let scratch = project("nature/terrain", keys);
    let stderr = scratch.succeed(&["build"]).stderr;
    assert!(stderr.contains("level 1 has") && stderr.contains("raise `o3de.default.lod.error`"));
    assert_eq!(lods(&scratch).len(), 1);
}

#[test]
fn a_key_says_that_cards_are_no_foliage() {
    let keys = "'o3de.default.lod.generate' = 2, 'o3de.default.lod.foliage' = false";
    let scratch =
        project("nature/grass_tuft", &format!("{keys}, 'o3de.default.lod.error' = 0.001"));
    scratch.succeed(&["build"]);
    assert_eq!(lods(&scratch).len(), 1);
}

/// Rolling land of 16 by 16 m with flat shading, whose corner is at `x`. `uv` is by face.
fn land(x: f32, uv: fn(u32) -> Vec2) -> Mesh {
    let mut vertices = Vertices::default();
    vertices.uv_sets.push(Vec::new());
    for cell in 0..256 {
        for (right, down) in [(0, 0), (0, 1), (1, 0), (1, 0), (0, 1), (1, 1)] {
            let (x, z) = (x + (cell % 16 + right) as f32, (cell / 16 + down) as f32);
            // Sheared, so that no border lies along a side of the box.
            vertices.positions.push(Vec3::new(
                x + z / 4.0,
                (x * 0.3).sin() * (z * 0.4).cos(),
                z + x / 4.0,
            ));
            vertices.uv_sets[0].push(uv(cell));
        }
    }
    let primitive = Primitive::new(Topology::Triangles, vertices, (0..1536).collect()).unwrap();
    Mesh::default().with_primitives(vec![primitive])
}

fn built(meshes: Vec<Mesh>) -> Scratch {
    built_with(Scene::default(), meshes)
}

/// The meshes get the scene's material, if it has one.
fn built_with(mut scene: Scene, meshes: Vec<Mesh>) -> Scratch {
    let scratch = Scratch::empty();
    for mesh in meshes {
        let mut node = Node::new("land");
        let mut instance = MeshInstance::new(scene.add_mesh(mesh));
        instance.materials = scene.materials().map(|(id, _)| Some(id)).collect();
        node.content = Content::Mesh(instance);
        scene.add_node(None, node);
    }
    let rule = "[[rule]]\nset = { 'o3de.default.lod.generate' = 2 }";
    scratch.write("spinney.toml", format!("content = 'content'\n{rule}"));
    scratch.write("content/a.fbx", spinney_gltf::Export::new(&scene).to_glb().unwrap().to_bytes());
    scratch.succeed(&["build"]);
    scratch
}

#[test]
fn a_level_takes_over_where_its_error_is_two_pixels() {
    let lods = lods(&built(vec![land(0.0, |_| Vec2::ZERO)]));
    let diagonal = Vec3::new(20.0, 2.0, 20.0).length() as f64;
    assert_eq!(lods.len(), 3);
    for pair in lods.windows(2) {
        let error = pair[1]["error_meters"].as_f64().unwrap() / diagonal;
        let pixels = error * pair[0]["screen_coverage"].as_f64().unwrap() * 1080.0;
        assert!((pixels - 2.0).abs() < 0.1, "{pixels}");
    }
}

#[test]
fn specks_on_one_swatch_are_no_seams_and_neighboring_texels_are() {
    let specks = land(0.0, |cell| Vec2::splat(0.1 + (cell * 37 % 256) as f32 * 4e-5));
    assert!(lods(&built(vec![specks]))[2]["triangles"].as_u64().unwrap() <= 128);
    let checkers = land(0.0, |cell| Vec2::new(((cell + cell / 16) % 2) as f32 / 256.0, 0.5));
    assert_eq!(lods(&built(vec![checkers])).len(), 1);
}

#[test]
fn seams_go_where_the_material_cannot_show_them() {
    let level_count = |picture: Option<Vec<u8>>| {
        let (mut scene, mut material) = (Scene::default(), spinney_scene::Material::new("paint"));
        if let Some(bytes) = picture {
            let mut image = spinney_scene::Image::default();
            image.data = Some(bytes.into());
            material.base_color_map = Some(spinney_scene::TextureMap::new(scene.add_image(image)));
        }
        scene.add_material(material);
        let islands =
            land(0.0, |cell| Vec2::new((cell % 2) as f32, (cell / 16 % 2) as f32) * 0.5 + 0.25);
        lods(&built_with(scene, vec![islands])).len()
    };
    let checkers = png(2, |x, y| [200 * ((x + y) % 2) as u8, 0, 0, 255]);
    assert_eq!([None, Some(flat(9)), Some(checkers)].map(level_count), [3, 3, 1]);
}

#[test]
fn meshes_that_meet_keep_their_common_edge() {
    let scratch = built(vec![land(0.0, |_| Vec2::ZERO), land(16.0, |_| Vec2::ZERO)]);
    let scene = spinney_import::import_file(&scratch.path("out/a.fbx.glb")).unwrap().scene;
    assert_eq!(scene.meshes().count(), 6);
    for (_, mesh) in scene.meshes() {
        let points = mesh.primitives[0].vertices().positions.iter();
        let on_edge = points.filter(|it| it.x - (it.z - 4.0) / 4.0 == 16.0);
        assert_eq!(on_edge.map(|it| it.z as i32).collect::<BTreeSet<_>>().len(), 17);
    }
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
