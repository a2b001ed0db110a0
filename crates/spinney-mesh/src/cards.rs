//! Thins foliage by whole cards, and grows the rest (after Cook, Halstead, Planck and Ryu,
//! "Stochastic Simplification of Aggregate Detail", 2007). Collapsing edges would instead leave a
//! card whole, or shrink it to nothing.

use std::collections::{BTreeMap, HashMap};

use glam::Vec3;

use crate::sets::Sets;
use crate::solid::bounds;
use crate::{Simplified, Surface};

const MOST_TRIANGLES_IN_CARD: usize = 32;
/// Fewer loose faces than this are parts of an object, each of which would be missed.
const FEWEST_CARDS: usize = 6;
/// Panes, planks and signs face a few ways, and leaves face many.
const FEWEST_DIRECTIONS: usize = 6;
/// The cosine of 15°.
const SAME_DIRECTION: f32 = 0.966;
/// So that something shows from every side.
const FEWEST_KEPT: usize = 3;
const MOST_GROWTH: f32 = 8.0;

/// A surface's triangles, sorted by how they are reduced.
pub(crate) struct Cards {
    /// The cards of each material that is foliage.
    pub(crate) foliage: Vec<Vec<Card>>,
    pub(crate) solid: Vec<[u32; 3]>,
}

/// A small, roughly flat piece that shares no edge with another.
pub(crate) struct Card {
    triangles: Vec<[u32; 3]>,
    normal: Vec3,
    center: Vec3,
    half_size: Vec3,
}

pub(crate) fn find(surface: &Surface<'_>) -> Cards {
    let mut by_material = BTreeMap::<u32, Vec<Card>>::new();
    let mut cards = Cards { foliage: Vec::new(), solid: Vec::new() };
    for piece in pieces(surface) {
        match Card::new(surface, &piece) {
            Some(card) => by_material.entry(surface.material(piece[0][0])).or_default().push(card),
            None => cards.solid.extend(piece),
        }
    }
    for (material, found) in by_material {
        let is_cut_out = surface.cut_out_materials.contains(&material);
        let guess = || found.len() >= FEWEST_CARDS && (is_cut_out || face_many_ways(&found));
        if surface.foliage.unwrap_or_else(guess) {
            cards.foliage.push(found);
        } else {
            cards.solid.extend(found.into_iter().flat_map(|card| card.triangles));
        }
    }
    cards
}

/// Adds `ratio` of the cards to `result`, grown to the area of them all within the box of them all.
pub(crate) fn thin(
    surface: &Surface<'_>,
    mut cards: Vec<Card>,
    ratio: f32,
    result: &mut Simplified,
) {
    let corners = |card: &Card| [card.center - card.half_size, card.center + card.half_size];
    let (least, most) = bounds(cards.iter().flat_map(corners));
    let cover: f32 = cards.iter().map(|card| card.area(surface, Vec3::ONE)).sum();
    let count = ((cards.len() as f32 * ratio).round() as usize).max(FEWEST_KEPT).min(cards.len());
    let mut kept: Vec<&Card> = Vec::new();
    choose(&mut cards, count, &mut kept);

    // A card that meets the box grows on along its other axes: grass gets wider, and no taller.
    let scale = |card: &Card, growth: f32| {
        let room = (most - least) / (2.0 * card.half_size);
        Vec3::select(room.cmplt(Vec3::splat(growth)), room, Vec3::splat(growth))
    };
    let (mut growth, mut too_much) = (1.0, MOST_GROWTH);
    for _ in 0..12 {
        let middle = f32::midpoint(growth, too_much);
        let area: f32 = kept.iter().map(|card| card.area(surface, scale(card, middle))).sum();
        *(if area > cover { &mut too_much } else { &mut growth }) = middle;
    }

    for card in kept {
        let scale = scale(card, growth);
        let reach = card.half_size * scale;
        let center = card.center.max(least + reach).min(most - reach);
        let mut numbers = HashMap::<u32, u32>::new();
        for triangle in &card.triangles {
            result.triangles.push(triangle.map(|vertex| {
                *numbers.entry(vertex).or_insert_with(|| {
                    let old = surface.positions[vertex as usize];
                    let new = center + (old - card.center) * scale;

                    result.positions.push(new);
                    result.sources.push(vertex);
                    result.sources.len() as u32 - 1
                })
            }));
        }
    }
}

impl Card {
    fn new(surface: &Surface<'_>, triangles: &[[u32; 3]]) -> Option<Self> {
        let vertices = || triangles.as_flattened().iter().copied();
        let material = surface.material(triangles[0][0]);
        if triangles.len() > MOST_TRIANGLES_IN_CARD
            || vertices().any(|vertex| surface.material(vertex) != material)
        {
            return None;
        }
        let crosses = || triangles.iter().map(|&triangle| surface.cross(triangle));
        let area: f32 = crosses().map(Vec3::length).sum();
        let first = crosses().find(|&cross| cross != Vec3::ZERO)?;
        let one_sided: Vec3 = crosses().map(|cross| cross * cross.dot(first).signum()).sum();
        // The faces of a twig cancel out. So do those of a card with a back, until they are turned.
        let is_flat =
            crosses().sum::<Vec3>().length() > 0.6 * area || one_sided.length() > 0.9 * area;
        let (least, most) = bounds(vertices().map(|vertex| surface.positions[vertex as usize]));
        is_flat.then(|| Self {
            triangles: triangles.to_vec(),
            normal: one_sided.normalize_or_zero(),
            center: least.midpoint(most),
            half_size: (most - least) / 2.0,
        })
    }

