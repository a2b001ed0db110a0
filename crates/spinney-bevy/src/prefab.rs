//! A built model as an asset, and as entities.

mod custom;
mod glb;
mod levels;
mod loader;
mod physics;
mod spawn;

use std::collections::HashMap;

use bevy::math::Affine3A;
use bevy::prelude::*;
use serde_json::{Map, Value};

pub use self::levels::Levels;
pub(crate) use self::levels::switch_levels;
pub(crate) use self::loader::PrefabLoader;
#[cfg(feature = "render")]
pub(crate) use self::loader::WIND_WEIGHTS;
pub(crate) use self::spawn::spawn_all;
use crate::Collider;

/// A `.prefab.json`, with the model and the colliders that it names.
#[derive(Asset, TypePath, Debug)]
pub struct Prefab {
    /// What the file says.
    pub data: spinney_prefab::Prefab,
    /// The model as Bevy reads it, with its meshes, materials and clips.
    #[dependency]
    pub model: Handle<Gltf>,
    pub(crate) scene: Handle<WorldAsset>,
    graph: Handle<AnimationGraph>,
    clips: HashMap<String, AnimationNodeIndex>,
    /// The last is above all others.
    nodes: Vec<glb::Node>,
    pub(crate) prefab_from_entities: Vec<Affine3A>,
    pub(crate) colliders: Vec<PlacedCollider>,
    /// Differs for each load.
    pub(crate) revision: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct PlacedCollider {
    entity: usize,
    pub(crate) collider: Collider,
    /// In the space of the whole prefab, with no scale.
    pub(crate) pose: Transform,
}

/// Spawns a prefab below this entity once it has loaded, and again whenever it changes.
#[derive(Component, Clone, Debug, Default)]
#[require(Transform, Visibility)]
pub struct PrefabRoot(pub Handle<Prefab>);

/// What was spawned for a [`PrefabRoot`], on the same entity.
#[derive(Component, Debug)]
pub struct PrefabInstance {
    top: Entity,
    revision: u64,
    player: Option<Entity>,
    entities: HashMap<String, Entity>,
    sockets: HashMap<String, Entity>,
}

/// Triggered on a [`PrefabRoot`] each time that its prefab has been spawned.
#[derive(EntityEvent, Clone, Copy, Debug)]
pub struct PrefabReady {
    /// The root.
    pub entity: Entity,
}

/// What the artist attached to an entity.
#[derive(Component, Clone, Debug, Deref)]
pub struct Properties(pub Map<String, Value>);

/// An attachment point, with its name.
#[derive(Component, Clone, Debug, Deref)]
pub struct Socket(pub String);

/// The path of a mesh's engine material, such as `materials/brick.vmat`.
#[derive(Component, Clone, Debug, Deref)]
pub struct EngineMaterial(pub String);

impl PrefabInstance {
    /// The first entity of this name.
    pub fn entity(&self, name: &str) -> Option<Entity> {
        self.entities.get(name).copied()
    }

    /// The first socket of this name.
    pub fn socket(&self, name: &str) -> Option<Entity> {
        self.sockets.get(name).copied()
    }

    /// The entity with the `AnimationPlayer`, if the model has clips.
    pub fn player(&self) -> Option<Entity> {
        self.player
    }
}

impl Prefab {
    /// What to give the [player](PrefabInstance::player) in order to play a clip.
    pub fn clip(&self, name: &str) -> Option<AnimationNodeIndex> {
        self.clips.get(name).copied()
    }

    /// The entity of each node, in a copy of the scene whose top is `top`.
    pub(crate) fn node_entities(&self, world: &World, top: Entity) -> Vec<Option<Entity>> {
        let mut found = vec![None; self.nodes.len()];
        let children = |entity: Entity| world.get::<Children>(entity).map_or(&[][..], |it| it);
        let mut pending: Vec<(usize, Entity)> =
            children(top).iter().map(|&it| (self.nodes.len() - 1, it)).collect();
        while let Some((node, entity)) = pending.pop() {
            found[node] = Some(entity);
            // Bevy puts a node's primitives and its light before its nodes.
            let nodes = self.nodes[node].children.iter().copied();
            pending.extend(nodes.rev().zip(children(entity).iter().rev().copied()));
        }
        found
    }

    #[cfg(feature = "render")]
    pub(crate) fn is_node_hidden(&self, node: usize) -> bool {
        self.nodes[node].is_hidden
    }
}

/// The entity of a loaded scene that is above all others.
pub(crate) fn top_of(scene: &World) -> Option<Entity> {
    scene.try_query_filtered::<Entity, (With<Children>, Without<ChildOf>)>()?.iter(scene).next()
}

/// The entities with a mesh at and below one, in the order of a level's `materials`.
pub(crate) fn primitives(world: &World, top: Entity) -> Vec<Entity> {
    let (mut found, mut pending) = (Vec::new(), vec![top]);
    while let Some(entity) = pending.pop() {
        found.extend(world.get::<Mesh3d>(entity).map(|_| entity));
        pending.extend(world.get::<Children>(entity).into_iter().flat_map(|it| it.iter().rev()));
    }
    found
}

fn transform_of(entity: &spinney_prefab::Entity) -> Transform {
    Transform {
        translation: entity.translation.into(),
        rotation: Quat::from_array(entity.rotation),
        scale: entity.scale.into(),
    }
}
