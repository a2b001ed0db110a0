//! Gives a drawn mesh its final vertices: colors, joint weights, tangents and order.

use std::borrow::Cow;
use std::num::NonZeroUsize;

use spinney_mesh::{Reindexed, TangentPart};
use spinney_scene::{ColorUse, Influences, Mesh, Primitive, Topology, Vertices};
use spinney_udp::{Tangents, VertexColors};

/// What the rules ask of a mesh's vertices.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Treatment {
    pub(crate) colors: Option<VertexColors>,
    pub(crate) tangents: Option<Tangents>,
    pub(crate) max_influences: Option<NonZeroUsize>,
}

impl Treatment {
    /// The treated mesh, and warnings. `normal_map` gives the UV set of a slot's normal map.
    pub(crate) fn apply(
        self,
        mesh: &Mesh,
        normal_map: impl Fn(usize) -> Option<usize>,
    ) -> (Mesh, Vec<String>) {
        let mut warnings = Vec::new();
        let mut primitives = Vec::new();
        let generated = self.generate_tangents(mesh, &normal_map);
        for (primitive, generated) in mesh.primitives.iter().zip(generated) {
            let (slot, topology) = (primitive.material_slot, primitive.topology());
            let mut vertices = Cow::Borrowed(primitive.vertices());
            let mut indices = Cow::Borrowed(primitive.indices());
            if self.colors == Some(VertexColors::None) {
                vertices.to_mut().color_sets.clear();
            }
            if self.colors == Some(VertexColors::Srgb) {
                for color in vertices.to_mut().color_sets.iter_mut().take(1).flatten() {
                    *color =
                        color.truncate().map(spinney_texture::linear_from_srgb).extend(color.w);
                }
            }
            if let Some(most) = self.max_influences
                && most.get() < 4 * vertices.influence_sets.len()
            {
                keep_strongest(&mut vertices.to_mut().influence_sets, most.get());
            }
            if self.tangents == Some(Tangents::None) {
                vertices.to_mut().tangents.clear();
            }
            match generated {
                Some(Ok(made)) => {
                    if made.unmapped_triangles > 0 && normal_map(slot).is_some() {
                        warnings.push(format!("the UVs of {} triangles have no area, so the normal map may light them \
                             wrongly; unwrap them", made.unmapped_triangles));
                    }
                    let mut split = vertices.select(&made.sources);
                    split.tangents = made.tangents;
                    // Offsets from the source's tangents do not fit the new ones.
                    split.morphs.iter_mut().for_each(|morph| morph.tangents.clear());
                    vertices = Cow::Owned(split);
                    indices = Cow::Owned(made.triangles.into_flattened());
                }
                Some(Err(warning)) => warnings.push(warning),
                None => {}
            }
            primitives.push(ordered(slot, topology, &vertices, &indices));
        }
        warnings.dedup();
        let mut treated = mesh.with_primitives(primitives);
        match self.colors {
            Some(VertexColors::Data) => treated.color_use = ColorUse::Data,
            Some(VertexColors::Tint | VertexColors::Srgb) if mesh.color_use == ColorUse::Data => {
                treated.color_use = ColorUse::Tint
            }
            _ => {}
        }
        (treated, warnings)
    }

    /// For each primitive that wants tangents, those or a warning.
    fn generate_tangents(
        self,
        mesh: &Mesh,
        normal_map: &impl Fn(usize) -> Option<usize>,
    ) -> Vec<Option<Result<spinney_mesh::Tangents, String>>> {
        let wants = |primitive: &Primitive| {
            let vertices = primitive.vertices();
            // Without normals, glTF has the engine compute both.
            let lacks_tangents = vertices.tangents.is_empty() && !vertices.normals.is_empty();
            let by_default = self.tangents.is_none()
                && normal_map(primitive.material_slot).is_some()
                && lacks_tangents;
            !primitive.triangles().is_empty()
                && (by_default || self.tangents == Some(Tangents::Mikkt))
        };
        if !mesh.primitives.iter().any(wants) {
            return vec![None; mesh.primitives.len()];
        }

        // A baker sees the whole mesh, so faces without a normal map shape the border's tangents too.
        let uv_set = |primitive: &Primitive| normal_map(primitive.material_slot);
        let usual_set = mesh.primitives.iter().find_map(uv_set).unwrap_or(0);
        let parts: Vec<_> = mesh
            .primitives
            .iter()
            .map(|it| tangent_part(it, uv_set(it).unwrap_or(usual_set)))
            .collect();
        let sound: Vec<_> = parts.iter().flatten().copied().collect();
        let mut together = spinney_mesh::tangents_of_parts(&sound).into_iter().flatten();
        let mut results = Vec::new();
        for (primitive, part) in mesh.primitives.iter().zip(parts) {
            let made = if part.is_ok() { together.next() } else { None };
            results.push(wants(primitive).then(|| {
                let TangentPart { positions, normals, uvs, triangles } = part?;
                // A fault in one primitive must not cost the others their tangents.
                made.map_or_else(|| spinney_mesh::tangents(positions, normals, uvs, triangles), Ok)
                    .map_err(|cause| format!("tangents cannot be generated: {cause}"))
            }));
        }
        results
    }
}

/// Leaves each vertex its first `most` joints, which are its strongest, with all of its weight.
fn keep_strongest(sets: &mut Vec<Vec<Influences>>, most: usize) {
    sets.truncate(most.div_ceil(4));
    let in_last_set = most - 4 * (sets.len() - 1);
    for influences in sets.last_mut().into_iter().flatten() {
        influences.joints[in_last_set..].fill(0);
        influences.weights[in_last_set..].fill(0.0);
    }
    for vertex in 0..sets[0].len() {
        let total: f32 = sets.iter().flat_map(|set| set[vertex].weights).sum();
        if total > 0.0 {
            sets.iter_mut().flat_map(|set| &mut set[vertex].weights).for_each(|it| *it /= total);
        }
    }
}

/// A primitive in the order that suits the GPU, without the vertices that it does not use.
pub(crate) fn ordered(
    material_slot: usize,
    topology: Topology,
    vertices: &Vertices,
    indices: &[u32],
) -> Primitive {
    let count = vertices.positions.len();
    let order = match topology {
        Topology::Triangles => spinney_mesh::reorder(indices.as_chunks().0, count),
        _ => spinney_mesh::compact(indices, count),
    };
    let Reindexed { sources, indices, .. } = order.expect("a primitive's indices are in range");
    let mut primitive = Primitive::new(topology, vertices.select(&sources), indices)
        .expect("reordering keeps a primitive sound");
    primitive.material_slot = material_slot;
    primitive
}

/// The error is a warning: the mesh is usable either way.
fn tangent_part(primitive: &Primitive, uv_set: usize) -> Result<TangentPart<'_>, String> {
    let vertices = primitive.vertices();
    let lack = |what: &str| {
        format!(
            "tangents cannot be generated, since the mesh has no {what}; \
             export it with {what}, or set `o3de.default.tangents` to `none`"
        )
    };
    let uvs = vertices.uv_sets.get(uv_set).or(vertices.uv_sets.first());
    let uvs = uvs.ok_or_else(|| lack("UVs"))?;
    if vertices.normals.is_empty() {
        return Err(lack("normals"));
    }
    Ok(TangentPart {
        positions: &vertices.positions,
        normals: &vertices.normals,
        uvs,
        triangles: primitive.triangles(),
    })
}
