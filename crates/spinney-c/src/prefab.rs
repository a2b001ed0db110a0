//! A prefab as plain structs.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use serde_json::{Map, Value};
use spinney_prefab::{Bounds, Collider, Component, Entity, Lod, Prefab, Shape};

use crate::arena::Arena;
use crate::files::{SpinneyFiles, open};
use crate::status::{SpinneyStatus, create, failed, free, given, guard};

/// A loaded prefab.
pub struct SpinneyPrefab {
    info: SpinneyPrefabInfo,
    _arena: Arena,
}

/// What a prefab says. All that it points to stays valid until the prefab is freed.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SpinneyPrefabInfo {
    /// The name of the model's GLB file, which lies beside the prefab.
    pub model: *const c_char,
    /// The same for the colliders' triangles, or null.
    pub physics: *const c_char,
    /// Around all that is drawn, at rest.
    pub bounds: SpinneyBounds,
    /// Parents come before their children.
    pub entities: *const SpinneyEntity,
    /// How many there are.
    pub entity_count: usize,
}

/// A box along the axes. It is all zeros if there is none.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct SpinneyBounds {
    /// The corner with the least X, Y and Z.
    pub min: [f32; 3],
    /// The opposite corner.
    pub max: [f32; 3],
}

/// A place in the hierarchy, with what the engine puts there.
#[repr(C)]
pub struct SpinneyEntity {
    /// The artist's name for it.
    pub name: *const c_char,
    /// The index of an earlier entity, or -1.
    pub parent: i32,
    /// Relative to the parent.
    pub translation: [f32; 3],
    /// Relative to the parent.
    pub rotation: [f32; 4],
    /// It may be uneven or negative.
    pub scale: [f32; 3],
    /// Whether nothing is drawn from here down. Colliders still count.
    pub is_hidden: bool,
    /// A JSON object of what the artist attached.
    pub properties: *const c_char,
    /// Its name as an attachment point, or null.
    pub socket: *const c_char,
    /// Around its finest level, in its own space.
    pub bounds: SpinneyBounds,
    /// Finest first. Draw the first whose `screen_coverage` the diagonal of `bounds` reaches.
    pub levels: *const SpinneyLevel,
    /// How many there are: 0 if it is not drawn.
    pub level_count: usize,
    /// What it is collided with.
    pub colliders: *const SpinneyCollider,
    /// How many there are.
    pub collider_count: usize,
    /// The game's own components.
    pub components: *const SpinneyComponent,
    /// How many there are.
    pub component_count: usize,
}

/// One level of detail.
#[repr(C)]
pub struct SpinneyLevel {
    /// The model's node that, with its transform and children, gives it in the entity's space.
    pub node: usize,
    /// The least share of the screen's height at which it is drawn.
    pub screen_coverage: f32,
    /// Whether it is a few cards with pictures of the finest level.
    pub is_impostor: bool,
    /// The path of an engine material, or null, for each primitive below the node, depth first.
    pub materials: *const *const c_char,
    /// How many there are.
    pub material_count: usize,
}

/// What a collider is.
#[repr(C)]
pub enum SpinneyShape {
    /// The triangles of its `node`, in its entity's space.
    Mesh,
    /// Their hull.
    Convex,
    /// A box of its `size`.
    Box,
    /// A ball of its `radius`.
    Sphere,
    /// A capsule of its `radius` and `height`.
    Capsule,
}

/// A collision shape. The measures of a box, sphere or capsule are in the space of the whole prefab.
#[repr(C)]
pub struct SpinneyCollider {
    /// Which of the fields below count.
    pub shape: SpinneyShape,
    /// Its node in the physics file.
    pub node: usize,
    /// Its compound, or null.
    pub name: *const c_char,
    /// Its physics material, or null.
    pub material: *const c_char,
    /// Its middle.
    pub center: [f32; 3],
    /// About that.
    pub rotation: [f32; 4],
    /// A box's whole edges.
    pub size: [f32; 3],
    /// Of a sphere or a capsule.
    pub radius: f32,
    /// Between the centers of a capsule's caps, along Y.
    pub height: f32,
}

/// A component that the game defines.
#[repr(C)]
pub struct SpinneyComponent {
    /// The game's name for its type.
    pub name: *const c_char,
    /// A JSON object, which counts before the entity's.
    pub properties: *const c_char,
}

