//! Cuts a concave part of a surface in two, by the best of a few planes.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::Solid;
use crate::free_space::{FreeSpace, Intrusion};
use crate::hull::thick_hull;
use crate::solid::bounds;

/// Planes are compared on at most this many facets of a part.
const TRIAL_FACETS: f32 = 160.0;

/// How many of a part's own planes are tried, the largest first.
const FACE_PLANES: usize = 10;

/// What it is worth to cut off a convex side, against saving volume. No first cut of a bin saves
/// any volume, but one that takes off a wall leaves less to do.
const CONVEX_SIDE_WORTH: f32 = 0.5;

/// A triangle of the mesh, what cuts have left of one, or a single point inside the solid.
#[derive(Debug, Clone, Copy)]
pub(super) struct Facet {
    pub(super) corners: [Vec3; 3],
    normal: Vec3,
    /// Whether there is free space on both sides. Otherwise `normal` points to it.
    is_sheet: bool,
}

impl Facet {
    pub(super) fn new(corners: [Vec3; 3], space: &FreeSpace) -> Self {
        let [a, b, c] = corners;
        let normal = (b - a).cross(c - a).normalize_or_zero();
        let is_free = |side: Vec3| space.contains((a + b + c) / 3.0 + 8.0 * space.noise * side);
        if is_free(-normal) {
            Self { corners, normal: -normal, is_sheet: is_free(normal) }
        } else {
            Self { corners, normal, is_sheet: false }
        }
    }

    fn point(point: Vec3) -> Self {
        Self { corners: [point; 3], normal: Vec3::ZERO, is_sheet: false }
    }

    fn is_point(&self) -> bool {
        self.normal == Vec3::ZERO
    }

    fn area(&self) -> f32 {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a).length() / 2.0
    }
}

#[derive(Debug, Clone, Copy)]
struct Plane {
    normal: Vec3,
    point: Vec3,
}

pub(super) fn hull_of(facets: &[Facet]) -> Option<Solid> {
    let mut points: Vec<Vec3> = facets.iter().flat_map(|facet| facet.corners).collect();
    points.sort_unstable_by_key(|point| [point.x.to_bits(), point.y.to_bits(), point.z.to_bits()]);
    points.dedup();
    thick_hull(&points, usize::MAX).ok()
}

/// The two sides of the best cut, unless no plane divides the facets.
pub(super) fn split(
    facets: &[Facet],
    hull: &Solid,
    intrusion: Intrusion,
    space: &FreeSpace,
) -> Option<[Vec<Facet>; 2]> {
    let trial = thin_out(facets);
    // Area counts as a little volume, so that cuts of a flat part can be compared too.
    let bulk = |hull: &Solid| hull.volume() + 0.05 * intrusion.depth * hull.area();
    let (whole_bulk, whole_area) = (bulk(&hull_of(&trial)?), area(&trial));
    let cost = |plane: Plane| {
        let mut cost = 0.0;
        for side in cut(&trial, hull, plane, space)? {
            let (hull, share) = (hull_of(&side)?, area(&side) / whole_area);
            // Of cuts that gain nothing, the most even one leads on soonest.
            cost += bulk(&hull) / whole_bulk + 0.1 * share * share;
            if !space.is_bridged(&hull, intrusion.depth / 8.0) {
                cost -= CONVEX_SIDE_WORTH * share;
            }
        }
        Some((cost, plane))
    };
    let planes = face_planes(&trial, space).into_iter().chain(other_planes(&trial, intrusion));
    let (_, best) = planes.filter_map(cost).min_by(|a, b| a.0.total_cmp(&b.0))?;
    cut(facets, hull, best, space)
}

fn area(facets: &[Facet]) -> f32 {
    facets.iter().map(Facet::area).sum()
}

/// All large facets, and small ones in proportion to their area.
fn thin_out(facets: &[Facet]) -> Vec<Facet> {
    if facets.len() as f32 <= TRIAL_FACETS {
        return facets.to_vec();
    }
    let (quota, mut gathered) = (area(facets) / TRIAL_FACETS, 0.0);
    let mut kept = Vec::new();
    for facet in facets {
        gathered += facet.area();
        if gathered >= quota || facet.is_point() {
            gathered %= quota;
            kept.push(*facet);
        }
    }
    kept
}

