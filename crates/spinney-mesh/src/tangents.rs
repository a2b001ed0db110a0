//! MikkTSpace tangents (Mikkelsen, "Simulation of Wrinkled Surfaces Revisited", 2008).

use std::collections::HashMap;

use bevy_mikktspace::{Geometry, TangentSpace};
use glam::{Vec2, Vec3, Vec4};

use crate::Error;
use crate::crowding::Valences;
use crate::error::{check, check_length};

/// The algorithm recurses once for each triangle at a vertex.
const LARGEST_FAN: usize = 2048;

/// A mesh whose vertices are split wherever their corners need different tangents.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Tangents {
    /// The old vertex that each new one copies.
    pub sources: Vec<u32>,
    /// Of unit length, one for each new vertex. The bitangent is `normal × tangent * w`.
    pub tangents: Vec<Vec4>,
    /// The same triangles, of the new vertices.
    pub triangles: Vec<[u32; 3]>,
    /// How many triangles have an area, but none in the texture. Their tangents are a guess.
    pub unmapped_triangles: usize,
}

/// The tangents that normal maps are baked against. `uvs` are glTF's: V runs down the image.
///
/// # Errors
///
/// If an index is out of range, a position is not finite, the slices differ in length, or
/// thousands of triangles meet at one vertex.
pub fn tangents(
    positions: &[Vec3],
    normals: &[Vec3],
    uvs: &[Vec2],
    triangles: &[[u32; 3]],
) -> Result<Tangents, Error> {
    check(positions, triangles.as_flattened())?;
    check_length("normals", normals.len(), positions.len())?;
    check_length("UVs", uvs.len(), positions.len())?;

    let corners = vec![[None; 3]; triangles.len()];
    let mut faces = Faces { positions, normals, uvs, triangles, sound: Vec::new(), corners };
    let unmapped_triangles = count_unmapped(positions, uvs, triangles);
    let mut result = Tangents { unmapped_triangles, ..Tangents::default() };
    for (face, triangle) in triangles.iter().enumerate() {
        let [a, b, c] = triangle.map(|vertex| positions[vertex as usize]);
        let texture_area = texture_area(uvs, triangle);
        if a != b && b != c && c != a && texture_area.is_finite() {
            faces.sound.push(face);
        }
    }
    let corners = faces.sound.iter().flat_map(|&face| triangles[face]);
    let valences = Valences::by_key(corners.map(|vertex| faces.identity(vertex)));
    if valences.most() > LARGEST_FAN || valences.exceed(LARGEST_FAN) {
        return Err(Error::Crowded { triangles: valences.most() });
    }
    if !faces.sound.is_empty() {
        bevy_mikktspace::generate_tangents(&mut faces).expect("its error type has no values");
    }

    // A corner with no tangent borrows one from its vertex, so that it causes no split.
    let mut spares: Vec<Option<Vec4>> = vec![None; positions.len()];
    let corners = || triangles.as_flattened().iter().zip(faces.corners.as_flattened());
    for (&vertex, &tangent) in corners() {
        spares[vertex as usize] = spares[vertex as usize].or(tangent);
    }
    let mut numbers: HashMap<(u32, [u32; 4]), u32> = HashMap::new();
    let mut indices: Vec<u32> = Vec::new();
    for (&vertex, &tangent) in corners() {
        let guess = || faces.unit_normal(vertex).any_orthonormal_vector().extend(1.0);
        let tangent = tangent.or(spares[vertex as usize]).unwrap_or_else(guess);
        let key = (vertex, tangent.to_array().map(|it| (it + 0.0).to_bits()));
        indices.push(*numbers.entry(key).or_insert_with(|| {
            result.sources.push(vertex);
            result.tangents.push(tangent);
            result.sources.len() as u32 - 1
        }));
    }
    result.triangles = indices.as_chunks().0.to_vec();
    Ok(result)
}

