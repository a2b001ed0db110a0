//! Poses a scene as a glTF viewer would.

use glam::{DQuat, DVec3};
use spinney_scene::{Content, Interpolation, Scene, Track};

/// The scene at a time of its first clip.
pub(crate) fn at(scene: &Scene, seconds: f32) -> Scene {
    let mut posed = scene.clone();
    for channel in &scene.animations[0].channels {
        let times = &channel.times_seconds;
        assert!(times[0] >= 0.0 && times.is_sorted_by(|a, b| a < b), "{times:?}");
        let a = times.partition_point(|&time| time <= seconds).saturating_sub(1);
        let b = (a + 1).min(times.len() - 1);
        let holds = a == b || channel.interpolation == Interpolation::Step;
        let t = if holds {
            0.0
        } else {
            f64::from(seconds - times[a]) / f64::from(times[b] - times[a])
        };
        let node = &mut posed[channel.node];
        match (&channel.track, &mut node.content) {
            (Track::Translation(keys), _) => {
                node.transform.translation = DVec3::lerp(keys[a].into(), keys[b].into(), t)
            }
            (Track::Scale(keys), _) => {
                node.transform.scale = DVec3::lerp(keys[a].into(), keys[b].into(), t)
            }
            (Track::Rotation(keys), _) => {
                node.transform.rotation =
                    DQuat::slerp(keys[a].as_dquat(), keys[b].as_dquat(), t).normalize()
            }
            (Track::Visibility(keys), _) => node.visible = keys[a],
            (Track::MorphWeights(keys), Content::Mesh(instance)) => {
                let width = keys.len() / times.len();
                let mix = |i: usize| {
                    keys[a * width + i] * (1.0 - t as f32) + keys[b * width + i] * t as f32
                };
                instance.morph_weights = (0..width).map(mix).collect();
            }
            _ => panic!("unexpected track"),
        }
    }
    posed
}

/// The vertices of the mesh at `path`, morphed and skinned, in world space.
pub(crate) fn vertices(scene: &Scene, path: &str) -> Vec<DVec3> {
    let node = scene.find(path).unwrap();
    let instance = scene[node].mesh().unwrap();
    let vertices = scene[instance.mesh].primitives[0].vertices();
    let mut positions = vertices.positions.clone();
    for (morph, &weight) in vertices.morphs.iter().zip(&instance.morph_weights) {
        for (&vertex, &offset) in morph.vertices.iter().zip(&morph.positions) {
            positions[vertex as usize] += offset * weight;
        }
    }
    let place = |(vertex, position): (usize, DVec3)| {
        let Some(skin) = instance.skin else {
            return (scene.world_from_local(node) * instance.offset.to_affine())
                .transform_point3(position);
        };
        (vertices.influence_sets.iter())
            .flat_map(|set| set[vertex].joints.into_iter().zip(set[vertex].weights))
            .map(|(joint, weight)| {
                let joint = scene[skin].joints[usize::from(joint)];
                (scene.world_from_local(joint.node) * joint.joint_from_mesh)
                    .transform_point3(position)
                    * f64::from(weight)
            })
            .sum()
    };
    positions.into_iter().map(DVec3::from).enumerate().map(place).collect()
}
