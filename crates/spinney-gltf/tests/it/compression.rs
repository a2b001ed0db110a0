//! Draco and meshopt.

use glam::{Vec2, Vec3};
use serde_json::{Value as Json, json};
use spinney_gltf::Options;

use crate::fixture::{Document, read};

/// A box of 1 by 2 by 3 that stands on the origin, with UVs that run along X and Z.
const DRACO_BOX: &[u8] = include_bytes!("../data/draco_box.glb");

const CORNERS: [[f32; 3]; 3] = [[0., 0., 0.], [1.5, 0., 0.], [0., 2., 0.]];

#[test]
fn a_draco_mesh_has_its_triangles_and_uvs() {
    let imported = read(DRACO_BOX).unwrap();
    assert_eq!(imported.warnings, []);
    let triangles = imported.scene.world_triangles();
    let volume: f64 = triangles.iter().map(|[a, b, c]| a.dot(b.cross(*c)) / 6.0).sum();
    assert!(triangles.len() == 12 && (volume - 6.0).abs() < 0.01, "{volume}");
    let vertices = imported.scene.meshes().next().unwrap().1.primitives[0].vertices();
    for (point, uv) in vertices.positions.iter().zip(&vertices.uv_sets[0]) {
        assert!(uv.abs_diff_eq(Vec2::new(point.x, point.z / 3.0) + 0.5, 0.01));
    }
}

#[test]
fn damaged_draco_data_is_an_error_or_another_mesh() {
    let mut refused = 0;
    for at in DRACO_BOX.len() - 164..DRACO_BOX.len() {
        for flip in [0x01, 0x10, 0x7F, 0xFF] {
            let mut bytes = DRACO_BOX.to_vec();
            bytes[at] ^= flip;
            let Err(error) = read(&bytes) else { continue };
            assert!(
                error.place.starts_with("meshes[0]") || error.place.starts_with("accessors"),
                "{error}"
            );
            refused += 1;
        }
    }
    assert!(refused > 100, "{refused}");
}

#[test]
fn draco_keeps_to_the_budget() {
    let mut options = Options::default();
    options.limits.unpacked_bytes = 100;
    let error = spinney_gltf::read_with(DRACO_BOX, &mut |_| Ok(None), &options).unwrap_err();
    assert!(
        error.place.contains("draco") && error.to_string().contains("unpacked_bytes"),
        "{error}"
    );
}

/// A triangle with normals, whose three views are compressed into buffers 1 to 3.
fn meshopt_triangle(name: &str, index_mode: &str) -> Document {
    let points = meshopt::encode_filter_exp(&CORNERS, 16, meshopt::EncodeExpMode::Separate);
    let normals = meshopt::encode_filter_oct::<i8>(&[[0., 0., -1., 0.]; 3], 8);
    let encode = if index_mode == "INDICES" {
        meshopt::encode_index_sequence
    } else {
        meshopt::encode_index_buffer
    };
    let parts = [
        ("VEC3", 5126, meshopt::encode_vertex_buffer(&points), 12, "ATTRIBUTES", "EXPONENTIAL"),
        ("VEC3", 5120, meshopt::encode_vertex_buffer(&normals), 4, "ATTRIBUTES", "OCTAHEDRAL"),
        ("SCALAR", 5123, encode(&[0, 2, 1], 3), 2, index_mode, "NONE"),
    ];
    let mut it = Document::triangle().with("extensionsRequired", json!([name]));
    for (shape, code, bytes, stride, mode, filter) in parts {
        let bytes = bytes.unwrap();
        let index = it.accessor(shape, code, 3, &bytes);
        let packed = json!({ "buffer": index, "byteLength": bytes.len(), "byteStride": stride, "count": 3, "mode": mode, "filter": filter });
        it.0["bufferViews"][index] = json!({ "buffer": 0, "byteLength": 3 * stride, "byteStride": stride, "extensions": { name: packed } });
    }
    let fallback = json!({ "uri": "absent.bin", "extensions": { name: { "fallback": true } } });
    (it.with("buffers/0", fallback).with("accessors/2/normalized", json!(true)))
        .with_part("attributes", json!({ "POSITION": 1, "NORMAL": 2 }))
        .with_part("indices", json!(3))
}

#[test]
fn meshopt_views_are_decoded_and_filtered() {
    for (name, mode) in
        [("EXT_meshopt_compression", "TRIANGLES"), ("KHR_meshopt_compression", "INDICES")]
    {
        let primitive = meshopt_triangle(name, mode).primitive(&[]);
        assert_eq!(primitive.vertices().positions, CORNERS.map(Vec3::from));
        assert_eq!(primitive.vertices().normals, [Vec3::NEG_Z; 3]);
        assert_eq!(primitive.indices(), [0, 2, 1]);
    }
}

#[test]
fn unsound_meshopt_settings_never_reach_the_decoder() {
    let check = |view: usize, key: &str, value: Json, expected: &str| {
        let path = format!("bufferViews/{view}/extensions/EXT_meshopt_compression/{key}");
        let it = meshopt_triangle("EXT_meshopt_compression", "TRIANGLES").with(&path, value);
        let message = it.read().unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    };
    check(1, "byteStride", json!(260), "a multiple of 4, up to 256");
    check(1, "byteStride", json!(0), "a multiple of 4, up to 256");
    check(1, "count", json!(4_000_000_000_u32), "unpacked_bytes");
    check(1, "filter", json!("QUATERNION"), "a filter for a stride of 12");
    check(1, "byteLength", json!(5), "the meshopt data is damaged");
    check(3, "count", json!(4), "a multiple of 3");
    check(3, "byteStride", json!(1), "2 or 4");
}
