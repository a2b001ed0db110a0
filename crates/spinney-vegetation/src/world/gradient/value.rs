//! A gradient's value, at one position or at a block of them.

use glam::{DVec3, Vec3Swizzles};

use super::{Band, CellValue, Gradient, Kind, Level, MixOp, Ramp};
use crate::math::lanes::{Block, Lanes, map};
use crate::math::noise::{cell_at, noise_at, noise_at_small};
use crate::math::{EPSILON, Range, SMALL, floor, ratio, slope_degrees};
use crate::world::ground::Ground;
use crate::world::tag;

impl Gradient {
    pub(crate) fn value(&self, ground: &Ground, at: DVec3) -> f64 {
        clamp(self.unclamped(ground, at))
    }

    /// What [`Gradient::value`] gives at each position. Kinds that search or look up go point by point.
    pub(crate) fn values(&self, ground: &Ground, at: &Block) -> Lanes<f64> {
        match &*self.kind {
            Kind::Constant(value) => Lanes::splat(clamp(*value)),
            Kind::Random { seed } => ground.seed.and(*seed).and(0).randoms_at(at),
            Kind::Perlin { seed, frequency, amplitudes, total, offset }
                if Block::FARTHEST * frequency * f64::from(1 << amplitudes.len())
                    + offset.abs().max_element()
                    < SMALL =>
            {
                let (hash, mut frequency, mut sums) =
                    (ground.seed.and(*seed), *frequency, Lanes::splat(0.0));
                for (&amplitude, octave) in amplitudes.iter().zip(0..) {
                    let (hash, offset) = (hash.and(octave), *offset);
                    sums = map!(at, |lane| {
                        let (x, z) =
                            (at.x[lane] * frequency + offset.x, at.z[lane] * frequency + offset.y);
                        sums[lane] + octave_share(amplitude, noise_at_small(hash, x, z))
                    });
                    frequency *= 2.0;
                }
                map!(at, |lane| clamp(sums[lane] / total))
            }
            Kind::Invert(input) => {
                let inputs = input.values(ground, at);
                map!(at, |lane| clamp(1.0 - inputs[lane]))
            }
            Kind::Threshold(input, threshold) => {
                let inputs = input.values(ground, at);
                map!(at, |lane| f64::from(inputs[lane] > *threshold))
            }
            Kind::Levels { input, from, mid, to } => {
                let inputs = input.values(ground, at);
                map!(at, |lane| clamp(levels(*from, *mid, *to, inputs[lane])))
            }
            Kind::Smoothstep(input, band) => {
                let inputs = input.values(ground, at);
                map!(at, |lane| clamp(band.apply(inputs[lane])))
            }
            Kind::Mixer(layers) => {
                let results =
                    layers.iter().fold(Lanes::splat(0.0), |results, (input, op, opacity)| {
                        let inputs = input.values(ground, at);
                        at.map_each(|lane| op.blend(results[lane], inputs[lane], *opacity))
                    });
                map!(at, |lane| clamp(results[lane]))
            }
            _ => at.map_each(|lane| self.value(ground, at.position(lane))),
        }
    }

