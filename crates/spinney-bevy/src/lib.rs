#![doc = include_str!("../README.md")]
//!
//! # Invariants
//!
//! - Reads only through Bevy's asset server, so it works wherever that does and reloads with it.
//! - Has no entity for a plant, but for the colliders near a viewer.
//! - A missing or damaged file is one error in the log. What was loaded before stays.

#[cfg(feature = "avian")]
mod avian;
mod collider;
mod eyes;
mod prefab;
#[cfg(feature = "render")]
mod render;
#[cfg(not(feature = "render"))]
#[path = "unrendered.rs"]
mod render;
mod vegetation;

use std::time::{Duration, Instant};

use bevy::camera::visibility::VisibilitySystems;
use bevy::prelude::*;
pub use {spinney_prefab, spinney_vegetation};

pub use crate::collider::{Collider, Shape};
pub use crate::prefab::{
    EngineMaterial, Levels, Prefab, PrefabInstance, PrefabReady, PrefabRoot, Properties, Socket,
};
#[cfg(feature = "render")]
pub use crate::render::{EngineMaterials, PlantBatch, Wind};
pub use crate::vegetation::{
    HostGround, Plant, RemovedPlants, Vegetation, VegetationRoot, VegetationSettings,
    VegetationViewer, VegetationWorld,
};

/// No new work starts after this share of the budget, since a step cannot be cut short.
const STARTING_SHARE: f32 = 0.5;

/// Loads and spawns prefabs and worlds. Add it after `DefaultPlugins`.
#[derive(Clone, Copy, Debug, Default)]
pub struct SpinneyPlugin;

/// The time that the plugin takes of each frame. What does not fit waits for the next.
#[derive(Resource, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FrameBudget {
    /// 2 ms by default. Each kind of work takes at least one step, whatever the limit.
    pub limit: Duration,
    /// What the last frame took.
    pub spent: Duration,
}

impl Default for FrameBudget {
    fn default() -> Self {
        Self { limit: Duration::from_millis(2), spent: Duration::ZERO }
    }
}

impl Plugin for SpinneyPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<FrameBudget>()
            .init_asset::<Prefab>()
            .init_asset::<VegetationWorld>()
            .preregister_asset_loader::<prefab::PrefabLoader>(prefab::PrefabLoader::EXTENSIONS)
            .register_asset_loader(vegetation::WorldLoader)
            .add_systems(SpawnScene, update)
            .add_systems(
                PostUpdate,
                prefab::switch_levels
                    .after(TransformSystems::Propagate)
                    .before(VisibilitySystems::VisibilityPropagate),
            );
        render::add_to(app);
        #[cfg(feature = "avian")]
        avian::add_to(app);
    }

    fn finish(&self, app: &mut App) {
        // Only now is it known which texture formats the GPU has.
        let loader = prefab::PrefabLoader::new(app);
        app.register_asset_loader(loader);
    }
}

/// It takes the whole world so that spawning counts toward the budget, as commands would not.
fn update(world: &mut World) {
    let start = Instant::now();
    let limit = world.resource::<FrameBudget>().limit.min(Duration::from_secs(3600));
    let deadline = start + limit.mul_f32(STARTING_SHARE);
    prefab::spawn_all(world, deadline);
    vegetation::update_all(world, deadline);
    world.resource_mut::<FrameBudget>().spent = start.elapsed();
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
struct Manual;
