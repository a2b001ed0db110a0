//! Approximate convex decomposition.
//!
//! The part whose hull intrudes deepest into free space is cut by a plane, again and again, and
//! then hulls are joined until few enough are left. The triangles themselves are cut, so hulls end
//! exactly at the mesh's faces.

mod merge;
mod split;

use glam::Vec3;

use self::merge::merge;
use self::split::{Facet, hull_of, split};
use crate::error::check_solid;
use crate::free_space::{FreeSpace, Intrusion};
use crate::hull::thick_hull;
use crate::islands::{edge_valences, islands};
use crate::solid::bounds;
use crate::{Error, Solid, convex_hull};

/// How much of its hull a closed island must fill to count as convex without being measured.
const CONVEX_FILL: f32 = 0.9999;

/// More islands than this, or than the hulls allowed, start in groups of neighbors.
const MOST_ISLANDS: usize = 256;

/// An intrusion that is not worth another hull, as a fraction of the size and at most in meters.
const TOLERANCE: f32 = 0.01;
const TOLERANCE_METERS: f32 = 0.02;

/// After this many cuts, a large mesh is no longer held to the tolerance in meters.
const FINE_CUTS: usize = 128;

/// The distance between the points at which hulls are measured, as a fraction of the size.
const SPACING: f32 = 0.02;

/// The middle of an opening a tenth of the size wide is a twentieth from its sides, and may lie
/// half the spacing from a measured point.
const BLOCKING_DEPTH: f32 = 0.05 - SPACING / 2.0;

/// Free space that a hull takes up.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Opening {
    /// The blocked point that is farthest from the mesh.
    pub center: Vec3,
    /// How far it is from the mesh.
    pub clearance: f32,
}

/// At most `max_hulls` convex hulls that together cover a mesh, which is in meters. Each is within
/// the limits of [`convex_hull`].
///
/// What a closed surface encloses is solid, and an open surface is a thin wall. Too few hulls fill
/// openings, which [`blocked_opening`] finds.
///
/// # Errors
///
/// If a position is not finite or is beyond 10¹², an index is out of range, or no triangle has an
/// area.
pub fn decompose(mesh: &Solid, max_hulls: usize, max_vertices: usize) -> Result<Vec<Solid>, Error> {
    let mesh = welded(mesh)?;
    let (whole, islands) = (thick_hull(&mesh.positions, usize::MAX)?, islands(&mesh));
    let mut hulls = vec![whole];
    if max_hulls > 1 && !matches!(&islands[..], [only] if is_convex(only)) {
        let space = FreeSpace::new(&mesh)?;
        if measure(&hulls[0], &space).depth > tolerance(&space) {
            let groups = group(islands, MOST_ISLANDS.max(max_hulls));
            hulls = merge(cut_up(&groups, max_hulls, &space), max_hulls, &space)?;
        }
    }
    hulls.iter().map(|hull| thick_hull(&hull.positions, max_vertices)).collect()
}

/// One hull for each separate piece of a mesh that an artist has built from convex pieces.
///
/// Pieces that are welded together along an edge, and loose faces, are [decomposed](decompose)
/// into at most `max_hulls` more.
///
/// # Errors
///
/// As [`decompose`], and if the whole mesh is flat.
pub fn piece_hulls(
    mesh: &Solid,
    max_hulls: usize,
    max_vertices: usize,
) -> Result<Vec<Solid>, Error> {
    let mesh = welded(mesh)?;
    convex_hull(&mesh.positions, usize::MAX)?;
    let (mut hulls, mut rest) = (Vec::new(), Vec::new());
    for island in islands(&mesh) {
        let is_one_piece = edge_valences(&island).all(|valence| valence <= 2);
        match convex_hull(&island.positions, max_vertices) {
            Ok(hull) if is_one_piece => hulls.push(hull),
            _ => rest.extend(island.corners()),
        }
    }
    if !rest.is_empty() {
        hulls.extend(decompose(&Solid::weld(rest), max_hulls, max_vertices)?);
    }
    Ok(hulls)
}

/// The widest doorway, bay or gap of a mesh that these hulls block, if it is about a tenth of the
/// mesh's longest side wide, or wider.
///
/// # Errors
///
/// As [`decompose`], for the mesh and for the hulls.
pub fn blocked_opening(mesh: &Solid, hulls: &[Solid]) -> Result<Option<Opening>, Error> {
    let space = FreeSpace::new(&welded(mesh)?)?;
    let mut deepest = Intrusion::default();
    for hull in hulls {
        check_solid(&hull.positions, hull.triangles.as_flattened())?;
        let intrusion = measure(hull, &space);
        if intrusion.depth > deepest.depth {
            deepest = intrusion;
        }
    }
    let opening = Opening { center: deepest.point, clearance: deepest.depth };
    Ok((deepest.depth > BLOCKING_DEPTH * space.size).then_some(opening))
}

/// How many parts of a mesh [`decompose`] may have to cut up, which is most of its work.
pub fn concave_islands(mesh: &Solid) -> usize {
    islands(&welded(mesh).unwrap_or_default()).iter().filter(|island| !is_convex(island)).count()
}

