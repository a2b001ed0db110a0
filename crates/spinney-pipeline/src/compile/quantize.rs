//! Rounds a model's numbers, so that they compress well.
//!
//! Positions stay floats, on a grid whose step is a power of two. Integers would need a scale in
//! each mesh's node, bind matrices and texture transforms, which a game would have to know of.

mod clips;
mod vertices;

use std::collections::{BTreeMap, HashMap};

use glam::{DAffine3, DVec3, Vec3};
use spinney_scene::{Mesh, MeshId, MeshInstance, NodeId, Scene, Track};

/// The step of the grid, about 0.5 mm. It does not grow with the model, so that tiles in
/// separate files round their common vertices alike.
const STEP_METERS: f64 = 1.0 / 2048.0;
/// The grid is finer where the largest mesh, or any mesh, would span fewer steps than these.
const STEPS_IN_LARGEST_MESH: f64 = 2048.0;
const STEPS_IN_ANY_MESH: f64 = 128.0;
/// A quarter of a texel at most, in a texture of 4096 pixels.
const UV_STEP: f64 = 1.0 / 8192.0;

/// Returns how far the clips' rotations may be rounded, in radians.
pub(crate) fn quantize(scene: &mut Scene) -> f32 {
    let scales = largest_scales(scene);
    let mut uses = BTreeMap::<MeshId, Magnification>::new();
    for node in scene.nodes() {
        let Some(instance) = scene[node].mesh() else { continue };
        let most = uses.entry(instance.mesh).or_default();
        most.positions = most.positions.max(mesh_scale(scene, node, instance, &scales));
        most.uvs = most.uvs.max(uv_scale(scene, instance));
    }

    let sizes: HashMap<MeshId, f64> = uses.keys().map(|&id| (id, size(&scene[id]))).collect();
    let meters =
        || uses.iter().map(|(id, it)| sizes[id] * it.positions).filter(|it| it.is_normal());
    let largest = meters().reduce(f64::max).unwrap_or(f64::INFINITY);
    let smallest = meters().fold(f64::INFINITY, f64::min);
    // One step for all meshes, so that no crack opens between pieces or levels.
    let step_meters =
        STEP_METERS.min(largest / STEPS_IN_LARGEST_MESH).min(smallest / STEPS_IN_ANY_MESH);

    let rotation_error_radians = clips::rotation_error_radians(scene, &scales, &sizes);
    for (&id, most) in &uses {
        // A game may show a mesh that the model scales to nothing.
        let scale = if most.positions > 0.0 { most.positions } else { 1.0 };
        let positions = Grid::at_most(Grid::at_most(step_meters).0 / scale);
        let mesh = vertices::quantized(&scene[id], positions, Grid::at_most(UV_STEP / most.uvs));
        scene.replace_mesh(id, mesh);
    }
    // A file of clips alone is played on other models, whose rest pose may differ.
    if !uses.is_empty() {
        clips::drop_idle_channels(scene, &scales, step_meters, rotation_error_radians);
    }
    clips::quantize(scene, &scales, step_meters);
    rotation_error_radians
}

/// The most that any user of a mesh enlarges its numbers.
#[derive(Default)]
struct Magnification {
    positions: f64,
    uvs: f64,
}

/// The whole multiples of a power of two.
#[derive(Debug, Clone, Copy)]
struct Grid(f64);

impl Grid {
    fn at_most(step: f64) -> Self {
        // A scale of 1 that is off by its rounding must not get another grid.
        let step = (1.001 * step).max(f64::from(f32::MIN_POSITIVE)).min(f64::from(f32::MAX));
        const EXPONENT_BITS: u64 = 0x7FF << 52;
        Self(f64::from_bits(step.to_bits() & EXPONENT_BITS))
    }

    fn round(self, value: f32) -> f32 {
        // Adding zero turns -0 into 0.
        ((f64::from(value) / self.0).round() * self.0) as f32 + 0.0
    }

    fn round_all(self, vectors: &mut [Vec3]) {
        vectors.iter_mut().for_each(|vector| *vector = vector.map(|it| self.round(it)));
    }
}

/// The most that each node's space is enlarged in the world, at rest or by a clip.
fn largest_scales(scene: &Scene) -> HashMap<NodeId, f64> {
    let mut animated = HashMap::<NodeId, f32>::new();
    for channel in scene.animations.iter().flat_map(|clip| &clip.channels) {
        if let Track::Scale(keys) = &channel.track {
            let most = animated.entry(channel.node).or_default();
            *most = keys.iter().map(|key| key.abs().max_element()).fold(*most, f32::max);
        }
    }
    let mut scales = HashMap::new();
    for node in scene.nodes() {
        let at_rest = scene[node].transform.scale.abs().max_element();
        let own = at_rest.max(animated.get(&node).copied().unwrap_or(0.0).into());
        scales.insert(node, own * parent_scale(scene, node, &scales));
    }
    scales
}

fn parent_scale(scene: &Scene, node: NodeId, scales: &HashMap<NodeId, f64>) -> f64 {
    scene.parent(node).map_or(1.0, |parent| scales[&parent])
}

fn mesh_scale(
    scene: &Scene,
    node: NodeId,
    instance: &MeshInstance,
    scales: &HashMap<NodeId, f64>,
) -> f64 {
    let Some(skin) = instance.skin else {
        return scales[&node] * instance.offset.scale.abs().max_element();
    };
    let longest_axis = |matrix: DAffine3| {
        DVec3::AXES
            .map(|axis| matrix.transform_vector3(axis).length())
            .into_iter()
            .fold(0.0, f64::max)
    };
    let joints = scene[skin].joints.iter();
    joints
        .filter_map(|joint| Some(scales.get(&joint.node)? * longest_axis(joint.joint_from_mesh)))
        .fold(0.0, f64::max)
}

/// A map that is tiled by its transform needs finer UVs.
fn uv_scale(scene: &Scene, instance: &MeshInstance) -> f64 {
    let variants = instance.variants.iter().map(|variant| variant.material);
    let materials = instance.materials.iter().flatten().copied().chain(variants);
    let maps = materials.flat_map(|material| scene[material].maps());
    maps.map(|map| map.transform.scale.abs().max_element()).fold(1.0, f32::max).into()
}

/// The longest side of the box around a mesh, in its own space.
fn size(mesh: &Mesh) -> f64 {
    let positions = || mesh.primitives.iter().flat_map(|it| &it.vertices().positions).copied();
    let least = positions().fold(Vec3::INFINITY, Vec3::min);
    let most = positions().fold(Vec3::NEG_INFINITY, Vec3::max);
    (most - least).max_element().max(0.0).into()
}
