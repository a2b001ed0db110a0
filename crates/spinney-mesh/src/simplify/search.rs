//! Collapses edges until the result, as measured, is near enough to the original.
//!
//! A quadric measures the distance to planes, so a trunk can slide up its own length and vanish at
//! almost no cost. Each round measures what was lost, locks triangles there, and starts again.

use std::collections::HashSet;

use glam::Vec3;

use super::welded::Welded;
use crate::Error;
use crate::deviation::{Gap, Precision, Target, widest};

/// As a share of the size. It is 2 pixels of a model that fills the screen.
pub(super) const NEGLIGIBLE: f32 = 0.002;
/// A gap of this many times meshoptimizer's estimate is a part that was lost.
const OUTLIER: f32 = 2.0;
/// Rounds after these only go on if none has kept to the limit, and collapse ever less.
const FULL_ROUNDS: usize = 4;
const MOST_ROUNDS: usize = 10;

/// Some of a [`Welded`] surface's triangles.
pub(super) struct Outcome {
    pub(super) triangles: Vec<[u32; 3]>,
    /// Measured, in the unit of the positions.
    pub(super) error: f32,
}

/// The result nearest to `target` triangles that is within `max_error` of `size`, both ways.
pub(super) fn reduce(
    welded: &mut Welded,
    target: usize,
    max_error: f32,
    size: f32,
) -> Result<Outcome, Error> {
    let limit = max_error * size;
    let rank = |it: &Outcome| (it.triangles.len().max(target + target / 16), it.error);
    let mut best = Outcome { triangles: welded.triangles.clone(), error: 0.0 };
    let original = Target::new(welded.corners(&welded.triangles));
    let mut allowed = max_error;
    for round in 1..=MOST_ROUNDS {
        let (triangles, estimate) = welded.collapse(target, allowed);
        if triangles.len() >= welded.triangles.len() {
            break;
        }
        let goal = ((OUTLIER * estimate).max(NEGLIGIBLE) * size).min(limit);
        let precision = Precision { floor: NEGLIGIBLE * size, goal };
        let reduced = Target::new(welded.corners(&triangles));
        let lost = reduced.gaps(original.triangles(), precision)?;
        let added = original.gaps(reduced.triangles(), precision)?;
        let outcome = Outcome { triangles, error: widest(lost.iter().chain(&added)) };
        let is_good = outcome.error <= goal;
        if outcome.error <= limit && rank(&outcome) < rank(&best) {
            best = outcome;
        }
        if is_good || (round >= FULL_ROUNDS && best.triangles.len() < welded.triangles.len()) {
            break;
        }
        let outliers = lost.into_iter().enumerate().chain(added.iter().map(|it| (it.nearest, *it)));
        let outliers = outliers.filter(|(_, gap)| gap.distance > goal).collect();
        if !lock(welded, &original, outliers, goal) || round >= FULL_ROUNDS {
            allowed = allowed.min(estimate) / 2.0;
        }
    }
    Ok(best)
}

/// Locks the worst triangle in each cell of space and for each way of facing, so that a limb stays
/// a solid and not all of its triangles do. Returns whether any is new.
fn lock(
    welded: &mut Welded,
    original: &Target,
    mut outliers: Vec<(usize, Gap)>,
    goal: f32,
) -> bool {
    outliers.sort_by(|a, b| b.1.distance.total_cmp(&a.1.distance));
    let mut served = HashSet::new();
    for (index, gap) in outliers {
        let [a, b, c] = original.triangles()[index];
        let normal: Vec3 = (b - a).cross(c - a);
        let axis = normal.abs().max_position();
        let cell = ((gap.point / (4.0 * goal)).floor().as_ivec3(), axis, normal[axis] > 0.0);
        if !served.contains(&cell) && welded.lock_triangle(index) {
            served.insert(cell);
        }
    }
    !served.is_empty()
}
