use glam::{DVec3, Vec2, Vec3, Vec4};
use serde_json::{Value as Json, json};
use spinney_scene::{
    AlphaMode, ColorUse, Content, Filter, ImageChannel, Influences, Interpolation, Track, Value,
    Wrap,
};

use crate::fixture::{Document, glb, paths, read};

#[test]
fn every_mode_becomes_a_list() {
    let lists: [(u8, &[u32]); 6] = [
        (0, &[0, 1, 2, 3]),
        (1, &[0, 1, 2, 3]),
        (2, &[0, 1, 1, 2, 2, 3, 3, 0]),
        (3, &[0, 1, 1, 2, 2, 3]),
        (5, &[0, 1, 2, 1, 3, 2]),
        (6, &[1, 2, 0, 2, 3, 0]),
    ];
    let square = Document::triangle().with("accessors/0/count", json!(4.0));
    for (mode, list) in lists {
        assert_eq!(square.clone().with_part("mode", json!(mode)).primitive(&[]).indices(), list);
    }
    let warning = "mesh \"m\": an unfinished line or triangle was left out";
    assert_eq!(square.primitive(&[warning]).indices(), [0, 1, 2]);
}

#[test]
fn quantized_and_interleaved_attributes_are_unpacked() {
    let mut it = Document::triangle().with("extensionsRequired", json!(["KHR_mesh_quantization"]));
    let vertex = [-2_i16, 0, 300, 0, -32768, 32767].map(i16::to_le_bytes).concat();
    let positions = it.accessor("VEC3", 5122, 3, &vertex.repeat(3));
    let uvs = json!({
        "bufferView": 1, "byteOffset": 8, "type": "VEC2", "componentType": 5122, "count": 3,
        "normalized": true,
    });
    let it = (it.with("bufferViews/1/byteStride", json!(12)).with("accessors/0", uvs))
        .with_part("attributes", json!({ "POSITION": positions, "TEXCOORD_0": 0 }));
    let (vertices, _) = it.primitive(&[]).into_parts();
    assert_eq!(vertices.positions, [Vec3::new(-2.0, 0.0, 300.0); 3]);
    assert_eq!(vertices.uv_sets, [[Vec2::new(-1.0, 1.0); 3]]);
}

#[test]
fn sparse_values_replace_those_of_the_view() {
    let mut it = Document::triangle();
    let sparse = it.sparse(3, 1, [7.0; 3]);
    let it = it.with("accessors/1/bufferView", json!(0));
    let primitive = it.with_part("attributes/POSITION", json!(sparse)).primitive(&[]);
    assert_eq!(primitive.vertices().positions, [Vec3::ZERO, Vec3::splat(7.0), Vec3::Y]);
}

#[test]
fn primitives_take_only_their_own_of_shared_vertices() {
    let mut it = Document::triangle();
    let shared = it.sparse(4_000_000_000, 9, [1.0; 3]);
    let indices = it.accessor("SCALAR", 5121, 3, &[200, 9, 4]);
    let targets = json!([{ "POSITION": shared }]);
    let part =
        json!({ "attributes": { "POSITION": shared }, "indices": indices, "targets": targets });
    let primitive = it.with("meshes/0/primitives", vec![part; 100].into()).primitive(&[]);
    assert_eq!(primitive.indices(), [2, 1, 0]);
    assert_eq!(primitive.vertices().positions, [Vec3::ZERO, Vec3::ONE, Vec3::ZERO]);
    assert_eq!(primitive.vertices().morphs[0].vertices, [1]);
}

