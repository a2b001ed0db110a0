//! One world's frame: its viewers, its batches and its colliders.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use bevy::ecs::entity::EntityHashMap;
use bevy::math::DMat4;
use bevy::prelude::*;
use spinney_draw::{Batches, Colliders, Eye};
use spinney_vegetation::glam::DVec3;
use spinney_vegetation::{Error, System as Planter, Viewer, World as Description};
use spinney_world::WorldFile;

use super::touch::{Shapes, Touch};
use super::{
    HostGround, RemovedPlants, Vegetation, VegetationRoot, VegetationSettings, VegetationViewer,
    VegetationWorld,
};
use crate::eyes::{eye, global_from, to_bevy, to_spinney};
use crate::render::{Drawing, DrawnRun, DrawnSector};
use crate::{Prefab, PrefabRoot};

/// Where a world's entities go.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub(crate) root: Entity,
    /// Above all that the world spawns, so that the game's own children of the root stay.
    parent: Entity,
    origin: DVec3,
}

/// What a world stands on.
#[derive(Clone)]
pub(crate) struct Surfaces {
    pub(crate) description: Arc<Description>,
    /// For each surface, what draws it, if it is a model.
    pub(crate) models: Arc<[Option<Handle<Prefab>>]>,
}

/// An entity's place in the world, from which its translation follows as the origin shifts.
#[derive(Component)]
struct Anchor(DVec3);

/// Empty while it is being updated, or if it could not start.
#[derive(Component)]
struct Slot {
    file: Arc<WorldFile>,
    planting: Option<Box<Planting>>,
}

struct Planting {
    site: Site,
    system: Arc<Planter>,
    surfaces: Surfaces,
    viewers: EntityHashMap<Viewer>,
    /// By asset, each with the revision that is in use.
    plants: BTreeMap<String, (Handle<Prefab>, Option<u64>)>,
    batches: Batches<DrawnSector, DrawnRun>,
    drawing: Drawing,
    shapes: Shapes,
    colliders: Colliders<Vec<Entity>>,
    has_ground: bool,
}

/// Where the cameras and the viewers are in this frame, in Bevy's space.
struct Watchers {
    eyes: Vec<(Eye, Vec3)>,
    viewers: Vec<(Entity, Vec3)>,
}

impl Site {
    /// What makes an entity stand at a place of the world.
    pub(crate) fn at(&self, place: DVec3, transform: Transform) -> impl Bundle {
        (
            Anchor(place),
            transform.with_translation(to_bevy(place - self.origin)),
            ChildOf(self.parent),
        )
    }

    fn shift(&mut self, world: &mut World, origin: DVec3) {
        if std::mem::replace(&mut self.origin, origin) == origin {
            return;
        }
        for (anchor, parent, mut transform) in
            world.query::<(&Anchor, &ChildOf, &mut Transform)>().iter_mut(world)
        {
            if parent.parent() == self.parent {
                transform.translation = to_bevy(anchor.0 - origin);
            }
        }
    }
}

pub(crate) fn update_all(world: &mut World, deadline: Instant) {
    let Ok((roots, watchers)) = world.run_system_cached(survey) else { return };
    for root in roots {
        restart_if_changed(world, root);
        let Some(mut planting) = world.get_mut::<Slot>(root).and_then(|mut it| it.planting.take())
        else {
            continue;
        };
        let is_caught_up = planting.update(world, &watchers, deadline);
        let mut root = world.entity_mut(root);
        if let Some(mut vegetation) = root.get_mut::<Vegetation>() {
            vegetation.is_caught_up = is_caught_up;
        }
        if let Some(mut slot) = root.get_mut::<Slot>() {
            slot.planting = Some(planting);
        }
    }
}

type IsRoot = Or<(With<VegetationRoot>, With<Slot>)>;

