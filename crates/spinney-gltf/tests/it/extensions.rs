//! What extensions and names come through a reading and a writing.

use serde_json::{Value as Json, json};
use spinney_scene::{MapUsage, Scene};

use crate::fixture::{Document, glb, read};

fn written(scene: &Scene) -> Json {
    let bytes = glb(scene);
    let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    serde_json::from_slice(&bytes[20..20 + length]).unwrap()
}

#[test]
fn no_ratified_extension_is_refused() {
    let names = "KHR_animation_pointer KHR_draco_mesh_compression KHR_gaussian_splatting KHR_interactivity
        KHR_lights_punctual KHR_materials_anisotropy KHR_materials_clearcoat KHR_materials_dispersion
        KHR_materials_diffuse_transmission KHR_materials_emissive_strength KHR_materials_ior
        KHR_materials_iridescence KHR_materials_pbrSpecularGlossiness KHR_materials_sheen
        KHR_materials_specular KHR_materials_transmission KHR_materials_unlit KHR_materials_variants
        KHR_materials_volume KHR_mesh_quantization KHR_meshopt_compression KHR_node_hoverability
        KHR_node_selectability KHR_node_visibility KHR_texture_basisu KHR_texture_transform KHR_xmp
        KHR_xmp_json_ld EXT_mesh_gpu_instancing EXT_meshopt_compression EXT_texture_webp";
    (Document::triangle().with("extensionsRequired", names.split_whitespace().collect()))
        .with("extensions/KHR_interactivity", json!({}))
        .scene(&["extension KHR_interactivity was left out"]);
}

#[test]
fn an_effect_keeps_its_numbers_and_says_what_its_textures_hold() {
    let coat = json!({ "clearcoatFactor": 2, "clearcoatTexture": { "index": 0, "texCoord": 1 }, "clearcoatNormalTexture": { "index": 0, "scale": 0.5 } });
    let sheen =
        json!({ "sheenColorFactor": [0.5, 0.25, 1.0], "sheenColorTexture": { "index": 0 } });
    let effects = json!({ "KHR_materials_clearcoat": coat, "KHR_materials_sheen": sheen });
    let scene = Document::rich().with("materials/0/extensions", effects).scene(&[]);
    let maps = scene.materials().next().unwrap().1.extensions.iter().flat_map(|it| &it.maps);
    assert_eq!(
        maps.map(|it| it.usage).collect::<Vec<_>>(),
        [MapUsage::Normals, MapUsage::Data, MapUsage::Color]
    );
    let json = written(&scene);
    let kept = &json["materials"][0]["extensions"];
    assert_eq!(kept["KHR_materials_clearcoat"]["clearcoatFactor"], 1.0);
    assert_eq!(kept["KHR_materials_clearcoat"]["clearcoatNormalTexture"]["scale"], 0.5);
    assert_eq!(kept["KHR_materials_sheen"]["sheenColorFactor"], sheen["sheenColorFactor"]);
    assert!(json["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_1"].is_number());
}

#[test]
fn variants_survive_a_graft_and_a_round_trip() {
    let mappings = json!([{ "material": 0, "variants": [1] }, { "material": 1, "variants": [0] }]);
    let source = (Document::triangle().with_part("material", json!(1)))
        .with("materials", json!([{ "name": "red" }, { "name": "blue" }]))
        .with(
            "extensions/KHR_materials_variants/variants",
            json!([{ "name": "Sea" }, { "name": "Fire" }]),
        )
        .with_part("extensions/KHR_materials_variants/mappings", mappings)
        .scene(&[]);
    let mut scene = Scene::default();
    scene.material_variants.push("Fire".into());
    scene.graft(None, &source);
    let scene = read(&glb(&scene)).unwrap().scene;
    let variants = &scene[scene.find("a").unwrap()].mesh().unwrap().variants;
    let names = variants
        .iter()
        .map(|it| (&*scene.material_variants[it.variant], &*scene[it.material].name));
    assert_eq!(names.collect::<Vec<_>>(), [("Sea", "blue"), ("Fire", "red")]);
}

#[test]
fn credits_and_names_survive() {
    let xmp = json!({ "packets": [{ "dc:title": "a" }, { "dc:rights": "CC BY" }] });
    let it = (Document::rich().with("asset/copyright", json!("Example Studio")))
        .with("asset/extensions/KHR_xmp_json_ld/packet", json!(1))
        .with("extensions/KHR_xmp_json_ld", xmp.clone())
        .with("scenes/0/name", json!("Yard"))
        .with("cameras/0/name", json!("Wide"));
    let json = written(&it.scene(&[]));
    assert_eq!(json["asset"]["copyright"], "Example Studio");
    assert_eq!(json["asset"]["extensions"]["KHR_xmp_json_ld"]["packet"], 1);
    assert_eq!(json["extensions"]["KHR_xmp_json_ld"], xmp);
    assert_eq!([&json["scenes"][0]["name"], &json["cameras"][0]["name"]], ["Yard", "Wide"]);
}

#[test]
fn every_min_filter_survives_and_tells_of_its_mipmaps() {
    for code in [9728, 9729, 9984, 9985, 9986, 9987] {
        let scene = Document::rich().with("samplers/0/minFilter", json!(code)).scene(&[]);
        let map = scene.materials().next().unwrap().1.metallic_map.unwrap();
        assert_eq!(map.uses_mipmaps(), code > 9729);
        assert_eq!(written(&scene)["samplers"][0]["minFilter"], code);
    }
}

#[test]
fn morph_tangents_survive() {
    let mut it = Document::rich();
    let offsets = json!(it.sparse(3, 0, [0., 0.5, 0.]));
    let scene = read(&glb(&it.with_part("targets/0/TANGENT", offsets).scene(&[]))).unwrap().scene;
    let morph = &scene.meshes().next().unwrap().1.primitives[0].vertices().morphs[0];
    assert_eq!(morph.vertices, [0, 2]);
    assert_eq!(morph.tangents, [[0., 0.5, 0.].into(), glam::Vec3::ZERO]);
}

#[test]
fn specular_gold_becomes_a_metal_of_its_color() {
    let gold = json!({ "diffuseFactor": [0, 0, 0, 1], "specularFactor": [1, 0.77, 0.34], "glossinessFactor": 0.75 });
    let material = json!({ "extensions": { "KHR_materials_pbrSpecularGlossiness": gold } });
    let scene = Document::triangle().with("materials", json!([material])).scene(&[]);
    let material = scene.materials().next().unwrap().1;
    assert!(material.base_color.abs_diff_eq([1., 0.77, 0.34, 1.].into(), 1e-3));
    assert!(material.metallic > 0.999 && material.roughness == 0.25);
}