/// Reads a `.prefab.json` file, and no other. Free it with `spinney_prefab_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spinney_prefab_load(
    files: Option<&SpinneyFiles>,
    path: *const c_char,
    result: Option<&mut MaybeUninit<Option<Box<SpinneyPrefab>>>>,
) -> SpinneyStatus {
    create(result, || {
        // SAFETY: the header asks for valid pointers.
        let (_, path, bytes) = unsafe { open(files, path) }?;
        let prefab = Prefab::parse(&bytes)
            .map_err(|cause| failed(format_args!("{}: {cause}", path.display())))?;
        let mut arena = Arena::default();
        let entities: Vec<SpinneyEntity> =
            prefab.entities.iter().map(|it| entity(it, &mut arena)).collect();
        let info = SpinneyPrefabInfo {
            model: arena.text(&prefab.model),
            physics: arena.optional(prefab.physics.as_deref()),
            bounds: bounds(prefab.bounds),
            entity_count: entities.len(),
            entities: arena.array(entities),
        };
        Ok(SpinneyPrefab { info, _arena: arena })
    })
}

/// Describes the prefab.
#[unsafe(no_mangle)]
pub extern "C" fn spinney_prefab_info(
    prefab: Option<&SpinneyPrefab>,
    result: Option<&mut MaybeUninit<SpinneyPrefabInfo>>,
) -> SpinneyStatus {
    guard(|| {
        given(result, "result")?.write(given(prefab, "prefab")?.info);
        Ok(())
    })
}

/// Frees the prefab. Null is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn spinney_prefab_free(prefab: Option<Box<SpinneyPrefab>>) {
    free(prefab);
}

fn entity(entity: &Entity, arena: &mut Arena) -> SpinneyEntity {
    let (mut levels, mut colliders, mut components) = (Vec::new(), Vec::new(), Vec::new());
    let (mut socket, mut own_bounds) = (None, None);
    for component in &entity.components {
        match component {
            Component::Mesh(mesh) => {
                levels.extend(mesh.lods.iter().map(|it| level(it, arena)));
                own_bounds = mesh.bounds;
            }
            Component::Collider(it) => colliders.push(collider(it, arena)),
            Component::Socket(it) => socket = Some(it.name.as_str()),
            Component::Custom(it) => components.push(SpinneyComponent {
                name: arena.text(&it.name),
                properties: json(&it.properties, arena),
            }),
            _ => {}
        }
    }
    SpinneyEntity {
        name: arena.text(&entity.name),
        parent: entity.parent.map_or(-1, |it| it as i32),
        translation: entity.translation,
        rotation: entity.rotation,
        scale: entity.scale,
        is_hidden: entity.hidden,
        properties: json(&entity.properties, arena),
        socket: arena.optional(socket),
        bounds: bounds(own_bounds),
        level_count: levels.len(),
        levels: arena.array(levels),
        collider_count: colliders.len(),
        colliders: arena.array(colliders),
        component_count: components.len(),
        components: arena.array(components),
    }
}

fn level(lod: &Lod, arena: &mut Arena) -> SpinneyLevel {
    let materials: Vec<*const c_char> =
        lod.materials.iter().map(|it| arena.optional(it.as_deref())).collect();
    SpinneyLevel {
        node: lod.node,
        screen_coverage: lod.screen_coverage as f32,
        is_impostor: lod.impostor,
        material_count: materials.len(),
        materials: arena.array(materials),
    }
}

fn collider(collider: &Collider, arena: &mut Arena) -> SpinneyCollider {
    SpinneyCollider {
        shape: match collider.shape {
            Shape::Convex => SpinneyShape::Convex,
            Shape::Box => SpinneyShape::Box,
            Shape::Sphere => SpinneyShape::Sphere,
            Shape::Capsule => SpinneyShape::Capsule,
            _ => SpinneyShape::Mesh,
        },
        node: collider.node,
        name: arena.optional(collider.name.as_deref()),
        material: arena.optional(collider.material.as_deref()),
        center: collider.center.unwrap_or_default(),
        rotation: collider.rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]),
        size: collider.size.unwrap_or_default(),
        radius: collider.radius.unwrap_or_default(),
        height: collider.height.unwrap_or_default(),
    }
}

fn bounds(bounds: Option<Bounds>) -> SpinneyBounds {
    bounds.map(|Bounds { min, max }| SpinneyBounds { min, max }).unwrap_or_default()
}

fn json(properties: &Map<String, Value>, arena: &mut Arena) -> *const c_char {
    arena.text(&Value::Object(properties.clone()).to_string())
}
