//! One running world: its viewers, its batches and its bodies.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Instant;

use godot::classes::{CollisionShape3D, MultiMeshInstance3D, StaticBody3D};
use godot::prelude::*;
use spinney_draw::{Batches, Colliders, Eye, prefab_of};
use spinney_vegetation::glam::DVec3;
use spinney_vegetation::{Error, Key, Surface, System, Viewer, World};
use spinney_world::WorldFile;

use crate::bodies::Bodies;
use crate::drawing::Drawer;
use crate::files::godot_path;
use crate::ground::DrawnGround;
use crate::space::{Site, descendants, transform};
use crate::species::{Species, instantiate};

pub(crate) struct Planting {
    pub(crate) system: System,
    pub(crate) site: Site,
    /// The scenes that it has loaded, or tried to.
    pub(crate) models: Vec<String>,
    world: Arc<World>,
    viewers: Vec<Viewer>,
    species: HashMap<String, Species>,
    batches: Batches<(), Vec<Gd<MultiMeshInstance3D>>>,
    colliders: Colliders<Option<Gd<StaticBody3D>>>,
    pool: Vec<Gd<StaticBody3D>>,
    has_own_colliders: Vec<bool>,
    ground: Option<DrawnGround>,
    wind: Option<Vector3>,
}

/// What a world starts on.
pub(crate) enum Footing {
    /// Its own surfaces, which it draws and collides with.
    Shown,
    /// Its own surfaces, and no more.
    Unseen,
    /// The game's.
    Host(Vec<Surface>),
}

/// What the game asks of one frame, in the world's coordinates.
pub(crate) struct Frame {
    pub(crate) viewers: Vec<DVec3>,
    pub(crate) eyes: Vec<Eye>,
    pub(crate) collider_radius: f64,
    pub(crate) collision_layer: u32,
    /// The bend in X and Z, and the gusts in a second.
    pub(crate) wind: Vector3,
}

impl Planting {
    /// Its nodes are below `site.parent`, which is in no tree yet.
    pub(crate) fn start(
        file: &WorldFile,
        footing: Footing,
        origin: DVec3,
        is_changed: bool,
    ) -> Result<Self, Error> {
        let (mut world, has_ground) = (file.world.clone(), matches!(footing, Footing::Shown));
        if let Footing::Host(surfaces) = footing {
            world.surfaces = surfaces;
        }
        // This node edits no area, so no sector is filled twice from the same samples.
        world.discards_samples = true;
        let system = System::start(world.clone())?;
        let world = Arc::new(world);
        let has_model = file.surface_models.iter().map(Option::is_some).collect();
        let mut planting = Self {
            batches: Batches::new(&system),
            system,
            site: Site { parent: Node3D::new_alloc(), origin },
            models: Vec::new(),
            viewers: Vec::new(),
            species: HashMap::new(),
            colliders: Colliders::default(),
            pool: Vec::new(),
            has_own_colliders: vec![false; world.surfaces.len()],
            ground: has_ground.then(|| DrawnGround::new(Arc::clone(&world), has_model)),
            wind: None,
            world,
        };
        planting.load_models(file, is_changed);
        Ok(planting)
    }

    fn load_models(&mut self, file: &WorldFile, is_changed: bool) {
        let assets: BTreeSet<&String> = file
            .world
            .areas
            .iter()
            .flat_map(|area| &area.descriptors)
            .map(|it| &it.asset)
            .collect();
        for asset in assets.into_iter().filter(|it| prefab_of(it).is_some()) {
            let path = godot_path(&file.asset_path(asset));
            match Species::load(&path, is_changed) {
                Ok(species) => _ = self.species.insert(asset.clone(), species),
                Err(cause) => godot_error!("{cause}"),
            }
            self.models.push(path);
        }
        for (surface, model) in
            file.surface_models.iter().enumerate().filter(|_| self.ground.is_some())
        {
            let Some(model) = model else { continue };
            let path = godot_path(&model.path);
            match instantiate(&path, is_changed) {
                Ok(scene) => {
                    self.has_own_colliders[surface] =
                        !descendants::<CollisionShape3D>(&scene).is_empty();
                    let mut place = Node3D::new_alloc();
                    place.set_transform(transform(&model.world_from_model));
                    place.add_child(&scene);
                    self.site.add(place, model.world_from_model.translation);
                }
                Err(cause) => godot_error!("{cause}"),
            }
            self.models.push(path);
        }
    }

    /// Those that the world lists stay away too.
    pub(crate) fn set_removed(&self, keys: &BTreeSet<Key>) {
        self.system.set_removed_keys(keys | &self.world.removed);
    }

    /// A place that is out of range, as Godot has reported by then, keeps no view.
    pub(crate) fn move_viewers(&mut self, places: &[DVec3]) {
        let mut old = std::mem::take(&mut self.viewers).into_iter();
        for &place in places {
            let viewer = match old.next() {
                Some(viewer) => viewer.set_position(place).map(|()| viewer),
                None => self.system.add_viewer(place),
            };
            self.viewers.extend(viewer.ok());
        }
    }

    /// Returns whether nothing is left for the next frame.
    pub(crate) fn update(&mut self, frame: &Frame, deadline: Instant) -> bool {
        self.move_viewers(&frame.viewers);
        if let Some(cause) = self.system.take_error() {
            godot_error!("{cause}");
        }
        if self.wind.replace(frame.wind) != Some(frame.wind) {
            for material in self.species.values_mut().flat_map(|it| &mut it.swaying) {
                material.set_shader_parameter("wind", &frame.wind.to_variant());
            }
        }

        let (species, mut is_done) = (&self.species, true);
        let mut bodies = Bodies {
            species,
            world: &self.world,
            has_own: &self.has_own_colliders,
            pool: &mut self.pool,
            site: &mut self.site,
            layer: frame.collision_layer,
        };
        if self.ground.is_some() {
            is_done &= self.colliders.update_ground(
                &frame.viewers,
                frame.collider_radius,
                deadline,
                &mut bodies,
            );
        }
        is_done &=
            self.batches.update(&frame.eyes, deadline, &mut Drawer { species, site: bodies.site });
        is_done &= self.colliders.update_plants(
            &self.batches,
            &frame.viewers,
            frame.collider_radius,
            deadline,
            &mut bodies,
        );
        if let (Some(ground), Some(eye)) = (&mut self.ground, frame.eyes.first()) {
            is_done &= ground.update(&mut self.site, eye.position, deadline);
        }
        is_done
    }
}
