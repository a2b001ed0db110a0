//! Spawns a prefab's model, and makes its nodes into the prefab's entities.

use std::collections::{HashMap, HashSet};
use std::time::Instant;

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use spinney_prefab::Component as Aspect;

use super::{
    EngineMaterial, Levels, PlacedCollider, Prefab, PrefabInstance, PrefabReady, PrefabRoot,
    Properties, Socket, custom, primitives, top_of, transform_of,
};

/// The messages that have been logged, so that a thousand copies of a prefab give one.
#[derive(Resource, Default)]
struct Reported(HashSet<String>);

pub(crate) fn spawn_all(world: &mut World, deadline: Instant) {
    let Ok(outdated) = world.run_system_cached(find_outdated) else { return };
    for (root, id) in outdated {
        let Ok(mut entity) = world.get_entity_mut(root) else { continue };
        if let Some(old) = entity.take::<PrefabInstance>() {
            // The game may have despawned it.
            let _ = world.try_despawn(old.top);
        }
        let instance = world.resource_scope(|world, prefabs: Mut<Assets<Prefab>>| {
            spawn(world, root, prefabs.get(id?)?)
        });
        if let Some(instance) = instance {
            world.entity_mut(root).insert(instance).trigger(|entity| PrefabReady { entity });
        }
        if Instant::now() >= deadline {
            break;
        }
    }
}

type Root<'a> = (Entity, AnyOf<(&'a PrefabRoot, &'a PrefabInstance)>);

/// Each root, with the prefab that it should have.
fn find_outdated(
    roots: Query<Root<'_>>,
    prefabs: Res<Assets<Prefab>>,
) -> Vec<(Entity, Option<AssetId<Prefab>>)> {
    let outdated = roots.iter().filter(|(_, (root, instance))| match root {
        Some(root) => prefabs
            .get(&root.0)
            .is_some_and(|it| instance.is_none_or(|old| old.revision != it.revision)),
        None => true,
    });
    outdated.map(|(entity, (root, _))| (entity, root.map(|it| it.0.id()))).collect()
}

fn spawn(world: &mut World, root: Entity, prefab: &Prefab) -> Option<PrefabInstance> {
    let top = copy_scene(world, prefab).unwrap_or_else(|cause| {
        report(world, format!("{}: {cause}", prefab.data.source));
        world.spawn((Transform::IDENTITY, Visibility::Inherited)).id()
    });
    world.entity_mut(top).insert(ChildOf(root));
    let nodes = prefab.node_entities(world, top);
    for (_, entity) in prefab.nodes.iter().zip(&nodes).filter(|(node, _)| node.is_hidden) {
        world.entity_mut((*entity)?).insert(Visibility::Hidden);
    }
    let above = nodes.last().copied().flatten().unwrap_or(top);
    let player = world.get::<AnimationPlayer>(above).is_some().then_some(above);
    if player.is_some() {
        world.entity_mut(above).insert(AnimationGraphHandle(prefab.graph.clone()));
    }

    let entities = find_entities(world, prefab, &nodes, above);
    let mut instance = PrefabInstance {
        top,
        revision: prefab.revision,
        player,
        entities: HashMap::new(),
        sockets: HashMap::new(),
    };
    for (data, &entity) in prefab.data.entities.iter().zip(&entities) {
        instance.entities.entry(data.name.clone()).or_insert(entity);
        world.entity_mut(entity).insert(Name::new(data.name.clone()));
        if data.hidden {
            world.entity_mut(entity).insert(Visibility::Hidden);
        }
        if !data.properties.is_empty() {
            world.entity_mut(entity).insert(Properties(data.properties.clone()));
        }
        for aspect in &data.components {
            match aspect {
                Aspect::Mesh(mesh) => add_levels(world, entity, mesh, &nodes),
                Aspect::Socket(socket) => {
                    world.entity_mut(entity).insert(Socket(socket.name.clone()));
                    instance.sockets.entry(socket.name.clone()).or_insert(entity);
                }
                Aspect::Custom(own) => {
                    let types = world.resource::<AppTypeRegistry>().clone();
                    let sources = [&own.properties, &data.properties];
                    if let Err(cause) = custom::insert(
                        &mut world.entity_mut(entity),
                        &own.name,
                        sources,
                        &types.read(),
                    ) {
                        report(
                            world,
                            format!(
                                "{}: the component `{}` is left out: {cause}",
                                prefab.data.source, own.name
                            ),
                        );
                    }
                }
                _ => {}
            }
        }
    }
    for placed in &prefab.colliders {
        add_collider(world, prefab, placed, entities[placed.entity], above);
    }
    Some(instance)
}

