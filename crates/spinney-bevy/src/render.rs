//! Draws plants in batches.
//!
//! Bevy has no instances but entities. So a run of plants is one entity, whose mesh holds copies of
//! the model, and whose vertex shader moves each copy to a plant. Runs share those meshes and their
//! materials, so Bevy draws many in one call, and lights, shadows and culls them as any mesh.

mod ground;
mod material;
mod pages;
mod species;

use std::collections::HashMap;
use std::sync::Arc;

use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::NoAutoAabb;
use bevy::mesh::MeshTag;
use bevy::prelude::*;
use spinney_draw::{Part, Renderer, Run};
use spinney_vegetation::SectorPlants;
use spinney_vegetation::glam::DVec3;

use self::ground::DrawnGround;
pub use self::material::{EngineMaterials, Wind};
use self::material::{Placing, PlantMaterial};
use self::pages::{Pages, Span};
use self::species::Species;
use crate::Prefab;
use crate::eyes::to_bevy;
use crate::vegetation::{Site, Surfaces};

/// A `MeshTag` has the number of a run's plants in this many bits, below the place of its first.
const COUNT_BITS: u32 = 10;

pub(crate) type DrawnSector = Option<Span>;
pub(crate) type DrawnRun = Vec<Entity>;

/// One primitive of a run of plants, which is what the plugin draws them as.
#[derive(Component, Clone, Debug)]
#[non_exhaustive]
pub struct PlantBatch {
    /// As the world names it.
    pub asset: Arc<str>,
    /// The level's place in its part.
    pub level: usize,
    /// How many plants it draws.
    pub count: usize,
}

/// What one world keeps in order to be drawn.
#[derive(Default)]
pub(crate) struct Drawing {
    species: HashMap<String, Species>,
    pages: Pages,
    ground: DrawnGround,
}

pub(crate) struct Drawer<'a> {
    drawing: &'a mut Drawing,
    world: &'a mut World,
    site: Site,
}

pub(crate) fn add_to(app: &mut App) {
    app.init_resource::<EngineMaterials>().init_resource::<Wind>();
    if has_materials(app.world()) {
        material::add_to(app);
        pages::add_to(app);
    }
}

/// A game with the feature may still leave out Bevy's renderer.
pub(crate) fn has_materials(world: &World) -> bool {
    world.contains_resource::<Assets<StandardMaterial>>()
}

impl Drawing {
    pub(crate) fn have_materials_changed(world: &World) -> bool {
        world.is_resource_changed::<EngineMaterials>()
    }

    pub(crate) fn set_model(&mut self, world: &World, asset: &str, prefab: &Prefab) {
        if has_materials(world) {
            self.species.insert(asset.to_owned(), Species::new(world, asset, prefab));
        }
    }

    /// Returns whether the ground is drawn around `center`.
    pub(crate) fn update_ground(
        &mut self,
        world: &mut World,
        site: Site,
        surfaces: &Surfaces,
        center: Option<DVec3>,
    ) -> bool {
        center
            .filter(|_| has_materials(world))
            .is_none_or(|center| self.ground.update(world, site, surfaces, center))
    }

    pub(crate) fn renderer<'a>(&'a mut self, world: &'a mut World, site: Site) -> Drawer<'a> {
        Drawer { drawing: self, world, site }
    }
}

impl Renderer for Drawer<'_> {
    type Sector = DrawnSector;
    type Run = DrawnRun;

    fn parts(&self, asset: &str) -> &[Part] {
        self.drawing.species.get(asset).map_or(&[], |it| &it.parts)
    }

    /// Its transforms go to the GPU with its first run.
    fn add_sector(&mut self, _: &SectorPlants) -> DrawnSector {
        None
    }

    fn remove_sector(&mut self, sector: DrawnSector) {
        if let Some(span) = sector {
            self.drawing.pages.free(span);
        }
    }

    fn add_run(&mut self, sector: &mut DrawnSector, plants: &SectorPlants, run: &Run) -> DrawnRun {
        let Self { drawing: Drawing { species, pages, .. }, world, site } = self;
        let (batch, count) = (&plants.batches[run.batch], run.plants.len());
        let Some(species) = species.get_mut(&batch.asset) else { return Vec::new() };
        let span = sector.get_or_insert_with(|| pages.upload(world, plants));
        let before: usize = plants.batches[..run.batch].iter().map(|it| it.transforms.len()).sum();
        let first = span.first() + (before + run.plants.start) as u32;
        let bounds = run.bounds.grown(f64::from(species.reach * batch.largest_scale));

        let mut entities = Vec::new();
        for primitive in &mut species.primitives[run.part][run.level] {
            let mesh = primitive.copies(count, &mut world.resource_mut());
            let material = primitive.materials.entry(span.page).or_insert_with(|| {
                let extension = Placing::new(pages.buffer(span.page), world.resource());
                world.add_asset(PlantMaterial { base: primitive.material.clone(), extension })
            });
            let entity = world.spawn((
                PlantBatch { asset: Arc::clone(&species.asset), level: run.level, count },
                (
                    Mesh3d(mesh),
                    MeshMaterial3d(material.clone()),
                    MeshTag(first << COUNT_BITS | count as u32),
                ),
                (Aabb::from_min_max(to_bevy(bounds.min), to_bevy(bounds.max)), NoAutoAabb),
                site.at(plants.origin, Transform::IDENTITY),
            ));
            entities.push(entity.id());
        }
        entities
    }

    fn remove_run(&mut self, run: DrawnRun) {
        for entity in run {
            // The game may have despawned it.
            let _ = self.world.try_despawn(entity);
        }
    }
}
