//! What a game sees of `SpinneyWorld`.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use godot::classes::camera_3d::ProjectionType;
use godot::classes::node::InternalMode;
use godot::classes::{Camera3D, EditorInterface, Engine, FileAccess, Os};
use godot::prelude::*;
use spinney_draw::Eye;
use spinney_vegetation::glam::DVec3;
use spinney_vegetation::{Aabb as Bounds, Instance, Key};

use crate::planting::{Footing, Frame, Planting};
use crate::space::{point, pose};
use crate::{bodies, files, host_ground};

/// No new work starts after this share of the budget, since a step cannot be cut short.
const STARTING_SHARE: f64 = 0.4;
const POLLING_INTERVAL: Duration = Duration::from_secs(1);

/// Grows a built world around the current camera, or around its `viewers`.
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub(crate) struct SpinneyWorld {
    /// A world file that a build wrote.
    #[export(file = "*.toml")]
    world: GString,
    /// The nodes around which it plants. Without any, that is the current camera.
    #[export]
    viewers: Array<Option<Gd<Node3D>>>,
    /// The game's own ground, in place of the world's surfaces.
    #[export]
    ground: Option<Gd<Node3D>>,
    /// Whether the world's own surfaces are drawn and collided with.
    #[export]
    #[init(val = true)]
    has_ground: bool,
    /// Plants and ground this near to a viewer have bodies.
    #[export(range = (0.0, 256.0))]
    #[init(val = 24.0)]
    collider_radius: f64,
    /// That of new bodies.
    #[export(flags_3d_physics)]
    #[init(val = 1)]
    collision_layer: u32,
    /// How far a gust bends a plant's top in X and Z, as a share of its height.
    #[export]
    #[init(val = Vector2::new(0.04, 0.015))]
    wind: Vector2,
    /// Gusts in a second.
    #[export]
    #[init(val = 0.3)]
    wind_frequency: f32,
    /// The point of the world at which the node stands. Move it to shift the origin.
    #[export]
    origin: Vector3,
    /// The time that it takes of each frame. What does not fit waits for the next.
    #[export(range = (0.0, 100.0))]
    #[init(val = 2.0)]
    budget_ms: f64,
    /// What the last frame took.
    #[var(no_set)]
    spent_ms: f64,
    /// The keys of the plants that stay away, besides those that the world lists.
    #[export]
    #[var(get, set)]
    removed_keys: PhantomVar<PackedStringArray>,

    removed: BTreeSet<Key>,
    planting: Option<Planting>,
    /// What the last start was for, whether or not it succeeded.
    started: Option<(GString, Option<InstanceId>, bool)>,
    /// When the files were last looked at, and what they were.
    polled: Option<(Instant, Vec<GString>)>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for SpinneyWorld {
    fn process(&mut self, _: f64) {
        let start = Instant::now();
        self.start_if_changed();
        let seconds = self.budget_ms.clamp(0.0, 1e6) * STARTING_SHARE / 1e3;
        self.update(start + Duration::try_from_secs_f64(seconds).unwrap_or_default());
        self.spent_ms = start.elapsed().as_secs_f64() * 1e3;
    }
}

#[godot_api]
impl SpinneyWorld {
    /// Blocks until the whole view is planted, drawn and solid. Returns whether there is a world.
    #[func]
    fn settle(&mut self) -> bool {
        if !self.base().is_inside_tree() {
            godot_error!("a SpinneyWorld must be in the tree to settle");
            return false;
        }
        self.start_if_changed();
        let frame = self.frame();
        let Some(planting) = &mut self.planting else { return false };
        planting.move_viewers(&frame.viewers);
        if let Err(cause) = planting.system.settle() {
            godot_error!("{}: {cause}", self.world);
        }
        // Only the ground's thread is waited for.
        while !self.update(Instant::now() + Duration::from_secs(60)) {
            std::thread::sleep(Duration::from_millis(1));
        }
        true
    }

    /// Reads the world, its models and the game's ground again.
    #[func]
    fn reload(&mut self) {
        self.start(true);
    }

    /// How many plants there are in all views.
    #[func]
    fn instance_count(&self) -> i64 {
        self.planting
            .as_ref()
            .map_or(0, |it| it.system.instance_count_in_aabb(Bounds::EVERYWHERE) as i64)
    }

    /// The plants whose position is in a box, in the node's space. Each has `key`, `area`,
    /// `descriptor`, `asset`, `position` and `transform`.
    #[func]
    fn instances_in(&self, bounds: Aabb) -> Array<VarDictionary> {
        let Some(planting) = &self.planting else { return Array::new() };
        let bounds = Bounds::around(
            [bounds.position, bounds.end()].map(|it| planting.site.origin + point(it)),
        );
        let describe = |plant: &Instance| {
            let position = planting.site.local(plant.position());
            vdict! {
                "key" => plant.key().to_string(),
                "area" => plant.area(),
                "descriptor" => plant.descriptor().name.as_str(),
                "asset" => plant.descriptor().asset.as_str(),
                "position" => position,
                "transform" => pose(plant.orientation().as_quat(), plant.scale() as f32, position),
            }
        };
        planting.system.instances_in_aabb(bounds).iter().map(describe).collect()
    }

    /// The key of the plant that a ray or a body has hit, or "" for anything else.
    #[func]
    fn key_of(&self, collider: Option<Gd<Object>>) -> GString {
        collider
            .filter(|it| it.has_meta(bodies::KEY))
            .map(|it| it.get_meta(bodies::KEY).stringify())
            .unwrap_or_default()
    }

    /// Takes a plant away until it is restored. Nothing else changes.
    #[func]
    fn remove(&mut self, key: GString) {
        self.removed.extend(parse(&key));
        self.send_removed();
    }

    /// Brings a removed plant back.
    #[func]
    fn restore(&mut self, key: GString) {
        if parse(&key).is_some_and(|key| self.removed.remove(&key)) {
            self.send_removed();
        }
    }

    #[func]
    fn get_removed_keys(&self) -> PackedStringArray {
        self.removed.iter().map(|key| GString::from(&key.to_string())).collect()
    }

    #[func]
    fn set_removed_keys(&mut self, keys: PackedStringArray) {
        self.removed = keys.as_slice().iter().filter_map(parse).collect();
        self.send_removed();
    }
}

impl SpinneyWorld {
    fn send_removed(&self) {
        self.planting.iter().for_each(|it| it.set_removed(&self.removed));
    }

    fn wanted(&self) -> (GString, Option<InstanceId>, bool) {
        (
            self.world.clone(),
            self.ground.as_ref().filter(|it| it.is_instance_valid()).map(Gd::instance_id),
            self.has_ground,
        )
    }

    fn start_if_changed(&mut self) {
        if self.started != Some(self.wanted()) {
            self.stop();
            self.start(false);
        } else if let Some((then, old)) = &self.polled
            && then.elapsed() >= POLLING_INTERVAL
        {
            let new = self.stamps();
            if new == *old {
                self.polled = Some((Instant::now(), new));
            } else {
                self.start(true);
            }
        }
    }

    /// After a failure, the world that was running goes on.
    fn start(&mut self, is_changed: bool) {
        self.started = Some(self.wanted());
        if self.world.is_empty() {
            return;
        }
        match self.load(is_changed) {
            Ok(planting) => {
                self.stop();
                self.base_mut()
                    .add_child_ex(&planting.site.parent)
                    .internal(InternalMode::BACK)
                    .done();
                self.planting = Some(planting);
                self.send_removed();
            }
            Err(cause) => godot_error!("{cause}"),
        }
        // An exported game's files do not change.
        self.polled =
            Os::singleton().has_feature("editor").then(|| (Instant::now(), self.stamps()));
    }

    fn load(&self, is_changed: bool) -> Result<Planting, spinney_world::HostError> {
        let file = files::load(&self.path().to_string())?;
        file.warnings.iter().for_each(|warning| godot_warn!("{warning}"));
        let footing = match self.ground.as_ref().filter(|it| it.is_instance_valid()) {
            Some(ground) => Footing::Host(host_ground::surfaces(ground, self.world_from_global())?),
            None if self.has_ground => Footing::Shown,
            None => Footing::Unseen,
        };
        Ok(Planting::start(&file, footing, point(self.origin), is_changed)?)
    }

    /// The editor's file dialog gives a `uid://` path for a file that has one.
    fn path(&self) -> GString {
        godot::classes::ResourceUid::ensure_path(&self.world)
    }

    fn stop(&mut self) {
        if let Some(old) = self.planting.take() {
            // Freeing a child notifies this node, which must not be borrowed then.
            let _guard = self.base_mut();
            old.site.parent.free();
        }
    }

    /// Of the world's text, of when its data was written, and of when each model was imported.
    fn stamps(&self) -> Vec<GString> {
        let (world, data) = (self.path(), format!("{}.data", self.path()));
        let mut paths: Vec<String> = self
            .planting
            .iter()
            .flat_map(|it| &it.models)
            .map(|it| format!("{it}.import"))
            .collect();
        if godot::classes::DirAccess::dir_exists_absolute(&data) {
            paths.extend(
                godot::classes::DirAccess::get_files_at(&data)
                    .as_slice()
                    .iter()
                    .map(|it| format!("{data}/{it}")),
            );
        }
        let times = paths
            .iter()
            .filter(|it| FileAccess::file_exists(*it))
            .map(|it| GString::from(&FileAccess::get_modified_time(it).to_string()));
        times.chain(FileAccess::file_exists(&world).then(|| FileAccess::get_md5(&world))).collect()
    }

    fn world_from_global(&self) -> (Transform3D, DVec3) {
        (self.base().get_global_transform().affine_inverse(), point(self.origin))
    }

    fn camera(&self) -> Option<Gd<Camera3D>> {
        if Engine::singleton().is_editor_hint() {
            EditorInterface::singleton().get_editor_viewport_3d()?.get_camera_3d()
        } else {
            self.base().get_viewport()?.get_camera_3d()
        }
    }

    fn frame(&self) -> Frame {
        let (local_from_global, origin) = self.world_from_global();
        let place = |node: &Node3D| origin + point(local_from_global * node.get_global_position());
        // Each is read as a variant, since the game may have freed it.
        let listed = self.viewers.to_variant().to::<AnyArray>();
        let nodes = listed.iter_shared().filter_map(|it| it.try_to::<Gd<Node3D>>().ok());
        let mut nodes: Vec<Gd<Node3D>> = nodes.filter(|it| it.is_inside_tree()).collect();
        let camera = self.camera().map(Gd::upcast::<Node3D>);
        if listed.is_empty() || Engine::singleton().is_editor_hint() {
            nodes = Vec::from_iter(camera.clone());
        }
        let cameras =
            camera.iter().chain(&nodes).filter_map(|it| it.clone().try_cast::<Camera3D>().ok());
        let eyes = cameras.map(|it| match it.get_projection() {
            ProjectionType::PERSPECTIVE => {
                Eye::perspective(place(&it), f64::from(it.get_fov()).to_radians())
            }
            _ => Eye::orthographic(place(&it), it.get_size().into()),
        });
        let mut eyes: Vec<Eye> = eyes.collect();
        eyes.dedup();
        Frame {
            viewers: nodes.iter().map(|it| place(it)).collect(),
            eyes,
            collider_radius: self.collider_radius,
            collision_layer: self.collision_layer,
            wind: Vector3::new(self.wind.x, self.wind.y, self.wind_frequency),
        }
    }

    fn update(&mut self, deadline: Instant) -> bool {
        let (frame, origin) = (self.frame(), point(self.origin));
        self.planting.as_mut().is_none_or(|planting| {
            planting.site.shift(origin);
            planting.update(&frame, deadline)
        })
    }
}

fn parse(key: &GString) -> Option<Key> {
    key.to_string().parse().inspect_err(|cause| godot_error!("{cause}")).ok()
}
