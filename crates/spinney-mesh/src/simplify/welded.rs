//! A surface in the form that meshoptimizer reduces best.

use std::collections::HashMap;

use glam::Vec3;
use meshopt::SimplifyOptions;

use super::twins::{self, Face};
use crate::Surface;
use crate::deviation::Triangle;
use crate::solid::bounds;

/// meshoptimizer takes 32 numbers a vertex.
const MOST_ATTRIBUTES: usize = 8;

/// The surface with one vertex for all that differ in nothing but their normal. meshoptimizer
/// takes any split for a seam, so a flat-shaded mesh would otherwise not lose a triangle.
#[derive(Default)]
pub(super) struct Welded {
    positions: Vec<[f32; 3]>,
    attributes: Vec<f32>,
    weights: Vec<f32>,
    /// The surface's vertices that each one stands for, on the front and on the back.
    members: Vec<[Vec<u32>; 2]>,
    /// For each vertex, a number that all at its position share.
    places: Vec<usize>,
    place_by_point: HashMap<[u32; 3], usize>,
    /// By place.
    locked: Vec<bool>,
    pub(super) triangles: Vec<[u32; 3]>,
}

impl Welded {
    pub(super) fn new(surface: &Surface<'_>, triangles: &[[u32; 3]]) -> Self {
        let sets = surface.attributes.iter().filter(|set| !set.is_empty()).take(MOST_ATTRIBUTES);
        let mut welded = Self { weights: vec![1.0; 4 * sets.clone().count()], ..Self::default() };
        let look = |vertex: u32| (surface.seams.get(vertex as usize), surface.material(vertex));
        let (mut by_key, mut known) = (HashMap::new(), HashMap::new());
        for Face { front, back } in twins::pair(surface, triangles) {
            let triangle = [0, 1, 2].map(|corner| {
                let (vertex, behind) = (front[corner], back.map(|back| back[corner]));
                *known.entry((vertex, behind)).or_insert_with(|| {
                    let key = (surface.point(vertex), look(vertex), behind.map(look));
                    let number = *by_key.entry(key).or_insert_with(|| {
                        let values = sets.clone().flat_map(|set| set[vertex as usize].to_array());
                        welded.push(surface, vertex, values)
                    });
                    let [fronts, backs] = &mut welded.members[number];
                    fronts.push(vertex);
                    backs.extend(behind);
                    number as u32
                })
            });
            welded.triangles.push(triangle);
        }
        // The vertices of cards count toward the size that the error is a fraction of.
        let (least, most) = bounds(surface.positions.iter().copied());
        for corner in [least, most].into_iter().filter(|corner| corner.is_finite()) {
            welded.positions.push(corner.to_array());
        }
        welded.attributes.resize(welded.positions.len() * welded.weights.len(), 0.0);
        welded.locked = vec![false; welded.place_by_point.len()];
        welded
    }

    fn push(
        &mut self,
        surface: &Surface<'_>,
        vertex: u32,
        values: impl Iterator<Item = f32>,
    ) -> usize {
        self.attributes.extend(values.map(|it| if it.is_finite() { it } else { 0.0 }));
        self.positions.push(surface.positions[vertex as usize].to_array());
        let next = self.place_by_point.len();
        self.places.push(*self.place_by_point.entry(surface.point(vertex)).or_insert(next));
        self.members.push(Default::default());
        self.members.len() - 1
    }

    /// Keeps one of the surface's vertices through every collapse.
    pub(super) fn lock_vertex(&mut self, surface: &Surface<'_>, vertex: u32) {
        if let Some(&place) = self.place_by_point.get(&surface.point(vertex)) {
            self.locked[place] = true;
        }
    }

    /// Keeps one of [`Self::triangles`] whole. Returns whether it was not kept already.
    pub(super) fn lock_triangle(&mut self, index: usize) -> bool {
        let places = self.triangles[index].map(|vertex| self.places[vertex as usize]);
        places.map(|place| std::mem::replace(&mut self.locked[place], true)).contains(&false)
    }

    pub(super) fn corners(&self, triangles: &[[u32; 3]]) -> Vec<Triangle> {
        triangles.iter().map(|it| it.map(|at| Vec3::from(self.positions[at as usize]))).collect()
    }

    /// The triangles that are left, and meshoptimizer's estimate of the error as a fraction of the
    /// size.
    pub(super) fn collapse(&self, mut target: usize, max_error: f32) -> (Vec<[u32; 3]>, f32) {
        let mut locks: Vec<bool> = self.places.iter().map(|&place| self.locked[place]).collect();
        locks.resize(self.positions.len(), false);
        while target < self.triangles.len() {
            let mut error = 0.0;
            let indices = meshopt::simplify_with_attributes_and_locks_decoder(
                self.triangles.as_flattened(),
                &self.positions,
                &self.attributes,
                &self.weights,
                size_of_val(self.weights.as_slice()),
                &locks,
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
        (self.triangles.clone(), 0.0)
    }

    /// The same triangles, with their backs, in the surface's own vertices.
    pub(super) fn unweld(&self, surface: &Surface<'_>, triangles: &[[u32; 3]]) -> Vec<[u32; 3]> {
        let mut unwelded = Vec::new();
        for &[a, b, c] in triangles {
            for (side, triangle) in [[a, b, c], [a, c, b]].into_iter().enumerate() {
                let members = triangle.map(|vertex| &self.members[vertex as usize][side]);
                if members.iter().all(|members| !members.is_empty()) {
                    unwelded.push(best_fitting(surface, members));
                }
            }
        }
        unwelded
    }
}

/// For each corner, the vertex whose normal is most like the triangle's.
fn best_fitting(surface: &Surface<'_>, members: [&Vec<u32>; 3]) -> [u32; 3] {
    let facing = surface.cross(members.map(|members| members[0]));
    let fit = |vertex: u32| surface.normals.get(vertex as usize).map_or(0.0, |it| it.dot(facing));
    members.map(|members| {
        let best = members.iter().copied().max_by(|&a, &b| fit(a).total_cmp(&fit(b)));
        best.expect("a welded vertex has a member")
    })
}
