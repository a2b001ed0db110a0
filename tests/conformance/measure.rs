//! Measures of a surface. Each is a range, which holds every fair triangulation of its polygons.

use std::{array, fmt};

use glam::DVec3;

use crate::view::{Corner, Face, Surface, extent};

const DIRECTIONS: usize = 24;

#[derive(Clone, Copy, Default)]
pub(crate) struct Range {
    pub(crate) low: f64,
    pub(crate) high: f64,
}

impl Range {
    /// The gap between the two. A measure that is no number is infinitely far.
    pub(crate) fn gap(self, other: Self) -> f64 {
        if [self.low, self.high, other.low, other.high].iter().any(|end| end.is_nan()) {
            return f64::INFINITY;
        }
        (self.low - other.high).max(other.low - self.high).max(0.0)
    }

    fn sum(parts: impl Iterator<Item = (f64, f64)>) -> Self {
        parts.fold(Self::default(), |sum, (low, high)| Self {
            low: sum.low + low,
            high: sum.high + high,
        })
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (low, high) = (self.low as f32, self.high as f32);
        if low == high { write!(f, "{low}") } else { write!(f, "{low} to {high}") }
    }
}

/// A triangulator may drop triangles that have no area.
pub(crate) fn triangles<'a>(faces: impl Iterator<Item = &'a Face>) -> Range {
    Range::sum(faces.map(|face| {
        let most = face.corners.len() - 2;
        let least =
            if is_flattened(face) { 0 } else { most.saturating_sub(idle_corners(face)).max(1) };
        (least as f64, most as f64)
    }))
}

/// A bent polygon has at least the area of its shadow, and each triangle may tilt by its thickness.
/// One that crosses itself has no one inside, and so hardly any upper limit.
pub(crate) fn area(surface: &Surface) -> Range {
    Range::sum(surface.faces.iter().map(|face| {
        let shadow = vector_area(face).length();
        let height = if crosses_itself(face) { diameter(face) } else { thickness(face) };
        let tilt = (face.corners.len() - 2) as f64 * height * diameter(face);
        (shadow, shadow + tilt)
    }))
}

/// Three times the volume between the faces and a point. Its sign turns with the faces.
pub(crate) fn flux(surface: &Surface, apex: DVec3) -> Range {
    Range::sum(surface.faces.iter().map(|face| {
        let area = vector_area(face);
        let volume = area.dot(face.corners[0].position - apex);
        let leeway = 3.0 * thickness(face) * area.length();
        (volume - leeway, volume + leeway)
    }))
}

/// How far the corners extend along fixed directions in the space that `place` puts them in.
/// With a position and an attribute together, it moves when a value is on the wrong corner.
pub(crate) fn reach<const N: usize>(
    surface: &Surface,
    place: impl Fn(&Corner) -> Option<[f64; N]>,
) -> [Range; DIRECTIONS] {
    let directions: [[f64; N]; DIRECTIONS] = array::from_fn(|number| {
        let raw = array::from_fn(|axis| (((number * N + axis + 1) as f64).powi(2) * 0.7).sin());
        raw.map(|part| part / dot(&raw, &raw).sqrt())
    });
    let mut reach = [Range { low: f64::MIN, high: f64::MIN }; DIRECTIONS];
    for face in &surface.faces {
        let is_flattened = is_flattened(face);
        for point in face.corners.iter().filter_map(&place) {
            for (range, direction) in reach.iter_mut().zip(&directions) {
                let distance = Some(dot(&point, direction)).filter(|distance| !distance.is_nan());
                range.high = range.high.max(distance.unwrap_or(f64::MAX));
                if !is_flattened {
                    range.low = range.low.max(distance.unwrap_or(f64::MAX));
                }
            }
        }
    }
    reach
}

fn dot<const N: usize>(a: &[f64; N], b: &[f64; N]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn vector_area(face: &Face) -> DVec3 {
    let edge = |corner: &Corner| corner.position - face.corners[0].position;
    face.corners.windows(2).map(|pair| edge(&pair[0]).cross(edge(&pair[1])) / 2.0).sum()
}

fn diameter(face: &Face) -> f64 {
    extent(face.corners.iter().map(|corner| corner.position)).1
}

fn is_flattened(face: &Face) -> bool {
    vector_area(face).length() <= 1e-7 * diameter(face).powi(2)
}

fn thickness(face: &Face) -> f64 {
    if face.corners.len() == 3 {
        return 0.0;
    }
    let Some(normal) = vector_area(face).try_normalize() else { return diameter(face) };
    let heights =
        face.corners.iter().map(|corner| normal.dot(corner.position - face.corners[0].position));
    heights.clone().fold(0.0, f64::max) - heights.fold(0.0, f64::min)
}

/// The corners that lie on the line between their neighbors.
fn idle_corners(face: &Face) -> usize {
    let at = |index: usize| face.corners[index % face.corners.len()].position;
    let is_idle = |&index: &usize| {
        let (a, b) = (at(index + 1) - at(index), at(index + 2) - at(index + 1));
        a.cross(b).length() <= 1e-5 * a.length() * b.length()
    };
    (0..face.corners.len()).filter(is_idle).count()
}

fn crosses_itself(face: &Face) -> bool {
    let (normal, count) = (vector_area(face), face.corners.len());
    let edge = |index: usize| [index, (index + 1) % count].map(|end| face.corners[end].position);
    let divides = |[a, b]: [DVec3; 2], ends: [DVec3; 2]| {
        ends.map(|end| normal.dot((b - a).cross(end - a))).iter().product::<f64>() < 0.0
    };
    let mut pairs = (0..count).flat_map(|i| (i + 2..count).map(move |j| (i, j)));
    pairs.any(|(i, j)| divides(edge(i), edge(j)) && divides(edge(j), edge(i)))
}
