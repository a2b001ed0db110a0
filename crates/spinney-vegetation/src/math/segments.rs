//! The distance to many line segments, at about the cost of the nearest few.

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::math::EPSILON;
use crate::math::bvh::{self, Bvh, Rect};

const CELLS_PER_SEGMENT: f64 = 16.0;
const MOST_CELLS_PER_SIDE: usize = 128;

pub(crate) struct Segments {
    ends: Vec<[DVec3; 2]>,
    index: Bvh,
    bounds: Rect,
    /// For each cell of a grid over `bounds`, a distance from above that no segment is nearer than.
    /// Most points are far from a road, and learn that from one look-up.
    clearances: Vec<f64>,
    side: usize,
    cells_per_meter: DVec2,
}

impl Segments {
    pub(crate) fn new(ends: Vec<[DVec3; 2]>) -> Self {
        let rects = || ends.iter().map(|[a, b]| [a.xz().min(b.xz()), a.xz().max(b.xz())]);
        let (index, bounds) = (Bvh::new(rects()), bvh::union(rects()));
        let side =
            ((CELLS_PER_SEGMENT * ends.len() as f64).sqrt() as usize).clamp(1, MOST_CELLS_PER_SIDE);
        let cell = (bounds[1] - bounds[0]).max(DVec2::splat(EPSILON)) / side as f64;
        let mut segments = Self {
            ends,
            index,
            bounds,
            clearances: Vec::new(),
            side,
            cells_per_meter: cell.recip(),
        };
        let clearance = |number: usize| {
            let center = bounds[0]
                + cell * (DVec2::new((number % side) as f64, (number / side) as f64) + 0.5);
            segments.search_from_above(center, f64::INFINITY) - cell.length() / 2.0 - EPSILON
        };
        segments.clearances = (0..side * side).map(clearance).collect();
        segments
    }

    /// The distance to the nearest segment, or infinity if that is `limit` or more.
    pub(crate) fn distance(&self, point: DVec3, limit: f64) -> f64 {
        if self.is_clear(point.xz(), limit) {
            return f64::INFINITY;
        }
        self.search(point.xz(), limit, |[a, b]| distance_squared_to_segment(point, a, b))
    }

    /// The same in X and Z alone.
    pub(crate) fn distance_from_above(&self, point: DVec2, limit: f64) -> f64 {
        if self.is_clear(point, limit) {
            return f64::INFINITY;
        }
        self.search_from_above(point, limit)
    }

    #[inline]
    fn is_clear(&self, point: DVec2, limit: f64) -> bool {
        // Moving a point into the bounds brings it no farther from anything in them.
        let cell = (point - self.bounds[0]) * self.cells_per_meter;
        let index = |cells: f64| (cells as u32 as usize).min(self.side - 1);
        self.clearances[index(cell.y) * self.side + index(cell.x)] >= limit
    }

    fn search_from_above(&self, point: DVec2, limit: f64) -> f64 {
        let flat = DVec3::new(point.x, 0.0, point.y);
        self.search(point, limit, |[a, b]| {
            distance_squared_to_segment(flat, a.with_y(0.0), b.with_y(0.0))
        })
    }

    fn search(&self, point: DVec2, limit: f64, measure: impl Fn([DVec3; 2]) -> f64) -> f64 {
        let square =
            self.index.nearest(point, limit * limit, &|item| measure(self.ends[item as usize]));
        if square < limit * limit { square.sqrt() } else { f64::INFINITY }
    }
}

pub(crate) fn distance_squared_to_segment(point: DVec3, from: DVec3, to: DVec3) -> f64 {
    let along = to - from;
    let t = if along == DVec3::ZERO { 0.0 } else { (point - from).dot(along) / along.dot(along) };
    point.distance_squared(from + along * t.clamp(0.0, 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::hash::Hash;

    #[test]
    fn the_index_finds_what_measuring_every_segment_finds() {
        let random = |number: u64| {
            DVec3::from([0, 1, 2].map(|axis| Hash::of(number).and(axis).fraction())) - 0.5
        };
        let bend = |step: u64| {
            DVec3::new(step as f64, 0.0, 40.0 * libm::sin(step as f64 / 9.0)) + 3.0 * random(step)
        };
        let ends: Vec<_> = (0..200).map(|step| [bend(step), bend(step + 1)]).collect();
        let segments = Segments::new(ends.clone());
        let mut near = 0;
        for point in (1000..4000)
            .map(|number| random(number) * DVec3::new(260.0, 8.0, 120.0) + 100.0 * DVec3::X)
        {
            let squares = ends.iter().map(|&[a, b]| distance_squared_to_segment(point, a, b));
            let exact = squares.fold(f64::INFINITY, f64::min).sqrt();
            assert_eq!(
                segments.distance(point, 6.0),
                if exact < 6.0 { exact } else { f64::INFINITY }
            );
            near += usize::from(exact < 6.0);
        }
        assert!((300..2700).contains(&near), "{near}");
    }
}
