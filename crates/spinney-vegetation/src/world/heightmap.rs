//! A picture read as terrain, whose pixels are the corners of bilinear patches.

use glam::{DVec2, DVec3};

use crate::error::{Error, require};
use crate::math::{EPSILON, Range, floor, in_half_open, lerp};
use crate::world::{Raster, SurfaceHit};

pub(crate) struct Heightmap {
    raster: Raster,
    heights: Range,
    cell: DVec2,
}

/// Where a coordinate lies along one axis.
#[derive(Clone, Copy)]
struct Place {
    cell: i64,
    share: f64,
}

impl Heightmap {
    pub(crate) fn new(raster: Raster, heights: Range) -> Result<Self, Error> {
        let found = format_args!("{} by {}", raster.columns, raster.rows);
        require(raster.columns >= 2 && raster.rows >= 2, "file", "2 by 2 pixels or more", found)?;
        let cell = (raster.max - raster.min) / (raster.pixels() - 1.0);
        Ok(Self { raster, heights, cell })
    }

    #[inline]
    pub(crate) fn hit(&self, x: f64, z: f64) -> Option<SurfaceHit> {
        let (x, z) = (self.place(0, x)?, self.place(1, z)?);
        Some(self.on_patch(self.corners(x, z), x, z))
    }

    /// Gives `take` each hit's row and column, row by row. The hits are those of [`Self::hit`],
    /// but points share the work that their row, column or patch has in common.
    pub(crate) fn hit_grid(
        &self,
        xs: &[f64],
        zs: &[f64],
        mut take: impl FnMut(u8, u8, SurfaceHit),
    ) {
        let places = |axis: usize, all: &[f64]| -> Vec<(u8, Place)> {
            all.iter()
                .zip(0..)
                .filter_map(|(&at, index)| Some((index, self.place(axis, at)?)))
                .collect()
        };
        let columns = places(0, xs);
        let mut patches = Vec::with_capacity(columns.len());
        for band in places(1, zs).chunk_by(|a, b| a.1.cell == b.1.cell) {
            patches.clear();
            patches.extend(columns.iter().map(|&(_, x)| self.corners(x, band[0].1)));
            for &(row, z) in band {
                for (&(column, x), &corners) in columns.iter().zip(&patches) {
                    take(row, column, self.on_patch(corners, x, z));
                }
            }
        }
    }

    #[inline(always)]
    fn place(&self, axis: usize, meters: f64) -> Option<Place> {
        let Raster { min, max, columns, rows, .. } = self.raster;
        if !in_half_open(meters, min[axis], max[axis]) {
            return None;
        }
        let at = (meters - min[axis]) / self.cell[axis];
        let cell = floor(at + EPSILON).min([columns, rows][axis] - 2).max(0);
        Some(Place { cell, share: at - cell as f64 })
    }

    #[inline(always)]
    fn corners(&self, x: Place, z: Place) -> [f64; 4] {
        let at = |right, down| self.heights.at(self.raster.get(x.cell + right, z.cell + down));
        [at(0, 0), at(1, 0), at(0, 1), at(1, 1)]
    }

    #[inline(always)]
    fn on_patch(&self, [a, b, c, d]: [f64; 4], x: Place, z: Place) -> SurfaceHit {
        let (u, v, cell) = (x.share, z.share, self.cell);
        let normal =
            DVec3::new(-lerp(b - a, d - c, v) / cell.x, 1.0, -lerp(c - a, d - b, u) / cell.y);
        SurfaceHit::new(lerp(lerp(a, b, u), lerp(c, d, u), v), normal)
    }
}
