use std::f32::consts::TAU;

use glam::{DQuat, DVec3, Vec3, Vec4};
use spinney_scene::{
    Budget, Content, Limits, Material, MeshInstance, Node, Primitive, Topology, Transform, Vertices,
};

use super::*;

/// A cone of radius 1 from a height of 1 to 4, in a node with this transform.
fn baked_cone(transform: Transform, material: Material) -> Impostor {
    let local_from_world = transform.to_affine().inverse();
    let rim = |step: u32| {
        Vec3::new((TAU * step as f32 / 32.0).cos(), 1.0, (TAU * step as f32 / 32.0).sin())
    };
    let corners = (0..32).flat_map(|step| [rim(step), 4.0 * Vec3::Y, rim(step + 1)]);
    let corners = corners.map(|it| local_from_world.transform_point3(it.as_dvec3()).as_vec3());
    let cone =
        Primitive::new(Topology::Triangles, Vertices::new(corners.collect()), (0..96).collect());

    let (mut scene, mut node) = (Scene::default(), Node::new("cone"));
    let material = scene.add_material(material);
    let mut instance = MeshInstance::new(scene.add_mesh(Mesh::new("cone", vec![cone.unwrap()])));
    instance.materials = vec![Some(material)];
    (node.content, node.transform) = (Content::Mesh(instance), transform);
    let node = scene.add_node(None, node);
    let paints = Paints::of(scene.clone(), &[material], &Budget::new(&Limits::default(), 0));
    bake(&scene, &paints, &Request { anchor: node, nodes: &[node], size: 256, turn: 0.0 }).unwrap()
}

/// The texel that a card shows at a point in its plane.
fn texel(impostor: &Impostor, picture: &[u8], card: usize, point: Vec3) -> [u8; 4] {
    let vertices = impostor.mesh.primitives[0].vertices();
    let (corners, uvs) = (&vertices.positions[4 * card..], &vertices.uv_sets[0][4 * card..]);
    let along = |to: usize| {
        let edge = corners[to] - corners[0];
        (uvs[to] - uvs[0]) * (point - corners[0]).dot(edge) / edge.length_squared()
    };
    let place = ((uvs[0] + along(1) + along(2)) * 256.0).as_uvec2();
    image::load_from_memory(picture).unwrap().into_rgba8()[(place.x, place.y)].0
}

#[test]
fn a_card_shows_the_outline_the_color_and_the_normals() {
    let mut green = Material::new("green");
    (green.base_color, green.roughness) = (Vec4::new(0.0, 0.5, 0.0, 1.0), 0.75);
    let impostor = baked_cone(Transform::default(), green);
    let color = |x: f32, y: f32| texel(&impostor, &impostor.color, 0, Vec3::new(x, y, 0.0));
    // Outside the outline the color goes on, so that filtering adds no dark fringe.
    assert_eq!([color(0.4, 2.5), color(0.6, 2.5)], [[0, 188, 0, 255], [0, 188, 0, 0]]);
    assert_eq!(impostor.roughness, 0.75);
    let normal = |x: f32| texel(&impostor, &impostor.normals, 0, Vec3::new(x, 1.5, 0.0));
    let (left, right) = (normal(-0.6), normal(0.6));
    assert!(left[0] < 60 && right[0] > 195 && right[1] > 160, "{left:?}, {right:?}");
}

#[test]
fn the_flat_card_lies_where_the_subject_is_widest() {
    let impostor = baked_cone(Transform::default(), Material::new("plain"));
    let flat = &impostor.mesh.primitives[0].vertices().positions[24..];
    assert!(
        flat.len() == 4 && flat.iter().all(|corner| (1.0..1.1).contains(&corner.y)),
        "{flat:?}"
    );
}

#[test]
fn cards_stand_upright_and_face_their_normals_under_a_turned_and_mirrored_node() {
    let turned = Transform {
        rotation: DQuat::from_rotation_x(1.0),
        scale: DVec3::new(-2.0, 2.0, 2.0),
        ..Transform::default()
    };
    let [plain, other] =
        [Transform::default(), turned].map(|it| baked_cone(it, Material::new("plain")));
    let (plain, other) = (&plain.mesh.primitives[0], &other.mesh.primitives[0]);
    for (expected, local) in plain.vertices().positions.iter().zip(&other.vertices().positions) {
        let found = turned.to_affine().transform_point3(local.as_dvec3()).as_vec3();
        assert!(found.abs_diff_eq(*expected, 0.01), "{found}, not {expected}");
    }
    for triangle in other.triangles() {
        let [a, b, c] = triangle.map(|at| other.vertices().positions[at as usize]);
        assert!((b - a).cross(c - a).dot(other.vertices().normals[triangle[0] as usize]) > 0.0);
    }
}
