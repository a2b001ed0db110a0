//! Pictures laid on the ground, as heights or as gradients.

use std::fmt;
use std::sync::Arc;

use glam::DVec2;

use crate::error::{Error, require};
use crate::math::lanes::{Block, Lanes, map};
use crate::math::{EPSILON, floor, lerp};

/// One channel of a picture, laid over a rectangle of ground. Cloning is cheap.
#[derive(Clone)]
pub struct Raster {
    values: Values,
    pub(crate) columns: i64,
    pub(crate) rows: i64,
    pub(crate) min: DVec2,
    pub(crate) max: DVec2,
}

#[derive(Clone)]
enum Values {
    Integers(Arc<[u16]>),
    Floats(Arc<[f32]>),
}

/// What an image gradient gives outside its rectangle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wrap {
    /// The picture again.
    #[default]
    Repeat,
    /// The nearest pixel.
    Clamp,
    /// Zero.
    Zero,
}

/// How an image gradient reads between pixel centers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sampling {
    /// The pixel under the point.
    #[default]
    Point,
    /// A blend of the four nearest.
    Bilinear,
}

impl Raster {
    /// Lays rows of `columns` values from (x, z) = `min` to `max`. A row runs along +X, and 65535
    /// stands for 1.
    pub fn new(values: Vec<u16>, columns: usize, min: DVec2, max: DVec2) -> Result<Self, Error> {
        Self::of(values.len(), Values::Integers(values.into()), columns, min, max)
    }

    /// The same with floats. In a heightmap, one that is not finite is a hole.
    pub fn from_floats(
        values: Vec<f32>,
        columns: usize,
        min: DVec2,
        max: DVec2,
    ) -> Result<Self, Error> {
        Self::of(values.len(), Values::Floats(values.into()), columns, min, max)
    }

    fn of(
        count: usize,
        values: Values,
        columns: usize,
        min: DVec2,
        max: DVec2,
    ) -> Result<Self, Error> {
        let found = format_args!("{count} values in rows of {columns}");
        require(
            count > 0 && count.is_multiple_of(columns),
            "file",
            "one or more whole rows",
            found,
        )?;
        require(min.is_finite(), "min", "finite", min)?;
        require(max.is_finite() && min.cmplt(max).all(), "max", "above `min` in X and Z", max)?;
        Ok(Self { values, columns: columns as i64, rows: (count / columns) as i64, min, max })
    }

    /// A range that holds every finite value.
    pub(crate) fn extremes(&self) -> [f64; 2] {
        let Values::Floats(values) = &self.values else { return [0.0, 1.0] };
        let finite = || values.iter().copied().filter(|value| value.is_finite());
        [finite().reduce(f32::min), finite().reduce(f32::max)].map(|end| end.unwrap_or(0.0).into())
    }

    /// Reads pixels as tiles.
    pub(crate) fn tile_value(&self, wrap: Wrap, sampling: Sampling, x: f64, z: f64) -> f64 {
        let at = (DVec2::new(x, z) - self.min) / (self.max - self.min) * self.pixels();
        let (i, j) = (floor(at.x + EPSILON), floor(at.y + EPSILON));
        if wrap == Wrap::Zero && !((0..self.columns).contains(&i) && (0..self.rows).contains(&j)) {
            return 0.0;
        }
        let pixel = |i: i64, j: i64| match wrap {
            Wrap::Repeat => self.get(i.rem_euclid(self.columns), j.rem_euclid(self.rows)),
            Wrap::Clamp | Wrap::Zero => {
                self.get(i.clamp(0, self.columns - 1), j.clamp(0, self.rows - 1))
            }
        };
        if sampling == Sampling::Point {
            return pixel(i, j);
        }
        let at = at - 0.5;
        let (i, j) = (floor(at.x), floor(at.y));
        let row = |j: i64| lerp(pixel(i, j), pixel(i.saturating_add(1), j), at.x - i as f64);
        lerp(row(j), row(j.saturating_add(1)), at.y - j as f64)
    }

    pub(crate) fn pixels(&self) -> DVec2 {
        DVec2::new(self.columns as f64, self.rows as f64)
    }

    #[inline]
    pub(crate) fn get(&self, column: i64, row: i64) -> f64 {
        let index = (row * self.columns + column) as usize;
        match &self.values {
            Values::Integers(values) => share(values[index]),
            Values::Floats(values) => values[index].into(),
        }
    }

    /// For each lane, the value that lies `step` after its index.
    #[inline]
    pub(crate) fn gather(&self, block: &Block, indices: &Lanes<usize>, step: usize) -> Lanes<f64> {
        match &self.values {
            Values::Integers(values) => {
                let values = &values[step..];
                let pixels = block.map_each(|lane| values[indices[lane]]);
                map!(block, |lane| share(pixels[lane]))
            }
            Values::Floats(values) => block.map_each(|lane| values[indices[lane] + step].into()),
        }
    }
}

#[inline(always)]
fn share(pixel: u16) -> f64 {
    f64::from(pixel) / f64::from(u16::MAX)
}

impl fmt::Debug for Raster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Raster({} by {} from {} to {})", self.columns, self.rows, self.min, self.max)
    }
}
