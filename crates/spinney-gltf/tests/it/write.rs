use glam::{DVec3, Vec3, Vec4};
use proptest::prelude::*;
use serde_json::{Value as Json, json};
use spinney_gltf::{Export, Glb};
use spinney_scene::{
    ColorUse, Content, Image, Material, Mesh, MeshInstance, Node, NodeId, Primitive, Scene,
    TextureMap, Topology, Transform, Vertices,
};
use spinney_strategies::{scene, seeded};

fn document(glb: &Glb) -> Json {
    serde_json::from_slice(&gltf::Glb::from_slice(&glb.to_bytes()).unwrap().json).unwrap()
}

fn written(scene: &Scene) -> Json {
    document(&Export::new(scene).to_glb().unwrap())
}

fn triangle(change: impl FnOnce(&mut Vertices)) -> (Scene, NodeId) {
    let mut vertices = Vertices::new(vec![Vec3::X, Vec3::Y, Vec3::Z]);
    change(&mut vertices);
    let primitive = Primitive::new(Topology::Triangles, vertices, vec![0, 1, 2]).unwrap();
    let mut scene = Scene::default();
    let mut node = Node::new("a");
    node.content =
        Content::Mesh(MeshInstance::new(scene.add_mesh(Mesh::new("m", vec![primitive]))));
    let id = scene.add_node(None, node);
    (scene, id)
}

fn instance(scene: &mut Scene, id: NodeId) -> &mut MeshInstance {
    let Content::Mesh(instance) = &mut scene[id].content else { panic!("not a mesh") };
    instance
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn gltf_crate_accepts_the_file_and_finds_every_node(scene in scene()) {
        prop_assume!(scene.node_count() > 0);
        let glb = Export::new(&scene).to_glb().unwrap();
        let read = gltf::Gltf::from_slice(&glb.to_bytes()).unwrap();
        for id in scene.nodes() {
            let node = read.nodes().nth(glb.node_index(id).unwrap()).unwrap();
            prop_assert_eq!(node.name(), Some(scene[id].name.as_str()));
            prop_assert_eq!(node.children().len(), scene.children(id).count());
            prop_assert_eq!(node.mesh().is_some(), scene[id].mesh().is_some());
        }
    }

    #[test]
    fn bytes_do_not_depend_on_the_arena(scene in scene()) {
        let mut shuffled = Scene::default();
        let doomed: Vec<_> = (0..5).map(|_| shuffled.add_node(None, Node::new("x"))).collect();
        doomed.into_iter().for_each(|id| shuffled.remove_node(id));
        shuffled.graft(None, &scene);
        let bytes = |scene| Export::new(scene).to_glb().unwrap().to_bytes();
        prop_assert_eq!(bytes(&scene), bytes(&shuffled));
    }
}

#[test]
fn empty_scene_has_no_empty_arrays() {
    let expected = json!({ "asset": { "generator": "spinney", "version": "2.0" }, "scene": 0, "scenes": [{}] });
    assert_eq!(written(&Scene::default()), expected);
}

#[test]
fn coarser_levels_leave_the_scene() {
    let mut scene = Scene::default();
    let [near, far] = ["near", "far"].map(|name| scene.add_node(None, Node::new(name)));
    let document =
        document(&Export::new(&scene).levels(near, &[far], &[0.5, 0.1]).to_glb().unwrap());
    assert_eq!(document["scenes"][0]["nodes"], json!([0]));
    assert_eq!(document["nodes"][0]["extensions"], json!({ "MSFT_lod": { "ids": [1] } }));
    assert_eq!(document["nodes"][0]["extras"], json!({ "MSFT_screencoverage": [0.5, 0.1] }));
    assert_eq!(document["extensionsUsed"], json!(["MSFT_lod"]));
}

#[test]
fn lod_group_keeps_its_thresholds() {
    let nodes = |thresholds| {
        let mut scene = Scene::default();
        let (mut node, mut group) = (Node::new("group"), spinney_scene::LodGroup::default());
        group.thresholds = Some(thresholds);
        node.content = Content::LodGroup(group);
        let group = scene.add_node(None, node);
        let _ = ["near", "far"].map(|name| scene.add_node(Some(group), Node::new(name)));
        document(&Export::new(&scene).lod_groups().to_glb().unwrap())["nodes"].clone()
    };
    let by_size = nodes(spinney_scene::LodThresholds::ScreenFraction(vec![0.64]));
    assert_eq!(
        (&by_size[0]["children"], &by_size[1]["extras"]["MSFT_screencoverage"]),
        (&json!([1]), &json!([0.64, 0.0]))
    );
    let by_distance = nodes(spinney_scene::LodThresholds::DistanceMeters(vec![4.5]));
    assert_eq!(by_distance[0]["extras"], json!({ "lod_distances_meters": [4.5] }));
}

#[test]
fn skin_without_weights_is_reported() {
    let (mut scene, id) = triangle(|_| {});
    instance(&mut scene, id).skin = Some(scene.add_skin(Default::default()));
    let glb = Export::new(&scene).to_glb().unwrap();
    assert_eq!(
        glb.warnings()[0].message,
        "mesh \"m\" lacks joint weights, so its skin was left out"
    );
}

#[test]
fn offset_goes_on_a_helper_child() {
    let (mut scene, id) = triangle(|_| {});
    instance(&mut scene, id).offset = Transform { translation: DVec3::Y, ..Transform::IDENTITY };
    let expected = json!([
        { "name": "a", "children": [1] },
        { "name": "a.mesh", "mesh": 0, "translation": [0.0, 1.0, 0.0] },
    ]);
    assert_eq!(written(&scene)["nodes"], expected);
}

#[test]
fn colors_that_are_data_tint_nothing() {
    let (mut scene, id) =
        triangle(|vertices| vertices.color_sets = vec![vec![Vec4::splat(2.0); 3]]);
    let mesh = instance(&mut scene, id).mesh;
    scene[mesh].color_use = ColorUse::Data;
    let attributes = &written(&scene)["meshes"][0]["primitives"][0]["attributes"];
    assert_eq!(*attributes, json!({ "POSITION": 0, "_COLOR_0": 1 }));
}

#[test]
fn non_finite_numbers_are_replaced_and_reported() {
    let (mut scene, id) = triangle(|vertices| vertices.positions[0].x = f32::NAN);
    scene[id].transform.scale.x = f64::INFINITY;
    let glb = Export::new(&scene).to_glb().unwrap();
    assert_eq!(document(&glb)["accessors"][0]["max"], json!([0.0, 1.0, 1.0]));
    assert_eq!(glb.warnings()[0].message, "2 infinite or NaN values were replaced");
}

#[test]
fn texture_replaces_the_color_only_while_it_is_at_hand() {
    let (mut scene, id) = triangle(|_| {});
    let image = scene.add_image(Image::default());
    let mut material = Material::new("paint");
    material.base_color = Vec4::new(0.5, 0.0, 0.0, 1.0);
    material.base_color_map.insert(TextureMap::new(image)).factor = Some(Vec3::ONE);
    instance(&mut scene, id).materials = vec![Some(scene.add_material(material))];
    let color = |document: &Json| {
        document["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"].clone()
    };
    assert_eq!(color(&written(&scene)), json!([0.5, 0.0, 0.0, 1.0]));

    scene[image].data = Some(b"\x89PNG".as_slice().into());
    let document = written(&scene);
    assert_eq!(color(&document), json!([1.0, 1.0, 1.0, 1.0]));
    assert!(document["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_0"].is_number());
}
