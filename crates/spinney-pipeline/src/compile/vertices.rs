//! Gives a drawn mesh its final vertices: colors, tangents and order.

use std::borrow::Cow;

use spinney_mesh::Reindexed;
use spinney_scene::{ColorUse, Mesh, Primitive, Topology, Vertices};
use spinney_udp::{Tangents, VertexColors};

/// What the rules ask of a mesh's vertices.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Treatment {
    pub(crate) colors: Option<VertexColors>,
    pub(crate) tangents: Option<Tangents>,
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
        for primitive in &mesh.primitives {
            let (slot, topology) = (primitive.material_slot, primitive.topology());
            let mut vertices = Cow::Borrowed(primitive.vertices());
            let mut indices = Cow::Borrowed(primitive.indices());
            if self.colors == Some(VertexColors::None) {
                vertices.to_mut().color_sets.clear();
            }
            if self.tangents == Some(Tangents::None) {
                vertices.to_mut().tangents.clear();
            }
            let uv_set = normal_map(slot);
            // Without normals, glTF has the engine compute both.
            let lacks_tangents = vertices.tangents.is_empty() && !vertices.normals.is_empty();
            let by_default = self.tangents.is_none() && uv_set.is_some() && lacks_tangents;
            if !primitive.triangles().is_empty()
                && (by_default || self.tangents == Some(Tangents::Mikkt))
            {
                warnings.extend(add_tangents(vertices.to_mut(), indices.to_mut(), uv_set).err());
            }
            primitives.push(ordered(slot, topology, &vertices, &indices));
        }
        warnings.dedup();
        let mut treated = mesh.with_primitives(primitives);
        match self.colors {
            Some(VertexColors::Data) => treated.color_use = ColorUse::Data,
            Some(VertexColors::Tint) => treated.color_use = ColorUse::Tint,
            _ => {}
        }
        (treated, warnings)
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
fn add_tangents(
    vertices: &mut Vertices,
    indices: &mut Vec<u32>,
    normal_map_uv_set: Option<usize>,
) -> Result<(), String> {
    let lack = |what: &str| {
        format!(
            "tangents cannot be generated, since the mesh has no {what}; \
             export it with {what}, or set `o3de.default.tangents` to `none`"
        )
    };
    let uvs = vertices.uv_sets.get(normal_map_uv_set.unwrap_or(0)).or(vertices.uv_sets.first());
    let uvs = uvs.ok_or_else(|| lack("UVs"))?;
    if vertices.normals.is_empty() {
        return Err(lack("normals"));
    }
    let triangles = indices.as_chunks().0;
    let made = spinney_mesh::tangents(&vertices.positions, &vertices.normals, uvs, triangles)
        .map_err(|cause| format!("tangents cannot be generated: {cause}"))?;
    *vertices = vertices.select(&made.sources);
    (vertices.tangents, *indices) = (made.tangents, made.triangles.into_flattened());
    match made.unmapped_triangles {
        count @ 1.. if normal_map_uv_set.is_some() => Err(format!(
            "the UVs of {count} triangles have no area, so the normal map may light them wrongly; \
             unwrap them"
        )),
        _ => Ok(()),
    }
}
