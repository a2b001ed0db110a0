//! Ranges, boxes, and the few formulas whose rounding every placement depends on.
//!
//! Sines, angles and powers come from `libm`, which rounds alike on every platform.

pub(crate) mod bvh;
pub(crate) mod hash;
pub(crate) mod lanes;
pub(crate) mod noise;
pub(crate) mod segments;

use glam::{DQuat, DVec2, DVec3};

use crate::error::{Error, require};

/// The slack of every comparison, since grid points often lie exactly on a boundary.
pub(crate) const EPSILON: f64 = 1e-6;

/// A closed range of finite numbers that forgives 1e-6 at each end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub(crate) low: f64,
    pub(crate) high: f64,
}

impl Range {
    /// From 0 to 1.
    pub const UNIT: Self = Self { low: 0.0, high: 1.0 };
    /// From 0.1 to 1: the weights and gradient values that count unless a rule says otherwise.
    pub const SIGNIFICANT: Self = Self { low: 0.1, high: 1.0 };

    /// Fails if an end is not finite or `low` is above `high`.
    pub fn new(low: f64, high: f64) -> Result<Self, Error> {
        let ordered = low.is_finite() && high.is_finite() && low <= high;
        require(ordered, "range", "finite, low end first", format_args!("[{low}, {high}]"))?;
        Ok(Self { low, high })
    }

    /// The low end.
    pub fn low(self) -> f64 {
        self.low
    }

    /// The high end.
    pub fn high(self) -> f64 {
        self.high
    }

    #[inline(always)]
    pub(crate) fn holds(self, value: f64) -> bool {
        (self.low - EPSILON <= value) & (value <= self.high + EPSILON)
    }

    #[inline(always)]
    pub(crate) fn at(self, t: f64) -> f64 {
        lerp(self.low, self.high, t)
    }

    pub(crate) fn ratio(self, value: f64) -> f64 {
        ratio(self.low, self.high, value)
    }

    pub(crate) fn magnitude(self) -> f64 {
        self.low.abs().max(self.high.abs())
    }
}

/// A closed, axis-aligned box. One that is inverted or has a NaN holds nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The lowest corner.
    pub min: DVec3,
    /// The highest corner.
    pub max: DVec3,
}

impl Aabb {
    /// All of space.
    pub const EVERYWHERE: Self = Self { min: DVec3::NEG_INFINITY, max: DVec3::INFINITY };
    pub(crate) const NOWHERE: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    /// The box between two corners.
    pub fn new(min: DVec3, max: DVec3) -> Self {
        Self { min, max }
    }

    /// The smallest box that holds the points.
    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::NOWHERE, |so_far, point| Self {
            min: so_far.min.min(point),
            max: so_far.max.max(point),
        })
    }

    /// Whether the box holds no point.
    pub fn is_empty(self) -> bool {
        !self.min.cmple(self.max).all()
    }

    /// Whether the point is in the box or on its surface.
    #[inline]
    pub fn contains(self, point: DVec3) -> bool {
        self.min.cmple(point).all() && point.cmple(self.max).all()
    }

    pub(crate) fn validate(self) -> Result<(), Error> {
        let found = format_args!("from {} to {}", self.min, self.max);
        require(!self.is_empty(), "bounds", "a box, lowest corner first", found)
    }

    /// The range of heights that a finite box spans.
    pub(crate) fn heights(self) -> Range {
        Range { low: self.min.y, high: self.max.y }
    }

    pub(crate) fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// All that is above and below a rectangle of (x, z).
    pub(crate) fn column([min, max]: [DVec2; 2]) -> Self {
        Self::new(
            DVec3::new(min.x, f64::NEG_INFINITY, min.y),
            DVec3::new(max.x, f64::INFINITY, max.y),
        )
    }

    /// Wider by `margin` on every side.
    pub fn grown(self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub(crate) fn corners(self) -> [DVec3; 8] {
        std::array::from_fn(|bits| {
            let high = glam::BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0);
            DVec3::select(high, self.max, self.min)
        })
    }
}

