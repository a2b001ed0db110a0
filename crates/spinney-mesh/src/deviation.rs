//! Measures how far two surfaces are from one another: their Hausdorff distance, by branch and
//! bound (after Guthe, Borodin and Klein, "Fast and Accurate Hausdorff Distance Calculation between
//! Meshes", 2005).

use std::cell::Cell;

use glam::Vec3;
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};

use crate::Error;

/// How often a triangle is halved at most.
const MOST_SPLITS: u32 = 10;
/// A distance that could exceed the farthest one so far by less than this is not looked into.
const SLACK: f32 = 1.05;
/// Usual meshes take a few dozen. Stacks of long slivers take one for each of their triangles.
const TESTS_PER_QUERY: u64 = 2048;
const FREE_TESTS: u64 = 1 << 24;

pub(crate) type Triangle = [Vec3; 3];

/// Triangles, and a tree for finding the one that is nearest to a point.
pub(crate) struct Target {
    triangles: Vec<Triangle>,
    tree: Bvh,
    tests_left: Cell<u64>,
}

/// The point of one triangle that is farthest from a [`Target`].
#[derive(Debug, Clone, Copy)]
pub(crate) struct Gap {
    pub(crate) point: Vec3,
    pub(crate) distance: f32,
    /// The target's triangle that is nearest to the point.
    pub(crate) nearest: usize,
}

/// How exactly gaps are measured.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Precision {
    /// A gap below this may be missed.
    pub(crate) floor: f32,
    /// Every triangle that strays farther than this is found, and not only the worst.
    pub(crate) goal: f32,
}

impl Target {
    pub(crate) fn new(triangles: Vec<Triangle>) -> Self {
        let boxes = triangles.iter().map(|&[a, b, c]| Aabb::new(a.min(b).min(c), a.max(b).max(c)));
        let tree = Bvh::from_iter(BvhBuildStrategy::Binned, boxes.enumerate());
        Self { triangles, tree, tests_left: Cell::new(FREE_TESTS) }
    }

    pub(crate) fn triangles(&self) -> &[Triangle] {
        &self.triangles
    }

    /// The gap of each of these triangles. The target must not be empty.
    pub(crate) fn gaps(&self, from: &[Triangle], precision: Precision) -> Result<Vec<Gap>, Error> {
        let (mut gaps, mut worst, mut hint) = (Vec::with_capacity(from.len()), 0.0_f32, 0);
        for &triangle in from {
            let gap = self.gap(triangle, hint, worst, precision);
            if self.tests_left.get() == 0 {
                return Err(Error::Tangled);
            }
            (worst, hint) = (worst.max(gap.distance), gap.nearest);
            gaps.push(gap);
        }
        Ok(gaps)
    }

    fn gap(&self, triangle: Triangle, hint: usize, worst: f32, precision: Precision) -> Gap {
        let mut farthest = Gap { point: triangle[0], distance: 0.0, nearest: hint };
        let mut pending = vec![(triangle, 0)];
        while let Some((piece, splits)) = pending.pop() {
            let center = self.nearest((piece[0] + piece[1] + piece[2]) / 3.0, farthest.nearest);
            if center.distance >= farthest.distance {
                farthest = center;
            }
            let enough = |farthest: &Gap| {
                let known = worst.max(farthest.distance) * SLACK;
                known.min(precision.goal.max(farthest.distance * SLACK)).max(precision.floor)
            };
            // The distance to one triangle is convex, so it is greatest at a corner.
            let to_nearest = piece.map(|corner| distance(corner, self.triangles[center.nearest]));
            let bound = Vec3::from(to_nearest).max_element();
            if splits == 0 && bound > worst.min(precision.goal) {
                for corner in piece.map(|corner| self.nearest(corner, center.nearest)) {
                    if corner.distance > farthest.distance {
                        farthest = corner;
                    }
                }
            }
            let radius = Vec3::from(piece.map(|it| it.distance(center.point))).max_element();
            if bound.min(center.distance + radius) > enough(&farthest) && splits < MOST_SPLITS {
                pending.extend(halves(piece).map(|half| (half, splits + 1)));
            }
        }
        farthest
    }

    /// `hint` is a triangle that is likely to be near, which lets the search skip most others.
    fn nearest(&self, point: Vec3, hint: usize) -> Gap {
        let tests = Cell::new(0);
        let known = distance(point, self.triangles[hint]);
        let found = self.tree.find_best(
            known,
            |node, _| point.distance(point.max(node.mins()).min(node.maxs())),
            |index, _| {
                tests.set(tests.get() + 1);
                Some(distance(point, self.triangles[index as usize]))
            },
        );
        self.tests_left.update(|left| (left + TESTS_PER_QUERY).saturating_sub(tests.get()));
        let (nearest, distance) = found.map_or((hint, known), |(at, it)| (at as usize, it));
        Gap { point, distance, nearest }
    }
}

/// The greatest of these gaps.
pub(crate) fn widest<'a>(gaps: impl IntoIterator<Item = &'a Gap>) -> f32 {
    gaps.into_iter().map(|gap| gap.distance).fold(0.0, f32::max)
}

/// Cuts a triangle at the middle of its longest edge.
fn halves(mut triangle: Triangle) -> [Triangle; 2] {
    let lengths = [0, 1, 2].map(|at| triangle[at].distance_squared(triangle[(at + 1) % 3]));
    triangle.rotate_left(Vec3::from(lengths).max_position());
    let [a, b, c] = triangle;
    [[a, a.midpoint(b), c], [a.midpoint(b), b, c]]
}

/// Holds also for a triangle that has no area.
fn distance(point: Vec3, [a, b, c]: Triangle) -> f32 {
    let edges = [(a, b), (b, c), (c, a)];
    if let Some(normal) = (b - a).cross(c - a).try_normalize()
        && edges.iter().all(|&(from, to)| (to - from).cross(point - from).dot(normal) > 0.0)
    {
        return (point - a).dot(normal).abs();
    }
    let to_edges = edges.map(|(from, to)| {
        let along =
            (point - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE);
        point.distance_squared(from.lerp(to, along.clamp(0.0, 1.0)))
    });
    Vec3::from(to_edges).min_element().sqrt()
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;

    #[test]
    fn a_gap_inside_a_triangle_is_found_though_its_corners_touch() {
        let corners = [Vec3::ZERO, vec3(8.0, 0.0, 0.0), vec3(0.0, 6.0, 0.0)];
        let specks = Target::new(corners.map(|corner| [corner; 3]).to_vec());
        let gaps = specks.gaps(&[corners], Precision { floor: 0.01, goal: 0.01 }).unwrap();
        assert!((4.7..=5.0).contains(&widest(&gaps)), "{gaps:?}");
    }
}
