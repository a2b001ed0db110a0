//! One mesh with fewer triangles, and all that its vertices carry.

use std::collections::HashMap;

use glam::{Vec3, Vec4};
use spinney_mesh::{Obstacle, Surface};
use spinney_scene::{Mesh, Topology, Vertices};
use spinney_udp::Simplify;

use super::palette::{self, Painting};
use crate::compile::vertices;

/// What a change of 1 in a UV or a color costs, beside moving a vertex by the mesh's whole size.
const LOOK_WEIGHT: f32 = 0.1;
/// The same for a joint's weight.
const SKIN_WEIGHT: f32 = 0.5;
/// Values that differ by less than one such step in 1 are an exporter's rounding, and no seam.
const SEAM_STEPS: f32 = 16384.0;

pub(super) struct Reduced {
    pub(super) mesh: Mesh,
    /// In the mesh's unit, with and without its foliage.
    pub(super) error: f32,
    pub(super) solid_error: f32,
    pub(super) obstacle: Option<Obstacle>,
}

/// All primitives are reduced as one surface, so that their borders stay closed. `locked` counts
/// their vertices end to end, and `paintings` is empty or has an entry for each.
pub(super) fn reduce(
    finest: &Mesh,
    request: &Simplify,
    cut_out: &[u32],
    locked: &[u32],
    paintings: &[Painting<'_>],
) -> Result<Reduced, spinney_mesh::Error> {
    let joined = Joined::new(finest, paintings);
    let mut surface = Surface::new(&joined.positions, &joined.triangles);
    (surface.normals, surface.seams) = (&joined.normals, &joined.seams);
    (surface.materials, surface.cut_out_materials) = (&joined.primitives, cut_out);
    surface.attributes = &joined.attributes;
    surface.locked = locked;
    surface.foliage = request.foliage;
    let result = spinney_mesh::simplify(&surface, request.ratio as f32, request.max_error as f32)?;

    let mut corners: Vec<Vec<u32>> = vec![Vec::new(); finest.primitives.len()];
    for triangle in &result.triangles {
        let source = result.sources[triangle[0] as usize];
        corners[joined.primitives[source as usize] as usize].extend(triangle);
    }
    let mut mesh = finest.clone();
    for ((primitive, corners), start) in mesh.primitives.iter_mut().zip(corners).zip(joined.starts)
    {
        if primitive.topology() == Topology::Triangles {
            let used = spinney_mesh::compact(&corners, result.sources.len())?;
            let kept = || used.sources.iter().map(|&vertex| vertex as usize);
            let sources: Vec<u32> = kept().map(|at| result.sources[at] - start).collect();
            let mut picked = primitive.vertices().select(&sources);
            picked.positions = kept().map(|at| result.positions[at]).collect();
            let slot = primitive.material_slot;
            *primitive = vertices::ordered(slot, Topology::Triangles, &picked, &used.indices);
        }
    }
    Ok(Reduced {
        mesh,
        error: result.error,
        solid_error: result.solid_error,
        obstacle: result.obstacle,
    })
}

/// A mesh's primitives, end to end.
#[derive(Default)]
struct Joined {
    /// The first vertex of each primitive.
    starts: Vec<u32>,
    /// The primitive of each vertex.
    primitives: Vec<u32>,
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    seams: Vec<u32>,
    attributes: [Vec<Vec4>; 4],
    triangles: Vec<[u32; 3]>,
}

impl Joined {
    fn new(mesh: &Mesh, paintings: &[Painting<'_>]) -> Self {
        let all = || mesh.primitives.iter().flat_map(|it| it.vertices().positions.iter().copied());
        let extent = all().fold(Vec3::MIN, Vec3::max) - all().fold(Vec3::MAX, Vec3::min);
        let size = extent.max_element().max(f32::MIN_POSITIVE);
        let (mut joined, mut seams) = (Self::default(), HashMap::new());
        for (number, primitive) in (0..).zip(&mesh.primitives) {
            let (vertices, start) = (primitive.vertices(), joined.positions.len() as u32);
            joined.starts.push(start);
            joined.triangles.extend(primitive.triangles().iter().map(|it| it.map(|at| at + start)));
            joined.positions.extend(&vertices.positions);
            joined.normals.extend(&vertices.normals);
            joined.normals.resize(joined.positions.len(), Vec3::ZERO);
            joined.primitives.resize(joined.positions.len(), number);
            let mut painting = paintings.get(number as usize).copied();
            let mut uv_sets = Vec::new();
            for set in &vertices.uv_sets {
                let painting = painting.take().unwrap_or(Painting::Unknown);
                uv_sets.push(palette::looks(primitive, set, painting, size));
            }
            for (at, morph) in morph_summaries(vertices).into_iter().enumerate() {
                let uvs = uv_sets.iter().map(|set| set[at][1]);
                let colors = vertices.color_sets.iter().map(|set| set[at]);
                let (skin, morph) = (skin_summary(vertices, at), morph / size);
                let look = [uv_sets.first().map(|set| set[at][0]), colors.clone().next()];
                let [uv, color] = look.map(|it| it.unwrap_or_default() * LOOK_WEIGHT);
                let values = [uv, color, skin * SKIN_WEIGHT, morph];
                joined.attributes.iter_mut().zip(values).for_each(|(set, it)| set.push(it));

                let handedness = vertices.tangents.get(at).map(|it| Vec4::splat(it.w));
                let all = uvs.chain(colors).chain([skin, morph]).chain(handedness);
                let key: Vec<_> = all.map(|it| (it * SEAM_STEPS).round().as_i64vec4()).collect();
                let next = seams.len() as u32;
                joined.seams.push(*seams.entry(key).or_insert(next));
            }
        }
        joined
    }
}

/// A vector for each joint or morph target, unlike its neighbors'. Weighted sums of these change
/// where the weights do, and fit any number of joints into four values.
fn signature(number: usize) -> Vec4 {
    let steps = Vec4::new(0.856_675, 0.733_892, 0.628_707, 0.538_597);
    (steps * (number + 1) as f32).fract() * 2.0 - 1.0
}

fn skin_summary(vertices: &Vertices, at: usize) -> Vec4 {
    let sets = vertices.influence_sets.iter();
    let influences = sets.flat_map(|set| set[at].joints.into_iter().zip(set[at].weights));
    influences.map(|(joint, weight)| signature(joint.into()) * weight).sum()
}

fn morph_summaries(vertices: &Vertices) -> Vec<Vec4> {
    let mut sums = vec![Vec4::ZERO; vertices.positions.len()];
    for (target, morph) in vertices.morphs.iter().enumerate() {
        for (&vertex, offset) in morph.vertices.iter().zip(&morph.positions) {
            sums[vertex as usize] += offset.extend(offset.length()) * signature(target);
        }
    }
    sums
}
