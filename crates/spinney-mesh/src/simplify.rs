//! Fewer triangles, by meshoptimizer's edge collapses (after Garland and Heckbert, 1997).

mod search;
mod twins;
mod welded;

use glam::{Vec3, Vec4};

use self::search::NEGLIGIBLE;
use self::welded::Welded;
use crate::Error;
use crate::borders::tile_edges;
use crate::cards::{self, Cards};
use crate::crowding::Valences;
use crate::deviation::{Precision, Target, widest};
use crate::error::{check_length, check_solid};
use crate::solid::bounds;

const LARGEST_FAN: usize = 8192;

/// What [`simplify`] works on. A slice of values for vertices is empty or has one for each.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Surface<'a> {
    /// Vertices at one position are taken to be joined, and no crack opens between them.
    pub positions: &'a [Vec3],
    /// The triangles of all materials.
    pub triangles: &'a [[u32; 3]],
    /// Hard edges hinder no collapse. Each corner then takes the normal there that suits its face.
    pub normals: &'a [Vec3],
    /// Where vertices at one position differ in this number, there is a seam, which is kept.
    pub seams: &'a [u32],
    /// Each vertex's material. Borders between materials are kept as seams are.
    pub materials: &'a [u32],
    /// The materials that have holes cut by a texture, which marks their cards as foliage.
    pub cut_out_materials: &'a [u32],
    /// Whether its cards are foliage. `None` leaves that to a guess, material by material.
    pub foliage: Option<bool>,
    /// The vertices that must stay, such as those where it meets another mesh. Those that shape a
    /// border along a side of its box always do.
    pub locked: &'a [u32],
    /// Values that should change little, such as UVs. Larger ones count more. Eight sets are read.
    pub attributes: &'a [Vec<Vec4>],
}

impl<'a> Surface<'a> {
    /// A surface of one material, with no seams.
    pub fn new(positions: &'a [Vec3], triangles: &'a [[u32; 3]]) -> Self {
        Self { positions, triangles, ..Self::default() }
    }

    pub(crate) fn material(&self, vertex: u32) -> u32 {
        self.materials.get(vertex as usize).copied().unwrap_or(0)
    }

    /// The triangle's normal, as long as twice its area.
    pub(crate) fn cross(&self, triangle: [u32; 3]) -> Vec3 {
        let [a, b, c] = triangle.map(|vertex| self.positions[vertex as usize]);
        (b - a).cross(c - a)
    }

    /// Equal for vertices at one position.
    pub(crate) fn point(&self, vertex: u32) -> [u32; 3] {
        // Adding zero turns -0 into 0.
        self.positions[vertex as usize].to_array().map(|it| (it + 0.0).to_bits())
    }
}

/// A coarser form of a [`Surface`].
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Simplified {
    /// The old vertex whose attributes each new one has.
    pub sources: Vec<u32>,
    /// Where each new vertex is. Only those of foliage cards have moved.
    pub positions: Vec<Vec3>,
    /// Of the new vertices. There is at least one, if there was one before.
    pub triangles: Vec<[u32; 3]>,
    /// The farthest that a point of either surface is from the other, in the unit of the positions.
    pub error: f32,
    /// The same, apart from foliage.
    pub solid_error: f32,
    /// What kept it from its target, if it has over half as many triangles again.
    pub obstacle: Option<Obstacle>,
}

/// Why a [`Simplified`] surface has more triangles than were asked for.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Obstacle {
    /// The limit on the error.
    MaxError {
        /// About the limit that would do.
        needed: f32,
    },
    /// Seams and borders meet at too many of its vertices.
    Seams,
    /// So few triangles make no shape.
    TooFew,
}