/// The part of a mesh that one material covers, as [`tangents`] takes it.
#[derive(Debug, Clone, Copy)]
pub struct TangentPart<'a> {
    /// One for each vertex.
    pub positions: &'a [Vec3],
    /// One for each vertex.
    pub normals: &'a [Vec3],
    /// One for each vertex.
    pub uvs: &'a [Vec2],
    /// Of this part's own vertices.
    pub triangles: &'a [[u32; 3]],
}

/// The [`tangents`] of each part of one mesh. They agree across the parts' borders, as a baker's do.
///
/// # Errors
///
/// As for [`tangents`].
pub fn tangents_of_parts(parts: &[TangentPart<'_>]) -> Result<Vec<Tangents>, Error> {
    if let [part] = parts {
        return Ok(vec![tangents(part.positions, part.normals, part.uvs, part.triangles)?]);
    }
    let (mut positions, mut normals, mut uvs, mut triangles) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for part in parts {
        check(part.positions, part.triangles.as_flattened())?;
        check_length("normals", part.normals.len(), part.positions.len())?;
        check_length("UVs", part.uvs.len(), part.positions.len())?;
        let first = positions.len() as u32;
        triangles.extend(part.triangles.iter().map(|triangle| triangle.map(|it| first + it)));
        positions.extend_from_slice(part.positions);
        normals.extend_from_slice(part.normals);
        uvs.extend_from_slice(part.uvs);
    }
    let whole = tangents(&positions, &normals, &uvs, &triangles)?;

    // New vertices are numbered by first use, so those of each part follow one another.
    let (mut first_source, mut first_vertex, mut first_triangle) = (0, 0, 0);
    let mut results = Vec::new();
    for part in parts {
        let triangles = &whole.triangles[first_triangle..][..part.triangles.len()];
        let end = triangles.as_flattened().iter().max().map_or(first_vertex, |last| last + 1);
        let vertices = first_vertex as usize..end as usize;
        results.push(Tangents {
            sources: whole.sources[vertices.clone()].iter().map(|it| it - first_source).collect(),
            tangents: whole.tangents[vertices].to_vec(),
            triangles: triangles
                .iter()
                .map(|triangle| triangle.map(|it| it - first_vertex))
                .collect(),
            unmapped_triangles: count_unmapped(part.positions, part.uvs, part.triangles),
        });
        first_source += part.positions.len() as u32;
        first_vertex = end;
        first_triangle += triangles.len();
    }
    Ok(results)
}

fn texture_area(uvs: &[Vec2], triangle: &[u32; 3]) -> f32 {
    let [p, q, r] = triangle.map(|vertex| uvs[vertex as usize]);
    (q - p).perp_dot(r - p)
}

fn count_unmapped(positions: &[Vec3], uvs: &[Vec2], triangles: &[[u32; 3]]) -> usize {
    let is_unmapped = |triangle: &&[u32; 3]| {
        let [a, b, c] = triangle.map(|vertex| positions[vertex as usize]);
        (b - a).cross(c - a) != Vec3::ZERO && !texture_area(uvs, triangle).is_normal()
    };
    triangles.iter().filter(is_unmapped).count()
}

struct Faces<'a> {
    positions: &'a [Vec3],
    normals: &'a [Vec3],
    uvs: &'a [Vec2],
    triangles: &'a [[u32; 3]],
    /// The triangles that the algorithm sees. It would search the whole mesh for each other one.
    sound: Vec<usize>,
    corners: Vec<[Option<Vec4>; 3]>,
}

impl Faces<'_> {
    fn vertex(&self, face: usize, corner: usize) -> u32 {
        self.triangles[self.sound[face]][corner]
    }

    /// Equal for the vertices that the algorithm joins.
    fn identity(&self, vertex: u32) -> [u32; 8] {
        let (p, n) = (self.positions[vertex as usize], self.unit_normal(vertex));
        let uv = self.uvs[vertex as usize];
        [p.x, p.y, p.z, n.x, n.y, n.z, uv.x, 1.0 - uv.y].map(|it| (it + 0.0).to_bits())
    }

    fn unit_normal(&self, vertex: u32) -> Vec3 {
        self.normals[vertex as usize].normalize_or(Vec3::Y)
    }
}