#[test]
fn skin_morphs_and_optics_are_read() {
    let scene = Document::rich().scene(&[]);
    assert_eq!(paths(&scene), ["a", "a/a.camera", "hip", "hip/lamp"]);
    let node = |path| &scene[scene.find(path).unwrap()];
    assert_eq!(node("hip").transform.translation, DVec3::new(4.0, 5.0, 6.0));
    assert_eq!(node("hip").content, Content::Bone);
    assert!(matches!(&node("hip/lamp").content, Content::Light(it) if it.intensity == 7.0));
    assert!(matches!(&node("a/a.camera").content, Content::Camera(it) if it.near_meters == 0.5));

    let instance = node("a").mesh().unwrap();
    let (mesh, skin) = (&scene[instance.mesh], &scene[instance.skin.unwrap()]);
    assert_eq!(skin.joints[1].joint_from_mesh.translation, DVec3::new(4.0, 5.0, 6.0));
    assert_eq!((&mesh.morph_names[0][..], instance.morph_weights[0]), ("smile", 0.5));
    assert_eq!((mesh.color_use, mesh.properties.len()), (ColorUse::Data, 0));
    let vertices = mesh.primitives[0].vertices();
    assert_eq!(vertices.color_sets[0][0], Vec4::new(2.0, 0.0, 0.0, 1.0));
    assert_eq!(vertices.morphs[0].positions, [Vec3::Z * 5.0]);
    let heaviest_first = Influences { joints: [1, 0, 0, 0], weights: [0.75, 0.25, 0.0, 0.0] };
    assert_eq!(vertices.influence_sets[0][0], heaviest_first);
}

#[test]
fn material_is_read_with_its_extensions() {
    let scene = Document::rich().scene(&[]);
    let (_, paint) = scene.materials().next().unwrap();
    assert_eq!((paint.metallic, paint.emissive), (1.0, Vec3::new(4.0, 2.0, 0.0)));
    assert_eq!((paint.unlit, paint.alpha_mode), (true, AlphaMode::Mask { cutoff: 0.5 }));
    let (metal, rough) = (paint.metallic_map.unwrap(), paint.roughness_map.unwrap());
    assert_eq!((metal.channel, rough.channel), (ImageChannel::Blue, ImageChannel::Green));
    assert_eq!((metal.wrap, metal.filter), ([Wrap::Clamp, Wrap::Repeat], Filter::Nearest));
    assert_eq!((metal.uv_set, metal.transform.offset.x), (0, 0.5));
    assert_eq!(paint.source_images, [metal.image]);
    assert_eq!(scene[metal.image].paths, ["paint_color.png"]);
}

#[test]
fn clips_keep_their_interpolation() {
    use Interpolation::{Cubic, Linear, Step};
    let channels = &Document::rich().scene(&[]).animations[0].channels;
    let modes: Vec<_> = channels.iter().map(|channel| channel.interpolation).collect();
    assert_eq!(modes, [Cubic, Linear, Step, Step]);
    assert_eq!(channels[2].track, Track::MorphWeights(vec![0.0, 1.0]));
    assert_eq!(channels[3].track, Track::Visibility(vec![true, false]));
}

#[test]
fn negative_and_repeated_times_are_moved() {
    let mut it = Document::triangle();
    let input = it.floats("SCALAR", &[-1.0, 1.0, 1.0]);
    let clip = json!([{
        "samplers": [{ "input": input, "output": 0 }],
        "channels": [{ "sampler": 0, "target": { "node": 0, "path": "scale" } }],
    }]);
    let warning = "clip 0: key times were moved so that they rise from 0";
    let scene = it.with("animations", clip).scene(&[warning]);
    assert_eq!(scene.animations[0].channels[0].times_seconds, [0.0, 2.0, 2_f32.next_up()]);
}

#[test]
fn flawed_normals_weights_and_joints_are_repaired() {
    let mut it = Document::rich().with("skins/0/joints", json!([1, 1]));
    let attributes = json!({
        "POSITION": 0,
        "NORMAL": it.floats("VEC3", &[0., 0., 0., 0., 3., 0., f32::NAN, 0., 0.]),
        "JOINTS_0": it.accessor("VEC4", 5121, 3, &[0, 1, 1, 99].repeat(3)),
        "WEIGHTS_0": it.floats("VEC4", &[[1., 1., 2., 0.], [0.; 4], [0.; 4]].concat()),
    });
    let primitive = it.with_part("attributes", attributes).primitive(&[
        "mesh \"m\": normals or tangents were brought to unit length",
        "mesh \"m\": joint weights were merged or made to add up to 1",
        "skin 0: a joint that is listed twice got a second node",
        "infinite or NaN values were replaced by 0",
    ]);
    assert_eq!(primitive.vertices().normals, [Vec3::Z, Vec3::Y, Vec3::Z]);
    let influences = &primitive.vertices().influence_sets[0];
    assert_eq!(influences[0], Influences { joints: [1, 0, 0, 0], weights: [0.75, 0.25, 0., 0.] });
    assert_eq!(influences[1], Influences { joints: [0; 4], weights: [1., 0., 0., 0.] });
}

