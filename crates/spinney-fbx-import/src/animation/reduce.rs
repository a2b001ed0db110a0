//! Drops the keys that interpolation gives back.

use glam::{DQuat, DVec3};

/// The error allowed, as a fraction of a value's size or range, or in half-radians.
const TOLERANCE: f64 = 1e-5;

/// What rounding to single precision does to a value, twice over.
const ROUNDING: f64 = 2.5e-7;

/// A value that glTF can interpolate.
pub(super) trait Sampled: Clone {
    /// Whether `self` is what interpolation gives at `fraction` of the way between two others.
    fn lies_between(&self, from: &Self, to: &Self, fraction: f64) -> bool;
}

#[derive(Clone, Copy)]
pub(super) struct Translation(pub(super) DVec3);

impl Sampled for Translation {
    fn lies_between(&self, from: &Self, to: &Self, fraction: f64) -> bool {
        // In proportion to the move, since models come in every size, but never over 0.1 mm.
        let slack = (TOLERANCE * from.0.distance(to.0)).min(1e-4)
            + ROUNDING * self.0.abs().max_element()
            + 1e-9;
        from.0.lerp(to.0, fraction).abs_diff_eq(self.0, slack)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Scale(pub(super) DVec3);

impl Sampled for Scale {
    fn lies_between(&self, from: &Self, to: &Self, fraction: f64) -> bool {
        (from.0.lerp(to.0, fraction) - self.0).abs().cmple(self.0.abs() * TOLERANCE + 1e-12).all()
    }
}

impl Sampled for DQuat {
    fn lies_between(&self, from: &Self, to: &Self, fraction: f64) -> bool {
        // Near a half turn, rounding decides which way a player goes round.
        let between = from.slerp(*to, fraction);
        from.dot(*to).abs() > 0.4
            && (between.abs_diff_eq(*self, TOLERANCE) || between.abs_diff_eq(-*self, TOLERANCE))
    }
}

/// Morph weights.
impl Sampled for Vec<f64> {
    fn lies_between(&self, from: &Self, to: &Self, fraction: f64) -> bool {
        (self.iter().zip(from).zip(to))
            .all(|((own, from), to)| (from + (to - from) * fraction - own).abs() <= TOLERANCE)
    }
}

impl Sampled for bool {
    fn lies_between(&self, from: &Self, to: &Self, _: f64) -> bool {
        self == from && self == to
    }
}

/// The keys to keep of a track that steps: the first, each change, and the last, which gives the
/// clip its length.
pub(super) fn steps<T: Sampled>(values: &[T]) -> Vec<usize> {
    let mut kept = vec![0];
    for (index, value) in values.iter().enumerate().skip(1) {
        if index + 1 == values.len() || !is_same(value, &values[kept[kept.len() - 1]]) {
            kept.push(index);
        }
    }
    kept
}

pub(super) fn is_same<T: Sampled>(a: &T, b: &T) -> bool {
    a.lies_between(b, b, 0.0)
}

/// The keys to keep of a track that is interpolated. Each reaches as far as it can, found by
/// doubling and then halving, so that a long straight stretch does not take quadratic time.
pub(super) fn lines<T: Sampled>(times: &[f32], values: &[T]) -> Vec<usize> {
    let spans = |from: usize, to: usize| {
        let elapsed = |index: usize| f64::from(times[index]) - f64::from(times[from]);
        to < values.len()
            && (from + 1..to).all(|index| {
                values[index].lies_between(&values[from], &values[to], elapsed(index) / elapsed(to))
            })
    };
    let mut kept = vec![0];
    let mut from = 0;
    while from + 1 < values.len() {
        let mut reach = 1;
        while spans(from, from + 2 * reach) {
            reach *= 2;
        }
        let mut step = reach / 2;
        while step > 0 {
            reach += if spans(from, from + reach + step) { step } else { 0 };
            step /= 2;
        }
        from += reach;
        kept.push(from);
    }
    kept
}