fn survey(
    world: &World,
    roots: Query<Entity, IsRoot>,
    cameras: Query<(Entity, &Camera, &Projection), With<Camera3d>>,
    viewers: Query<Entity, With<VegetationViewer>>,
) -> (Vec<Entity>, Watchers) {
    let place = |entity: Entity| Vec3::from(global_from(world, entity).translation);
    let eyes = cameras.iter().filter_map(|(entity, camera, lens)| {
        Some((eye(camera, lens, DVec3::ZERO)?, place(entity)))
    });
    let viewers = viewers.iter().map(|entity| (entity, place(entity)));
    (roots.iter().collect(), Watchers { eyes: eyes.collect(), viewers: viewers.collect() })
}

fn restart_if_changed(world: &mut World, root: Entity) {
    let entity = world.entity(root);
    let wanted = entity
        .get::<VegetationRoot>()
        .map(|it| world.resource::<Assets<VegetationWorld>>().get(&it.0));
    let is_current = match (wanted, entity.get::<Slot>()) {
        (Some(None), _) => true,
        (Some(Some(wanted)), Some(slot)) => {
            let has_ground =
                slot.planting.as_ref().is_none_or(|it| it.has_ground == wants_ground(entity));
            let is_ground_new = entity.get_ref::<HostGround>().is_some_and(|it| it.is_changed());
            Arc::ptr_eq(&wanted.file, &slot.file) && has_ground && !is_ground_new
        }
        _ => false,
    };
    if is_current {
        return;
    }
    let wanted = wanted.flatten().map(|it| VegetationWorld {
        file: Arc::clone(&it.file),
        plants: it.plants.clone(),
        grounds: it.grounds.clone(),
    });
    let old = world.entity_mut(root).remove::<Vegetation>().take::<Slot>();
    if let Some(old) = old.and_then(|it| it.planting) {
        let _ = world.try_despawn(old.site.parent);
    }
    let Some(wanted) = wanted else { return };
    let file = Arc::clone(&wanted.file);
    let planting = Planting::start(world, root, wanted)
        .inspect_err(|cause| error!("the world cannot start: {cause}"));
    world.entity_mut(root).insert(Slot { file, planting: planting.ok().map(Box::new) });
}

fn wants_ground(root: EntityRef<'_>) -> bool {
    root.get::<VegetationSettings>().is_none_or(|it| it.has_ground)
        && !root.contains::<HostGround>()
}

impl Planting {
    fn start(world: &mut World, root: Entity, asset: VegetationWorld) -> Result<Self, Error> {
        let entity = world.entity(root);
        let (mut description, has_ground) = (asset.file.world.clone(), wants_ground(entity));
        if let Some(ground) = entity.get::<HostGround>() {
            description.surfaces.clone_from(&ground.0);
        }
        // Games seldom edit areas, and the samples are most of a world's memory.
        description.discards_samples = true;
        let mut first = description.clone();
        first.removed.extend(entity.get::<RemovedPlants>().into_iter().flat_map(|it| &it.0));
        let system = Arc::new(Planter::start(first)?);

        world
            .entity_mut(root)
            .insert(Vegetation { system: Arc::clone(&system), is_caught_up: false });
        let parent = world
            .spawn((
                Name::new("Vegetation"),
                Transform::IDENTITY,
                Visibility::Inherited,
                ChildOf(root),
            ))
            .id();
        let site = Site { root, parent, origin: DVec3::ZERO };
        for (prefab, model) in
            asset.grounds.iter().zip(&asset.file.surface_models).filter(|_| has_ground)
        {
            if let (Some(prefab), Some(model)) = (prefab, model) {
                let columns =
                    spinney_vegetation::glam::DMat4::from(model.world_from_model).to_cols_array();
                let transform = Transform::from_matrix(DMat4::from_cols_array(&columns).as_mat4());
                world.spawn((
                    PrefabRoot(prefab.clone()),
                    site.at(model.world_from_model.translation, transform),
                ));
            }
        }
        Ok(Self {
            site,
            batches: Batches::new(&system),
            system,
            surfaces: Surfaces { description: Arc::new(description), models: asset.grounds.into() },
            viewers: EntityHashMap::default(),
            plants: asset
                .plants
                .into_iter()
                .map(|(asset, prefab)| (asset, (prefab, None)))
                .collect(),
            drawing: Drawing::default(),
            shapes: Shapes::default(),
            colliders: Colliders::default(),
            has_ground,
        })
    }

