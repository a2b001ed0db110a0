//! From any of glTF's drawing modes to a plain list over just the vertices that it uses.

use spinney_scene::Topology;

/// The lists that `corners` stand for in a `mode`, and whether some were left over.
pub(super) fn unroll(mode: usize, mut corners: Vec<u32>) -> Option<(Topology, Vec<u32>, bool)> {
    // Strips are stitched together with triangles that repeat a vertex.
    let has_area = |[a, b, c]: &[u32; 3]| a != b && b != c && a != c;
    let count = corners.len();
    Some(match mode {
        0 => (Topology::Points, corners, false),
        1 | 4 => {
            let (topology, group) =
                if mode == 1 { (Topology::Lines, 2) } else { (Topology::Triangles, 3) };
            corners.truncate(count - count % group);
            (topology, corners, !count.is_multiple_of(group))
        }
        2 | 3 => {
            if mode == 2 && count > 1 {
                corners.push(corners[0]);
            }
            (Topology::Lines, corners.windows(2).flatten().copied().collect(), count == 1)
        }
        5 | 6 => {
            let triangle = |last: usize| match (mode, last % 2) {
                (6, _) => [last - 1, last, 0],
                (_, 0) => [last - 2, last - 1, last],
                _ => [last - 2, last, last - 1],
            };
            let triangles = (2..count).map(|last| triangle(last).map(|corner| corners[corner]));
            (Topology::Triangles, triangles.filter(has_area).flatten().collect(), count < 3)
        }
        _ => return None,
    })
}

/// Renumbers `indices`, which are below `count`, and returns the old number of each new vertex.
///
/// Primitives often share one large array of vertices, so this costs what the indices cost.
pub(super) fn compact(indices: &mut [u32], count: usize) -> Vec<u32> {
    if count > indices.len() * 4 {
        let mut used = indices.to_vec();
        used.sort_unstable();
        used.dedup();
        for index in indices {
            *index = used.partition_point(|old| old < index) as u32;
        }
        return used;
    }
    let mut numbers = vec![0_u32; count];
    indices.iter().for_each(|&index| numbers[index as usize] = 1);
    let used: Vec<u32> = (0..count as u32).filter(|&old| numbers[old as usize] == 1).collect();
    (0..).zip(&used).for_each(|(new, &old)| numbers[old as usize] = new);
    indices.iter_mut().for_each(|index| *index = numbers[*index as usize]);
    used
}