    fn area(&self, surface: &Surface<'_>, Vec3 { x, y, z }: Vec3) -> f32 {
        let stretch = Vec3::new(y * z, z * x, x * y);
        self.triangles.iter().map(|&it| (surface.cross(it) * stretch).length() / 2.0).sum()
    }
}

/// The sets of triangles that edges join. Blades that only meet at their root stay apart.
fn pieces(surface: &Surface<'_>) -> impl Iterator<Item = Vec<[u32; 3]>> {
    let mut sets = Sets::new(surface.triangles.len());
    let mut first_at_edge = HashMap::new();
    for (face, triangle) in surface.triangles.iter().enumerate() {
        let [a, b, c] = triangle.map(|vertex| surface.point(vertex));
        for (from, to) in [(a, b), (b, c), (c, a)].into_iter().filter(|(from, to)| from != to) {
            let other = *first_at_edge.entry((from.min(to), from.max(to))).or_insert(face);
            let (own, other) = (sets.leader(face), sets.leader(other));
            sets.join(own.min(other), own.max(other));
        }
    }
    let mut pieces = BTreeMap::<usize, Vec<[u32; 3]>>::new();
    for (face, &triangle) in surface.triangles.iter().enumerate() {
        pieces.entry(sets.leader(face)).or_default().push(triangle);
    }
    pieces.into_values()
}

fn face_many_ways(cards: &[Card]) -> bool {
    let mut directions: Vec<Vec3> = Vec::new();
    cards.iter().any(|card| {
        if directions.iter().all(|seen| seen.dot(card.normal).abs() < SAME_DIRECTION) {
            directions.push(card.normal);
        }
        directions.len() >= FEWEST_DIRECTIONS
    })
}

/// Cuts the cards into `count` clusters of equal number, and keeps the middle card of each.
fn choose<'a>(cards: &'a mut [Card], count: usize, kept: &mut Vec<&'a Card>) {
    let (least, most) = bounds(cards.iter().map(|card| card.center));
    if count == 1 {
        let offset = |card: &Card| card.center.distance_squared(least.midpoint(most));
        let middle = cards.iter().min_by(|a, b| offset(a).total_cmp(&offset(b)));
        kept.push(middle.expect("no cluster is empty"));
        return;
    }
    let axis = (most - least).max_position();
    cards.sort_by(|a, b| a.center[axis].total_cmp(&b.center[axis]));
    let (low, high) = cards.split_at_mut(cards.len() * (count / 2) / count);
    choose(low, count / 2, kept);
    choose(high, count - count / 2, kept);
}

#[cfg(test)]
mod tests {
    use glam::{Quat, vec3};

    use super::*;
    use crate::simplify;

    /// 256 upright cards, one meter tall, in a square of 16 meters.
    fn meadow(turn_radians: f32) -> (Vec<Vec3>, Vec<[u32; 3]>) {
        let (mut positions, mut triangles) = (Vec::new(), Vec::new());
        for card in 0..256 {
            let root = vec3((card % 16) as f32, 0.0, (card / 16) as f32);
            let side = Quat::from_rotation_y(card as f32 * turn_radians) * Vec3::X * 0.1;
            positions.extend([-side, side, side + Vec3::Y, Vec3::Y - side].map(|it| root + it));
            triangles.extend([[0, 1, 2], [0, 2, 3]].map(|it| it.map(|at| card * 4 + at)));
        }
        (positions, triangles)
    }

    fn area(positions: &[Vec3], triangles: &[[u32; 3]]) -> f32 {
        triangles.iter().map(|&it| Surface::new(positions, triangles).cross(it).length()).sum()
    }

    #[test]
    fn foliage_thins_evenly_and_keeps_its_cover_and_height() {
        let (positions, triangles) = meadow(2.4);
        let result = simplify(&Surface::new(&positions, &triangles), 0.25, 0.0).unwrap();
        assert_eq!((result.triangles.len(), result.positions.len()), (128, 256));
        let cover = area(&result.positions, &result.triangles) / area(&positions, &triangles);
        assert!((cover - 1.0).abs() < 0.01, "{cover}");
        assert!(result.positions.iter().all(|it| it.y == 0.0 || it.y == 1.0));

        let mut in_block = [0; 16];
        for card in result.sources.iter().step_by(4).map(|vertex| *vertex as usize / 4) {
            in_block[card / 64 * 4 + card % 16 / 4] += 1;
        }
        assert_eq!(in_block, [4; 16]);
    }

    #[test]
    fn foliage_never_vanishes() {
        let (positions, triangles) = meadow(2.4);
        let result = simplify(&Surface::new(&positions, &triangles), 0.0, 1.0).unwrap();
        assert_eq!(result.triangles.len(), 2 * FEWEST_KEPT);
    }

    #[test]
    fn cards_in_rows_are_panes_unless_their_material_is_cut_out() {
        let (positions, triangles) = meadow(0.0);
        let panes = Surface::new(&positions, &triangles);
        assert!(find(&panes).foliage.is_empty());
        assert!(find(&Surface { cut_out_materials: &[0], ..panes }).solid.is_empty());
        assert!(find(&Surface { foliage: Some(true), ..panes }).solid.is_empty());
        let signs = Surface { cut_out_materials: &[0], foliage: Some(false), ..panes };
        assert!(find(&signs).foliage.is_empty());
    }
}
