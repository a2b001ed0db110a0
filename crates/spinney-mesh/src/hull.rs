//! Convex hulls, by parry's Quickhull, within a limit on their vertices.

use std::collections::HashSet;

use glam::{DAffine3, DMat3, Vec3};
use parry3d::transformation::try_convex_hull;

use crate::error::check_solid;
use crate::solid::{bounds, farthest};
use crate::{Error, Solid};

/// What counts as no thickness, as a fraction of the size.
const FLATNESS: f32 = 1e-5;

/// The most vertices, and the most polygons, that PhysX takes.
const PHYSX_LIMIT: usize = 255;

/// A hull of `n` vertices has at most `2n - 4` faces.
const VERTICES_WITHIN_POLYGON_LIMIT: usize = (PHYSX_LIMIT + 4) / 2;

/// How far the hull of a flat surface stands out on each side, unless the surface is small.
const SHEET_MARGIN_METERS: f32 = 0.004;

/// The convex hull of some points, with at most `max_vertices` of them, and at least 4.
///
/// A hull that needs more keeps the points that stand out most, and so lies slightly inside the
/// true one. If `max_vertices` is within PhysX's limit of 255, so is the number of polygons.
///
/// # Errors
///
/// If a point is not finite or is beyond 10¹², or all lie in one plane.
pub fn convex_hull(points: &[Vec3], max_vertices: usize) -> Result<Solid, Error> {
    check_solid(points, &[])?;
    let mut chosen = tetrahedron(points).ok_or(Error::Flat)?.to_vec();
    let is_for_physx = max_vertices <= PHYSX_LIMIT;
    let fits = |hull: &Solid| {
        hull.positions.len() <= max_vertices.max(4)
            && (!is_for_physx || polygon_count(hull) <= PHYSX_LIMIT && !is_folded(hull))
    };
    // Quickhull can trip over rounding, and then the hull is grown from a few points instead.
    let whole =
        quickhull(points).map(|hull| if is_for_physx { without_slivers(hull) } else { hull });
    let candidates = match whole {
        Some(whole) if fits(&whole) => return Ok(whole),
        Some(whole) => whole.positions,
        None => points.to_vec(),
    };
    let max_vertices =
        if is_for_physx { max_vertices.min(VERTICES_WITHIN_POLYGON_LIMIT) } else { max_vertices };
    let least_gain = FLATNESS * size(points);
    let mut hull = quickhull(&chosen).ok_or(Error::Flat)?;
    while chosen.len() < max_vertices {
        let beyond = |[a, b, c]: [Vec3; 3]| {
            let normal = (b - a).cross(c - a).normalize_or_zero();
            farthest(&candidates, |point| normal.dot(point - a))
        };
        let mut outside: Vec<_> =
            hull.corners().map(beyond).filter(|&(_, gain)| gain > least_gain).collect();
        outside.sort_by(|a, b| b.1.total_cmp(&a.1));
        // A quarter more each round is nearly as good as one at a time, in far fewer rounds.
        let (before, wanted) = (chosen.len(), max_vertices.min(chosen.len() + chosen.len() / 4));
        for (point, _) in outside {
            if chosen.len() < wanted && !chosen.contains(&point) {
                chosen.push(point);
            }
        }
        match quickhull(&chosen).filter(|_| chosen.len() > before) {
            Some(grown) => hull = grown,
            None => break,
        }
    }
    Ok(if is_for_physx { without_slivers(hull) } else { hull })
}

/// A hull of any finite points. Those in a plane or on a line get a little thickness.
pub(crate) fn thick_hull(points: &[Vec3], max_vertices: usize) -> Result<Solid, Error> {
    match convex_hull(points, max_vertices) {
        Err(Error::Flat) if !points.is_empty() => {}
        other => return other,
    }
    let size = size(points);
    let (_, reach) = farthest(points, |point| point.abs().max_element());
    // The margin must outlast rounding.
    let margin = (5e-4 * size).min(SHEET_MARGIN_METERS).max(1e-6 * reach);
    let (a, _) = farthest(points, |point| point.distance_squared(points[0]));
    let (b, _) = farthest(points, |point| point.distance_squared(a));
    let along = (b - a).try_normalize().ok_or(Error::Flat)?;
    let (c, width) = farthest(points, |point| (point - a).cross(along).length());
    let thin_axes = if width > FLATNESS * size {
        vec![along.cross(c - a).normalize_or_zero()]
    } else {
        <[Vec3; 2]>::from(along.any_orthonormal_pair()).to_vec()
    };
    // So thin a hull would count as flat, so a thick one is made and then pressed together.
    let mut thick = points.to_vec();
    for &axis in &thin_axes {
        thick = thick.iter().flat_map(|&it| [it + axis * size, it - axis * size]).collect();
    }
    let mut hull = convex_hull(&thick, max_vertices)?;
    for position in &mut hull.positions {
        for &axis in &thin_axes {
            let height = axis.dot(*position - a);
            *position = *position - axis * height + axis * margin.copysign(height);
        }
    }
    Ok(hull)
}

/// Whether a vertex lies in front of a face, as Quickhull can leave it among nearly coplanar points.
fn is_folded(hull: &Solid) -> bool {
    let slack = 1e-3 * hull.size();
    hull.corners().any(|[a, b, c]| {
        let normal = (b - a).cross(c - a).normalize_or_zero();
        hull.positions.iter().any(|&position| normal.dot(position - a) > slack)
    })
}