fn copy_scene(world: &mut World, prefab: &Prefab) -> Result<Entity, String> {
    let types = world.resource::<AppTypeRegistry>().clone();
    world.resource_scope(|world, scenes: Mut<Assets<WorldAsset>>| {
        let scene = scenes.get(&prefab.scene).ok_or("its scene has been removed")?;
        let mut copies = EntityHashMap::default();
        scene.write_to_world_with(world, &mut copies, &types).map_err(|it| it.to_string())?;
        Ok(copies[&top_of(&scene.world).ok_or("its scene is empty")?])
    })
}

/// Finds each entity's node by its name, so that it follows clips. One without a node is spawned.
fn find_entities(
    world: &mut World,
    prefab: &Prefab,
    nodes: &[Option<Entity>],
    above: Entity,
) -> Vec<Entity> {
    // By parent and name, in reverse order.
    let mut unclaimed: HashMap<(usize, String), Vec<usize>> = HashMap::new();
    let aspects = prefab.data.entities.iter().flat_map(|it| &it.components);
    let levels: HashSet<usize> = aspects
        .flat_map(|it| if let Aspect::Mesh(mesh) = it { &mesh.lods[..] } else { &[] })
        .map(|lod| lod.node)
        .collect();
    for (parent, node) in prefab.nodes.iter().enumerate() {
        for &child in node.children.iter().rev().filter(|it| !levels.contains(it)) {
            unclaimed.entry((parent, prefab.nodes[child].name.clone())).or_default().push(child);
        }
    }
    let mut found: Vec<(Entity, Option<usize>)> = Vec::new();
    for data in &prefab.data.entities {
        let (parent, parent_node) =
            data.parent.map_or((above, Some(nodes.len() - 1)), |it| found[it]);
        // The ending keeps Godot from acting on a name.
        let names = [data.name.clone(), format!("{}.node", data.name)];
        let node =
            names.into_iter().find_map(|name| unclaimed.get_mut(&(parent_node?, name))?.pop());
        let entity = node.and_then(|it| nodes[it]);
        let entity = entity.unwrap_or_else(|| {
            world.spawn((transform_of(data), Visibility::Inherited, ChildOf(parent))).id()
        });
        found.push((entity, node));
    }
    found.into_iter().map(|it| it.0).collect()
}

fn add_levels(
    world: &mut World,
    entity: Entity,
    mesh: &spinney_prefab::Mesh,
    nodes: &[Option<Entity>],
) {
    let mut holders = Vec::new();
    for lod in &mesh.lods {
        let Some(node) = nodes[lod.node] else { return };
        for (primitive, path) in primitives(world, node).into_iter().zip(&lod.materials) {
            if let Some(path) = path {
                world.entity_mut(primitive).insert(EngineMaterial(path.clone()));
            }
        }
        if !holders.is_empty() {
            world.entity_mut(node).insert(Visibility::Hidden);
        }
        holders.push(node);
    }
    if mesh.lods.iter().any(|lod| lod.screen_coverage > 0.0) {
        world.entity_mut(entity).insert(Levels::new(mesh, holders));
    }
}

/// An entity between the two undoes the owner's scale, which the collider's measures already have.
fn add_collider(
    world: &mut World,
    prefab: &Prefab,
    placed: &PlacedCollider,
    owner: Entity,
    above: Entity,
) {
    let (scale, rotation, translation) =
        prefab.prefab_from_entities[placed.entity].to_scale_rotation_translation();
    if !scale.recip().is_finite() || !rotation.is_finite() {
        world.spawn((placed.pose, ChildOf(above))).insert(placed.collider.clone());
        return;
    }
    let unscaled = world.spawn((Transform::from_scale(scale.recip()), ChildOf(owner))).id();
    let back = rotation.normalize().inverse();
    let pose = Transform::from_translation(back * (placed.pose.translation - translation))
        .with_rotation(back * placed.pose.rotation);
    world.spawn((pose, ChildOf(unscaled))).insert(placed.collider.clone());
}

fn report(world: &mut World, message: String) {
    if world.get_resource_or_init::<Reported>().0.insert(message.clone()) {
        warn!("{message}");
    }
}
