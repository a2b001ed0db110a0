//! Finds faces that lie back to back, as those of a sheet that is painted on both sides.
//!
//! Four triangles meet at each edge of such a sheet, and meshoptimizer collapses no such edge. So
//! one side is reduced alone, and the other follows it.

use std::collections::HashMap;

use crate::Surface;

/// A triangle, and the corners of the one behind it, at the same places.
#[derive(Debug, Clone, Copy)]
pub(super) struct Face {
    pub(super) front: [u32; 3],
    pub(super) back: Option<[u32; 3]>,
}

pub(super) fn pair(surface: &Surface<'_>, triangles: &[[u32; 3]]) -> Vec<Face> {
    let (mut faces, mut unpaired) = (Vec::<Face>::new(), HashMap::<_, usize>::new());
    for &(mut triangle) in triangles {
        let first = (0..3).min_by_key(|&at| surface.point(triangle[at])).unwrap_or(0);
        triangle.rotate_left(first);
        let [a, b, c] = triangle;
        match unpaired.remove(&[a, c, b].map(|vertex| surface.point(vertex))) {
            Some(twin) => faces[twin].back = Some([a, c, b]),
            None => {
                unpaired.insert(triangle.map(|vertex| surface.point(vertex)), faces.len());
                faces.push(Face { front: triangle, back: None });
            }
        }
    }
    orient(surface, &mut faces);
    faces
}

/// Turns pairs over until the fronts of each sheet are all on one side.
fn orient(surface: &Surface<'_>, faces: &mut [Face]) {
    let edges = |face: Face| {
        let [a, b, c] = face.front.map(|vertex| surface.point(vertex));
        [(a, b), (b, c), (c, a)]
    };
    let mut is_settled: Vec<bool> = faces.iter().map(|face| face.back.is_none()).collect();
    let mut at_edge = HashMap::<_, Vec<usize>>::new();
    for index in (0..faces.len()).filter(|&index| !is_settled[index]) {
        for (from, to) in edges(faces[index]) {
            at_edge.entry((from.min(to), from.max(to))).or_default().push(index);
        }
    }
    for start in 0..faces.len() {
        let mut pending = Vec::new();
        if !std::mem::replace(&mut is_settled[start], true) {
            pending.push(start);
        }
        while let Some(index) = pending.pop() {
            for (from, to) in edges(faces[index]) {
                for next in at_edge.remove(&(from.min(to), from.max(to))).unwrap_or_default() {
                    if std::mem::replace(&mut is_settled[next], true) {
                        continue;
                    }
                    // Neighbors on one side run along their common edge in opposite directions.
                    if let Face { front: [a, b, c], back: Some([d, e, f]) } = faces[next]
                        && edges(faces[next]).contains(&(from, to))
                    {
                        faces[next] = Face { front: [d, f, e], back: Some([a, c, b]) };
                    }
                    pending.push(next);
                }
            }
        }
    }
}