/// Reduces a surface to `ratio` of its triangles, or as near as `max_error` allows.
///
/// `max_error` is a fraction of the longest side of the surface's box. It does not bind foliage,
/// which loses whole cards while the others grow to keep its cover.
///
/// # Errors
///
/// If an index is out of range, a position is not finite, the slices differ in length, or
/// thousands of triangles meet at one point or lie across one another.
pub fn simplify(surface: &Surface<'_>, ratio: f32, max_error: f32) -> Result<Simplified, Error> {
    check_solid(surface.positions, surface.triangles.as_flattened())?;
    check_solid(surface.positions, surface.locked)?;
    let lengths = [
        ("normals", surface.normals.len()),
        ("seam numbers", surface.seams.len()),
        ("materials", surface.materials.len()),
    ];
    let attributes = surface.attributes.iter().map(|set| ("attributes", set.len()));
    for (attribute, found) in lengths.into_iter().chain(attributes).filter(|it| it.1 != 0) {
        check_length(attribute, found, surface.positions.len())?;
    }
    let ratio = if ratio.is_nan() { 1.0 } else { ratio.clamp(0.0, 1.0) };
    let is_near = |count: usize, of: usize| count as f32 <= 1.5 * (of as f32 * ratio).ceil();

    let Cards { foliage, solid } = cards::find(surface);
    let valences = Valences::by_key(solid.as_flattened().iter().map(|&it| surface.point(it)));
    if valences.exceed(LARGEST_FAN) {
        return Err(Error::Crowded { triangles: valences.most() });
    }
    let mut welded = Welded::new(surface, &solid);
    for vertex in tile_edges(surface, &solid).into_iter().chain(surface.locked.iter().copied()) {
        welded.lock_vertex(surface, vertex);
    }
    let (least, most) = bounds(surface.positions.iter().copied());
    let size = (most - least).max_element().max(0.0);
    let target = ((welded.triangles.len() as f32 * ratio).ceil() as usize).max(1);
    let outcome = search::reduce(&mut welded, target, max_error.clamp(0.0, 2.0), size)?;

    let corners = welded.unweld(surface, &outcome.triangles);
    let used = crate::compact(corners.as_flattened(), surface.positions.len())?;
    let mut result = Simplified {
        positions: used.sources.iter().map(|&it| surface.positions[it as usize]).collect(),
        triangles: used.indices.as_chunks().0.to_vec(),
        sources: used.sources,
        error: outcome.error,
        solid_error: outcome.error,
        obstacle: None,
    };
    if !foliage.is_empty() {
        for cards in foliage {
            cards::thin(surface, cards, ratio, &mut result);
        }
        result.error = result.error.max(distance_between(surface, &result, size)?);
    }
    if !is_near(result.triangles.len(), surface.triangles.len()) {
        let (fewest, estimate) = welded.collapse(target, f32::MAX);
        let count = welded.triangles.len();
        result.obstacle = Some(if target < 4 || is_near(outcome.triangles.len(), count) {
            Obstacle::TooFew
        } else if is_near(fewest.len(), count) {
            // The measured error is usually up to twice the estimate.
            Obstacle::MaxError { needed: 2.0 * estimate.max(max_error) }
        } else {
            Obstacle::Seams
        });
    }
    Ok(result)
}

fn distance_between(surface: &Surface<'_>, result: &Simplified, size: f32) -> Result<f32, Error> {
    let target = |positions: &[Vec3], triangles: &[[u32; 3]]| {
        Target::new(triangles.iter().map(|it| it.map(|at| positions[at as usize])).collect())
    };
    let old = target(surface.positions, surface.triangles);
    let new = target(&result.positions, &result.triangles);
    let precision = Precision { floor: NEGLIGIBLE * size, goal: f32::INFINITY };
    let lost = new.gaps(old.triangles(), precision)?;
    let added = old.gaps(new.triangles(), precision)?;
    Ok(widest(lost.iter().chain(&added)))
}

#[cfg(test)]
pub(crate) mod tests {
    use glam::vec3;
    use proptest::prelude::*;

    use super::*;
    use crate::error::check;

    /// A unit square of `side` by `side` cells, facing +Z.
    pub(crate) fn grid(side: u32, height: fn(f32, f32) -> f32) -> (Vec<Vec3>, Vec<[u32; 3]>) {
        let row = side + 1;
        let place = |at: u32| ((at % row) as f32 / side as f32, (at / row) as f32 / side as f32);
        let positions = (0..row * row).map(place).map(|(x, y)| vec3(x, y, height(x, y)));
        let cells = (0..side * side).map(|cell| cell / side * row + cell % side);
        let triangles = cells.flat_map(|a| [[a, a + 1, a + row + 1], [a, a + row + 1, a + row]]);
        (positions.collect(), triangles.collect())
    }

