//! Finds meshes in which too many triangles meet. meshoptimizer and MikkTSpace compare every pair
//! of the triangles at a vertex.

use std::collections::HashMap;
use std::hash::Hash;

/// No mesh that has at most this many triangles at each vertex is crowded.
const USUAL: usize = 256;

/// How many triangles meet at each vertex.
pub(crate) struct Valences(Vec<usize>);

impl Valences {
    /// Corners with equal keys are at one vertex.
    pub(crate) fn by_key<K: Eq + Hash>(corners: impl Iterator<Item = K>) -> Self {
        let mut counts = HashMap::<K, usize>::new();
        corners.for_each(|key| *counts.entry(key).or_default() += 1);
        Self(counts.into_values().collect())
    }

    /// The indices must be in range.
    pub(crate) fn by_index(indices: &[u32], vertex_count: usize) -> Self {
        let mut counts = vec![0; vertex_count];
        indices.iter().for_each(|&index| counts[index as usize] += 1);
        Self(counts)
    }

    pub(crate) fn most(&self) -> usize {
        self.0.iter().copied().max().unwrap_or(0)
    }

    /// Whether it is more work than a usual mesh with one fan of `fan` triangles.
    pub(crate) fn exceed(&self, fan: usize) -> bool {
        let pairs = self.0.iter().filter(|&&it| it > USUAL).map(|&it| (it as u128).pow(2));
        let corners: usize = self.0.iter().sum();
        pairs.sum::<u128>() > (fan * fan) as u128 + USUAL as u128 * corners as u128
    }
}

#[cfg(test)]
mod tests {
    use glam::{Vec2, Vec3};

    use crate::{Error, Surface, reorder, simplify, tangents};

    fn fan(count: u32) -> (Vec<Vec3>, Vec<Vec2>, Vec<[u32; 3]>) {
        let rim = (0..=count).map(|at| Vec2::from_angle(6.0 * at as f32 / count as f32));
        let uvs: Vec<Vec2> = [Vec2::ZERO].into_iter().chain(rim).collect();
        let triangles = (1..=count).map(|at| [0, at, at + 1]).collect();
        (uvs.iter().map(|it| it.extend(0.0)).collect(), uvs, triangles)
    }

    #[test]
    fn a_huge_fan_is_refused_or_left_in_its_order() {
        let (positions, uvs, triangles) = fan(20_000);
        let (normals, crowded) = (vec![Vec3::Z; uvs.len()], Error::Crowded { triangles: 20_000 });
        assert_eq!(tangents(&positions, &normals, &uvs, &triangles), Err(crowded.clone()));
        assert_eq!(simplify(&Surface::new(&positions, &triangles), 0.5, 1.0), Err(crowded));
        assert_eq!(reorder(&triangles, uvs.len()).unwrap().indices, triangles.as_flattened());
    }

    #[test]
    fn the_largest_fan_that_gets_tangents_fits_the_stack() {
        let (positions, uvs, triangles) = fan(2048);
        let made = tangents(&positions, &vec![Vec3::Z; uvs.len()], &uvs, &triangles).unwrap();
        assert!(made.tangents[0].truncate().abs_diff_eq(Vec3::X, 1e-3));
    }
}