#[test]
fn skeleton_outside_the_scene_is_brought_in() {
    let scene = Document::rich().with("scenes/0/nodes", json!([0])).scene(&[]);
    assert!(scene.find("hip/lamp").is_some());
}

#[test]
fn extras_are_properties_in_the_flat_and_the_nested_form() {
    let check = |extras: Json, expected: &str| {
        let owners = ["nodes/0/extras", "meshes/0/extras", "materials/0/extras"];
        let it = owners.iter().fold(Document::rich(), |it, path| it.with(path, extras.clone()));
        let scene = it.scene(&[]);
        let node = &scene[scene.find("a").unwrap()].properties;
        assert_eq!(Value::Map(node.clone()).to_string(), expected);
        assert_eq!(scene.meshes().next().unwrap().1.properties, *node);
        assert_eq!(scene.materials().next().unwrap().1.properties, *node);
    };
    check(
        json!({ "a": 1, "b": [0.5, 2], "c": { "d": true } }),
        r#"{"a": 1, "b": [0.5, 2.0], "c": {"d": true}}"#,
    );
    let typed = json!({ "lod": { "type": "eFbxString", "value": "1" } });
    check(json!({ "fromFBX": { "userProperties": typed } }), r#"{"lod": "1"}"#);
    check(json!("note"), r#"{"extras": "note"}"#);
}

#[test]
fn what_is_left_out_is_named() {
    let clip = json!([{ "channels": [{ "sampler": 0, "target": { "path": "scale" } }] }]);
    let scene = (Document::triangle().with_part("attributes/_BATCHID", json!(0)))
        .with("scenes", json!([{ "extras": { "a": 1 } }, { "name": "Other", "nodes": [0] }]))
        .with("materials", json!([{ "extensions": { "ACME_materials_fur": {} } }]))
        .with("images", json!([{}]))
        .with("animations", clip)
        .scene(&[
            "extension ACME_materials_fur was left out",
            "\"extras\" on scenes was left out",
            "image 0, which has no sound data, was left out",
            "mesh \"m\": attribute \"_BATCHID\" was left out",
            "scene \"Other\", which is not the default, was left out",
            "node \"a\", which is not in the default scene, was left out",
            "clip 0: the channel for \"scale\" was left out",
        ]);
    assert_eq!(scene.node_count(), 0);
}

#[test]
fn accessor_of_no_elements_draws_nothing() {
    let it = Document::triangle().with("accessors/0/count", json!(0));
    let scene = it.scene(&["mesh \"m\": a primitive that draws nothing was left out"]);
    assert!(scene.world_triangles().is_empty());
}

#[test]
fn depth_is_unlimited() {
    let chain = (1..20_000).map(|next| json!({ "children": [next] })).chain([json!({})]);
    let scene = Document::triangle().with("nodes", chain.collect()).scene(&[]);
    assert_eq!(scene.ancestors(scene.nodes().last().unwrap()).count(), 19_999);
}

#[test]
fn text_that_is_not_utf8_is_read_as_windows_1252() {
    let bytes = b"{\"asset\":{\"version\":\"2.0\"},\"nodes\":[{\"name\":\"pr\xE9\x80\"}]}";
    assert!(read(bytes).unwrap().scene.find("pré€").is_some());
}

#[test]
fn marked_and_wide_text_is_read_like_plain() {
    let it = Document::triangle().with("nodes/0/name", json!("机"));
    let text = format!("\u{FEFF}\r\n{}", it.0);
    let wide = |unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect();
    for bytes in [text.clone().into_bytes(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)] {
        assert!(spinney_gltf::is_gltf(&bytes));
        assert_eq!(glb(&read(&bytes).unwrap().scene), glb(&it.scene(&[])));
    }
}