fn welded(mesh: &Solid) -> Result<Solid, Error> {
    check_solid(&mesh.positions, mesh.triangles.as_flattened())?;
    Ok(Solid::weld(mesh.corners()))
}

fn is_convex(island: &Solid) -> bool {
    let Ok(hull) = convex_hull(&island.positions, usize::MAX) else {
        return island.triangles.len() <= 1;
    };
    // An open surface has no volume to compare.
    edge_valences(island).all(|valence| valence == 2)
        && (island.volume().abs() / hull.volume() - 1.0).abs() <= 1.0 - CONVEX_FILL
}

fn tolerance(space: &FreeSpace) -> f32 {
    (TOLERANCE * space.size).min(TOLERANCE_METERS).max(10.0 * space.noise)
}

fn measure(hull: &Solid, space: &FreeSpace) -> Intrusion {
    space.intrusion(hull, (SPACING * space.size).min(hull.size() / 4.0))
}

/// Sorts islands into at most `most` groups of neighbors.
fn group(mut islands: Vec<Solid>, most: usize) -> Vec<Vec<Solid>> {
    if islands.len() <= most {
        return islands.into_iter().map(|island| vec![island]).collect();
    }
    if most == 1 {
        return vec![islands];
    }
    let (low, high) = bounds(islands.iter().map(|island| island.positions[0]));
    let axis = (high - low).max_position();
    islands.sort_by(|a, b| a.positions[0][axis].total_cmp(&b.positions[0][axis]));
    let upper = islands.split_off(islands.len() / 2);
    let mut groups = group(islands, most / 2);
    groups.extend(group(upper, most - most / 2));
    groups
}

struct Part {
    facets: Vec<Facet>,
    hull: Solid,
    intrusion: Intrusion,
}

