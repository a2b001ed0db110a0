//! Where the cards stand, and which part of the pictures each shows.

use std::f32::consts::TAU;

use glam::{DMat3, UVec2, Vec2, Vec3};
use spinney_scene::{Mesh, Primitive, Topology, Vertices};

use crate::subject::Subject;

/// Both sides of three upright cards. Two would match a round tree's outline much worse.
const SIDES: u32 = 6;
/// Clear pixels around each view, which keep its neighbors from bleeding in.
const MARGIN: f32 = 1.0;

/// One side of a card.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Card {
    pub(crate) center: Vec3,
    /// Directions, as one who faces the card sees them.
    pub(crate) right: Vec3,
    pub(crate) up: Vec3,
    pub(crate) size: Vec2,
    /// Its top left corner in the pictures, and its size there.
    pub(crate) cell: UVec2,
    pub(crate) cell_size: UVec2,
}

impl Card {
    /// Toward the viewer.
    pub(crate) fn facing(&self) -> Vec3 {
        self.right.cross(self.up)
    }

    /// Whether it is the one that is seen from above.
    pub(crate) fn is_flat(&self) -> bool {
        self.up.y == 0.0
    }
}

pub(crate) fn around(subject: &Subject, size: u32, turn: f32) -> Vec<Card> {
    let least = subject.corners().fold(Vec3::INFINITY, Vec3::min);
    let most = subject.corners().fold(Vec3::NEG_INFINITY, Vec3::max);
    let extent = most - least;
    // The cards cross at the foot, or a trunk would show once on each of them.
    let foot = subject.corners().filter(|it| it.y <= least.y + 0.05 * extent.y);
    let (low, high) = foot.fold((most, least), |(low, high), it| (low.min(it), high.max(it)));
    let axis = low.midpoint(high);

    let columns = if extent.y >= extent.x.max(extent.z) { 4 } else { 2 };
    let cell_size = UVec2::new(size / columns, size / (8 / columns));
    let card = |number: u32, right: Vec3, up: Vec3| {
        let seen =
            || subject.corners().map(|it| Vec2::new((it - axis).dot(right), (it - axis).dot(up)));
        let (low, high) =
            (seen().fold(Vec2::INFINITY, Vec2::min), seen().fold(Vec2::NEG_INFINITY, Vec2::max));
        let (middle, pixels) = (low.midpoint(high), cell_size.as_vec2());
        let least_size = Vec2::splat(1e-3 * extent.max_element());
        Card {
            center: axis + right * middle.x + up * middle.y,
            right,
            up,
            size: (high - low).max(least_size) * pixels / (pixels - 2.0 * MARGIN),
            cell: UVec2::new(number % columns, number / columns) * cell_size,
            cell_size,
        }
    };
    let upright = (0..SIDES).map(|number| {
        let Vec2 { x, y } = Vec2::from_angle(turn + TAU * number as f32 / SIDES as f32);
        card(number, Vec3::new(x, 0.0, y), Vec3::Y)
    });
    upright.chain([card(SIDES, Vec3::X, Vec3::NEG_Z)]).collect()
}

/// `size` is that of the pictures.
pub(crate) fn mesh(cards: &[Card], size: u32, anchor_from_upright: DMat3) -> Option<Mesh> {
    let place = |vector: Vec3| anchor_from_upright * vector.as_dvec3();
    let for_normals = anchor_from_upright.inverse().transpose();
    let handedness = anchor_from_upright.determinant().signum() as f32;
    let (mut vertices, mut uvs, mut indices) = (Vertices::default(), Vec::new(), Vec::new());
    for card in cards {
        let start = uvs.len() as u32;
        let order = if handedness > 0.0 { [0, 2, 1, 1, 2, 3] } else { [0, 1, 2, 1, 3, 2] };
        indices.extend(order.map(|corner| start + corner));
        for corner in [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE] {
            let offset = (corner - 0.5) * card.size;
            let position = card.center + card.right * offset.x - card.up * offset.y;
            vertices.positions.push(place(position).as_vec3());
            vertices.normals.push((for_normals * card.facing().as_dvec3()).normalize().as_vec3());
            vertices.tangents.push(place(card.right).normalize().as_vec3().extend(handedness));
            uvs.push((card.cell.as_vec2() + corner * card.cell_size.as_vec2()) / size as f32);
        }
    }
    vertices.uv_sets.push(uvs);
    Some(Mesh::new("impostor", vec![Primitive::new(Topology::Triangles, vertices, indices).ok()?]))
}
