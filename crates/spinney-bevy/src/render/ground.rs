//! Draws the surfaces that have no model, out to the horizon.

use bevy::asset::RenderAssetUsages;
use bevy::camera::primitives::{Aabb, MeshAabb};
use bevy::camera::visibility::NoAutoAabb;
use bevy::light::NotShadowCaster;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task};
use spinney_draw::{Ground, GroundMesh, Lattice, is_water};

use spinney_vegetation::glam::{DVec3, Vec3Swizzles as _};

use crate::vegetation::{Site, Surfaces};

/// Each mesh has its box, and whether it is water.
type Meshes = Vec<(Mesh, Aabb, bool)>;

#[derive(Default)]
pub(super) struct DrawnGround {
    /// That of the task, or else of the entities.
    center: Option<DVec3>,
    task: Option<Task<Meshes>>,
    entities: Vec<Entity>,
    /// For land and for water.
    materials: Option<[Handle<StandardMaterial>; 2]>,
}

impl DrawnGround {
    /// Returns whether it is drawn around the camera.
    pub(super) fn update(
        &mut self,
        world: &mut World,
        site: Site,
        surfaces: &Surfaces,
        camera: DVec3,
    ) -> bool {
        if let Some(meshes) = self.task.as_mut().and_then(check_ready) {
            self.task = None;
            self.replace(world, site, meshes);
        }
        let is_near = self.center.is_some_and(|it| {
            it.xz().distance(camera.xz()) <= Lattice::reach(&surfaces.description)
        });
        if self.task.is_none() && !is_near {
            let center = *self.center.insert(camera.round().with_y(0.0));
            let surfaces = surfaces.clone();
            self.task =
                Some(AsyncComputeTaskPool::get().spawn(async move { meshes(&surfaces, center) }));
        }
        self.task.is_none()
    }

    fn replace(&mut self, world: &mut World, site: Site, meshes: Meshes) {
        for old in self.entities.drain(..) {
            // The game may have despawned it.
            let _ = world.try_despawn(old);
        }
        let materials = self.materials.get_or_insert_with(|| {
            [(1.0, 0.1), (0.35, 0.5)].map(|(perceptual_roughness, reflectance)| {
                world.add_asset(StandardMaterial { perceptual_roughness, reflectance, ..default() })
            })
        });
        for (mesh, bounds, is_water) in meshes {
            let drawn = (
                Mesh3d(world.add_asset(mesh)),
                MeshMaterial3d(materials[usize::from(is_water)].clone()),
                NotShadowCaster,
            );
            let place = site.at(self.center.unwrap_or_default(), Transform::IDENTITY);
            self.entities
                .push(world.spawn((Name::new("Ground"), drawn, bounds, NoAutoAabb, place)).id());
        }
    }
}

fn meshes(Surfaces { description, models }: &Surfaces, center: DVec3) -> Meshes {
    let Ok(lattice) = Lattice::to_horizon(center, description) else { return Vec::new() };
    let ground = Ground::new(description);
    let plain = description.surfaces.iter().zip(models.iter()).filter(|(_, model)| model.is_none());
    let meshes = plain.filter_map(|(surface, _)| {
        let mesh = convert(ground.mesh(surface, &lattice, center)?);
        let bounds = mesh.compute_aabb()?;
        Some((mesh, bounds, is_water(surface)))
    });
    meshes.collect()
}

fn convert(mesh: GroundMesh) -> Mesh {
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::RENDER_WORLD)
        .with_inserted_attribute(
            Mesh::ATTRIBUTE_POSITION,
            mesh.positions.iter().map(|it| it.to_array()).collect::<Vec<_>>(),
        )
        .with_inserted_attribute(
            Mesh::ATTRIBUTE_NORMAL,
            mesh.normals.iter().map(|it| it.to_array()).collect::<Vec<_>>(),
        )
        .with_inserted_attribute(
            Mesh::ATTRIBUTE_COLOR,
            mesh.colors.iter().map(|it| it.to_array()).collect::<Vec<_>>(),
        )
        .with_inserted_indices(Indices::U32(mesh.indices))
}
