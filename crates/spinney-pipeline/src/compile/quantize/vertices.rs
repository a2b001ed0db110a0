//! Rounds a mesh's vertices, and joins those that have become equal.

use std::collections::HashMap;

use glam::Vec4;
use spinney_mesh::Reindexed;
use spinney_scene::{ColorUse, Influences, Mesh, Primitive, Topology, Vertices};

use super::Grid;

/// Normals and tangents are stored with 8 bits, and so need no finer offsets.
const DIRECTIONS: Grid = Grid(1.0 / 256.0);
/// Later UV sets hold lightmaps or a shader's data, and get this many times the precision.
const LATER_UV_STEPS: f64 = 8.0;

pub(super) fn quantized(mesh: &Mesh, positions: Grid, uvs: Grid) -> Mesh {
    let primitives = mesh.primitives.iter().map(|primitive| {
        let mut vertices = primitive.vertices().clone();
        positions.round_all(&mut vertices.positions);
        for morph in &mut vertices.morphs {
            positions.round_all(&mut morph.positions);
            DIRECTIONS.round_all(&mut morph.normals);
            DIRECTIONS.round_all(&mut morph.tangents);
        }
        for (number, set) in vertices.uv_sets.iter_mut().enumerate() {
            let grid = if number == 0 { uvs } else { Grid(uvs.0 / LATER_UV_STEPS) };
            set.iter_mut().for_each(|uv| *uv = uv.map(|it| grid.round(it)));
        }
        if mesh.color_use != ColorUse::Data {
            // Linear colors in 8 bits would show bands in the dark.
            let round = |color: &mut Vec4| *color = (*color * 65535.0).round() / 65535.0;
            vertices.color_sets.iter_mut().flatten().for_each(round);
        }
        round_weights(&mut vertices.influence_sets);
        welded(primitive, &vertices)
    });
    mesh.with_primitives(primitives.collect())
}

/// To whole 255ths that still add up to 1.
fn round_weights(sets: &mut [Vec<Influences>]) {
    let mut shares: Vec<(u16, f32)> = Vec::new();
    for vertex in 0..sets.first().map_or(0, Vec::len) {
        shares.clear();
        for Influences { joints, weights } in sets.iter().map(|set| set[vertex]) {
            shares.extend(joints.into_iter().zip(weights.map(|weight| 255.0 * weight)));
        }
        // The shares that rounding down would cost the most are rounded up.
        let missing = 255.0 - shares.iter().map(|share| share.1.floor()).sum::<f32>();
        shares.sort_by(|a, b| b.1.fract().total_cmp(&a.1.fract()));
        for (rank, share) in shares.iter_mut().enumerate() {
            share.1 = if rank < missing as usize { share.1.ceil() } else { share.1.floor() };
        }
        shares.retain(|share| share.1 > 0.0);
        shares.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));

        let mut next = shares.iter().copied();
        for set in sets.iter_mut() {
            let four = [(); 4].map(|()| next.next().unwrap_or_default());
            set[vertex] =
                Influences { joints: four.map(|it| it.0), weights: four.map(|it| it.1 / 255.0) };
        }
    }
}

/// `primitive` with these vertices, each once, in the order that compresses best.
fn welded(primitive: &Primitive, vertices: &Vertices) -> Primitive {
    let count = vertices.positions.len();
    let firsts = first_equal_vertices(vertices);
    let indices: Vec<u32> = primitive.indices().iter().map(|&it| firsts[it as usize]).collect();
    let order = match primitive.topology() {
        Topology::Triangles => spinney_mesh::reorder_for_size(indices.as_chunks().0, count),
        _ => spinney_mesh::compact(&indices, count),
    };
    let Reindexed { sources, indices, .. } = order.expect("a primitive's indices are in range");
    let mut welded = Primitive::new(primitive.topology(), vertices.select(&sources), indices)
        .expect("reordering keeps a primitive sound");
    welded.material_slot = primitive.material_slot;
    welded
}

/// For each vertex, the first that is equal to it. One that a morph target moves has no equal.
fn first_equal_vertices(vertices: &Vertices) -> Vec<u32> {
    let count = vertices.positions.len();
    let mut is_morphed = vec![false; count];
    for &vertex in vertices.morphs.iter().flat_map(|morph| &morph.vertices) {
        is_morphed[vertex as usize] = true;
    }
    let mut keys = Vec::<u32>::new();
    for vertex in 0..count {
        let mut add = |numbers: &[f32]| keys.extend(numbers.iter().map(|it| it.to_bits()));
        add(&vertices.positions[vertex].to_array());
        if let Some(normal) = vertices.normals.get(vertex) {
            add(&normal.to_array().map(|it| DIRECTIONS.round(it)));
        }
        if let Some(tangent) = vertices.tangents.get(vertex) {
            add(&tangent.to_array().map(|it| DIRECTIONS.round(it)));
        }
        vertices.uv_sets.iter().for_each(|set| add(&set[vertex].to_array()));
        vertices.color_sets.iter().for_each(|set| add(&set[vertex].to_array()));
        for set in &vertices.influence_sets {
            add(&set[vertex].joints.map(f32::from));
            add(&set[vertex].weights);
        }
    }
    let mut firsts = HashMap::<&[u32], u32>::new();
    let keys = keys.chunks_exact(keys.len().checked_div(count).unwrap_or(1));
    let first = |(vertex, key)| {
        if is_morphed[vertex as usize] { vertex } else { *firsts.entry(key).or_insert(vertex) }
    };
    (0..).zip(keys).map(first).collect()
}
