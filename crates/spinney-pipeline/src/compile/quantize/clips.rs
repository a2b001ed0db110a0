//! Rounds the keys of clips, and drops those that change nothing.

use std::collections::{HashMap, HashSet};
use std::mem::discriminant;

use glam::{Quat, Vec3};
use spinney_scene::{Channel, Interpolation, MeshId, NodeId, Scene, Track};

use super::{Grid, mesh_scale, parent_scale};

/// How far the rounding of one rotation may turn what is below it, and move its farthest point.
const ROTATION_ERROR_RADIANS: f64 = 1.0 / 2048.0;
const ROTATION_ERROR_METERS: f64 = 0.002;
const MORPH_WEIGHTS: Grid = Grid(1.0 / 4096.0);
/// Of a track's smallest scale.
const SCALE_STEP: f64 = 1.0 / 16384.0;

/// The error that suits the node whose rotation moves things farthest.
pub(super) fn rotation_error_radians(
    scene: &Scene,
    scales: &HashMap<NodeId, f64>,
    sizes: &HashMap<MeshId, f64>,
) -> f32 {
    let mut reaches = HashMap::<NodeId, f64>::new();
    let mut extend = |node: NodeId, meters: f64| {
        let reach = reaches.entry(node).or_default();
        *reach = reach.max(meters);
        *reach
    };
    for node in scene.nodes() {
        let Some(instance) = scene[node].mesh() else { continue };
        let primitives = &scene[instance.mesh].primitives;
        let Some(vertex) = primitives.iter().find_map(|it| it.vertices().positions.first()) else {
            continue;
        };
        // No vertex is much farther from this one than the mesh is large.
        let size = sizes[&instance.mesh] * mesh_scale(scene, node, instance, scales);
        let offset = instance.offset.to_affine().transform_point3(vertex.as_dvec3());
        match instance.skin {
            None => _ = extend(node, size + scales[&node] * offset.length()),
            Some(skin) => {
                for joint in scene[skin].joints.iter().filter(|it| scene.contains(it.node)) {
                    let offset = joint.joint_from_mesh.transform_point3(vertex.as_dvec3());
                    extend(joint.node, size.max(scales[&joint.node] * offset.length()));
                }
            }
        }
    }
    for node in scene.nodes().collect::<Vec<_>>().into_iter().rev() {
        let Some(parent) = scene.parent(node) else { continue };
        let distance = scales[&parent] * scene[node].transform.translation.length();
        let own = extend(node, 0.0);
        extend(parent, own + distance);
    }
    let channels = scene.animations.iter().flat_map(|clip| &clip.channels);
    let turned = channels.filter(|channel| matches!(channel.track, Track::Rotation(_)));
    let reach = turned.filter_map(|it| reaches.get(&it.node)).copied().fold(0.0, f64::max);
    ROTATION_ERROR_RADIANS.min(ROTATION_ERROR_METERS / reach) as f32
}

/// Drops the channels of values that no clip moves from their rest. If one clip does, the others
/// keep their channels, which put the value back.
pub(super) fn drop_idle_channels(
    scene: &mut Scene,
    scales: &HashMap<NodeId, f64>,
    step_meters: f64,
    rotation_error_radians: f32,
) {
    let rests = |channel: &Channel| {
        if channel.interpolation == Interpolation::Cubic || !scene.contains(channel.node) {
            return false;
        }
        let rest = &scene[channel.node].transform;
        match &channel.track {
            Track::Translation(keys) => {
                let most = step_meters / 4.0 / parent_scale(scene, channel.node, scales);
                keys.iter().all(|key| key.as_dvec3().abs_diff_eq(rest.translation, most))
            }
            Track::Rotation(keys) => {
                let angle =
                    |key: Quat| 2.0 * (rest.rotation.inverse() * key.as_dquat()).xyz().length();
                keys.iter().all(|&key| angle(key) <= f64::from(rotation_error_radians) / 4.0)
            }
            Track::Scale(keys) => {
                let most = SCALE_STEP / 4.0 * rest.scale.abs().min_element();
                keys.iter().all(|key| key.as_dvec3().abs_diff_eq(rest.scale, most))
            }
            _ => false,
        }
    };
    let target = |channel: &Channel| (channel.node, discriminant(&channel.track));
    let channels = scene.animations.iter().flat_map(|clip| &clip.channels);
    let moved: HashSet<_> = channels.filter(|channel| !rests(channel)).map(target).collect();
    for clip in &mut scene.animations {
        let duration = clip.duration_seconds();
        let is_longest = |channel: &Channel| channel.times_seconds.last() == Some(&duration);
        let (needed, idle): (Vec<_>, Vec<_>) =
            clip.channels.drain(..).partition(|channel| moved.contains(&target(channel)));
        clip.channels = needed;
        if !clip.channels.iter().any(is_longest) {
            clip.channels.extend(idle.into_iter().find(is_longest));
        }
    }
}

pub(super) fn quantize(scene: &mut Scene, scales: &HashMap<NodeId, f64>, step_meters: f64) {
    let mut clips = std::mem::take(&mut scene.animations);
    for clip in &mut clips {
        let duration = clip.duration_seconds();
        let last = clip.channels.iter().position(|it| it.times_seconds.last() == Some(&duration));
        for (number, channel) in clip.channels.iter_mut().enumerate() {
            // A slope's error grows with the time between keys, so curves stay as they are.
            if channel.interpolation == Interpolation::Cubic || !scene.contains(channel.node) {
                continue;
            }
            match &mut channel.track {
                Track::Translation(keys) => {
                    let scale = parent_scale(scene, channel.node, scales);
                    Grid::at_most(step_meters / if scale > 0.0 { scale } else { 1.0 })
                        .round_all(keys);
                }
                Track::Scale(keys) => scale_grid(keys).round_all(keys),
                Track::MorphWeights(keys) => {
                    keys.iter_mut().for_each(|key| *key = MORPH_WEIGHTS.round(*key));
                }
                _ => {}
            }
            // The last key of one channel gives the clip its length.
            if Some(number) != last {
                shorten_if_constant(channel);
            }
        }
    }
    scene.animations = clips;
}

fn scale_grid(keys: &[Vec3]) -> Grid {
    let factors = || keys.iter().flat_map(|key| key.abs().to_array()).filter(|&it| it > 0.0);
    let (least, most) = (factors().fold(f32::MAX, f32::min), factors().fold(0.0, f32::max));
    // A track that shrinks to almost nothing needs no precision there.
    Grid::at_most(SCALE_STEP * f64::from(least.max(most / 256.0)))
}

fn shorten_if_constant(channel: &mut Channel) {
    fn shorten<T: PartialEq>(keys: &mut Vec<T>, count: usize) -> bool {
        let width = keys.len().checked_div(count).unwrap_or(0);
        let is_constant = width > 0 && keys.chunks(width).all(|key| *key == keys[..width]);
        if is_constant {
            keys.truncate(width);
        }
        is_constant
    }
    let count = channel.times_seconds.len();
    let is_constant = match &mut channel.track {
        Track::Translation(keys) | Track::Scale(keys) => shorten(keys, count),
        Track::Rotation(keys) => shorten(keys, count),
        Track::MorphWeights(keys) => shorten(keys, count),
        _ => false,
    };
    if is_constant {
        channel.times_seconds = vec![0.0];
    }
}
