//! Keeps a small source from taking much memory or time after its import.
//!
//! Each step claims what it is about to make or do, in bytes, wherever one part of a file can
//! multiply another: instances, depth, levels, rules. Work counts as well as memory.

use spinney_scene::{Budget, Channel, Limit, Limits, Mesh, Primitive, Track};

use crate::Diagnostic;

/// A node, a primitive or a material, on its way into a GLB.
pub(crate) const ITEM: usize = 2048;

#[derive(Debug)]
pub(crate) struct SourceBudget(Budget);

impl SourceBudget {
    pub(crate) fn new(limits: &Limits, input_bytes: usize) -> Self {
        Self(Budget::new(limits, input_bytes))
    }

    /// `what` is in the plural.
    pub(crate) fn claim(&self, what: &str, bytes: usize) -> Result<(), Diagnostic> {
        let claimed = self.0.claim(Limit::UnpackedBytes, bytes);
        claimed.map_err(|excess| Diagnostic::error(format!("with its {what}, {excess}")))
    }
}

/// What a GLB says of a mesh again for each set of materials.
pub(crate) fn description_bytes(mesh: &Mesh) -> usize {
    let names: usize = mesh.morph_names.iter().chain([&mesh.name]).map(|it| 32 + it.len()).sum();
    let primitive = |it: &Primitive| ITEM + ITEM / 4 * it.vertices().morphs.len();
    names + mesh.primitives.iter().map(primitive).sum::<usize>()
}

/// A copy of a mesh, and one pass over it.
pub(crate) fn mesh_bytes(mesh: &Mesh) -> usize {
    let primitive = |it: &Primitive| {
        let vertices = it.vertices();
        let sets = vertices.uv_sets.len() + vertices.color_sets.len();
        let vertex = 16 * (2 + sets + vertices.influence_sets.len()) + vertices.morphs.len();
        let offsets: usize = vertices.morphs.iter().map(|morph| morph.vertices.len()).sum();
        vertices.positions.len().saturating_mul(vertex) + 16 * offsets + 8 * it.indices().len()
    };
    mesh.primitives.iter().map(primitive).fold(description_bytes(mesh), usize::saturating_add)
}

pub(crate) fn channel_bytes(channel: &Channel) -> usize {
    let values = match &channel.track {
        Track::MorphWeights(weights) => 4 * weights.len(),
        _ => 16 * channel.times_seconds.len(),
    };
    ITEM / 2 + values
}