    /// Hills in which no two triangles share a vertex.
    fn faceted_hills() -> (Vec<Vec3>, Vec<[u32; 3]>) {
        let (points, faces) = grid(16, |x, y| (x * 6.0).sin() * (y * 5.0).cos() * 0.2);
        let positions = faces.as_flattened().iter().map(|&at| points[at as usize]).collect();
        (positions, (0..512).map(|face| [0, 1, 2].map(|corner| face * 3 + corner)).collect())
    }

    #[test]
    fn a_flat_shaded_surface_reduces_and_reports_its_error() {
        let (positions, triangles) = faceted_hills();
        let mut surface = Surface::new(&positions, &triangles);
        let normals: Vec<_> =
            triangles.iter().flat_map(|&it| [surface.cross(it).normalize(); 3]).collect();
        surface.normals = &normals;
        let result = simplify(&surface, 0.25, 0.05).unwrap();
        assert!((120..=128).contains(&result.triangles.len()));
        assert!(result.error > 0.001 && result.error < 0.05 && result.obstacle.is_none());
    }

    #[test]
    fn both_sides_of_a_border_keep_the_same_vertices() {
        let (positions, triangles) = faceted_hills();
        let sides: Vec<_> = (0..512 * 3).map(|vertex| u32::from(vertex >= 256 * 3)).collect();
        let plain = Surface::new(&positions, &triangles);
        for surface in [Surface { materials: &sides, ..plain }, Surface { seams: &sides, ..plain }]
        {
            let result = simplify(&surface, 0.1, 1.0).unwrap();
            let mut borders = [(); 2].map(|()| std::collections::BTreeSet::new());
            for (&source, position) in result.sources.iter().zip(&result.positions) {
                let side = sides[source as usize] as usize;
                assert!(position.y == 0.5 || (position.y > 0.5) == (side == 1));
                borders[side].extend((position.y == 0.5).then_some(position.x.to_bits()));
            }
            assert!(borders[0] == borders[1] && (2..17).contains(&borders[0].len()));
        }
    }

    #[test]
    fn a_missed_target_names_its_obstacle() {
        let (positions, triangles) = faceted_hills();
        let plain = Surface::new(&positions, &triangles);
        let Some(Obstacle::MaxError { needed }) = simplify(&plain, 0.1, 1e-4).unwrap().obstacle
        else {
            panic!("the limit is the obstacle");
        };
        assert_eq!(simplify(&plain, 0.1, needed).unwrap().obstacle, None);

        let seams: Vec<_> = (0..512 * 3).collect();
        let islands = Surface { seams: &seams, ..plain };
        assert_eq!(simplify(&islands, 0.1, 1.0).unwrap().obstacle, Some(Obstacle::Seams));
    }

    #[test]
    fn an_attribute_keeps_the_vertices_where_it_bends() {
        let (positions, triangles) = grid(16, |_, _| 0.0);
        let weights = [positions.iter().map(|it| Vec4::X * (it.x - 0.25).abs()).collect()];
        let surface = Surface { attributes: &weights, ..Surface::new(&positions, &triangles) };
        let result = simplify(&surface, 0.02, 0.01).unwrap();
        let is_on_one_side = |triangle: &[u32; 3]| {
            let xs = triangle.map(|vertex| result.positions[vertex as usize].x);
            xs.iter().all(|&x| x <= 0.25) || xs.iter().all(|&x| x >= 0.25)
        };
        assert!(result.triangles.len() <= 11 && result.triangles.iter().all(is_on_one_side));
    }

