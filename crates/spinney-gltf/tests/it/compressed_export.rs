//! What [`Export::compressed`] writes, and what comes back.

use glam::{Quat, Vec3};
use proptest::prelude::*;
use serde_json::{Value as Json, json};
use spinney_gltf::Export;
use spinney_scene::{Animation, Channel, Interpolation, Node, Primitive, Scene, Track};
use spinney_strategies::{scene, seeded};

use crate::fixture::{Document, glb, read};

fn compressed(scene: &Scene, rotation_error_radians: f32) -> Vec<u8> {
    Export::new(scene).compressed(rotation_error_radians).to_glb().unwrap().to_bytes()
}

fn primitives(scene: &Scene) -> Vec<&Primitive> {
    let instances = scene.nodes().filter_map(|node| scene[node].mesh());
    instances.flat_map(|instance| &scene[instance.mesh].primitives).collect()
}

/// The codec may start a triangle at any of its corners.
fn triangles(primitive: &Primitive) -> Vec<[u32; 3]> {
    let least = |&[a, b, c]: &[u32; 3]| [a, b, c].min([b, c, a]).min([c, a, b]);
    primitive.triangles().iter().map(least).collect()
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn only_normals_change_and_by_less_than_a_degree_and_a_quarter(scene in scene()) {
        let again = read(&compressed(&scene, 0.0)).unwrap();
        prop_assert_eq!(again.warnings, []);
        let (before, after) = (primitives(&scene), primitives(&again.scene));
        prop_assert_eq!(before.len(), after.len());
        for (before, after) in before.into_iter().zip(after) {
            prop_assert_eq!(triangles(before), triangles(after));
            let (before, after) = (before.vertices(), after.vertices());
            prop_assert_eq!((&before.positions, &before.uv_sets), (&after.positions, &after.uv_sets));
            for (before, after) in before.normals.iter().zip(&after.normals) {
                prop_assert!(before.distance(*after) < 1.25_f32.to_radians());
            }
        }
    }
}

#[test]
fn skins_targets_clips_and_images_come_back() {
    let scene = Document::rich().scene(&[]);
    for error_radians in [0.0, 0.001] {
        let again = read(&compressed(&scene, error_radians)).unwrap();
        assert_eq!(again.warnings, []);
        assert_eq!(glb(&again.scene), glb(&scene));
    }
}

#[test]
fn rotations_keep_within_the_error_that_is_allowed() {
    let turn = |key: u16| {
        let key = f32::from(key);
        Quat::from_axis_angle(Vec3::new(key.sin(), key.cos(), 0.7).normalize(), 0.37 * key)
    };
    let keys: Vec<Quat> = (0..2000).map(turn).collect();
    let mut scene = Scene::default();
    let node = scene.add_node(None, Node::new("wheel"));
    let times = (0..2000_u16).map(f32::from).collect();
    let mut clip = Animation::default();
    clip.channels =
        vec![Channel::new(node, Interpolation::Linear, times, Track::Rotation(keys.clone()))];
    scene.animations.push(clip);

    let sizes = [1e-2, 1e-3, 1e-4, 1e-5].map(|error_radians| {
        let file = compressed(&scene, error_radians);
        let again = read(&file).unwrap().scene;
        let Track::Rotation(found) = &again.animations[0].channels[0].track else { panic!() };
        for (&before, &after) in keys.iter().zip(found) {
            let angle = 2.0 * (before.inverse() * after.normalize()).xyz().length();
            assert!(angle <= error_radians, "{angle} is over {error_radians}");
        }
        file.len()
    });
    assert!(sizes.is_sorted_by(|a, b| a < b), "{sizes:?}");
}

#[test]
fn the_file_follows_the_extension() {
    let file = compressed(&Document::rich().scene(&[]), 0.001);
    let length = u32::from_le_bytes(file[12..16].try_into().unwrap()) as usize;
    let document: Json = serde_json::from_slice(&file[20..][..length]).unwrap();
    let binary = &file[28 + length..];
    let name = "EXT_meshopt_compression";
    assert_eq!(document["extensionsRequired"], json!([name, "KHR_mesh_quantization"]));
    let fallback = &document["buffers"][1];
    assert_eq!(fallback["extensions"][name]["fallback"], true);
    let number = |json: &Json| json.as_u64().unwrap_or(0) as usize;
    for view in document["bufferViews"].as_array().unwrap().iter().filter(|it| it["buffer"] == 1) {
        let codec = &view["extensions"][name];
        assert_eq!(
            number(&view["byteLength"]),
            number(&codec["count"]) * number(&codec["byteStride"])
        );
        assert!(
            number(&view["byteOffset"]) + number(&view["byteLength"])
                <= number(&fallback["byteLength"])
        );
        // Our reader takes later versions of the codecs too, but others do not.
        let header = match codec["mode"].as_str().unwrap() {
            "ATTRIBUTES" => 0xA0,
            "TRIANGLES" => 0xE1,
            _ => 0xD1,
        };
        assert_eq!(binary[number(&codec["byteOffset"])], header);
    }
}

#[test]
fn a_scene_without_arrays_requires_nothing() {
    assert_eq!(compressed(&Scene::default(), 0.0), glb(&Scene::default()));
}
