//! Impostors and bounds, in the products.

use glam::{DQuat, DVec3};
use serde_json::{Value, json};
use spinney_scene::{Content, Mesh, MeshInstance, Node, Primitive, Scene, Topology, Vertices};

use crate::scratch::{Scratch, items};

const IMPOSTOR: &str = "'o3de.default.lod.impostor' = true";

fn built(model: &[u8], settings: &str, keys: &str) -> Scratch {
    let scratch = Scratch::empty();
    scratch.write(
        "spinney.toml",
        format!("content = 'content'\n{settings}\n[[rule]]\nset = {{ {keys} }}"),
    );
    scratch.write("content/a.fbx", model);
    scratch.succeed(&["build"]);
    scratch
}

fn pine() -> Vec<u8> {
    Scratch::sample().read("content/models/nature/pine.fbx")
}

fn meshes(scratch: &Scratch) -> Vec<Value> {
    let prefab = scratch.json("out/a.fbx.prefab.json");
    let components = items(&prefab["entities"]).flat_map(|it| items(&it["components"]));
    components.filter(|it| it["type"] == "mesh").cloned().collect()
}

/// Two upright sails of 1 by 2 m that share a mesh. The second is moved, doubled and turned.
fn sails(triangles: u32) -> Vec<u8> {
    let corners = (0..triangles).flat_map(|_| [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0]]);
    let vertices = Vertices::new(corners.map(Into::into).collect());
    let sail = Primitive::new(Topology::Triangles, vertices, (0..3 * triangles).collect());
    let mut scene = Scene::default();
    let mesh = scene.add_mesh(Mesh::new("sail", vec![sail.unwrap()]));
    let [mut near, mut far] = ["near", "far"].map(Node::new);
    far.transform.translation = DVec3::X * 10.0;
    far.transform.rotation = DQuat::from_rotation_y(std::f64::consts::PI);
    far.transform.scale = DVec3::splat(2.0);
    for node in [&mut near, &mut far] {
        node.content = Content::Mesh(MeshInstance::new(mesh));
    }
    for node in [near, far] {
        scene.add_node(None, node);
    }
    spinney_gltf::Export::new(&scene).to_glb().unwrap().to_bytes()
}

#[test]
fn an_impostor_is_the_last_level_and_has_a_cut_out_material_of_its_own() {
    let keys = format!("{IMPOSTOR}, 'o3de.default.lod.impostor_size' = 64");
    let scratch = built(&pine(), "textures.format = 'bc'", &keys);
    let meshes = meshes(&scratch);
    let [.., before, last] = &meshes[0]["lods"].as_array().unwrap()[..] else { panic!() };
    assert!(last["impostor"] == true && before["impostor"].is_null());
    assert!(last["triangles"].as_u64().unwrap() <= 16 && last["screen_coverage"] == 0.0);
    assert_eq!(before["screen_coverage"], 1.0 / 64.0);

    let model = scratch.json("out/a.fbx.glb");
    let at = |list: &str, index: &Value| &model[list][index.as_u64().unwrap() as usize];
    let cards = &at("meshes", &at("nodes", &last["node"])["mesh"])["primitives"][0];
    let material = at("materials", &cards["material"]);
    assert!(material["alphaMode"] == "MASK" && material["doubleSided"] != true);
    for map in [&material["pbrMetallicRoughness"]["baseColorTexture"], &material["normalTexture"]] {
        let uri = at("images", &at("textures", &map["index"])["source"])["uri"].as_str().unwrap();
        let file = scratch.read(&format!("out/{uri}"));
        let budget = spinney_scene::Budget::new(&Default::default(), 0);
        assert_eq!(
            spinney_texture::decode_levels(&file, &budget).unwrap()[0].dimensions(),
            (64, 64)
        );
    }
}

#[test]
fn copies_of_a_part_share_an_impostor_and_a_part_of_few_triangles_gets_none() {
    let scratch = built(&sails(40), "", IMPOSTOR);
    assert!(meshes(&scratch).iter().all(|mesh| mesh["lods"][1]["impostor"] == true));
    assert_eq!(items(&scratch.json("out/a.fbx.glb")["meshes"]).len(), 2);
    let few = meshes(&built(&sails(12), "", IMPOSTOR));
    assert_eq!(few.iter().map(|mesh| items(&mesh["lods"]).len()).collect::<Vec<_>>(), [1, 1]);
}

#[test]
fn an_impostor_is_the_same_on_any_number_of_threads() {
    let scratch = built(&pine(), "", IMPOSTOR);
    scratch.succeed(&["build", "--jobs", "1", "-o", "alone"]);
    assert!(scratch.products("out") == scratch.products("alone"));
}

#[test]
fn a_part_has_bounds_in_its_own_space_and_the_prefab_around_all_parts() {
    let scratch = built(&sails(1), "", "'o3de.default.tangents' = 'none'");
    let own = json!({ "min": [0.0, 0.0, 0.0], "max": [1.0, 2.0, 0.0] });
    assert_eq!(meshes(&scratch).iter().map(|mesh| &mesh["bounds"]).collect::<Vec<_>>(), [&own; 2]);
    let prefab = spinney_prefab::Prefab::parse(&scratch.read("out/a.fbx.prefab.json")).unwrap();
    let spinney_prefab::Bounds { min, max } = prefab.bounds.unwrap();
    assert!(glam::Vec3::from(min).abs_diff_eq(glam::Vec3::ZERO, 1e-5), "{min:?}");
    assert!(glam::Vec3::from(max).abs_diff_eq([10.0, 4.0, 0.0].into(), 1e-5), "{max:?}");
}
