//! Gives each collider its twin in Avian.

use avian3d::prelude as avian;
use bevy::prelude::*;

use crate::{Collider, PrefabRoot, Shape};

pub(crate) fn add_to(app: &mut App) {
    app.add_observer(add).add_observer(remove);
}

fn add(
    added: On<Insert, Collider>,
    colliders: Query<&Collider>,
    parents: Query<&ChildOf>,
    bodies: Query<(), With<avian::RigidBody>>,
    prefabs: Query<(), With<PrefabRoot>>,
    mut commands: Commands,
) {
    let entity = added.entity;
    let Ok(collider) = colliders.get(entity) else { return };
    let Some(converted) = collider.converted.get_or_init(|| convert(&collider.shape)) else {
        return;
    };
    if !parents.iter_ancestors(entity).any(|it| bodies.contains(it)) {
        // On a prefab's root, where the game can put another kind of body in its place.
        let body =
            parents.iter_ancestors(entity).find(|&it| prefabs.contains(it)).unwrap_or(entity);
        commands.entity(body).insert_if_new(avian::RigidBody::Static);
    }
    commands.entity(entity).insert(converted.clone());
}

/// The entity may be used again elsewhere, so Avian must forget its place too.
fn remove(removed: On<Remove, Collider>, mut commands: Commands) {
    let mut entity = commands.entity(removed.entity);
    entity
        .try_remove::<(avian::Collider, avian::RigidBody)>()
        .try_remove::<(avian::Position, avian::Rotation)>();
}

fn convert(shape: &Shape) -> Option<avian::Collider> {
    let collider = match shape {
        Shape::Cuboid(cuboid) => Some(avian::Collider::from(*cuboid)),
        Shape::Sphere(sphere) => Some(avian::Collider::from(*sphere)),
        Shape::Capsule(capsule) => Some(avian::Collider::from(*capsule)),
        Shape::Convex(points) => avian::Collider::convex_hull(points.clone()),
        Shape::Mesh { vertices, triangles } => {
            // Without this, a sliding body catches on the edges between triangles.
            let flags = avian::TrimeshFlags::FIX_INTERNAL_EDGES;
            avian::Collider::try_trimesh_with_config(vertices.clone(), triangles.clone(), flags)
                .ok()
        }
    };
    if collider.is_none() {
        warn!("a collider has no volume and no triangles, so it is left out");
    }
    collider
}