impl Geometry for Faces<'_> {
    fn num_faces(&self) -> usize {
        self.sound.len()
    }

    fn num_vertices_of_face(&self, _face: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.positions[self.vertex(face, corner) as usize].to_array()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.unit_normal(self.vertex(face, corner)).to_array()
    }

    /// Bakers have V running up the image, and glTF's bitangent points that way too.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let uv = self.uvs[self.vertex(face, corner) as usize];
        [uv.x, 1.0 - uv.y]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let normal = self.unit_normal(self.vertex(face, corner));
        let tangent = space.map(|space| Vec4::from(space.tangent_encoded()));
        // Where it finds no direction it gives zero or +X, whatever the normal.
        self.corners[self.sound[face]][corner] = tangent
            .filter(|it| it.truncate().is_normalized() && it.truncate().dot(normal).abs() < 0.01);
    }
}

#[cfg(test)]
mod tests {
    use glam::{vec2, vec3, vec4};

    use super::*;

    /// Two triangles that face +Z and share the edge along Y.
    fn wings(uvs: [Vec2; 4], extra: &[[u32; 3]]) -> Tangents {
        let positions = [Vec3::ZERO, Vec3::Y, Vec3::X, vec3(-1.0, 0.0, 0.0)];
        let triangles = [&[[0, 2, 1], [0, 1, 3]], extra].concat();
        tangents(&positions, &[Vec3::Z; 4], &uvs, &triangles).unwrap()
    }

    const UPRIGHT: [Vec2; 4] = [vec2(0.5, 1.0), vec2(0.5, 0.0), vec2(1.0, 1.0), vec2(0.0, 1.0)];

    #[test]
    fn an_upright_image_is_right_handed_and_a_degenerate_face_splits_nothing() {
        let result = wings(UPRIGHT, &[[0, 0, 1]]);
        assert_eq!(result.tangents, [vec4(1.0, 0.0, 0.0, 1.0); 4]);
        assert_eq!((result.triangles.len(), result.unmapped_triangles), (3, 0));
    }

    #[test]
    fn a_mirror_line_splits_its_vertices() {
        let result = wings([UPRIGHT[0], UPRIGHT[1], UPRIGHT[2], UPRIGHT[2]], &[]);
        assert_eq!(result.sources, [0, 2, 1, 0, 1, 3]);
        assert_eq!(result.tangents[3..], [vec4(-1.0, 0.0, 0.0, -1.0); 3]);
    }

    #[test]
    fn unmapped_faces_are_counted_and_still_get_a_frame() {
        for uv in [Vec2::ZERO, Vec2::NAN] {
            let result = wings([uv; 4], &[]);
            assert_eq!(result.unmapped_triangles, 2);
            assert!(result.tangents.iter().all(|it| it.truncate().is_normalized() && it.z == 0.0));
        }
    }

    #[test]
    fn parts_get_the_tangents_of_the_whole() {
        let positions = [Vec3::ZERO, Vec3::Y, Vec3::X, vec3(-1.0, 0.0, 0.0)];
        let uvs = [UPRIGHT[0], UPRIGHT[1], vec2(1.0, 1.3), vec2(0.0, 1.3)];
        let part = |triangles| TangentPart {
            positions: &positions,
            normals: &[Vec3::Z; 4],
            uvs: &uvs,
            triangles,
        };
        let parts = tangents_of_parts(&[part(&[[0, 2, 1]]), part(&[[0, 1, 3]])]).unwrap();
        let whole = wings(uvs, &[]).tangents;
        assert_eq!(parts[0].tangents, whole[..3]);
        assert_eq!(parts[1].tangents, [whole[0], whole[2], whole[3]]);
        assert_eq!((&*parts[1].sources, &*parts[1].triangles), (&[0, 1, 3][..], &[[0, 1, 2]][..]));
    }

    #[test]
    fn missing_uvs_are_refused() {
        let error = tangents(&[Vec3::X], &[Vec3::Z], &[], &[]).unwrap_err();
        assert_eq!(error.to_string(), "0 UVs for 1 positions");
    }
}
