use glam::{DAffine3, Quat, Vec3};

use crate::NodeId;

/// The joints that deform a mesh.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Skin {
    /// A name for people.
    pub name: String,
    /// What a vertex's joint numbers refer to. No node is listed twice.
    pub joints: Vec<Joint>,
}

/// One joint of a [`Skin`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Joint {
    /// The node that moves it.
    pub node: NodeId,
    /// The inverse bind matrix.
    pub joint_from_mesh: DAffine3,
}

/// A clip, which starts at time 0.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Animation {
    /// The name of the take.
    pub name: String,
    /// At most one for each node and kind of track.
    pub channels: Vec<Channel>,
}

impl Animation {
    /// The time of the last key.
    pub fn duration_seconds(&self) -> f32 {
        let ends = self.channels.iter().filter_map(|channel| channel.times_seconds.last());
        ends.copied().fold(0.0, f32::max)
    }
}

/// The keys of one animated value. Before the first key and after the last, the value holds.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Channel {
    /// The node that it changes.
    pub node: NodeId,
    /// What happens between keys.
    pub interpolation: Interpolation,
    /// Strictly rising, and not negative.
    pub times_seconds: Vec<f32>,
    /// The values, in the order of the times.
    pub track: Track,
}

impl Channel {
    /// A channel of these keys.
    pub fn new(
        node: NodeId,
        interpolation: Interpolation,
        times_seconds: Vec<f32>,
        track: Track,
    ) -> Self {
        Self { node, interpolation, times_seconds, track }
    }
}

/// What happens between the keys of a [`Channel`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Interpolation {
    /// A value holds until the next key.
    Step,
    /// A straight line, or for rotations the shortest arc.
    Linear,
    /// A Hermite curve. Each key has three entries: slope in, value, slope out.
    Cubic,
}

/// The values of a [`Channel`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Track {
    /// The node's translation.
    Translation(Vec<Vec3>),
    /// The node's rotation.
    Rotation(Vec<Quat>),
    /// The node's scale.
    Scale(Vec<Vec3>),
    /// The weights of the node's mesh: an entry is one number for each morph target.
    MorphWeights(Vec<f32>),
    /// Whether the node is visible. It always steps.
    Visibility(Vec<bool>),
}