    fn unclamped(&self, ground: &Ground, at: DVec3) -> f64 {
        match &*self.kind {
            Kind::Host(rule) => rule.source.value(at),
            Kind::Constant(value) => *value,
            Kind::Random { seed } => ground.seed.and(*seed).and(0).random_at(at),
            Kind::Perlin { seed, frequency, amplitudes, total, offset } => {
                let (hash, mut frequency, mut sum) = (ground.seed.and(*seed), *frequency, 0.0);
                for (amplitude, octave) in amplitudes.iter().zip(0..) {
                    let noise = noise_at(
                        hash.and(octave),
                        at.x * frequency + offset.x,
                        at.z * frequency + offset.y,
                    );
                    sum += octave_share(*amplitude, noise);
                    frequency *= 2.0;
                }
                sum / total
            }
            Kind::Cells { seed, size, value } => {
                let (cell, distance) = cell_at(ground.seed.and(*seed), at.xz() / *size);
                if *value == CellValue::Random { cell.and(0).fraction() } else { distance }
            }
            Kind::Proximity { hashes, range, .. } => {
                1.0 - range.ratio(ground.nearby.distance(hashes, at.xz(), range.high + EPSILON))
            }
            Kind::Image(raster, wrap, sampling) => raster.tile_value(*wrap, *sampling, at.x, at.z),
            Kind::Altitude(heights) => {
                let column = ground.unpainted_column(at.x, at.z);
                column.first().map_or(0.0, |hit| heights.ratio(hit.height))
            }
            Kind::Slope(degrees, ramp) => {
                let column = ground.unpainted_column(at.x, at.z);
                column
                    .first()
                    .map_or(0.0, |hit| ramp.apply(degrees.ratio(slope_degrees(hit.normal))))
            }
            Kind::SurfaceMask(tags) => (ground.column(at.x, at.z).iter())
                .flat_map(|hit| tags.iter().filter_map(|&tag| tag::weight_of(&hit.tags, tag)))
                .fold(0.0, f64::max),
            Kind::Falloff { shape, width, level } => {
                let limit = width + 2.0 * EPSILON;
                let distance = match *level {
                    Level::Above => shape.distance_from_above(at.xz(), limit),
                    Level::Own => shape.distance(at, limit),
                    Level::Fixed(height) => shape.distance(at.with_y(height), limit),
                };
                if distance <= EPSILON { 1.0 } else { 1.0 - distance / width }
            }
            Kind::Invert(input) => 1.0 - input.value(ground, at),
            Kind::Threshold(input, threshold) => f64::from(input.value(ground, at) > *threshold),
            Kind::Levels { input, from, mid, to } => {
                levels(*from, *mid, *to, input.value(ground, at))
            }
            Kind::Smoothstep(input, band) => band.apply(input.value(ground, at)),
            Kind::Dither { input, side, points_per_meter, offset } => {
                let scale = points_per_meter.unwrap_or(ground.points_per_meter);
                let (i, j) = (floor(at.x * scale + EPSILON), floor(at.z * scale + EPSILON));
                let value =
                    input.value(ground, DVec3::new(i as f64 / scale, at.y, j as f64 / scale));
                let rank = bayer(*side, i.wrapping_add(offset[0]), j.wrapping_add(offset[1]));
                f64::from(value > rank as f64 / (side * side) as f64)
            }
            Kind::Mixer(layers) => layers.iter().fold(0.0, |result, (input, op, opacity)| {
                op.blend(result, input.value(ground, at), *opacity)
            }),
        }
    }
}

#[inline(always)]
fn clamp(value: f64) -> f64 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}

#[inline(always)]
fn octave_share(amplitude: f64, noise: f64) -> f64 {
    amplitude * (noise + 1.0) / 2.0
}

#[inline(always)]
fn levels(from: Range, mid: f64, to: Range, value: f64) -> f64 {
    let t = from.ratio(value);
    to.at(if mid == 1.0 { t } else { libm::pow(t, 1.0 / mid) })
}

impl Ramp {
    fn apply(self, t: f64) -> f64 {
        match self {
            Self::Down => 1.0 - t,
            Self::Up => t,
            Self::Smoothstep(band) => band.apply(t),
        }
    }
}

impl Band {
    #[inline(always)]
    fn apply(self, value: f64) -> f64 {
        let smooth = |t: f64| t * t * (3.0 - 2.0 * t);
        smooth(ratio(self.low, self.low + self.strength, value))
            * (1.0 - smooth(ratio(self.high - self.strength, self.high, value)))
    }
}

impl MixOp {
    #[inline]
    fn blend(self, result: f64, value: f64, opacity: f64) -> f64 {
        let kept = if self == Self::Initialize { 0.0 } else { result * (1.0 - opacity) };
        kept + opacity * self.apply(result, value)
    }

    #[inline]
    fn apply(self, r: f64, v: f64) -> f64 {
        match self {
            Self::Initialize | Self::Normal => v,
            Self::Multiply => r * v,
            Self::Add => r + v,
            Self::Subtract => r - v,
            Self::Min => r.min(v),
            Self::Max => r.max(v),
            Self::Average => (r + v) / 2.0,
            Self::Screen => 1.0 - (1.0 - r) * (1.0 - v),
            Self::Overlay if r < 0.5 => 2.0 * r * v,
            Self::Overlay => 1.0 - 2.0 * (1.0 - r) * (1.0 - v),
        }
    }
}

/// An entry of the endlessly repeated Bayer matrix, whose side is a power of two.
fn bayer(side: i64, column: i64, row: i64) -> i64 {
    (0..side.trailing_zeros()).fold(0, |rank, bit| {
        4 * rank + [[0, 2], [3, 1]][((row >> bit) & 1) as usize][((column >> bit) & 1) as usize]
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bayer_matrix_is_the_classic_one_and_wraps() {
        let rows = [0, 1, 2, -1].map(|row| [0, 1, 2, 7].map(|column| bayer(4, column, row)));
        assert_eq!(rows, [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]]);
    }
}
