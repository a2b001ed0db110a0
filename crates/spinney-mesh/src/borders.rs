//! The open edges of a surface, along which it may meet another.

use std::collections::HashMap;

use glam::Vec3;

use crate::error::check;
use crate::solid::bounds;
use crate::{Error, Surface};

/// Nearer than this share of the size, two places count as one.
const TOLERANCE: f32 = 1e-5;

/// The vertices at the ends of every edge that has a triangle on one side only, in rising order.
///
/// # Errors
///
/// If an index is out of range, or a position is not finite.
pub fn border_vertices(positions: &[Vec3], triangles: &[[u32; 3]]) -> Result<Vec<u32>, Error> {
    check(positions, triangles.as_flattened())?;
    let mut vertices = open_edges(&Surface::new(positions, triangles), triangles).into_flattened();
    vertices.sort_unstable();
    vertices.dedup();
    Ok(vertices)
}

/// The vertices that shape a border where it runs along a side of the surface's box. That is where
/// tiles and the pieces of a kit meet, also when each is in a file of its own.
pub(crate) fn tile_edges(surface: &Surface<'_>, triangles: &[[u32; 3]]) -> Vec<u32> {
    let (least, most) = bounds(surface.positions.iter().copied());
    let near = Vec3::splat(TOLERANCE * (most - least).max_element());
    let at = |vertex: u32| surface.positions[vertex as usize];
    // A flat sheet lies wholly in two sides of its box, which say nothing.
    let has_depth = (most - least).cmpgt(near);
    let mut neighbors = HashMap::<_, (u32, Vec<Vec3>)>::new();
    for [a, b] in open_edges(surface, triangles) {
        let on = |side: Vec3| (at(a) - side).abs().cmple(near) & (at(b) - side).abs().cmple(near);
        if ((on(least) | on(most)) & has_depth).any() {
            for (end, other) in [(a, b), (b, a)] {
                neighbors.entry(surface.point(end)).or_insert((end, Vec::new())).1.push(at(other));
            }
        }
    }
    let bends = |(vertex, neighbors): &(u32, Vec<Vec3>)| match neighbors[..] {
        [before, after] => {
            let along = (after - before).normalize_or_zero();
            (at(*vertex) - before).reject_from_normalized(along).length() > near.x
        }
        _ => true,
    };
    neighbors.into_values().filter(bends).map(|(vertex, _)| vertex).collect()
}

fn open_edges(surface: &Surface<'_>, triangles: &[[u32; 3]]) -> Vec<[u32; 2]> {
    let mut edges = Vec::with_capacity(3 * triangles.len());
    for &[a, b, c] in triangles {
        for ends in [[a, b], [b, c], [c, a]] {
            let [from, to] = ends.map(|vertex| surface.point(vertex));
            edges.push(((from.min(to), from.max(to)), ends));
        }
    }
    edges.sort_unstable();
    let uses = edges.chunk_by(|a, b| a.0 == b.0);
    uses.filter(|uses| uses.len() == 1).map(|uses| uses[0].1).collect()
}
