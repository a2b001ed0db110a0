//! Orders triangles for the GPU's vertex cache, and vertices for its fetches.

use crate::Error;
use crate::crowding::Valences;

const LARGEST_FAN: usize = 16_384;

/// Indices into a new list of vertices, each of which is a copy of an old one.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reindexed {
    /// The old vertex that each new one copies.
    pub sources: Vec<u32>,
    /// The new vertex at each corner.
    pub indices: Vec<u32>,
}

/// The same triangles in the order that suits a vertex cache, [compacted](compact). They keep
/// their order if so many meet at a vertex that finding a better one would be slow.
///
/// # Errors
///
/// If an index is out of range.
pub fn reorder(triangles: &[[u32; 3]], vertex_count: usize) -> Result<Reindexed, Error> {
    reorder_by(meshopt::optimize_vertex_cache, triangles, vertex_count)
}

/// As [`reorder`], but in strips, which compress better and miss the cache a little more.
///
/// # Errors
///
/// If an index is out of range.
pub fn reorder_for_size(triangles: &[[u32; 3]], vertex_count: usize) -> Result<Reindexed, Error> {
    reorder_by(meshopt::optimize_vertex_cache_strip, triangles, vertex_count)
}

fn reorder_by(
    optimize: fn(&[u32], usize) -> Vec<u32>,
    triangles: &[[u32; 3]],
    vertex_count: usize,
) -> Result<Reindexed, Error> {
    let used = compact(triangles.as_flattened(), vertex_count)?;
    if Valences::by_index(&used.indices, used.sources.len()).exceed(LARGEST_FAN) {
        return Ok(used);
    }
    let ordered = optimize(&used.indices, used.sources.len());
    let Reindexed { sources, indices } = compact(&ordered, used.sources.len())?;
    let sources = sources.iter().map(|&vertex| used.sources[vertex as usize]).collect();
    Ok(Reindexed { sources, indices })
}

/// Numbers the vertices in the order of their first use, and leaves out those with none.
///
/// # Errors
///
/// If an index is out of range.
pub fn compact(indices: &[u32], vertex_count: usize) -> Result<Reindexed, Error> {
    let mut numbers: Vec<Option<u32>> = vec![None; vertex_count];
    let mut compacted = Reindexed::default();
    for &index in indices {
        let number =
            numbers.get_mut(index as usize).ok_or(Error::Index { index, count: vertex_count })?;
        compacted.indices.push(*number.get_or_insert_with(|| {
            compacted.sources.push(index);
            compacted.sources.len() as u32 - 1
        }));
    }
    Ok(compacted)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simplify::tests::grid;

    #[test]
    fn unused_vertices_go_and_bad_indices_are_refused() {
        let compacted = compact(&[4, 1, 4], 5).unwrap();
        assert_eq!((compacted.sources, compacted.indices), (vec![4, 1], vec![0, 1, 0]));
        assert_eq!(reorder(&[[0, 1, 3]], 3), Err(Error::Index { index: 3, count: 3 }));
        assert_eq!(reorder(&[], 3), Ok(Reindexed::default()));
    }

    #[test]
    fn a_shuffled_grid_keeps_its_triangles_and_misses_the_cache_far_less() {
        let (positions, mut triangles) = grid(20, |_, _| 0.0);
        triangles.sort_by_key(|&[a, b, _]| (a * 7919 + b * 104_729) % 1009);
        let misses = |indices: &[u32]| {
            meshopt::analyze_vertex_cache(indices, positions.len(), 16, 0, 0).acmr
        };
        let ordered = reorder(&triangles, positions.len()).unwrap();
        assert!(misses(triangles.as_flattened()) > 2.0 && misses(&ordered.indices) < 0.8);

        let corners = ordered.indices.as_chunks::<3>().0.iter();
        let mut kept: Vec<_> =
            corners.map(|it| it.map(|at| ordered.sources[at as usize])).collect();
        kept.sort_unstable();
        triangles.sort_unstable();
        assert_eq!(kept, triangles);
    }
}
