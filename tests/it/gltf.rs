use serde_json::{Value, json};

use crate::scratch::Scratch;

const CAR: &str = "content/models/vehicles_gltf/car.glb";

/// Writes a textured triangle whose points are in the file at `buffer`.
fn write_model(scratch: &Scratch, path: &str, buffer: &str) {
    let document = json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "name": "Sign", "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }] }],
        "materials": [{ "name": "m", "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }],
        "textures": [{ "source": 0 }],
        "images": [{ "uri": "../materials/caf%C3%A9/toile%20ray%C3%A9e_color.png" }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "uri": buffer, "byteLength": 36 }],
    });
    scratch.write(path, document.to_string());
}

fn points(size: f32) -> Vec<u8> {
    [0.0, 0.0, 0.0, size, 0.0, 0.0, 0.0, size, 0.0].map(f32::to_le_bytes).concat()
}

#[test]
fn car_from_blender_keeps_its_properties_and_sharing() {
    let scratch = Scratch::sample();
    assert_eq!(scratch.succeed(&["convert", CAR, "-o", "car.glb"]).stderr, "");
    let glb = scratch.json("car.glb");
    let nodes = glb["nodes"].as_array().unwrap();
    let node = |name: &str| nodes.iter().find(|node| node["name"] == name).unwrap();
    assert_eq!(node("Car")["extras"]["hit_points"], 250);
    assert_eq!(node("WheelFL")["mesh"].as_u64().unwrap(), node("WheelRR")["mesh"]);
}

#[test]
fn linked_files_are_embedded_whatever_the_model_is_called() {
    let scratch = Scratch::sample();
    write_model(&scratch, "content/models/sign.fbx", "Data/my%20points.bin");
    scratch.write("content/models/data/my points.bin", points(2.0));
    let run = scratch.succeed(&["convert", "content/models/sign.fbx", "-o", "sign.glb"]);
    assert_eq!(run.stderr, "");
    let glb = scratch.json("sign.glb");
    assert_eq!(glb["accessors"][0]["max"], json!([2.0, 2.0, 0.0]));
    assert_eq!(glb["images"][0]["mimeType"], "image/png");
}

#[test]
fn buffer_comes_only_from_below_the_model() {
    let scratch = Scratch::empty();
    scratch.write("points.bin", points(1.0));
    scratch.write("a/pointer.bin", "version https://git-lfs.github.com/spec/v1\n");
    let outside = "cannot be read: it is outside the model's folder";
    let absolute = scratch.path("points.bin");
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut cases = vec![
        ("../points.bin", outside),
        ("%2E%2E\\points.bin", outside),
        (absolute.to_str().unwrap(), outside),
        ("points.bin", "was not found"),
        ("pointer.bin", "run `git lfs pull`"),
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&absolute, scratch.path("a/link.bin")).unwrap();
        cases.push(("link.bin", outside));
    }
    for (buffer, cause) in cases {
        write_model(&scratch, "a/sign.gltf", buffer);
        let run = scratch.run(&["convert", "a/sign.gltf"]);
        assert_eq!(run.status, 1);
        assert!(run.stderr.starts_with("error: a/sign.gltf: buffers[0].uri: "), "{}", run.stderr);
        assert!(run.stderr.trim_end().ends_with(cause), "{}", run.stderr);
    }
}

#[test]
fn other_formats_get_one_error() {
    let scratch = Scratch::empty();
    scratch.write("a.gltf", "<html></html>");
    let run = scratch.run(&["convert", "a.gltf"]);
    assert_eq!((run.status, &*run.stderr), (1, "error: a.gltf: not an FBX or glTF file\n"));
}

#[test]
fn build_resolves_the_texture_and_follows_the_buffer() {
    let scratch = Scratch::empty();
    let texture = "content/materials/café/toile rayée_color.png";
    scratch.write(texture, Scratch::sample().read(texture));
    scratch.write("content/materials/café/toile rayée.vmat", "");
    write_model(&scratch, "content/models/sign.gltf", "sign.bin");
    let build = || {
        let run = scratch.run(&["build", "content", "-o", "out", "--json"]);
        serde_json::from_str::<Value>(&run.stdout).unwrap()["sources"][0].take()
    };
    assert_eq!(build()["status"], "failed");
    scratch.write("content/models/sign.bin", points(1.0));
    assert_eq!(build()["materials"][0]["path"], "materials/café/toile rayée.vmat");
    assert_eq!(build()["status"], "fresh");
    scratch.write("content/models/sign.bin", [points(3.0), vec![0; 4]].concat());
    assert_eq!(build()["status"], "built");
    let glb = scratch.json("out/models/sign.gltf.glb");
    assert_eq!(glb["accessors"][0]["max"], json!([3.0, 3.0, 0.0]));
}

#[test]
fn a_variants_effect_and_its_basis_texture_come_through_a_build() {
    let scratch = Scratch::empty();
    scratch.write("spinney.toml", "content = \"content\"\n");
    write_model(&scratch, "content/a.gltf", "a.bin");
    scratch.write("content/a.bin", points(1.0));
    scratch.write(
        "content/a.ktx2",
        include_bytes!("../../crates/spinney-texture/tests/data/uastc.ktx2"),
    );
    let mut source = scratch.json("content/a.gltf");
    let sheen = json!({ "KHR_materials_sheen": { "sheenColorTexture": { "index": 0 } } });
    source["materials"] = json!([{ "name": "plain" }, { "name": "velvet", "extensions": sheen }]);
    source["textures"] = json!([{ "extensions": { "KHR_texture_basisu": { "source": 0 } } }]);
    source["images"] = json!([{ "uri": "a.ktx2" }]);
    source["extensions"] =
        json!({ "KHR_materials_variants": { "variants": [{ "name": "Soft" }] } });
    source["meshes"][0]["primitives"][0]["extensions"] =
        json!({ "KHR_materials_variants": { "mappings": [{ "material": 1, "variants": [0] }] } });
    scratch.write("content/a.gltf", source.to_string());
    scratch.succeed(&["build"]);
    let scene =
        spinney_gltf::read(&scratch.read("out/a.gltf.glb"), &mut |_| Ok(None)).unwrap().scene;
    let instance = scene.nodes().find_map(|id| scene[id].mesh()).unwrap();
    let velvet = &scene[instance.variants[0].material];
    assert_eq!((&*scene.material_variants[0], &*velvet.name), ("Soft", "velvet"));
    assert!(velvet.extensions[0].maps[0].map.is_some());
}