/// Drops vertices that lie on an edge, since rounding decides which way their triangles face.
fn without_slivers(mut hull: Solid) -> Solid {
    const MOST_DROPPED: usize = 32;
    let least_height = 0.2 * FLATNESS * hull.size();
    let is_on_edge = |&[point, from, to]: &[Vec3; 3]| {
        let share = ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
        point.distance(from.lerp(to, share)) < least_height
    };
    for _ in 0..MOST_DROPPED {
        let found =
            hull.corners().flat_map(|[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]]).find(is_on_edge);
        let Some([needless, ..]) = found else { break };
        let others: Vec<Vec3> =
            hull.positions.iter().copied().filter(|&it| it != needless).collect();
        let Some(simpler) = quickhull(&others) else { break };
        hull = simpler;
    }
    hull
}

/// Triangles in one plane are one polygon. Rounding can only make the count too high.
fn polygon_count(hull: &Solid) -> usize {
    let direction =
        |[a, b, c]: [Vec3; 3]| ((b - a).cross(c - a).normalize_or_zero() * 2e4).round().as_ivec3();
    hull.corners().map(direction).collect::<HashSet<_>>().len()
}

fn size(points: &[Vec3]) -> f32 {
    let (low, high) = bounds(points.iter().copied());
    low.distance(high)
}

/// Four points that are far from lying in one plane.
fn tetrahedron(points: &[Vec3]) -> Option<[Vec3; 4]> {
    let (a, _) = farthest(points, |point| point.distance_squared(points[0]));
    let (b, length) = farthest(points, |point| point.distance(a));
    let along = (b - a).try_normalize()?;
    let (c, _) = farthest(points, |point| (point - a).cross(along).length_squared());
    let normal = along.cross(c - a).try_normalize()?;
    let (d, height) = farthest(points, |point| normal.dot(point - a).abs());
    (height > FLATNESS * length).then_some([a, b, c, d])
}

/// Parry takes a plank for a plane, so the points are first stretched to be as thick as long.
fn quickhull(points: &[Vec3]) -> Option<Solid> {
    let [a, b, c, d] = tetrahedron(points)?.map(|corner| corner.as_dvec3());
    let edges = DMat3::from_cols(b - a, c - a, d - a);
    let from_even = DAffine3::from_mat3_translation(edges * edges.determinant().signum(), a);
    let map = |matrix: DAffine3, points: &[Vec3]| -> Vec<Vec3> {
        points.iter().map(|point| matrix.transform_point3(point.as_dvec3()).as_vec3()).collect()
    };
    let (even, triangles) = try_convex_hull(&map(from_even.inverse(), points)).ok()?;
    let positions = map(from_even, &even);
    Some(Solid { positions, triangles }).filter(|hull| hull.volume() > 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Evenly spread over a unit sphere.
    fn ball(count: u16) -> Vec<Vec3> {
        let point = |index: u16| {
            let y = (2.0 * f32::from(index) + 1.0) / f32::from(count) - 1.0;
            let (x, z) = (2.399_963 * f32::from(index)).sin_cos();
            Vec3::new(x, 0.0, z) * (1.0 - y * y).sqrt() + Vec3::Y * y
        };
        (0..count).map(point).collect()
    }

    #[test]
    fn inner_points_are_dropped() {
        let lattice: Vec<_> =
            (0..27_u8).map(|n| Vec3::from([n % 3, n / 3 % 3, n / 9].map(f32::from))).collect();
        let hull = convex_hull(&lattice, 8).unwrap();
        assert_eq!(hull.positions.len(), 8);
        assert!((hull.volume() - 8.0).abs() < 1e-4);
    }

    #[test]
    fn vertex_limit_costs_little_volume() {
        let whole = 4.0 / 3.0 * std::f32::consts::PI;
        for (limit, least_share) in [(256, 0.96), (129, 0.92), (32, 0.72), (4, 0.08)] {
            let hull = convex_hull(&ball(2000), limit).unwrap();
            assert_eq!(hull.positions.len(), limit);
            assert!(
                hull.volume() > least_share * whole,
                "{limit} vertices keep {}",
                hull.volume() / whole
            );
        }
    }

    #[test]
    fn a_hull_has_no_more_polygons_than_physx_takes() {
        for count in [200, 2000] {
            assert_eq!(convex_hull(&ball(count), 255).unwrap().triangles.len(), 254);
        }
        let rim = (0..80_u8).map(|step| (f32::from(step) * std::f32::consts::TAU / 80.0).sin_cos());
        let drum: Vec<Vec3> =
            rim.flat_map(|(x, z)| [0.0, 1.0].map(|y| Vec3::new(x, y, z))).collect();
        assert_eq!(convex_hull(&drum, 255).unwrap().positions.len(), 160);
    }

    #[test]
    fn flat_and_unsound_points_are_refused() {
        for points in
            [&[][..], &[Vec3::X, Vec3::Y], &[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::X + Vec3::Y]]
        {
            assert_eq!(convex_hull(points, 255), Err(Error::Flat));
        }
        assert_eq!(convex_hull(&[Vec3::X * 1e20], 255), Err(Error::Huge));
        assert_eq!(convex_hull(&[Vec3::X, Vec3::NAN], 255), Err(Error::NotFinite { vertex: 1 }));
    }
}