    /// Returns whether nothing is left for the next frame.
    fn update(&mut self, world: &mut World, watchers: &Watchers, deadline: Instant) -> bool {
        let root = world.entity(self.site.root);
        let settings = root.get::<VegetationSettings>().copied().unwrap_or_default();
        if let Some(removed) = root.get_ref::<RemovedPlants>().filter(|it| it.is_changed()) {
            self.system.set_removed_keys(&removed.0 | &self.surfaces.description.removed);
        }
        if let Some(cause) = self.system.take_error() {
            error!("{cause}");
        }
        self.site.shift(world, settings.origin.to_array().into());

        let (root_from_global, origin) =
            (global_from(world, self.site.root).inverse(), self.site.origin);
        let in_world = |place: Vec3| origin + to_spinney(root_from_global.transform_point3(place));
        let viewers = self.move_viewers(
            watchers.viewers.iter().map(|&(entity, place)| (entity, in_world(place))),
        );
        let eyes: Vec<Eye> =
            watchers.eyes.iter().map(|&(eye, place)| eye.at(in_world(place))).collect();

        let mut is_done = self.refresh_plants(world, deadline);
        let radius = f64::from(settings.collider_radius);
        let mut touch =
            Touch { shapes: &mut self.shapes, surfaces: &self.surfaces, world, site: self.site };
        if self.has_ground {
            is_done &= self.colliders.update_ground(&viewers, radius, deadline, &mut touch);
            is_done &= self.drawing.update_ground(
                touch.world,
                self.site,
                &self.surfaces,
                eyes.first().map(|it| it.position),
            );
        }
        is_done &= self.batches.update(
            &eyes,
            deadline,
            &mut self.drawing.renderer(touch.world, self.site),
        );
        is_done
            & self.colliders.update_plants(&self.batches, &viewers, radius, deadline, &mut touch)
    }

    /// Returns the places of those that are in range.
    fn move_viewers(&mut self, wanted: impl Iterator<Item = (Entity, DVec3)>) -> Vec<DVec3> {
        let (mut old, mut places) = (std::mem::take(&mut self.viewers), Vec::new());
        for (entity, place) in wanted {
            let viewer = match old.remove(&entity) {
                Some(viewer) => viewer.set_position(place).map(|()| viewer),
                None => self.system.add_viewer(place),
            };
            match viewer {
                Ok(viewer) => {
                    self.viewers.insert(entity, viewer);
                    places.push(place);
                }
                Err(cause) => bevy::log::error_once!("a VegetationViewer is left out: {cause}"),
            }
        }
        places
    }

    /// Takes up the prefabs that have arrived or changed. Returns whether none is still to come.
    fn refresh_plants(&mut self, world: &mut World, deadline: Instant) -> bool {
        if Drawing::have_materials_changed(world) {
            self.plants.values_mut().for_each(|(_, revision)| *revision = None);
        }
        let mut is_done = true;
        for (asset, (handle, revision)) in &mut self.plants {
            let Some(prefab) = world.resource::<Assets<Prefab>>().get(&*handle) else {
                is_done &= world.resource::<AssetServer>().load_state(&*handle).is_failed();
                continue;
            };
            if revision.replace(prefab.revision) != Some(prefab.revision) {
                self.drawing.set_model(world, asset, prefab);
                self.shapes.set(asset, prefab);
                self.colliders.forget_plants(&mut Touch {
                    shapes: &mut self.shapes,
                    surfaces: &self.surfaces,
                    world,
                    site: self.site,
                });
                self.batches.redraw(asset);
                if Instant::now() >= deadline {
                    return false;
                }
            }
        }
        is_done
    }
}
