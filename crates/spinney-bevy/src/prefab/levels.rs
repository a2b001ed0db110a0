//! Switches a prefab's levels of detail.

use std::time::Instant;

use bevy::prelude::*;
use spinney_draw::{Eye, Part};

use crate::FrameBudget;
use crate::eyes::{eye, to_spinney};

/// A part's levels of detail. The finest that any active 3D camera asks for is shown.
#[derive(Component, Debug)]
pub struct Levels {
    part: Part,
    center: Vec3,
    entities: Vec<Entity>,
    shown: Option<usize>,
}

impl Levels {
    /// The first of `entities` must be the only one that is visible.
    pub(super) fn new(mesh: &spinney_prefab::Mesh, entities: Vec<Entity>) -> Self {
        let center =
            mesh.bounds.map_or(Vec3::ZERO, |it| Vec3::from(it.min).midpoint(it.max.into()));
        Self { part: Part::new(mesh, 1.0), center, entities, shown: Some(0) }
    }

    /// The entity of each level, finest first.
    pub fn entities(&self) -> &[Entity] {
        &self.entities
    }

    /// The place in those of the one that is shown, or `None` where the part has vanished.
    pub fn shown(&self) -> Option<usize> {
        self.shown
    }
}

pub(crate) fn switch_levels(
    cameras: Query<(&Camera, &Projection, &GlobalTransform), With<Camera3d>>,
    mut parts: Query<(&mut Levels, &GlobalTransform)>,
    mut visibilities: Query<&mut Visibility>,
    mut budget: ResMut<FrameBudget>,
) {
    let start = Instant::now();
    let eyes: Vec<Eye> = cameras
        .iter()
        .filter_map(|(camera, lens, place)| eye(camera, lens, to_spinney(place.translation())))
        .collect();
    for (mut levels, transform) in parts.iter_mut().take_while(|_| !eyes.is_empty()) {
        let center = to_spinney(transform.transform_point(levels.center));
        let size = levels.part.size * f64::from(transform.scale().abs().max_element());
        let coverage = eyes
            .iter()
            .map(|eye| eye.coverage(size, eye.position.distance(center)))
            .fold(0.0, f64::max);
        let shown = levels.part.level(coverage);
        if shown == levels.shown {
            continue;
        }
        levels.shown = shown;
        for (place, &entity) in levels.entities.iter().enumerate() {
            if let Ok(mut visibility) = visibilities.get_mut(entity) {
                visibility.set_if_neq(if shown == Some(place) {
                    Visibility::Inherited
                } else {
                    Visibility::Hidden
                });
            }
        }
    }
    budget.spent += start.elapsed();
}