/// The rotation that turns about the fixed Y axis first, then Z, then X.
pub fn rotation_from_degrees(angles: DVec3) -> DQuat {
    let mut rotation = DQuat::IDENTITY;
    for (axis, degrees) in [(DVec3::X, angles.x), (DVec3::Z, angles.z), (DVec3::Y, angles.y)] {
        if degrees != 0.0 {
            let (sine, cosine) = libm::sincos(degrees.to_radians() * 0.5);
            rotation *= DQuat::from_vec4((axis * sine).extend(cosine));
        }
    }
    rotation
}

#[inline(always)]
pub(crate) fn lerp(from: f64, to: f64, t: f64) -> f64 {
    from + (to - from) * t
}

/// Where `value` lies between the ends, clamped to 0..1; a step if they are equal.
pub(crate) fn ratio(from: f64, to: f64, value: f64) -> f64 {
    if from == to {
        f64::from(value > from)
    } else {
        ((value - from) / (to - from)).clamp(0.0, 1.0)
    }
}

pub(crate) fn slope_degrees(normal: DVec3) -> f64 {
    libm::atan2((normal.x * normal.x + normal.z * normal.z).sqrt(), normal.y).to_degrees()
}

/// Doubles of this size are whole, so a sum with it is rounded into the low bits.
const ROUNDING_SHIFT: f64 = (3u64 << 51) as f64;
/// The limit of [`floor_small`].
pub(crate) const SMALL: f64 = ROUNDING_SHIFT / 4.0;

/// `value.floor() as i64`, without the library call that `floor` is on baseline x86-64.
#[inline]
pub(crate) fn floor(value: f64) -> i64 {
    if value.abs() < SMALL {
        return floor_small(value);
    }
    let truncated = value as i64;
    truncated.saturating_sub(i64::from(truncated as f64 > value))
}

/// [`floor`] with no branch, for a value whose size is below [`SMALL`].
#[inline(always)]
pub(crate) fn floor_small(value: f64) -> i64 {
    let shifted = value + ROUNDING_SHIFT;
    let nearest = shifted.to_bits().wrapping_sub(ROUNDING_SHIFT.to_bits()) as i64;
    nearest.wrapping_sub(i64::from(shifted - ROUNDING_SHIFT > value))
}

/// `integer as f64`, for one whose size is below [`SMALL`]. Few vector units have that conversion.
#[inline(always)]
pub(crate) fn real_small(integer: i64) -> f64 {
    f64::from_bits(ROUNDING_SHIFT.to_bits().wrapping_add_signed(integer)) - ROUNDING_SHIFT
}

/// Whether `value` is in `low..high`, so that spans which share an end never share a point.
#[inline(always)]
pub(crate) fn in_half_open(value: f64, low: f64, high: f64) -> bool {
    (low - EPSILON <= value) & (value < high - EPSILON)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floor_rounds_down_on_both_sides_of_zero() {
        assert_eq!([-1.5, -1.0, -0.1, 0.0, 0.9, 2.0].map(floor), [-2, -1, -1, 0, 0, 2]);
        let powers = (-2..66).map(|power| 2f64.powi(power)).flat_map(|power| [power, 1.5 * power]);
        for size in powers.chain([0.0, f64::INFINITY, f64::NAN]) {
            for value in [size, -size].into_iter().flat_map(|it| [it.next_down(), it, it.next_up()])
            {
                assert_eq!(floor(value), value.floor() as i64, "{value}");
            }
        }
    }

    #[test]
    fn euler_angles_turn_about_y_then_z_then_x() {
        let turned = rotation_from_degrees(DVec3::splat(90.0)) * DVec3::Z;
        assert!(turned.abs_diff_eq(DVec3::Z, 1e-12), "{turned}");
    }
}
