//! Normals for corners that have none, from the file's smoothing data.

use glam::{DVec3, Vec3};
use rustc_hash::FxHashSet;
use spinney_fbx::Record;

use super::array;
use super::layer::{Mapping, elements};
use super::polygons::Polygons;
use crate::Error;

/// One polygon's side of an edge.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Side {
    /// The lower point first.
    points: [u32; 2],
    /// This polygon's corners at those points.
    corners: [usize; 2],
    polygon: usize,
    /// The corner that the side leaves, which is how `Edges` names it.
    start: usize,
}

/// A unit normal for each corner. Without smoothing data, every polygon is flat.
pub(super) fn generate(geometry: Record<'_>, polygons: &Polygons) -> Result<Vec<Vec3>, Error> {
    let mut groups = Groups((0..polygons.corner_points.len()).collect());
    if let Some(&element) = elements(geometry, "LayerElementSmoothing", "Smoothing").first() {
        join_smooth_corners(geometry, element, polygons, &mut groups)?;
    }
    let facing = if polygons.is_mirrored { -1.0 } else { 1.0 };
    let mut sums = vec![DVec3::ZERO; polygons.corner_points.len()];
    for corners in polygons.iter() {
        let spoke = |corner: usize| polygons.position(corner) - polygons.position(corners.start);
        let area: DVec3 =
            corners.clone().skip(2).map(|corner| spoke(corner - 1).cross(spoke(corner))).sum();
        corners.for_each(|corner| sums[groups.leader(corner)] += area * facing);
    }
    Ok((0..sums.len())
        .map(|corner| sums[groups.leader(corner)].normalize_or(DVec3::Y).as_vec3())
        .collect())
}

fn join_smooth_corners(
    geometry: Record<'_>,
    element: Record<'_>,
    polygons: &Polygons,
    groups: &mut Groups,
) -> Result<(), Error> {
    let flags: Vec<i32> = array(element, "Smoothing")?;
    let mapping = Mapping::read(element);
    let flag = |slot: usize| {
        let slot = if mapping == Some(Mapping::Whole) { 0 } else { slot };
        flags.get(slot).or(flags.last()).copied().unwrap_or(0)
    };
    let soft_starts: FxHashSet<usize> = match mapping {
        Some(Mapping::Edge) => (array::<i32>(geometry, "Edges")?.into_iter().enumerate())
            .filter(|&(edge, _)| flag(edge) != 0)
            .map(|(_, corner)| corner as usize)
            .collect(),
        _ => FxHashSet::default(),
    };
    let sides = sorted_sides(polygons);
    for edge in sides.chunk_by(|a, b| a.points == b.points) {
        let is_soft = edge.iter().any(|side| soft_starts.contains(&side.start));
        for pair in edge.windows(2) {
            // By polygon, the flags are 3ds Max's smoothing groups, one to a bit.
            let shares_group = flag(pair[0].polygon) & flag(pair[1].polygon) != 0;
            if if mapping == Some(Mapping::Edge) { is_soft } else { shares_group } {
                groups.join(pair[0].corners[0], pair[1].corners[0]);
                groups.join(pair[0].corners[1], pair[1].corners[1]);
            }
        }
    }
    Ok(())
}

fn sorted_sides(polygons: &Polygons) -> Vec<Side> {
    let mut sides = Vec::with_capacity(polygons.corner_points.len());
    for (polygon, all) in polygons.iter().enumerate() {
        for start in all.clone() {
            let mut corners = [start, if start + 1 == all.end { all.start } else { start + 1 }];
            corners.sort_by_key(|&corner| polygons.corner_points[corner]);
            let points = corners.map(|corner| polygons.corner_points[corner]);
            sides.push(Side { points, corners, polygon, start });
        }
    }
    sides.sort_unstable();
    sides
}

/// The sets of corners that share a normal, as a union-find forest.
struct Groups(Vec<usize>);

impl Groups {
    fn leader(&mut self, mut corner: usize) -> usize {
        while self.0[corner] != corner {
            self.0[corner] = self.0[self.0[corner]];
            corner = self.0[corner];
        }
        corner
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.leader(a), self.leader(b));
        self.0[a.max(b)] = a.min(b);
    }
}
