//! Fewer triangles, by meshoptimizer's edge collapses (after Garland and Heckbert, 1997).

use std::collections::HashMap;

use glam::{Vec3, Vec4};
use meshopt::SimplifyOptions;

use crate::Error;
use crate::cards::{self, Cards};
use crate::crowding::Valences;
use crate::error::{check, check_length};
use crate::solid::bounds;

/// meshoptimizer takes 32 numbers a vertex.
const MOST_ATTRIBUTES: usize = 8;
const LARGEST_FAN: usize = 8192;

/// What [`simplify`] works on. Each slice but `triangles` is empty or has an entry for each vertex.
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
    /// An estimate of how far the surface has moved, in the unit of the positions.
    pub error: f32,
    /// What kept it from its target, if it has over half as many triangles again.
    pub obstacle: Option<Obstacle>,
}

/// Why a [`Simplified`] surface has more triangles than were asked for.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Obstacle {
    /// The limit on the error.
    MaxError {
        /// The limit that would do.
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
/// thousands of triangles meet at one point.
pub fn simplify(surface: &Surface<'_>, ratio: f32, max_error: f32) -> Result<Simplified, Error> {
    check(surface.positions, surface.triangles.as_flattened())?;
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
    let welded = Welded::new(surface, &solid);
    let (triangles, error) = welded.collapse(ratio, max_error.max(0.0));
    let corners: Vec<u32> = triangles.iter().flat_map(|&it| welded.unweld(surface, it)).collect();
    let used = crate::compact(&corners, surface.positions.len())?;
    let mut result = Simplified {
        positions: used.sources.iter().map(|&it| surface.positions[it as usize]).collect(),
        triangles: used.indices.as_chunks().0.to_vec(),
        sources: used.sources,
        error: error * meshopt::simplify_scale_decoder(&welded.positions),
        obstacle: None,
    };
    for cards in foliage {
        cards::thin(surface, cards, ratio, &mut result);
    }

    if !is_near(result.triangles.len(), surface.triangles.len()) {
        let (fewest, needed) = welded.collapse(ratio, f32::MAX);
        let is_tiny = solid.len() as f32 * ratio < 4.0;
        result.obstacle = Some(if is_tiny || is_near(triangles.len(), solid.len()) {
            Obstacle::TooFew
        } else if is_near(fewest.len(), solid.len()) {
            Obstacle::MaxError { needed }
        } else {
            Obstacle::Seams
        });
    }
    Ok(result)
}

/// The surface with one vertex for all that differ in nothing but their normal. meshoptimizer
/// takes any split for a seam, so a flat-shaded mesh would otherwise not lose a triangle.
#[derive(Default)]
struct Welded {
    positions: Vec<[f32; 3]>,
    attributes: Vec<f32>,
    weights: Vec<f32>,
    /// The surface's vertices that each one stands for.
    members: Vec<Vec<u32>>,
    indices: Vec<u32>,
}

impl Welded {
    fn new(surface: &Surface<'_>, triangles: &[[u32; 3]]) -> Self {
        let sets = surface.attributes.iter().filter(|set| !set.is_empty()).take(MOST_ATTRIBUTES);
        let mut welded = Self { weights: vec![1.0; 4 * sets.clone().count()], ..Self::default() };
        let mut by_key = HashMap::new();
        let mut numbers: Vec<Option<u32>> = vec![None; surface.positions.len()];
        for &vertex in triangles.as_flattened() {
            let at = vertex as usize;
            let number = *numbers[at].get_or_insert_with(|| {
                let key = (surface.point(vertex), surface.seams.get(at), surface.material(vertex));
                let number = *by_key.entry(key).or_insert_with(|| {
                    let values = sets.clone().flat_map(|set| set[at].to_array());
                    welded
                        .attributes
                        .extend(values.map(|it| if it.is_finite() { it } else { 0.0 }));
                    welded.positions.push(surface.positions[at].to_array());
                    welded.members.push(Vec::new());
                    welded.members.len() - 1
                });
                welded.members[number].push(vertex);
                number as u32
            });
            welded.indices.push(number);
        }
        // The vertices of cards count toward the size that the error is a fraction of.
        let (least, most) = bounds(surface.positions.iter().copied());
        for corner in [least, most].into_iter().filter(|corner| corner.is_finite()) {
            welded.positions.push(corner.to_array());
        }
        welded.attributes.resize(welded.positions.len() * welded.weights.len(), 0.0);
        welded
    }

    /// The triangles that are left, and the error as a fraction of the size.
    fn collapse(&self, ratio: f32, max_error: f32) -> (Vec<[u32; 3]>, f32) {
        let count = self.indices.len() / 3;
        let mut target = ((count as f32 * ratio).ceil() as usize).max(1);
        while target < count {
            let mut error = 0.0;
            let indices = meshopt::simplify_with_attributes_and_locks_decoder(
                &self.indices,
                &self.positions,
                &self.attributes,
                &self.weights,
                size_of_val(self.weights.as_slice()),
                &vec![false; self.positions.len()],
                target * 3,
                max_error,
                SimplifyOptions::PreserveFolds | SimplifyOptions::ErrorClamped,
                Some(&mut error),
            );
            if !indices.is_empty() {
                return (indices.as_chunks().0.to_vec(), error);
            }
            target *= 2;
        }
        (self.indices.as_chunks().0.to_vec(), 0.0)
    }

    fn unweld(&self, surface: &Surface<'_>, triangle: [u32; 3]) -> [u32; 3] {
        let members = triangle.map(|vertex| &self.members[vertex as usize]);
        let facing = surface.cross(members.map(|members| members[0]));
        let fit =
            |vertex: u32| surface.normals.get(vertex as usize).map_or(0.0, |it| it.dot(facing));
        members.map(|members| {
            let best = members.iter().copied().max_by(|&a, &b| fit(a).total_cmp(&fit(b)));
            best.expect("a welded vertex has a member")
        })
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use glam::vec3;
    use proptest::prelude::*;

    use super::*;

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
