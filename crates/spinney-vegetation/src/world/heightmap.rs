//! A picture read as terrain, whose pixels are the corners of bilinear patches.

use glam::{DVec2, DVec3};

use crate::error::{Error, require};
use crate::math::lanes::{Block, Lanes, map};
use crate::math::{EPSILON, Range, floor_small, in_half_open, lerp, real_small};
use crate::world::{Raster, SurfaceHit};

pub(crate) struct Heightmap {
    raster: Raster,
    heights: Range,
    x: Axis,
    z: Axis,
}

#[derive(Clone, Copy)]
struct Axis {
    min: f64,
    max: f64,
    cell_meters: f64,
    last_cell: f64,
}

/// Where a coordinate lies along one axis.
#[derive(Clone, Copy)]
struct Place {
    cell: i64,
    /// NaN outside the picture, which makes the height NaN.
    share: f64,
}

/// The corners' heights, row by row, and where in them a point lies.
#[derive(Clone, Copy)]
struct Patch([f64; 4], DVec2);

/// Those of a block's points.
struct Patches {
    pixels: [Lanes<f64>; 4],
    shares: [Lanes<f64>; 2],
}

impl Heightmap {
    pub(crate) fn new(raster: Raster, heights: Range) -> Result<Self, Error> {
        let found = format_args!("{} by {}", raster.columns, raster.rows);
        require(raster.columns >= 2 && raster.rows >= 2, "file", "2 by 2 pixels or more", found)?;
        let [x, z] = [0, 1].map(|axis| {
            let (min, max, cells) =
                (raster.min[axis], raster.max[axis], raster.pixels()[axis] - 1.0);
            Axis { min, max, cell_meters: (max - min) / cells, last_cell: cells - 1.0 }
        });
        Ok(Self { raster, heights, x, z })
    }

    #[inline]
    pub(crate) fn hit(&self, x: f64, z: f64) -> Option<SurfaceHit> {
        let (x, z) = (self.x.place(x), self.z.place(z));
        if x.share.is_nan() || z.share.is_nan() {
            return None;
        }
        let patch = Patch(self.corners(x, z), DVec2::new(x.share, z.share));
        Some(SurfaceHit::new(patch.height(), self.steep_normal(patch)))
    }

    /// The heights of [`Self::hit`], row by row. Where it has none, they are not finite.
    pub(crate) fn height_grid(&self, xs: &[f64], zs: &[f64]) -> Vec<f64> {
        let columns: Vec<Place> = xs.iter().map(|&x| self.x.place(x)).collect();
        let mut heights = Vec::with_capacity(xs.len() * zs.len());
        // The heights under the columns on two rows of pixels, which many rows of points share.
        let (mut near, mut far, mut band) = (Vec::new(), Vec::new(), None);
        for z in zs.iter().map(|&z| self.z.place(z)) {
            let last = band.replace(z.cell);
            if last != Some(z.cell) {
                if last == Some(z.cell - 1) {
                    std::mem::swap(&mut near, &mut far);
                } else {
                    self.along_row(z.cell, &columns, &mut near);
                }
                self.along_row(z.cell + 1, &columns, &mut far);
            }
            heights.extend(near.iter().zip(&far).map(|(&near, &far)| lerp(near, far, z.share)));
        }
        heights
    }

    /// The same for a block.
    pub(crate) fn heights(&self, at: &Block) -> Lanes<f64> {
        let patches = self.patches(at);
        map!(at, |lane| self.patch(&patches, lane).height())
    }

    /// The normals of [`Self::hit`], for points that it has.
    pub(crate) fn normals(&self, at: &Block) -> Lanes<DVec3> {
        let patches = self.patches(at);
        map!(at, |lane| SurfaceHit::new(0.0, self.steep_normal(self.patch(&patches, lane))).normal)
    }

    fn along_row(&self, row: i64, columns: &[Place], heights: &mut Vec<f64>) {
        let pixel = |column: i64| self.heights.at(self.raster.get(column, row));
        heights.clear();
        heights.extend(columns.iter().map(|x| lerp(pixel(x.cell), pixel(x.cell + 1), x.share)));
    }

    fn patches(&self, at: &Block) -> Patches {
        let (x, z, columns) = (self.x, self.z, self.raster.columns);
        let indices = map!(at, |lane| (z
            .place(at.z[lane])
            .cell
            .wrapping_mul(columns)
            .wrapping_add(x.place(at.x[lane]).cell))
            as usize);
        let pixels = |step: i64| self.raster.gather(at, &indices, step as usize);
        Patches {
            pixels: [pixels(0), pixels(1), pixels(columns), pixels(columns + 1)],
            shares: [
                map!(at, |lane| x.place(at.x[lane]).share),
                map!(at, |lane| z.place(at.z[lane]).share),
            ],
        }
    }

    #[inline(always)]
    fn patch(
        &self,
        Patches { pixels: [a, b, c, d], shares: [u, v] }: &Patches,
        lane: usize,
    ) -> Patch {
        let heights = self.heights;
        let corners =
            [heights.at(a[lane]), heights.at(b[lane]), heights.at(c[lane]), heights.at(d[lane])];
        Patch(corners, DVec2::new(u[lane], v[lane]))
    }

    #[inline(always)]
    fn corners(&self, x: Place, z: Place) -> [f64; 4] {
        let at = |right, down| self.heights.at(self.raster.get(x.cell + right, z.cell + down));
        [at(0, 0), at(1, 0), at(0, 1), at(1, 1)]
    }

    /// The normal, scaled so that its Y is 1.
    #[inline(always)]
    fn steep_normal(&self, Patch([a, b, c, d], share): Patch) -> DVec3 {
        DVec3::new(
            -lerp(b - a, d - c, share.y) / self.x.cell_meters,
            1.0,
            -lerp(c - a, d - b, share.x) / self.z.cell_meters,
        )
    }
}

impl Axis {
    /// A coordinate outside still gets a cell, so that a block needs no branch.
    #[inline(always)]
    fn place(self, meters: f64) -> Place {
        let at = (meters - self.min) / self.cell_meters;
        let from_zero = if at + EPSILON > 0.0 { at + EPSILON } else { 0.0 };
        let cell = floor_small(if from_zero < self.last_cell { from_zero } else { self.last_cell });
        let is_inside = in_half_open(meters, self.min, self.max);
        Place { cell, share: if is_inside { at - real_small(cell) } else { f64::NAN } }
    }
}

impl Patch {
    #[inline(always)]
    fn height(self) -> f64 {
        let Self([a, b, c, d], share) = self;
        lerp(lerp(a, b, share.x), lerp(c, d, share.x), share.y)
    }
}