/// The planes in which most of the surface lies, without those that cut nothing off.
fn face_planes(facets: &[Facet], space: &FreeSpace) -> Vec<Plane> {
    let mut areas = BTreeMap::new();
    for facet in facets {
        let plane = Plane { normal: facet.normal, point: facet.corners[0] };
        let offset = plane.normal.dot(plane.point - facets[0].corners[0]) / space.size;
        let key = (plane.normal.extend(offset) * 500.0).round().as_ivec4().to_array();
        areas.entry(key).or_insert((0.0, plane, facet.is_sheet)).0 += facet.area();
    }
    let mut planes: Vec<(f32, Plane, bool)> = areas.into_values().collect();
    planes.sort_by(|a, b| b.0.total_cmp(&a.0));
    let divides = |&(_, plane, is_sheet): &(f32, Plane, bool)| {
        let mut corners = facets.iter().flat_map(|facet| facet.corners);
        is_sheet || corners.any(|corner| plane.normal.dot(corner - plane.point) > space.noise)
    };
    planes.into_iter().filter(divides).take(FACE_PLANES).map(|(_, plane, _)| plane).collect()
}

/// Planes through the opening, along its nearest side, and through the middle of the part.
fn other_planes(facets: &[Facet], intrusion: Intrusion) -> Vec<Plane> {
    let Intrusion { point, nearest, .. } = intrusion;
    let (low, high) = bounds(facets.iter().flat_map(|facet| facet.corners));
    let mut planes = vec![Plane { normal: (point - nearest).normalize_or_zero(), point: nearest }];
    for normal in Vec3::AXES {
        planes.extend([nearest, point, low.midpoint(high)].map(|point| Plane { normal, point }));
    }
    planes
}

/// What is behind a plane and what is in front of it, unless either is empty.
fn cut(facets: &[Facet], hull: &Solid, plane: Plane, space: &FreeSpace) -> Option<[Vec<Facet>; 2]> {
    let (mut behind, mut in_front, mut sheets) = (Vec::new(), Vec::new(), Vec::new());
    for &facet in facets {
        let heights = facet.corners.map(|corner| {
            let height = plane.normal.dot(corner - plane.point);
            if height.abs() > space.noise { height } else { 0.0 }
        });
        match (heights.iter().any(|&it| it < 0.0), heights.iter().any(|&it| it > 0.0)) {
            (true, true) => {
                clip(facet, heights.map(|it| -it), &mut behind);
                clip(facet, heights, &mut in_front);
            }
            (true, false) => behind.push(facet),
            (false, true) => in_front.push(facet),
            (false, false) if facet.is_sheet => sheets.push(facet),
            // A face in the plane stays with the solid that it bounds.
            (false, false) if facet.normal.dot(plane.normal) > 0.0 => behind.push(facet),
            (false, false) => in_front.push(facet),
        }
    }
    // A sheet in the plane joins the smaller side, and so comes off alone if it is outermost.
    let surface = |side: &[Facet]| side.iter().filter(|facet| !facet.is_point()).count();
    if surface(&behind) < surface(&in_front) {
        behind.append(&mut sheets);
    } else {
        in_front.append(&mut sheets);
    }
    if surface(&behind) == 0 || surface(&in_front) == 0 {
        return None;
    }
    // Where three cuts meet inside the solid, no facet marks the corner. Without it, hulls would
    // be hollowed out, and that would pass for saving volume.
    for corner in section(hull, plane, space.noise).filter(|&corner| space.is_buried(corner)) {
        behind.push(Facet::point(corner));
        in_front.push(Facet::point(corner));
    }
    Some([behind, in_front])
}

/// Where a hull's edges meet a plane.
fn section(hull: &Solid, plane: Plane, noise: f32) -> impl Iterator<Item = Vec3> {
    let height = move |point: Vec3| plane.normal.dot(point - plane.point);
    let edges = hull.corners().flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]);
    let crossings = edges.filter_map(move |(from, to)| {
        let (below, above) = (height(from), height(to));
        (below < -noise && above > noise).then(|| from.lerp(to, below / (below - above)))
    });
    crossings.chain(hull.positions.iter().copied().filter(move |&it| height(it).abs() <= noise))
}

/// Adds the part of a facet where the height is not negative.
fn clip(facet: Facet, heights: [f32; 3], kept: &mut Vec<Facet>) {
    let mut outline = Vec::with_capacity(4);
    for (from, to) in [(0, 1), (1, 2), (2, 0)] {
        if heights[from] >= 0.0 {
            outline.push(facet.corners[from]);
        }
        if heights[from].min(heights[to]) < 0.0 && heights[from].max(heights[to]) > 0.0 {
            // From the same end for both facets of an edge, so that they get the same point.
            let (low, high) = if heights[from] < 0.0 { (from, to) } else { (to, from) };
            let share = heights[low] / (heights[low] - heights[high]);
            outline.push(facet.corners[low].lerp(facet.corners[high], share));
        }
    }
    let fan = outline[1..].windows(2).map(|edge| [outline[0], edge[0], edge[1]]);
    kept.extend(fan.map(|corners| Facet { corners, ..facet }));
}
