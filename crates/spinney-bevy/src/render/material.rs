//! The game's own materials, and the one that places and sways plants.

use std::collections::HashMap;

use bevy::asset::embedded_asset;
use bevy::mesh::{MeshVertexAttribute, MeshVertexBufferLayoutRef, VertexFormat};
use bevy::pbr::{
    ExtendedMaterial, MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline,
};
use bevy::prelude::*;
use bevy::render::render_resource::{
    AsBindGroup, RenderPipelineDescriptor, SpecializedMeshPipelineError,
};
use bevy::render::storage::ShaderBuffer;
use bevy::shader::ShaderRef;

use crate::EngineMaterial;

const SHADER: &str = "embedded://spinney_bevy/render/plants.wgsl";
/// Which copy of the model a vertex is in, and how many meters a wind of 1 moves it.
pub(super) const COPY_AND_SWAY: MeshVertexAttribute =
    MeshVertexAttribute::new("Spinney_CopyAndSway", 0x5917_7E75_0002, VertexFormat::Float32x2);
const COPY_AND_SWAY_LOCATION: u32 = 8;

pub(super) type PlantMaterial = ExtendedMaterial<StandardMaterial, Placing>;

/// The game's materials, by their [path](EngineMaterial). They take the place of the models' own,
/// in prefabs and plants alike.
#[derive(Resource, Clone, Debug, Default, Deref, DerefMut)]
pub struct EngineMaterials(pub HashMap<String, Handle<StandardMaterial>>);

/// Sways the plants whose vertex colors are data. Red is the weight.
#[derive(Resource, Clone, Copy, Debug, PartialEq)]
pub struct Wind {
    /// How far a gust bends a plant's top in X and Z, as a share of its height.
    pub bend: Vec2,
    /// Gusts in a second.
    pub frequency: f32,
}

#[derive(Asset, AsBindGroup, TypePath, Clone, Debug)]
pub(super) struct Placing {
    #[storage(100, read_only)]
    plants: Handle<ShaderBuffer>,
    #[uniform(101)]
    wind: Vec4,
}

impl Default for Wind {
    fn default() -> Self {
        Self { bend: Vec2::new(0.04, 0.015), frequency: 0.3 }
    }
}

impl Placing {
    pub(super) fn new(plants: Handle<ShaderBuffer>, wind: &Wind) -> Self {
        Self { plants, wind: wind.bend.extend(wind.frequency).extend(0.0) }
    }
}

impl MaterialExtension for Placing {
    fn vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn prepass_vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn deferred_vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn specialize(
        _: &MaterialExtensionPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        layout: &MeshVertexBufferLayoutRef,
        _: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let own =
            layout.0.get_layout(&[COPY_AND_SWAY.at_shader_location(COPY_AND_SWAY_LOCATION)])?;
        descriptor.vertex.buffers[0].attributes.extend(own.attributes);
        // The shader's preprocessor has no `or`.
        let defs = &mut descriptor.vertex.shader_defs;
        if !defs.contains(&"PREPASS_PIPELINE".into())
            || defs.contains(&"NORMAL_PREPASS_OR_DEFERRED_PREPASS".into())
        {
            defs.push("PLANT_NORMALS".into());
        }
        Ok(())
    }
}

pub(super) fn add_to(app: &mut App) {
    embedded_asset!(app, "plants.wgsl");
    app.add_plugins(MaterialPlugin::<PlantMaterial>::default())
        .add_observer(replace_new)
        .add_systems(
            Update,
            (
                blow.run_if(resource_changed::<Wind>),
                replace_all.run_if(resource_changed::<EngineMaterials>),
            ),
        );
}

fn blow(wind: Res<Wind>, mut materials: ResMut<Assets<PlantMaterial>>) {
    for (_, material) in materials.iter_mut() {
        material.extension = Placing::new(material.extension.plants.clone(), &wind);
    }
}

type Meshes<'w, 's, 'a> =
    Query<'w, 's, (&'a EngineMaterial, &'a mut MeshMaterial3d<StandardMaterial>)>;

fn replace_new(
    added: On<Insert, EngineMaterial>,
    own: Res<EngineMaterials>,
    mut meshes: Meshes<'_, '_, '_>,
) {
    if let Ok((path, mut material)) = meshes.get_mut(added.entity)
        && let Some(handle) = own.get(&path.0)
    {
        material.0 = handle.clone();
    }
}

fn replace_all(own: Res<EngineMaterials>, mut meshes: Meshes<'_, '_, '_>) {
    for (path, mut material) in &mut meshes {
        if let Some(handle) = own.get(&path.0) {
            material.0 = handle.clone();
        }
    }
}
