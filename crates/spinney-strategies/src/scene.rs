use glam::{DQuat, DVec3, Vec2, Vec3};
use proptest::array::uniform3;
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::Index;
use spinney_scene::{
    Content, Material, Mesh, MeshInstance, Node, Primitive, PropertyMap, Scene, Topology,
    Transform, Value, Vertices,
};

/// A string, switch, finite number or vector.
pub fn property_value() -> impl Strategy<Value = Value> {
    prop_oneof![
        "\\PC{0,12}".prop_map(Value::String),
        any::<bool>().prop_map(Value::Bool),
        any::<u32>().prop_map(Value::U32),
        any::<i64>().prop_map(Value::I64),
        (-1e6_f32..1e6).prop_map(Value::F32),
        (-1e12..1e12).prop_map(Value::F64),
        vec(-1e3..1e3, 2..=4).prop_map(Value::Vector),
    ]
}

/// Up to four properties, whose keys mean nothing to spinney.
pub fn property_map() -> impl Strategy<Value = PropertyMap> {
    vec(("[a-n_]{1,8}", property_value()), 0..=4).prop_map(PropertyMap::from_iter)
}

/// A transform within ten meters, whose scale may be uneven or mirrored but is never flat.
pub fn transform() -> impl Strategy<Value = Transform> {
    let factor = prop_oneof![4 => Just(1.0), 3 => 0.25..4.0, 1 => -4.0..-0.25];
    (uniform3(-10.0..10.0), uniform3(-3.0..3.0), uniform3(factor)).prop_map(
        |(translation, turn, scale)| Transform {
            translation: translation.into(),
            rotation: DQuat::from_scaled_axis(DVec3::from(turn)),
            scale: scale.into(),
        },
    )
}

/// A mesh of one or two primitives, each a few triangles with normals and UVs.
pub fn mesh() -> impl Strategy<Value = Mesh> {
    let primitive = vec(uniform3(-2.0_f32..2.0), 3..8).prop_map(|points| {
        let indices = (2..points.len() as u32).flat_map(|last| [0, last - 1, last]).collect();
        let mut vertices = Vertices::new(points.iter().copied().map(Vec3::from).collect());
        vertices.normals = vertices.positions.iter().map(|p| p.normalize_or(Vec3::Y)).collect();
        vertices.uv_sets = vec![points.iter().map(|&[u, v, _]| Vec2::new(u, v)).collect()];
        Primitive::new(Topology::Triangles, vertices, indices).expect("a fan stays in range")
    });
    ("[a-z]{1,6}", vec(primitive, 1..=2)).prop_map(|(name, mut primitives)| {
        (0..).zip(&mut primitives).for_each(|(slot, primitive)| primitive.material_slot = slot);
        Mesh::new(name, primitives)
    })
}

/// Up to a dozen nodes with properties, some of them hidden, that share a few meshes and materials.
pub fn scene() -> impl Strategy<Value = Scene> {
    let place = || option::of(any::<Index>());
    let instance = option::of((any::<Index>(), vec(place(), 0..=2)));
    let node = (
        "[A-Za-z]{0,6}",
        place(),
        transform(),
        prop::bool::weighted(0.9),
        property_map(),
        instance,
    );
    (vec(mesh(), 1..=3), vec("[a-z]{1,6}", 1..=3), vec(node, 0..=12)).prop_map(
        |(meshes, materials, nodes)| {
            let mut scene = Scene::default();
            let meshes: Vec<_> = meshes.into_iter().map(|mesh| scene.add_mesh(mesh)).collect();
            let materials: Vec<_> =
                materials.into_iter().map(|name| scene.add_material(Material::new(name))).collect();
            let mut added = Vec::new();
            for (name, parent, transform, visible, properties, instance) in nodes {
                let mut node = Node::new(name);
                (node.transform, node.visible, node.properties) = (transform, visible, properties);
                if let Some((mesh, slots)) = instance {
                    let mut instance = MeshInstance::new(*mesh.get(&meshes));
                    instance.materials =
                        slots.iter().map(|slot| slot.map(|slot| *slot.get(&materials))).collect();
                    node.content = Content::Mesh(instance);
                }
                let parent = parent.filter(|_| !added.is_empty()).map(|at| *at.get(&added));
                added.push(scene.add_node(parent, node));
            }
            scene
        },
    )
}
