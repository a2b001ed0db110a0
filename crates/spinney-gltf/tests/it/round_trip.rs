use glam::DVec3;
use proptest::prelude::*;
use spinney_gltf::{Export, value_to_json};
use spinney_scene::{Content, LodThresholds, Node, NodeId, Scene, Transform, Value};
use spinney_strategies::{scene, seeded};

use crate::fixture::{Document, glb, paths, read};

/// All of a node that survives exactly. Properties go by their JSON, which has fewer types.
fn summary(scene: &Scene, id: NodeId) -> impl PartialEq + std::fmt::Debug {
    let node = &scene[id];
    let parts = node.mesh().into_iter().flat_map(|instance| {
        scene[instance.mesh].primitives.iter().map(|part| {
            let material = instance.material(part.material_slot).map(|id| &scene[id]);
            (part.vertices(), part.indices(), material)
        })
    });
    let properties = value_to_json(&Value::Map(node.properties.clone()));
    (scene.path(id), node.visible, properties, parts.collect::<Vec<_>>())
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn written_scene_is_read_back(scene in scene()) {
        let again = read(&glb(&scene)).unwrap();
        prop_assert_eq!(again.warnings, []);
        prop_assert_eq!(again.scene.node_count(), scene.node_count());
        for (before, after) in scene.nodes().zip(again.scene.nodes()) {
            prop_assert_eq!(summary(&scene, before), summary(&again.scene, after));
            let [before, after] = [&scene[before], &again.scene[after]].map(|it| it.transform.to_affine());
            prop_assert!(before.abs_diff_eq(after, 1e-5));
        }
    }
}

#[test]
fn everything_else_comes_back_byte_for_byte() {
    let once = glb(&Document::rich().scene(&[]));
    assert_eq!(glb(&read(&once).unwrap().scene), once);
}

#[test]
fn levels_become_a_group_with_the_finest_first() {
    let mut scene = Scene::default();
    let [far, near] = ["far", "near"].map(|name| scene.add_node(None, Node::new(name)));
    let export = Export::new(&scene).levels(near, &[far], &[0.5, 0.1]);
    let again = read(&export.to_glb().unwrap().to_bytes()).unwrap().scene;
    assert_eq!(paths(&again), ["near.levels", "near.levels/near", "near.levels/far"]);
    let Content::LodGroup(group) = &again[again.roots().next().unwrap()].content else { panic!() };
    assert_eq!(group.thresholds, Some(LodThresholds::ScreenFraction(vec![0.5])));
    assert!(again.nodes().all(|id| again[id].properties.is_empty()));
}

#[test]
fn instances_become_children_that_share_the_mesh() {
    let scene = Document::triangle().scene(&[]);
    let places = [DVec3::X, DVec3::Z];
    let copies = places.map(|translation| Transform { translation, ..Transform::IDENTITY });
    let export = Export::new(&scene).instances(scene.find("a").unwrap(), copies);
    let again = read(&export.to_glb().unwrap().to_bytes()).unwrap().scene;
    assert_eq!(paths(&again), ["a", "a/a[0]", "a/a[1]"]);
    assert_eq!(again.meshes().len(), 1);
    assert_eq!(again.world_triangles().iter().map(|it| it[0]).collect::<Vec<_>>(), places);
}