/// Makes more hulls than are allowed, since joining them again undoes the poorer cuts.
fn cut_up(groups: &[Vec<Solid>], max_hulls: usize, space: &FreeSpace) -> Vec<Solid> {
    let part = |facets: Vec<Facet>| {
        let hull = hull_of(&facets)?;
        Some(Part { intrusion: measure(&hull, space), facets, hull })
    };
    let mut parts = Vec::new();
    for group in groups {
        let triangles = group.iter().flat_map(Solid::corners);
        parts.extend(part(triangles.map(|corners| Facet::new(corners, space)).collect()));
    }
    for cuts in 0..max_hulls.min(1024) * 2 + 8 {
        let enough = if cuts < FINE_CUTS { tolerance(space) } else { TOLERANCE * space.size };
        let worst = parts.iter_mut().max_by(|a, b| a.intrusion.depth.total_cmp(&b.intrusion.depth));
        let Some(worst) = worst.filter(|worst| worst.intrusion.depth > enough) else { break };
        match split(&worst.facets, &worst.hull, worst.intrusion, space).map(|sides| sides.map(part))
        {
            Some([Some(one), Some(other)]) => {
                *worst = one;
                parts.push(other);
            }
            // It cannot be cut, so it is not picked again.
            _ => worst.intrusion = Intrusion::default(),
        }
    }
    parts.into_iter().map(|part| part.hull).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::FittedShape;

    fn cube_at(offset: Vec3) -> Vec<[Vec3; 3]> {
        let cube = FittedShape::Box { size: Vec3::ONE }.to_solid();
        cube.corners().map(|corners| corners.map(|corner| corner + offset)).collect()
    }

    #[test]
    fn convex_islands_are_kept_whole() {
        let apart = Solid::weld([Vec3::ZERO, Vec3::X * 2.0, Vec3::Y * 9.0].map(cube_at).concat());
        let volumes = |max_hulls| {
            decompose(&apart, max_hulls, 255)
                .unwrap()
                .iter()
                .map(|hull| hull.volume().round())
                .collect::<Vec<_>>()
        };
        assert_eq!(volumes(16), [1.0; 3]);
        assert_eq!(volumes(2).iter().sum::<f32>(), 4.0);
    }

    #[test]
    fn an_arch_keeps_its_opening() {
        let cells = [[0, 0], [0, 1], [0, 2], [1, 2], [2, 2], [2, 1], [2, 0]];
        let arch = Solid::weld(
            cells.map(|[x, y]: [u8; 2]| cube_at(Vec3::new(x.into(), y.into(), 0.0))).concat(),
        );
        let hulls = decompose(&arch, 8, 32).unwrap();
        let volume: f32 = hulls.iter().map(Solid::volume).sum();
        assert!(
            (3..=8).contains(&hulls.len()) && (6.5..7.7).contains(&volume),
            "{} hulls of {volume}",
            hulls.len()
        );
    }

    #[test]
    fn a_sheet_gets_a_thin_hull_and_nothing_gets_none() {
        let sheet = Solid::weld([[Vec3::ZERO, Vec3::X, Vec3::Y]]);
        assert!(decompose(&sheet, 1, 255).unwrap()[0].volume() > 0.0);
        assert_eq!(decompose(&Solid::default(), 4, 255), Err(Error::Flat));
    }

    fn block(size: [f32; 3], center: [f32; 3]) -> Vec<[Vec3; 3]> {
        let place = |corner: Vec3| corner * Vec3::from(size) + Vec3::from(center);
        cube_at(Vec3::ZERO).into_iter().map(|corners| corners.map(place)).collect()
    }

    fn is_blocked(hulls: &[Solid], point: Vec3) -> bool {
        let is_behind = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).dot(point - a) <= 0.0;
        hulls.iter().any(|hull| hull.corners().all(is_behind))
    }

    #[test]
    fn a_bin_is_five_walls_however_it_is_ordered_wound_or_turned() {
        let mut bin = cube_at(Vec3::ZERO);
        bin.retain(|corners| corners.iter().any(|corner| corner.y < 0.0));
        for round in 0..4_u8 {
            bin.rotate_left(3);
            bin.iter_mut().for_each(|corners| corners.swap(0, 1));
            let turn = glam::Quat::from_scaled_axis(Vec3::new(0.3, 0.5, 0.1) * f32::from(round));
            let bin = Solid::weld(bin.iter().map(|corners| corners.map(|it| turn * it)));
            let hulls = decompose(&bin, 16, 255).unwrap();
            let volume: f32 = hulls.iter().map(Solid::volume).sum();
            assert!(hulls.len() == 5 && volume < 0.02, "{} hulls of {volume}", hulls.len());
        }
    }

    #[test]
    fn posts_stay_apart_or_the_gap_is_reported() {
        let post = |n: u8| block([0.2, 2.0, 0.2], [n % 8 * 2, 0, n / 8 * 2].map(f32::from));
        let posts = Solid::weld((0..40).flat_map(post));
        let enough = decompose(&posts, 64, 255).unwrap();
        assert_eq!((enough.len(), blocked_opening(&posts, &enough)), (40, Ok(None)));
        let few = decompose(&posts, 16, 255).unwrap();
        let opening = blocked_opening(&posts, &few).unwrap().unwrap();
        assert!(few.len() == 16 && opening.clearance > 0.8, "{opening:?}");
    }

    #[test]
    fn a_yard_is_not_raised_by_its_size_or_by_a_low_wall() {
        let [a, b, c, d] =
            [[0., 0., 0.], [0., 0., 200.], [200., 0., 200.], [200., 0., 0.]].map(Vec3::from);
        let (top, other_top) = (a + Vec3::Y, b + Vec3::Y);
        let walled = [[a, b, c], [a, c, d], [a, top, b], [b, top, other_top]];
        for triangles in [&walled[..2], &walled] {
            let hulls = decompose(&Solid::weld(triangles.to_vec()), 16, 255).unwrap();
            assert!(is_blocked(&hulls, Vec3::new(20.0, 0.0, 90.0)));
            assert!(!is_blocked(&hulls, Vec3::new(20.0, 0.01, 90.0)));
        }
    }

    #[test]
    fn a_thin_wall_keeps_both_its_doorways() {
        let is_wall = |&(x, y): &(u8, u8)| y >= 5 || ![5, 6, 10, 11].contains(&x);
        let cells = (0..18).flat_map(|x| (0..8).map(move |y| (x, y))).filter(is_wall);
        let wall =
            Solid::weld(cells.flat_map(|(x, y)| block([1.0, 1.0, 0.1], [x.into(), y.into(), 0.0])));
        let hulls = decompose(&wall, 16, 255).unwrap();
        let blocked = [2.2, 5.2, 8.2, 10.2].map(|x| is_blocked(&hulls, Vec3::new(x, 2.2, 0.01)));
        assert_eq!((hulls.len(), blocked), (4, [true, false, true, false]));
    }

    #[test]
    fn stairs_stay_solid_and_keep_their_steps() {
        let cells =
            (0..8_u8).flat_map(|x| (0..=x).flat_map(move |y| (0..4).map(move |z| [x, y, z])));
        let stairs =
            Solid::weld(cells.clone().flat_map(|cell| cube_at(cell.map(f32::from).into())));
        let hulls = decompose(&stairs, 16, 255).unwrap();
        for [x, y, z] in cells.map(|cell| cell.map(f32::from)) {
            assert!(is_blocked(&hulls, Vec3::new(x, y, z) + 0.1));
            assert!(!is_blocked(&hulls, Vec3::new(x, x + 0.6, z)));
        }
    }

    #[test]
    fn pieces_get_a_hull_each_even_where_they_touch() {
        let posts = [-1.0, 1.0].map(|x| block([0.5, 2.0, 0.5], [x, 1.0, 0.0])).concat();
        for lintel_height in [2.25, 2.5] {
            let lintel = block([2.5, 0.5, 0.5], [0.0, lintel_height, 0.0]);
            let hulls = piece_hulls(&Solid::weld([&posts[..], &lintel].concat()), 16, 255).unwrap();
            assert_eq!(hulls.len(), 3);
            assert!(
                !is_blocked(&hulls, Vec3::Y * 1.9) && is_blocked(&hulls, Vec3::ONE.with_z(0.0))
            );
        }
    }
}
