//! Lines on the ground, for paths and rows.

use glam::DVec2;

use crate::error::{Error, require};
use crate::world::settings::check_place;

const MOST_PIECES_PER_SPAN: f64 = 64.0;

/// A line through (x, z) points.
#[derive(Clone, Debug, PartialEq)]
pub struct Polyline {
    /// A closed line ends with its first.
    points: Vec<DVec2>,
}

impl Polyline {
    /// Joins two or more points with straight segments.
    pub fn new(mut points: Vec<DVec2>) -> Result<Self, Error> {
        require(points.len() >= 2, "points", "2 or more points", points.len())?;
        for point in &points {
            check_place("points", glam::DVec3::new(point.x, 0.0, point.y))?;
        }
        points.dedup();
        if points.len() == 1 {
            points.push(points[0]);
        }
        Ok(Self { points })
    }

    /// Joins the last point to the first.
    pub fn closed(mut self) -> Self {
        if !self.is_closed() {
            self.points.push(self.points[0]);
        }
        self
    }

    /// The centripetal Catmull-Rom curve through the points, in short segments.
    pub fn smoothed(self) -> Self {
        let points = &self.points;
        let last = points.len() - 1;
        if last < 2 {
            return self;
        }
        let (before, after) = if self.is_closed() {
            (points[last - 1], points[1])
        } else {
            (2.0 * points[0] - points[1], 2.0 * points[last] - points[last - 1])
        };
        let mut curve = vec![points[0]];
        for span in [&[before], &points[..], &[after]].concat().windows(4) {
            // A piece strays from the curve by the square of its length.
            let pieces =
                (3.0 * span[1].distance(span[2]).sqrt()).ceil().clamp(1.0, MOST_PIECES_PER_SPAN);
            curve.extend(
                (1..pieces as u32).map(|piece| catmull_rom(span, f64::from(piece) / pieces)),
            );
            curve.push(span[2]);
        }
        Self { points: curve }
    }

    /// Its corners. A closed line ends with its first.
    pub fn points(&self) -> &[DVec2] {
        &self.points
    }

    /// In meters.
    pub fn length(&self) -> f64 {
        self.points.windows(2).map(|ends| ends[0].distance(ends[1])).sum()
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.points.first() == self.points.last()
    }
}

/// A point between the middle two of four, by Barry and Goldman's pyramid (1988).
fn catmull_rom(span: &[DVec2], share: f64) -> DVec2 {
    let mut knots = [0.0; 4];
    for index in 1..4 {
        knots[index] = knots[index - 1] + span[index - 1].distance(span[index]).sqrt().max(1e-9);
    }
    let at = knots[1] + (knots[2] - knots[1]) * share;
    let blend = |from: DVec2, to: DVec2, first: usize, last: usize| {
        from + (to - from) * ((at - knots[first]) / (knots[last] - knots[first]))
    };
    let [a, b, c] = [0, 1, 2].map(|index| blend(span[index], span[index + 1], index, index + 1));
    blend(blend(a, b, 0, 2), blend(b, c, 1, 3), 1, 2)
}
