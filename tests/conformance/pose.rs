//! Plays spinney's scene as a glTF viewer would: samples channels, morphs, then skins.

use std::collections::HashMap;

use glam::{DAffine3, DVec3, Quat, Vec3};
use spinney_scene::{
    Animation, Channel, Interpolation, MeshInstance, NodeId, Scene, Track, Vertices,
};

use crate::view::{Corner, Face, View, world_normal};

pub(crate) fn during(scene: &Scene, clip: Option<&Animation>, seconds: f64) -> View {
    let mut scene = scene.clone();
    for channel in clip.iter().flat_map(|clip| &clip.channels) {
        apply(&mut scene, channel, seconds);
    }
    at_rest(&scene)
}

pub(crate) fn at_rest(scene: &Scene) -> View {
    let worlds: HashMap<NodeId, DAffine3> = scene.world_transforms().collect();
    let mut view = View::default();
    for id in scene.nodes().filter(|&id| !scene[id].helper) {
        let node = &scene[id];
        view.nodes.entry(node.name.clone()).or_default().push(worlds[&id]);
        if let Some(instance) = node.mesh() {
            let faces = faces(scene, instance, worlds[&id], &worlds);
            view.surfaces.entry(node.name.clone()).or_default().faces.extend(faces);
        }
    }
    view
}

fn apply(scene: &mut Scene, channel: &Channel, seconds: f64) {
    let Some(last) = channel.times_seconds.len().checked_sub(1) else { return };
    let time = |key: usize| f64::from(channel.times_seconds[key]);
    let passed = channel.times_seconds.partition_point(|&time| time <= seconds as f32);
    let (from, to) = (passed.saturating_sub(1), passed.min(last));
    let share = match channel.interpolation {
        Interpolation::Linear if from != to => {
            ((seconds - time(from)) / (time(to) - time(from))) as f32
        }
        Interpolation::Linear | Interpolation::Step => 0.0,
        other => panic!("the FBX importer bakes its curves, but gave {other:?} keys"),
    };
    let line = |keys: &[Vec3]| keys[from].lerp(keys[to], share).as_dvec3();
    let arc = |keys: &[Quat]| {
        keys[from].as_dquat().normalize().slerp(keys[to].as_dquat().normalize(), share.into())
    };
    let node = &mut scene[channel.node];
    match (&channel.track, &mut node.content) {
        (Track::Translation(keys), _) => node.transform.translation = line(keys),
        (Track::Rotation(keys), _) => node.transform.rotation = arc(keys),
        (Track::Scale(keys), _) => node.transform.scale = line(keys),
        (Track::MorphWeights(keys), spinney_scene::Content::Mesh(instance)) => {
            let targets = keys.len() / (last + 1);
            let pairs = keys[from * targets..][..targets].iter().zip(&keys[to * targets..]);
            instance.morph_weights = pairs.map(|(a, b)| a + (b - a) * share).collect();
        }
        _ => {}
    }
}

fn faces(
    scene: &Scene,
    instance: &MeshInstance,
    world_from_node: DAffine3,
    worlds: &HashMap<NodeId, DAffine3>,
) -> Vec<Face> {
    let joints = instance.skin.iter().flat_map(|&skin| &scene[skin].joints);
    let joints: Vec<_> = joints.map(|joint| worlds[&joint.node] * joint.joint_from_mesh).collect();
    let world = world_from_node * instance.offset.to_affine();
    let is_mirrored = joints.is_empty() && world.matrix3.determinant() < 0.0;
    let mut faces = Vec::new();
    for primitive in &scene[instance.mesh].primitives {
        let vertices = primitive.vertices();
        let mut positions = morphed(vertices, &instance.morph_weights);
        for (vertex, position) in positions.iter_mut().enumerate() {
            *position = if joints.is_empty() {
                world.transform_point3(*position)
            } else {
                let sets = vertices.influence_sets.iter().map(|set| set[vertex]);
                (sets.flat_map(|set| set.joints.into_iter().zip(set.weights)))
                    .map(|(joint, weight)| {
                        joints[usize::from(joint)].transform_point3(*position) * f64::from(weight)
                    })
                    .sum()
            };
        }
        let corner = |vertex: usize| Corner {
            position: positions[vertex],
            normal: vertices
                .normals
                .get(vertex)
                .and_then(|normal| world_normal(&world, normal.as_dvec3())),
            uv: vertices.uv_sets.first().map(|set| set[vertex].as_dvec2()),
        };
        let material = instance.material(primitive.material_slot).map(|id| &scene[id].name);
        faces.extend(primitive.triangles().iter().map(|&[a, b, c]| {
            let order = if is_mirrored { [c, b, a] } else { [a, b, c] };
            Face {
                corners: order.map(|vertex| corner(vertex as usize)).into(),
                material: material.cloned(),
            }
        }));
    }
    faces
}

fn morphed(vertices: &Vertices, weights: &[f32]) -> Vec<DVec3> {
    let mut positions: Vec<_> = vertices.positions.iter().map(|point| point.as_dvec3()).collect();
    for (morph, &weight) in vertices.morphs.iter().zip(weights) {
        for (&vertex, offset) in morph.vertices.iter().zip(&morph.positions) {
            positions[vertex as usize] += offset.as_dvec3() * f64::from(weight);
        }
    }
    positions
}
