//! Colliders for the plants and the ground near the viewers.

use std::collections::HashMap;

use bevy::prelude::*;
use spinney_draw::{Ground, NearPlant, Physics, Tile};

use super::{Plant, Site, Surfaces};
use crate::eyes::to_spinney;
use crate::prefab::PlacedCollider;
use crate::{Collider, Prefab, Shape};

#[derive(Default)]
pub(super) struct Shapes {
    /// By asset: how far its colliders reach, and those.
    species: HashMap<String, (f64, Vec<PlacedCollider>)>,
    /// Entities that have no collider now.
    pool: Vec<Entity>,
}

pub(super) struct Touch<'a> {
    pub(super) shapes: &'a mut Shapes,
    pub(super) surfaces: &'a Surfaces,
    pub(super) world: &'a mut World,
    pub(super) site: Site,
}

impl Shapes {
    pub(super) fn set(&mut self, asset: &str, prefab: &Prefab) {
        let reaches = prefab
            .colliders
            .iter()
            .map(|it| it.pose.translation.length() + it.collider.shape.reach());
        match reaches.reduce(f32::max) {
            Some(reach) => {
                _ = self.species.insert(asset.to_owned(), (reach.into(), prefab.colliders.clone()))
            }
            None => _ = self.species.remove(asset),
        }
    }
}

impl Physics for Touch<'_> {
    type Body = Vec<Entity>;

    fn reach(&self, asset: &str) -> Option<f64> {
        Some(self.shapes.species.get(asset)?.0)
    }

    fn add_plant(&mut self, plant: &NearPlant<'_>) -> Vec<Entity> {
        let stand = Transform::from_rotation(Quat::from_array(plant.rotation.to_array()))
            .with_scale(Vec3::splat(plant.scale));
        let entities = self.shapes.species[plant.asset].1.iter().map(|placed| {
            let pose = stand * placed.pose;
            let place = self.site.at(plant.position + to_spinney(pose.translation), pose);
            acquire(
                self.world,
                &mut self.shapes.pool,
                (place, Plant { key: plant.key, root: self.site.root }),
                placed.collider.clone(),
            )
        });
        entities.collect()
    }

    fn add_tile(&mut self, tile: Tile) -> Vec<Entity> {
        let prefabs = self.world.resource::<Assets<Prefab>>();
        let model = |surface: usize| prefabs.get(self.surfaces.models[surface].as_ref()?);
        let lacks_own = |surface: usize| model(surface).is_none_or(|it| it.colliders.is_empty());
        let Some(mesh) = Ground::new(&self.surfaces.description).tile(tile, lacks_own) else {
            return Vec::new();
        };
        let vertices = mesh.positions.iter().map(|it| Vec3::from(it.to_array())).collect();
        let collider = Collider::new(
            Shape::Mesh { vertices, triangles: mesh.indices.as_chunks().0.to_vec() },
            Some("ground"),
            None,
        );
        vec![acquire(
            self.world,
            &mut self.shapes.pool,
            self.site.at(tile.origin(), Transform::IDENTITY),
            collider,
        )]
    }

    fn remove(&mut self, body: Vec<Entity>) {
        for entity in body {
            // The game may have despawned it.
            if let Ok(mut entity) = self.world.get_entity_mut(entity) {
                self.shapes.pool.push(entity.remove::<(Collider, Plant)>().id());
            }
        }
    }
}

/// The collider comes last, so that its observers find it in place.
fn acquire(
    world: &mut World,
    pool: &mut Vec<Entity>,
    place: impl Bundle,
    collider: Collider,
) -> Entity {
    let pooled = pool.pop().filter(|&it| world.get_entity(it).is_ok());
    let entity = pooled.unwrap_or_else(|| world.spawn_empty().id());
    world.entity_mut(entity).insert(place).insert(collider);
    entity
}
