//! The ground of a map: tinted by height, shaded by slope, with contour lines.

use std::ops::Range;

use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use spinney_draw::is_water;
use spinney_vegetation::Surface;

use super::canvas::Canvas;

/// Coarser than a pixel, which is faster and also smooths a mesh's facets.
const PIXELS_PER_CELL: usize = 4;
const TOWARD_SUN: Vec3 = Vec3::new(-0.53, 0.66, -0.53);
const LOWLAND: Vec3 = Vec3::new(208.0, 200.0, 160.0);
const HIGHLAND: Vec3 = Vec3::new(236.0, 228.0, 216.0);
const WATER: Vec3 = Vec3::new(150.0, 186.0, 208.0);
const NO_GROUND: Vec3 = Vec3::new(58.0, 62.0, 70.0);

pub(super) struct Relief {
    /// The width and the height.
    pixels: [usize; 2],
    /// Corners along a row, and along a column.
    side: usize,
    rows: usize,
    cell_meters: f32,
    /// The highest ground at each corner; NaN where there is none.
    heights: Vec<f32>,
    /// Whether that is water.
    is_wet: Vec<bool>,
    /// The lowest and the highest ground, if there is any.
    pub(super) extremes: Option<(f32, f32)>,
}

impl Relief {
    pub(super) fn new(
        surfaces: &[Surface],
        [min, max]: [DVec2; 2],
        pixels: [usize; 2],
        pixels_per_meter: f64,
    ) -> Self {
        let [side, rows] = pixels.map(|pixels| pixels.div_ceil(PIXELS_PER_CELL) + 1);
        let cell_meters = PIXELS_PER_CELL as f64 / pixels_per_meter;
        let mut heights = vec![f32::NAN; side * rows];
        let mut is_wet = vec![false; side * rows];
        for surface in surfaces {
            let [xs, zs] = corners_under(surface, min, DVec2::splat(cell_meters), [side, rows]);
            for (x, z) in zs.flat_map(|z| xs.clone().map(move |x| (x, z))) {
                let at = min + DVec2::new(x as f64, z as f64) * cell_meters;
                // The far edges of the view are not part of it, nor of ground that ends with it.
                let at = at.min(max - cell_meters / 100.0);
                let corner = z * side + x;
                if let Some(hit) = surface.hit(at.x, at.y)
                    && (heights[corner].is_nan() || hit.height as f32 > heights[corner])
                {
                    (heights[corner], is_wet[corner]) = (hit.height as f32, is_water(surface));
                }
            }
        }
        let ground = heights.iter().filter(|height| height.is_finite());
        let extremes =
            ground.map(|&height| (height, height)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        Self { pixels, side, rows, cell_meters: cell_meters as f32, heights, is_wet, extremes }
    }

    /// The height between two contour lines, unless the ground is flat.
    pub(super) fn contour_meters(&self) -> Option<f64> {
        let (low, high) = self.extremes?;
        (high - low > 0.1).then(|| round_down(f64::from(high - low) / 12.0))
    }

    pub(super) fn draw(&self, canvas: &mut Canvas) {
        let corners: Vec<Vec3> =
            (0..self.heights.len()).into_par_iter().map(|corner| self.color(corner)).collect();
        let contour = self.contour_meters().map_or(f32::INFINITY, |meters| meters as f32);
        let split = |pixel: usize| {
            (
                pixel / PIXELS_PER_CELL,
                ((pixel % PIXELS_PER_CELL) as f32 + 0.5) / PIXELS_PER_CELL as f32,
            )
        };
        canvas.paint(self.pixels, |x, y| {
            let ((column, u), (row, v)) = (split(x), split(y));
            let quad = [0, 1, self.side, self.side + 1].map(|step| row * self.side + column + step);
            let [a, b, c, d] = quad.map(|corner| corners[corner]);
            let color = a.lerp(b, u).lerp(c.lerp(d, u), v);

            let [a, b, c, d] = quad.map(|corner| self.heights[corner]);
            let (near, far) = (a + (b - a) * u, c + (d - c) * u);
            let rise = Vec2::new((b - a) * (1.0 - v) + (d - c) * v, far - near).length();
            let level = (near + (far - near) * v) / contour;
            let pixels_off =
                (level - level.round()).abs() * contour / rise * PIXELS_PER_CELL as f32;
            let ink = if pixels_off < 1.0 { 1.0 - pixels_off } else { 0.0 };
            color * (1.0 - 0.16 * ink)
        });
    }

    fn color(&self, corner: usize) -> Vec3 {
        let height = self.heights[corner];
        let Some((low, high)) = self.extremes.filter(|_| height.is_finite()) else {
            return NO_GROUND;
        };
        if self.is_wet[corner] {
            return WATER;
        }
        let (column, row) = (corner % self.side, corner / self.side);
        let slope = |index: usize, count: usize, stride: usize| {
            let before = (index > 0).then(|| height - self.heights[corner - stride]);
            let after = (index + 1 < count).then(|| self.heights[corner + stride] - height);
            let rises = || [before, after].into_iter().flatten().filter(|rise| rise.is_finite());
            rises().sum::<f32>() / rises().count().max(1) as f32 / self.cell_meters
        };
        let normal =
            Vec3::new(-slope(column, self.side, 1), 1.0, -slope(row, self.rows, self.side))
                .normalize_or(Vec3::Y);
        let light = 0.4 + 0.78 * normal.dot(TOWARD_SUN).max(0.0);
        LOWLAND.lerp(HIGHLAND, (height - low) / (high - low).max(1.0)) * light
    }
}

/// The columns and the rows of a grid's corners that may lie on the surface, with some to spare.
fn corners_under(
    surface: &Surface,
    origin: DVec2,
    cell: DVec2,
    counts: [usize; 2],
) -> [Range<usize>; 2] {
    let bounds = surface.bounds();
    let [low, high] = [bounds.min, bounds.max].map(|corner| (corner.xz() - origin) / cell);
    [0, 1].map(|axis| {
        let corner = |place: f64| (place as usize).min(counts[axis]);
        corner(low[axis] - 1.0)..corner(high[axis] + 3.0)
    })
}

/// The largest of 1, 2 or 5 times a power of ten that does not exceed `value`.
pub(super) fn round_down(value: f64) -> f64 {
    let exponent = value.log10().floor() as i32;
    // Dividing keeps 0.2 and its kin short in print.
    let scaled = |digit: f64| match exponent {
        0.. => digit * 10f64.powi(exponent),
        _ => digit / 10f64.powi(-exponent),
    };
    [5.0, 2.0].map(scaled).into_iter().find(|&round| round <= value).unwrap_or(scaled(1.0))
}

#[cfg(test)]
mod tests {
    use glam::DVec3;
    use spinney_vegetation::Shape;

    use super::*;

    #[test]
    fn a_surfaces_bounds_leave_out_none_of_its_corners() {
        let tile = |it: u32| {
            let center = DVec3::new((it % 12).into(), it.into(), (it / 12).into()) * 3.1 - 4.0;
            let shape = Shape::cuboid(DVec3::splat(3.0)).unwrap().placed(center, DVec3::ZERO);
            Surface::shape(shape.unwrap()).unwrap()
        };
        let unbounded = |it: Surface| Surface::new(move |x: f64, z: f64| it.hit(x, z));
        let heights = |surfaces: Vec<Surface>| -> Vec<u32> {
            let view = [DVec2::ZERO, DVec2::splat(20.25)];
            Relief::new(&surfaces, view, [81; 2], 4.0)
                .heights
                .iter()
                .map(|it| it.to_bits())
                .collect()
        };
        let tiles = || (0..144).map(tile);
        assert_eq!(heights(tiles().collect()), heights(tiles().map(unbounded).collect()));
    }
}
