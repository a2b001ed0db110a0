//! Colors for ground that has no model, by what the world says of it.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use spinney_vegetation::{AreaKind, Shape, Surface, Tag, World};

const GRASS: Vec3 = Vec3::new(0.15, 0.21, 0.06);
const ROCK: Vec3 = Vec3::new(0.25, 0.24, 0.21);
const SAND: Vec3 = Vec3::new(0.5, 0.44, 0.28);
pub(super) const EARTH: Vec3 = Vec3::new(0.36, 0.28, 0.17);
pub(super) const WATER: Vec3 = Vec3::new(0.03, 0.13, 0.22);
/// The Y of the normal, from where rock begins to show to where it is bare.
const ROCKY: [f64; 2] = [0.91, 0.8];
const BEACH_METERS: [f64; 2] = [2.5, 1.0];

/// Whether the surface has the tag `water`.
pub fn is_water(surface: &Surface) -> bool {
    surface.tags().contains(&Tag::new("water"))
}

/// The shapes in which nothing grows on any grid, such as roads.
pub(super) fn bare_shapes(world: &World) -> Vec<&Shape> {
    let blockers = world.areas.iter().filter(|area| {
        let is_plain = area.grid.is_none() && area.filters.is_empty();
        matches!(area.kind, AreaKind::Blocker) && is_plain && !world.muted.contains(&area.name)
    });
    blockers.filter_map(|area| area.shape.as_ref()).collect()
}

pub(super) fn land(position: DVec3, normal: DVec3, sea: Option<&Surface>) -> Vec3 {
    let share =
        |value: f64, [none, all]: [f64; 2]| ((value - none) / (all - none)).clamp(0.0, 1.0) as f32;
    let level = sea.and_then(|sea| sea.hit(position.x, position.z));
    let sand = level.map_or(0.0, |level| share(position.y - level.height, BEACH_METERS));
    GRASS.lerp(SAND, sand).lerp(ROCK, share(normal.y, ROCKY))
}

/// The share of the cell around a point that is in the shape.
pub(super) fn coverage(shape: &Shape, position: DVec3, cell: DVec2) -> f32 {
    // A turned square, so that an edge along either axis gets five shades.
    let offsets = [[-3.0, -1.0], [1.0, -3.0], [3.0, 1.0], [-1.0, 3.0]].map(DVec2::from);
    let is_inside =
        |offset: &&DVec2| shape.contains(position + (**offset * cell / 8.0).extend(0.0).xzy());
    offsets.iter().filter(is_inside).count() as f32 / offsets.len() as f32
}
