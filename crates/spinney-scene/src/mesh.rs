use glam::{Vec2, Vec3, Vec4};

use crate::PropertyMap;

/// Geometry, in one primitive for each material.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// As the artist named it.
    pub name: String,
    /// What the artist attached to the mesh rather than to its node.
    pub properties: PropertyMap,
    /// May be empty.
    pub primitives: Vec<Primitive>,
    /// The name of each morph target.
    pub morph_names: Vec<String>,
    /// What the vertex colors mean.
    pub color_use: ColorUse,
    /// Whether a primitive without a material is matte, as in FBX. In glTF it is metal.
    pub is_matte_by_default: bool,
}

impl Mesh {
    /// A mesh with no properties or morph targets.
    pub fn new(name: impl Into<String>, primitives: Vec<Primitive>) -> Self {
        Self { name: name.into(), primitives, ..Self::default() }
    }

    /// The same mesh with other primitives.
    #[must_use]
    pub fn with_primitives(&self, primitives: Vec<Primitive>) -> Self {
        Self {
            name: self.name.clone(),
            properties: self.properties.clone(),
            primitives,
            morph_names: self.morph_names.clone(),
            color_use: self.color_use,
            is_matte_by_default: self.is_matte_by_default,
        }
    }

    /// The number of triangles in all primitives.
    pub fn triangle_count(&self) -> usize {
        self.primitives.iter().map(|primitive| primitive.triangles().len()).sum()
    }
}

/// What a [`Mesh`]'s vertex colors mean.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ColorUse {
    /// The first set multiplies the material's color.
    #[default]
    Tint,
    /// They are numbers for a shader, such as wind weights, and tint nothing.
    Data,
    /// The first set tints, but its alpha is a number for a shader and hides nothing, as in FBX.
    OpaqueTint,
}

/// How a [`Primitive`]'s indices are grouped.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Topology {
    /// One by one.
    Points,
    /// In twos.
    Lines,
    /// In threes, counterclockwise seen from the front.
    Triangles,
}

/// Vertex attributes. Each is as long as `positions`; `normals` and `tangents` may be empty.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Vertices {
    /// In meters.
    pub positions: Vec<Vec3>,
    /// Of unit length.
    pub normals: Vec<Vec3>,
    /// Of unit length, with the sign of the bitangent in `w`.
    pub tangents: Vec<Vec4>,
    /// Texture coordinates.
    pub uv_sets: Vec<Vec<Vec2>>,
    /// Linear RGBA.
    pub color_sets: Vec<Vec<Vec4>>,
    /// Four joints a set, the heaviest first. A vertex's weights in all sets add up to 1.
    pub influence_sets: Vec<Vec<Influences>>,
    /// One entry for each of the mesh's morph targets.
    pub morphs: Vec<MorphOffsets>,
}

/// Four of the joints that move a vertex. An unused place has joint 0 and weight 0.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Influences {
    /// Places in the skin's list of joints.
    pub joints: [u16; 4],
    /// The share of each.
    pub weights: [f32; 4],
}

/// What one morph target does to the vertices that it moves.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct MorphOffsets {
    /// The vertices that move, in rising order.
    pub vertices: Vec<u32>,
    /// What is added to the position of each.
    pub positions: Vec<Vec3>,
    /// What is added to the normal of each, or nothing.
    pub normals: Vec<Vec3>,
    /// What is added to the tangent of each, or nothing.
    pub tangents: Vec<Vec3>,
}

impl Vertices {
    /// Vertices with no other attribute.
    pub fn new(positions: Vec<Vec3>) -> Self {
        Self { positions, ..Self::default() }
    }

    /// The vertices at `sources`, in that order, with all their attributes.
    ///
    /// # Panics
    ///
    /// If a source is out of range.
    #[must_use]
    pub fn select(&self, sources: &[u32]) -> Self {
        fn pick<T: Copy>(values: &[T], sources: &[u32]) -> Vec<T> {
            if values.is_empty() {
                return Vec::new();
            }
            sources.iter().map(|&source| values[source as usize]).collect()
        }
        let pick_morph = |morph: &MorphOffsets| {
            let (vertices, entries): (Vec<u32>, Vec<u32>) = (0..)
                .zip(sources)
                .filter_map(|(vertex, source)| {
                    Some((vertex, morph.vertices.binary_search(source).ok()? as u32))
                })
                .unzip();
            let positions = pick(&morph.positions, &entries);
            let normals = pick(&morph.normals, &entries);
            MorphOffsets { vertices, positions, normals, tangents: pick(&morph.tangents, &entries) }
        };
        Self {
            positions: pick(&self.positions, sources),
            normals: pick(&self.normals, sources),
            tangents: pick(&self.tangents, sources),
            uv_sets: self.uv_sets.iter().map(|set| pick(set, sources)).collect(),
            color_sets: self.color_sets.iter().map(|set| pick(set, sources)).collect(),
            influence_sets: self.influence_sets.iter().map(|set| pick(set, sources)).collect(),
            morphs: self.morphs.iter().map(pick_morph).collect(),
        }
    }

