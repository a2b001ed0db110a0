//! Where the ground is sampled in order to draw it.

use std::ops::Range;

use glam::{DVec2, DVec3, Vec3Swizzles};
use spinney_vegetation::{Aabb, Error, World};

const EVEN_CELLS: usize = 256;
const GRADED_CELLS: usize = 512;
/// A graded lattice's smallest cells, as a share of the narrowest view.
const FINEST_SHARE: f64 = 1.0 / 200.0;

/// Rising lines in X and in Z. The ground is sampled where they cross.
#[derive(Clone, Debug)]
pub struct Lattice(pub(super) [Vec<f64>; 2]);

impl Lattice {
    /// Equal cells, so many to a side, between the lowest and the highest (x, z).
    pub fn even([min, max]: [DVec2; 2], cells: usize) -> Self {
        let cells = cells.max(1);
        let line =
            |axis: usize, at: usize| min[axis] + (max - min)[axis] * at as f64 / cells as f64;
        Self([0, 1].map(|axis| (0..=cells).map(|at| line(axis, at)).collect()))
    }

    /// The same as [`Lattice::around`], a view wider on each side than what a camera keeps planted.
    ///
    /// # Errors
    ///
    /// If the camera is out of range.
    pub fn to_horizon(camera: DVec3, world: &World) -> Result<Self, Error> {
        let [mut min, mut max] = [DVec2::INFINITY, DVec2::NEG_INFINITY];
        for (_, settings) in world.grids_in_order() {
            let [low, high] = settings.view_bounds(camera)?;
            [min, max] = [min.min(2.0 * low - high), max.max(2.0 * high - low)];
        }
        Ok(Self::around(Some(camera.xz()), [min, max], world))
    }

    /// How far a camera may go before its lattice should be made anew: half of the narrowest view.
    pub fn reach(world: &World) -> f64 {
        view_widths(world).fold(f64::INFINITY, f64::min) / 2.0
    }

    /// Where one grid reaches far beyond another, cells grow with their distance from the camera,
    /// so that both grass and far trees stand on the ground. Otherwise there are 256 to a side.
    pub fn around(camera: Option<DVec2>, [min, max]: [DVec2; 2], world: &World) -> Self {
        let narrowest = 2.0 * Self::reach(world);
        let Some(camera) = camera.filter(|_| view_widths(world).any(|it| it > 2.0 * narrowest))
        else {
            return Self::even([min, max], EVEN_CELLS);
        };
        let finest = narrowest * FINEST_SHARE;
        Self([0, 1].map(|axis| {
            let below = graded(camera[axis] - min[axis], finest).rev().map(|it| camera[axis] - it);
            let above = graded(max[axis] - camera[axis], finest).map(|it| camera[axis] + it);
            below.chain([camera[axis]]).chain(above).collect()
        }))
    }

    /// Pieces of at most so many cells to a side, for an engine that takes a mesh a little at a time.
    pub fn pieces(&self, cells: usize) -> Vec<Self> {
        let [xs, zs] = self.0.each_ref().map(|lines| {
            let firsts = (0..lines.len().saturating_sub(1)).step_by(cells.max(1));
            firsts
                .map(|first| lines[first..lines.len().min(first + cells.max(1) + 1)].to_vec())
                .collect::<Vec<_>>()
        });
        zs.iter().flat_map(|z| xs.iter().map(|x| Self([x.clone(), z.clone()]))).collect()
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

fn view_widths(world: &World) -> impl Iterator<Item = f64> {
    let grids = world.grids_in_order().into_iter();
    grids.map(|(_, it)| f64::from(it.view_area_grid_size) * f64::from(it.sector_size_in_meters))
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
