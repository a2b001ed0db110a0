//! Draws the subject as it looks from far in front of one card.

use glam::{Mat3, UVec2, Vec2, Vec3, Vec4};
use image::{Rgba, RgbaImage};
use spinney_texture::srgb_byte_from_linear;

use crate::cards::Card;
use crate::subject::{Subject, Vertex};

/// The normal of the card itself.
pub(crate) const FLAT: Rgba<u8> = Rgba([128, 128, 255, 255]);
/// Along each side of a pixel.
const SAMPLES: u32 = 2;

pub(crate) struct View {
    pub(crate) color: RgbaImage,
    pub(crate) normals: RgbaImage,
    /// How far in front of the card the outline is.
    pub(crate) outline_depth: f32,
    /// How many samples show the subject, and sums over them.
    pub(crate) samples: f32,
    pub(crate) roughness_sum: f32,
    pub(crate) metallic_sum: f32,
}

/// What one sample shows.
#[derive(Clone, Copy)]
struct Hit {
    depth: f32,
    triangle: u32,
    weights: Vec3,
}

pub(crate) fn view(subject: &Subject, card: &Card) -> View {
    let card_from_upright = Mat3::from_cols(card.right, card.up, card.facing()).transpose();
    let grid = card.cell_size * SAMPLES;
    let hits = nearest_hits(subject, card, card_from_upright, grid);
    let UVec2 { x: width, y: height } = card.cell_size;
    let mut view = View {
        color: RgbaImage::new(width, height),
        normals: RgbaImage::from_pixel(width, height, FLAT),
        outline_depth: outline_depth(&hits, grid),
        samples: 0.0,
        roughness_sum: 0.0,
        metallic_sum: 0.0,
    };
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        let (mut color, mut normal, mut count) = (Vec3::ZERO, Vec3::ZERO, 0.0);
        for sample in 0..SAMPLES * SAMPLES {
            let at = (y * SAMPLES + sample / SAMPLES) * grid.x + x * SAMPLES + sample % SAMPLES;
            let Some(hit) = hits[at as usize] else { continue };
            let paint = &subject.paints[subject.triangles[hit.triangle as usize].1];
            color += color_at(subject, hit).truncate();
            normal += card_from_upright * normal_at(subject, hit, card.facing());
            count += 1.0;
            view.roughness_sum += paint.roughness;
            view.metallic_sum += paint.metallic;
        }
        if count > 0.0 {
            let [red, green, blue] = (color / count).to_array().map(srgb_byte_from_linear);
            let alpha = (255.0 * count / (SAMPLES * SAMPLES) as f32).round() as u8;
            view.color[(x, y)] = Rgba([red, green, blue, alpha]);
            let normal = normal.normalize_or(Vec3::Z) * 127.5 + 127.5;
            view.normals[(x, y)] = Rgba(normal.round().extend(255.0).as_u8vec4().to_array());
            view.samples += count;
        }
    }
    view
}

/// The mean over the samples beside a gap. Those far from the middle count most.
fn outline_depth(hits: &[Option<Hit>], grid: UVec2) -> f32 {
    let hit = |x: u32, y: u32| hits[(y * grid.x + x) as usize];
    let (mut sum, mut total_weight) = (0.0, 0.0);
    for y in 1..grid.y - 1 {
        for x in 1..grid.x - 1 {
            let Some(Hit { depth, .. }) = hit(x, y) else { continue };
            let neighbors = [hit(x - 1, y), hit(x + 1, y), hit(x, y - 1), hit(x, y + 1)];
            if neighbors.iter().any(Option::is_none) {
                let weight = (UVec2::new(x, y).as_vec2() / grid.as_vec2() - 0.5).length_squared();
                sum += weight * depth;
                total_weight += weight;
            }
        }
    }
    if total_weight > 0.0 { sum / total_weight } else { 0.0 }
}

fn nearest_hits(
    subject: &Subject,
    card: &Card,
    card_from_upright: Mat3,
    grid: UVec2,
) -> Vec<Option<Hit>> {
    // In samples, with whole numbers at their centers.
    let project = |vertex: &Vertex| {
        let seen = card_from_upright * (vertex.position - card.center);
        let place = Vec2::new(seen.x, -seen.y) / card.size + 0.5;
        (place * grid.as_vec2() - 0.5).extend(seen.z)
    };
    let projected: Vec<Vec3> = subject.vertices.iter().map(project).collect();
    let mut hits: Vec<Option<Hit>> = vec![None; grid.element_product() as usize];
    for (triangle, &(corners, paint)) in (0..).zip(&subject.triangles) {
        let corners = corners.map(|at| projected[at as usize]);
        let [a, b, c] = corners.map(Vec3::truncate);
        let (area, depths) = ((b - a).perp_dot(c - a), Vec3::from(corners.map(|it| it.z)));
        if !area.is_normal() {
            continue;
        }
        let first = a.min(b).min(c).ceil().as_uvec2();
        let end = (a.max(b).max(c).floor() + 1.0).as_uvec2().min(grid);
        for y in first.y..end.y {
            for x in first.x..end.x {
                let [a, b, c] = [a, b, c].map(|it| it - UVec2::new(x, y).as_vec2());
                let weights = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)) / area;
                let hit = Hit { depth: weights.dot(depths), triangle, weights };
                let known = &mut hits[(y * grid.x + x) as usize];
                if weights.min_element() >= 0.0
                    && known.is_none_or(|known| hit.depth > known.depth)
                    && subject.paints[paint].cutoff.is_none_or(|it| color_at(subject, hit).w >= it)
                {
                    *known = Some(hit);
                }
            }
        }
    }
    hits
}

fn corners(subject: &Subject, hit: Hit) -> [&Vertex; 3] {
    subject.triangles[hit.triangle as usize].0.map(|at| &subject.vertices[at as usize])
}

fn color_at(subject: &Subject, hit: Hit) -> Vec4 {
    let ([a, b, c], Vec3 { x, y, z }) = (corners(subject, hit), hit.weights);
    let paint = &subject.paints[subject.triangles[hit.triangle as usize].1];
    paint.at(a.uv * x + b.uv * y + c.uv * z) * (a.tint * x + b.tint * y + c.tint * z)
}

/// The back of a leaf is lit as an engine lights it: with its normal turned around.
fn normal_at(subject: &Subject, hit: Hit, toward_viewer: Vec3) -> Vec3 {
    let ([a, b, c], Vec3 { x, y, z }) = (corners(subject, hit), hit.weights);
    let face = (b.position - a.position).cross(c.position - a.position).normalize_or_zero();
    let normal = (a.normal * x + b.normal * y + c.normal * z).normalize_or(face);
    // By the normal and not by the winding, which a mirror turns around.
    let outside = if face.dot(normal) < 0.0 { -face } else { face };
    if outside.dot(toward_viewer) < 0.0 { -normal } else { normal }
}
