use std::collections::HashMap;

use glam::Vec3;

/// Triangles with nothing but positions, counterclockwise from outside.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Solid {
    /// The corners.
    pub positions: Vec<Vec3>,
    /// Places in `positions`.
    pub triangles: Vec<[u32; 3]>,
}

impl Solid {
    /// Joins triangles wherever their corners coincide, and drops those that have no area.
    pub fn weld(triangles: impl IntoIterator<Item = [Vec3; 3]>) -> Self {
        let (mut solid, mut places) = (Self::default(), HashMap::new());
        let has_area = |&[a, b, c]: &[Vec3; 3]| (b - a).cross(c - a) != Vec3::ZERO;
        for corners in triangles.into_iter().filter(has_area) {
            let triangle = corners.map(|corner| {
                // Adding zero turns -0 into 0.
                let corner = corner + Vec3::ZERO;
                *places.entry(corner.to_array().map(f32::to_bits)).or_insert_with(|| {
                    solid.positions.push(corner);
                    solid.positions.len() as u32 - 1
                })
            });
            solid.triangles.push(triangle);
        }
        solid
    }

    /// What a closed surface encloses. It is negative if the surface is inside out.
    ///
    /// # Panics
    ///
    /// If an index is out of range.
    pub fn volume(&self) -> f32 {
        let apex = self.positions.first().copied().unwrap_or_default();
        let cone = |[a, b, c]: [Vec3; 3]| f64::from((a - apex).dot((b - apex).cross(c - apex)));
        (self.corners().map(cone).sum::<f64>() / 6.0) as f32
    }

    pub(crate) fn area(&self) -> f32 {
        self.corners().map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
    }

    /// The diagonal of its bounds.
    pub(crate) fn size(&self) -> f32 {
        let (low, high) = bounds(self.positions.iter().copied());
        low.distance(high)
    }

    pub(crate) fn corners(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.triangles.iter().map(|triangle| triangle.map(|index| self.positions[index as usize]))
    }
}

/// The least and the greatest coordinates.
pub(crate) fn bounds(points: impl IntoIterator<Item = Vec3>) -> (Vec3, Vec3) {
    let empty = (Vec3::INFINITY, Vec3::NEG_INFINITY);
    points.into_iter().fold(empty, |(low, high), point| (low.min(point), high.max(point)))
}

/// The point for which `measure` is greatest, and the first of equals.
pub(crate) fn farthest(points: &[Vec3], measure: impl Fn(Vec3) -> f32) -> (Vec3, f32) {
    let measured = points.iter().map(|&point| (point, measure(point)));
    measured.reduce(|best, next| if next.1 > best.1 { next } else { best }).unwrap_or_default()
}