    fn check(&self) -> Result<(), MeshError> {
        let expected = self.positions.len();
        let optional = [("normals", self.normals.len()), ("tangents", self.tangents.len())];
        let mut lengths = (optional.into_iter().filter(|&(_, found)| found != 0))
            .chain(self.uv_sets.iter().map(|set| ("UVs", set.len())))
            .chain(self.color_sets.iter().map(|set| ("colors", set.len())))
            .chain(self.influence_sets.iter().map(|set| ("joint weights", set.len())));
        if let Some((attribute, found)) = lengths.find(|&(_, found)| found != expected) {
            return Err(MeshError::AttributeLength { attribute, expected, found });
        }
        let is_sound = |morph: &MorphOffsets| {
            morph.positions.len() == morph.vertices.len()
                && (morph.normals.is_empty() || morph.normals.len() == morph.vertices.len())
                && (morph.tangents.is_empty() || morph.tangents.len() == morph.vertices.len())
                && morph.vertices.is_sorted_by(|a, b| a < b)
                && morph.vertices.last().is_none_or(|&last| (last as usize) < expected)
        };
        match self.morphs.iter().position(|morph| !is_sound(morph)) {
            Some(target) => Err(MeshError::Morph { target }),
            None => Ok(()),
        }
    }
}

/// The part of a mesh that one material covers.
#[derive(Debug, Clone, PartialEq)]
pub struct Primitive {
    /// Which of its node's materials covers it.
    pub material_slot: usize,
    topology: Topology,
    vertices: Vertices,
    indices: Vec<u32>,
}

impl Primitive {
    /// A primitive in material slot 0, if the indices and attributes agree.
    pub fn new(
        topology: Topology,
        vertices: Vertices,
        indices: Vec<u32>,
    ) -> Result<Self, MeshError> {
        vertices.check()?;
        let group = match topology {
            Topology::Points => 1,
            Topology::Lines => 2,
            Topology::Triangles => 3,
        };
        if !indices.len().is_multiple_of(group) {
            return Err(MeshError::IndexCount { count: indices.len(), group });
        }
        let count = vertices.positions.len();
        match indices.iter().copied().max() {
            Some(index) if index as usize >= count => Err(MeshError::Index { index, count }),
            _ => Ok(Self { material_slot: 0, topology, vertices, indices }),
        }
    }

    /// How the indices are grouped.
    pub fn topology(&self) -> Topology {
        self.topology
    }

    /// The vertex attributes.
    pub fn vertices(&self) -> &Vertices {
        &self.vertices
    }

    /// The vertex at each corner.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// The indices in threes. Points and lines have none.
    pub fn triangles(&self) -> &[[u32; 3]] {
        if self.topology == Topology::Triangles { self.indices.as_chunks().0 } else { &[] }
    }

    /// The vertices and indices, to be changed and given to [`Primitive::new`] again.
    pub fn into_parts(self) -> (Vertices, Vec<u32>) {
        (self.vertices, self.indices)
    }
}

/// Why some vertices and indices make no [`Primitive`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say what each variant and field is")]
pub enum MeshError {
    #[error("{found} {attribute} for {expected} positions")]
    AttributeLength { attribute: &'static str, expected: usize, found: usize },
    #[error("index {index} is past the last of {count} vertices")]
    Index { index: u32, count: usize },
    #[error("{count} indices do not divide into groups of {group}")]
    IndexCount { count: usize, group: usize },
    #[error("the offsets of morph target {target} do not match its vertices")]
    Morph { target: usize },
}

#[cfg(test)]
mod tests {
    use super::*;

    fn corners() -> Vertices {
        Vertices::new(vec![Vec3::X, Vec3::Y, Vec3::Z])
    }

    fn refusal(vertices: Vertices, indices: &[u32]) -> String {
        Primitive::new(Topology::Triangles, vertices, indices.to_vec()).unwrap_err().to_string()
    }

    #[test]
    fn parts_that_disagree_make_no_primitive() {
        assert_eq!(refusal(corners(), &[0, 1, 3]), "index 3 is past the last of 3 vertices");
        assert_eq!(refusal(corners(), &[0, 1]), "2 indices do not divide into groups of 3");
        let vertices = Vertices { normals: vec![Vec3::Y], ..corners() };
        assert_eq!(refusal(vertices, &[0, 1, 2]), "1 normals for 3 positions");
    }

    #[test]
    fn morph_offsets_follow_their_vertices() {
        let morph = MorphOffsets {
            tangents: Vec::new(),
            vertices: vec![2],
            positions: vec![Vec3::ONE],
            normals: vec![],
        };
        let picked = Vertices { morphs: vec![morph], ..corners() }.select(&[2, 0, 2]);
        assert_eq!(picked.positions, [Vec3::Z, Vec3::X, Vec3::Z]);
        assert_eq!(picked.morphs[0].vertices, [0, 2]);
        assert_eq!(picked.morphs[0].positions, [Vec3::ONE; 2]);
    }
}
