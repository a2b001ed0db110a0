//! Clips.

use std::collections::HashMap;

use glam::{Quat, Vec3};
use gltf::json::accessor::ComponentType;
use gltf::json::animation::{Interpolation as Mode, Sampler};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index};
use serde_json::{Value as Json, json};
use spinney_scene::{Channel, Interpolation, Track, WarningKind};

use super::Writer;
use super::buffer::Usage;

#[derive(Default, serde::Serialize)]
pub(super) struct Clip {
    name: String,
    channels: Vec<Json>,
    samplers: Vec<Sampler>,
    /// The outputs that hold rotations and no slopes.
    #[serde(skip)]
    pub(super) unit_rotations: Vec<Index<Accessor>>,
}

impl Clip {
    pub(super) fn times(&self) -> impl Iterator<Item = Index<Accessor>> {
        self.samplers.iter().map(|sampler| sampler.input)
    }
}

/// The outputs of a compressed file, by their width and bits. Its JSON is much of its size, so
/// equal outputs share an accessor.
pub(super) type Written = HashMap<(usize, Vec<u32>), Index<Accessor>>;

impl Writer<'_> {
    /// glTF has no empty clips, so those are skipped.
    pub(super) fn write_animations(&mut self) -> Vec<Clip> {
        let mut timelines: HashMap<Vec<u32>, Index<Accessor>> = HashMap::new();
        let mut clips = Vec::new();
        for animation in &self.scene.animations {
            let mut clip = Clip { name: animation.name.clone(), ..Clip::default() };
            for channel in &animation.channels {
                let Some((target, output)) = self.track(&animation.name, channel) else { continue };
                let times = channel.times_seconds.iter();
                let input = *timelines
                    .entry(times.clone().map(|time| time.to_bits()).collect())
                    .or_insert_with(|| self.push_floats(times.map(|&time| [time]), Usage::Time));
                let mode = match (channel.interpolation, &channel.track) {
                    (Interpolation::Step, _) | (_, Track::Visibility(_)) => Mode::Step,
                    (Interpolation::Cubic, _) => Mode::CubicSpline,
                    _ => Mode::Linear,
                };
                if matches!(channel.track, Track::Rotation(_)) && mode != Mode::CubicSpline {
                    clip.unit_rotations.push(output);
                }
                clip.channels.push(json!({ "sampler": clip.samplers.len(), "target": target }));
                let interpolation = Valid(mode);
                let sampler =
                    Sampler { input, output, interpolation, extensions: None, extras: None };
                clip.samplers.push(sampler);
            }
            clips.extend((!clip.channels.is_empty()).then_some(clip));
        }
        clips
    }

    /// The target and values of a channel, unless what it animates is not in the file.
    fn track(&mut self, clip: &str, channel: &Channel) -> Option<(Json, Index<Accessor>)> {
        let node = *self.node_indices.get(channel.node)?;
        let per_key = if channel.interpolation == Interpolation::Cubic { 3 } else { 1 };
        let entries = match &channel.track {
            Track::Translation(values) | Track::Scale(values) => (values.len(), per_key),
            Track::Rotation(values) => (values.len(), per_key),
            Track::Visibility(values) => (values.len(), 1),
            Track::MorphWeights(values) => {
                let targets = self.summaries[self.scene[channel.node].mesh()?.mesh].morph_count;
                (values.len(), Some(targets).filter(|&targets| targets > 0)? * per_key)
            }
            _ => return None,
        };
        if !keys_are_sound(channel, entries) {
            let name = &self.scene[channel.node].name;
            let message = format!("clip {clip:?}: unsound keys of node {name:?} were left out");
            self.warn(WarningKind::Repaired, message);
            return None;
        }

        let mut vectors = |path: &str, values: &[Vec3]| {
            let output = self.push_keys(values.iter().map(Vec3::to_array));
            Some((json!({ "node": node, "path": path }), output))
        };
        match &channel.track {
            Track::Translation(values) => vectors("translation", values),
            Track::Scale(values) => vectors("scale", values),
            Track::Rotation(values) => {
                let rotations = values.iter().enumerate().map(|(entry, &rotation)| {
                    let is_slope = per_key == 3 && entry % 3 != 1;
                    (if is_slope { rotation } else { unit(rotation) }).to_array()
                });
                let output = if per_key == 3 {
                    self.push_floats(rotations, Usage::Other)
                } else {
                    self.push_keys(rotations)
                };
                Some((json!({ "node": node, "path": "rotation" }), output))
            }
            Track::MorphWeights(values) => {
                let holder = *self.mesh_holders.get(channel.node)?;
                let output = self.push_keys(values.iter().map(|&value| [value]));
                Some((json!({ "node": holder, "path": "weights" }), output))
            }
            Track::Visibility(values) => Some(self.visibility(node, values)),
            _ => None,
        }
    }

    fn push_keys<const WIDTH: usize>(
        &mut self,
        values: impl ExactSizeIterator<Item = [f32; WIDTH]> + Clone,
    ) -> Index<Accessor> {
        if self.export.rotation_error_radians.is_none() {
            return self.push_floats(values, Usage::Other);
        }
        let key = (WIDTH, values.clone().flatten().map(f32::to_bits).collect());
        if let Some(&known) = self.keys.get(&key) {
            return known;
        }
        let output = self.push_floats(values, Usage::Other);
        self.keys.insert(key, output);
        output
    }

    fn visibility(&mut self, node: u32, values: &[bool]) -> (Json, Index<Accessor>) {
        let name = self.uses("KHR_node_visibility");
        let pointer = format!("/nodes/{node}/extensions/{name}/visible");
        let extensions = self.root.nodes[node as usize].extensions.get_or_insert_default();
        extensions.others.entry(name).or_insert_with(|| json!({ "visible": true }));
        let target = json!({
            "path": "pointer",
            "extensions": { self.uses("KHR_animation_pointer"): { "pointer": pointer } },
        });
        let bytes = values.iter().map(|&visible| [u8::from(visible)]);
        (target, self.push_integers(bytes, ComponentType::U8, None))
    }
}

fn keys_are_sound(channel: &Channel, (entries, per_key): (usize, usize)) -> bool {
    let times = &channel.times_seconds;
    let fewest = if channel.interpolation == Interpolation::Cubic { 2 } else { 1 };
    times.len() >= fewest
        && entries == times.len() * per_key
        && times.is_sorted_by(|a, b| a < b)
        && times.iter().all(|time| (0.0..f32::INFINITY).contains(time))
}

fn unit(rotation: Quat) -> Quat {
    if (rotation.length_squared() - 1.0).abs() < 1e-6 {
        return rotation;
    }
    Some(rotation.normalize()).filter(|unit| unit.is_finite()).unwrap_or(Quat::IDENTITY)
}
