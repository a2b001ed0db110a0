//! Convex decomposition, by parry's V-HACD (Mamou and Ghorbel, "A simple and efficient approach
//! for 3D mesh approximate convex decomposition", 2009).

use glam::Vec3;
use parry3d::transformation::vhacd::{VHACD, VHACDParameters};

use crate::error::check_solid;
use crate::hull::thick_hull;
use crate::sets::Sets;
use crate::solid::bounds;
use crate::{Error, Solid};

/// How much of its hull a piece must fill to count as convex.
const CONVEX_FILL: f32 = 0.98;

/// Each island that is not convex costs a voxel grid, so more than these share one.
const MOST_ISLANDS: usize = 32;

/// How many of its neighbors a hull is tried with.
const MERGE_CANDIDATES: usize = 6;

/// At most `max_hulls` convex hulls, each of at most `max_vertices`, that together stand for a
/// mesh. Details under about 1/64 of an island's size are lost.
///
/// # Errors
///
/// If a position is not finite or is beyond 10¹², an index is out of range, or no triangle has an
/// area.
pub fn decompose(mesh: &Solid, max_hulls: usize, max_vertices: usize) -> Result<Vec<Solid>, Error> {
    let mut hulls = Vec::new();
    for (island, hull) in islands_with_hulls(mesh)? {
        // V-HACD cuts even a tetrahedron into pieces, so it gets only what needs it.
        if max_hulls <= 1 || is_convex(&island, &hull) {
            hulls.push(hull);
            continue;
        }
        let parameters = VHACDParameters {
            max_convex_hulls: max_hulls.min(1024) as u32,
            ..VHACDParameters::default()
        };
        let pieces = VHACD::decompose(&parameters, &island.positions, &island.triangles, true)
            .compute_primitive_intersections(&island.positions, &island.triangles);
        hulls.extend(pieces.iter().filter_map(|points| thick_hull(points, usize::MAX).ok()));
    }
    if hulls.is_empty() {
        return Err(Error::Flat);
    }
    merge(hulls, max_hulls.max(1))?
        .iter()
        .map(|hull| thick_hull(&hull.positions, max_vertices))
        .collect()
}

/// How many parts of a mesh [`decompose`] would cut up, which is nearly all its work.
pub fn concave_islands(mesh: &Solid) -> usize {
    let islands = islands_with_hulls(mesh).unwrap_or_default();
    islands.iter().filter(|(island, hull)| !is_convex(island, hull)).count()
}

fn is_convex(island: &Solid, hull: &Solid) -> bool {
    island.volume().abs() >= CONVEX_FILL * hull.volume()
}

fn islands_with_hulls(mesh: &Solid) -> Result<Vec<(Solid, Solid)>, Error> {
    check_solid(&mesh.positions, mesh.triangles.as_flattened())?;
    let mesh = Solid::weld(mesh.corners());
    let mut islands = islands(&mesh);
    if islands.len() > MOST_ISLANDS {
        islands = vec![mesh];
    }
    islands
        .into_iter()
        .map(|it| thick_hull(&it.positions, usize::MAX).map(|hull| (it, hull)))
        .collect()
}

/// The parts of a mesh that share no corner.
fn islands(mesh: &Solid) -> Vec<Solid> {
    let mut sets = Sets::new(mesh.positions.len());
    for triangle in &mesh.triangles {
        let [a, b, c] = triangle.map(|vertex| sets.leader(vertex as usize));
        sets.join(a, b);
        sets.join(a, c);
    }
    let owners = mesh.triangles.iter().map(|triangle| sets.leader(triangle[0] as usize));
    let mut owned: Vec<(usize, [Vec3; 3])> = owners.zip(mesh.corners()).collect();
    owned.sort_by_key(|&(owner, _)| owner);
    let island =
        |members: &[(usize, [Vec3; 3])]| Solid::weld(members.iter().map(|&(_, corners)| corners));
    owned.chunk_by(|a, b| a.0 == b.0).map(island).collect()
}

/// Joins hulls, the smallest first, where that adds next to nothing or while there are too many.
fn merge(mut open: Vec<Solid>, max_hulls: usize) -> Result<Vec<Solid>, Error> {
    let center = |hull: &Solid| {
        let (low, high) = bounds(hull.positions.iter().copied());
        low.midpoint(high)
    };
    for is_forced in [false, true] {
        let mut settled = Vec::new();
        while open.len() > if is_forced { max_hulls } else { 1 } {
            open.sort_by_cached_key(|hull| std::cmp::Reverse(hull.volume().to_bits()));
            let Some(smallest) = open.pop() else { break };
            let mut near: Vec<usize> = (0..open.len()).collect();
            near.sort_by_cached_key(|&other| {
                center(&open[other]).distance(center(&smallest)).to_bits()
            });
            let mut unions = Vec::new();
            for &other in near.iter().take(MERGE_CANDIDATES) {
                let union = thick_hull(
                    &[&smallest.positions[..], &open[other].positions].concat(),
                    usize::MAX,
                )?;
                unions.push((
                    union.volume() - smallest.volume() - open[other].volume(),
                    other,
                    union,
                ));
            }
            match unions.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((added, other, union))
                    if is_forced || added <= (1.0 - CONVEX_FILL) * union.volume() =>
                {
                    open[other] = union
                }
                _ => settled.push(smallest),
            }
        }
        open.append(&mut settled);
    }
    Ok(open)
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
}
