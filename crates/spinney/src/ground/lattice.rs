//! Where the ground is sampled in order to draw it.

use std::ops::Range;

use glam::{DVec2, Vec3Swizzles};
use spinney_vegetation::{Aabb, World};

const EVEN_CELLS: usize = 256;
const GRADED_CELLS: usize = 512;
/// A graded lattice's smallest cells, as a share of the narrowest view.
const FINEST_SHARE: f64 = 1.0 / 200.0;

/// Rising lines in X and in Z. The ground is sampled where they cross.
pub(crate) struct Lattice(pub(super) [Vec<f64>; 2]);

impl Lattice {
    pub(crate) fn even([min, max]: [DVec2; 2]) -> Self {
        let line =
            |axis: usize, at: usize| min[axis] + (max - min)[axis] * at as f64 / EVEN_CELLS as f64;
        Self([0, 1].map(|axis| (0..=EVEN_CELLS).map(|at| line(axis, at)).collect()))
    }

    /// Where one grid reaches far beyond another, cells grow with their distance from the camera,
    /// so that both grass and far trees stand on the ground.
    pub(crate) fn around(camera: DVec2, [min, max]: [DVec2; 2], world: &World) -> Self {
        let grids = world.grids_in_order().into_iter();
        let widths: Vec<u32> =
            grids.map(|(_, it)| it.view_area_grid_size * it.sector_size_in_meters).collect();
        let (Some(&narrowest), Some(&widest)) = (widths.iter().min(), widths.iter().max()) else {
            return Self::even([min, max]);
        };
        if widest <= 2 * narrowest {
            return Self::even([min, max]);
        }
        let finest = f64::from(narrowest) * FINEST_SHARE;
        Self([0, 1].map(|axis| {
            let below = graded(camera[axis] - min[axis], finest).rev().map(|it| camera[axis] - it);
            let above = graded(max[axis] - camera[axis], finest).map(|it| camera[axis] + it);
            below.chain([camera[axis]]).chain(above).collect()
        }))
    }

    /// The lines that cross a box, and one more on each side.
    pub(super) fn lines_over(&self, bounds: Aabb) -> [Range<usize>; 2] {
        let (min, max) = (bounds.min.xz(), bounds.max.xz());
        [0, 1].map(|axis| {
            let lines = &self.0[axis];
            let first = lines.partition_point(|&line| line < min[axis]).saturating_sub(1);
            let end = (lines.partition_point(|&line| line <= max[axis]) + 1).min(lines.len());
            first..end.max(first)
        })
    }

    /// The size of the cells at a crossing.
    pub(super) fn cell(&self, crossing: [usize; 2]) -> DVec2 {
        DVec2::from([0, 1].map(|axis| {
            let upper = crossing[axis].max(1);
            self.0[axis][upper] - self.0[axis][upper - 1]
        }))
    }
}

/// Distances up to `reach` whose steps start at about `finest`, and grow by one factor.
fn graded(reach: f64, finest: f64) -> impl DoubleEndedIterator<Item = f64> {
    let steps = if reach > 0.0 { GRADED_CELLS / 2 } else { 0 };
    // Solves sinh(growth) / growth = stretch.
    let stretch = (reach / finest / (GRADED_CELLS / 2) as f64).max(1.01);
    let growth = (0..20).fold(1.0, |growth: f64, _| (stretch * growth).asinh());
    (1..=steps)
        .map(move |step| reach * (growth * step as f64 / steps as f64).sinh() / growth.sinh())
}
