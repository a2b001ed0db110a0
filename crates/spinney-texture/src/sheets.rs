//! Tells the materials of cards and other sheets from those of solids.

use std::collections::HashMap;

use glam::{DVec3, Vec3};
use spinney_scene::{MaterialId, Mesh, Scene};

/// With this share of its area on sheets, a material is a sheet's. A trunk may share it.
const LEAST_SHARE: f64 = 0.05;
/// The square of a piece's open edges, over its area: 3.2 for a crate with no bottom, 6.3 for a
/// dome and 16 for a card.
const MOST_OPENNESS: f64 = 3.3;
/// A piece's volume, over its area to the power of 1.5: 0 for cards that lie back to back, and
/// 0.002 for a pane that is 200 times as wide as thick.
const LEAST_BULK: f64 = 5e-4;

/// The area that each material covers on sheets, and in all.
pub(crate) struct Sheets(HashMap<MaterialId, [f64; 2]>);

impl Sheets {
    pub(crate) fn of(scene: &Scene) -> Self {
        let (mut by_mesh, mut totals) = (HashMap::new(), HashMap::<_, [f64; 2]>::new());
        for instance in scene.nodes().filter_map(|node| scene[node].mesh()) {
            let mesh = &scene[instance.mesh];
            let areas = by_mesh.entry(instance.mesh).or_insert_with(|| areas(mesh));
            for (primitive, [on_sheets, whole]) in mesh.primitives.iter().zip(areas) {
                let Some(material) = instance.material(primitive.material_slot) else { continue };
                let total = totals.entry(material).or_default();
                total[0] += *on_sheets;
                total[1] += *whole;
            }
        }
        Self(totals)
    }

    pub(crate) fn have(&self, material: MaterialId) -> bool {
        self.0.get(&material).is_none_or(|[on_sheets, whole]| *on_sheets >= LEAST_SHARE * whole)
    }
}

/// Triangles that are joined by their edges.
#[derive(Default)]
struct Piece {
    area: f64,
    volume: f64,
    open_length: f64,
}

/// The area of each primitive on sheets, and in all. A solid may be of several materials.
fn areas(mesh: &Mesh) -> Vec<[f64; 2]> {
    let mut faces: Vec<(usize, [Vec3; 3])> = Vec::new();
    for (number, primitive) in mesh.primitives.iter().enumerate() {
        let positions = &primitive.vertices().positions;
        faces.extend(
            primitive.triangles().iter().map(|it| (number, it.map(|at| positions[at as usize]))),
        );
    }
    let mut at_edge = HashMap::<_, Vec<usize>>::new();
    for (face, &(_, corners)) in faces.iter().enumerate() {
        edges(corners).for_each(|(edge, _)| at_edge.entry(edge).or_default().push(face));
    }

    let mut areas = vec![[0.0; 2]; mesh.primitives.len()];
    let mut is_seen = vec![false; faces.len()];
    for start in 0..faces.len() {
        if std::mem::replace(&mut is_seen[start], true) {
            continue;
        }
        let (mut piece, mut members, mut done) = (Piece::default(), vec![start], 0);
        let origin = faces[start].1[0].as_dvec3();
        while let Some(&face) = members.get(done) {
            done += 1;
            let [a, b, c] = faces[face].1.map(|it| it.as_dvec3() - origin);
            piece.area += area(faces[face].1);
            piece.volume += a.dot(b.cross(c)) / 6.0;
            for (edge, length) in edges(faces[face].1) {
                let neighbors = at_edge.remove(&edge).unwrap_or_default();
                if neighbors.len() == 1 {
                    piece.open_length += length;
                }
                members.extend(
                    neighbors.into_iter().filter(|&it| !std::mem::replace(&mut is_seen[it], true)),
                );
            }
        }
        let is_solid = piece.open_length.powi(2) < MOST_OPENNESS * piece.area
            && piece.volume.abs() > LEAST_BULK * piece.area * piece.area.sqrt();
        for (primitive, corners) in members.into_iter().map(|face| faces[face]) {
            areas[primitive][0] += if is_solid { 0.0 } else { area(corners) };
            areas[primitive][1] += area(corners);
        }
    }
    areas
}

/// Each edge by its ends' positions, so that vertices need not be welded, with its length.
fn edges([a, b, c]: [Vec3; 3]) -> impl Iterator<Item = ([[u32; 3]; 2], f64)> {
    // Adding zero turns -0 into 0.
    let point = |position: Vec3| position.to_array().map(|it| (it + 0.0).to_bits());
    [(a, b), (b, c), (c, a)].into_iter().map(move |(from, to)| {
        ([point(from).min(point(to)), point(from).max(point(to))], from.distance(to).into())
    })
}

fn area(corners: [Vec3; 3]) -> f64 {
    let [a, b, c]: [DVec3; 3] = corners.map(|it| it.as_dvec3());
    (b - a).cross(c - a).length() / 2.0
}