    /// A closed prism of eight sides, along Z.
    fn rod(radius: f32, length: f32) -> (Vec<Vec3>, Vec<[u32; 3]>) {
        let ring = (0..8)
            .map(|at| glam::Vec2::from_angle(at as f32 * std::f32::consts::FRAC_PI_4) * radius);
        let positions =
            [0.0, -length].into_iter().flat_map(|z| ring.clone().map(move |it| it.extend(z)));
        let walls =
            (0..8).flat_map(|a| [[a, a + 8, (a + 1) % 8], [(a + 1) % 8, a + 8, (a + 1) % 8 + 8]]);
        let caps = (1..7).flat_map(|a| [[0, a, a + 1], [8, a + 9, a + 8]]);
        (positions.collect(), walls.chain(caps).collect())
    }

    #[test]
    fn a_thin_pole_stays_and_the_limit_holds() {
        let (mut positions, mut triangles) = faceted_hills();
        let (points, faces) = rod(0.005, 3.0);
        triangles.extend(faces.iter().map(|face| face.map(|at| at + positions.len() as u32)));
        positions.extend(points);
        let result = simplify(&Surface::new(&positions, &triangles), 0.25, 0.02).unwrap();
        assert!(result.triangles.len() < 200, "{}", result.triangles.len());
        assert!(result.positions.iter().filter(|it| it.z == -3.0).count() >= 3);
        let reduced = result.triangles.iter().map(|it| it.map(|at| result.positions[at as usize]));
        let points: Vec<_> = positions.iter().map(|&it| [it; 3]).collect();
        let exact = Precision { floor: 0.0, goal: 0.0 };
        let lost = widest(&Target::new(reduced.collect()).gaps(&points, exact).unwrap());
        assert!(0.0 < lost && lost <= result.error && result.error <= 0.02 * 3.2);
    }

    #[test]
    fn a_border_along_the_box_keeps_its_shape() {
        let (positions, triangles) = grid(16, |x, y| (x * 6.0).sin() * (y * 5.0).cos() * 0.2);
        let result = simplify(&Surface::new(&positions, &triangles), 0.2, 0.1).unwrap();
        let on_side = |x: f32| result.positions.iter().filter(|it| it.x == x).count();
        // The side at 0 is straight, so it needs fewer vertices to meet its neighbor.
        assert!(on_side(1.0) == 17 && on_side(0.0) < 17);
    }

    #[test]
    fn both_sides_of_a_sheet_reduce_alike() {
        let (positions, fronts) = grid(16, |x, y| (x * 6.0).sin() * (y * 5.0).cos() * 0.1);
        let sides = |(at, &[a, b, c]): (usize, &[u32; 3])| {
            if at % 3 == 0 { [[a, b, c], [a, c, b]] } else { [[c, b, a], [a, b, c]] }
        };
        let triangles: Vec<_> = fronts.iter().enumerate().flat_map(sides).collect();
        let result = simplify(&Surface::new(&positions, &triangles), 0.25, 0.05).unwrap();
        assert!((200..=256).contains(&result.triangles.len()));
        assert!(result.triangles.chunks(2).all(|it| it[1] == [it[0][0], it[0][2], it[0][1]]));
    }

    #[test]
    fn a_bad_index_never_reaches_meshopt() {
        let result = simplify(&Surface::new(&[Vec3::X], &[[0, 0, 9]]), 0.5, 1.0);
        assert_eq!(result, Err(Error::Index { index: 9, count: 1 }));
    }

    proptest! {
        #![proptest_config(spinney_strategies::seeded(256))]
        #[test]
        fn any_soup_neither_grows_nor_vanishes(
            points in prop::collection::vec([-2_i8..3, -2..3, -2..3], 60),
            triangles in prop::collection::vec([0_u32..60, 0..60, 0..60], 0..50),
            ratio in 0.0_f32..1.0,
        ) {
            let positions: Vec<_> = points.iter().map(|it| Vec3::from(it.map(f32::from))).collect();
            let result = simplify(&Surface::new(&positions, &triangles), ratio, 1.0).unwrap();
            prop_assert!(result.triangles.len() <= triangles.len() && result.error.is_finite());
            prop_assert_eq!(result.triangles.is_empty(), triangles.is_empty());
            prop_assert_eq!(check(&result.positions, result.triangles.as_flattened()), Ok(()));
        }
    }
}
