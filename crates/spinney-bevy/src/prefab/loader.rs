//! Loads a prefab with its model and its physics file.

use std::sync::atomic::{AtomicU64, Ordering};

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext};
use bevy::gltf::extensions::GltfExtensionHandlers;
use bevy::gltf::{DefaultGltfImageSampler, GltfLoader, GltfLoaderSettings, GltfPlugin};
use bevy::image::CompressedImageFormatSupport;
use bevy::math::Affine3A;
use bevy::mesh::{MeshVertexAttribute, VertexFormat};
use bevy::prelude::*;
use spinney_prefab::Component as Aspect;

use super::glb::Glb;
use super::{Prefab, physics, transform_of};

/// Vertex colors that are data. Bevy drops an attribute that it has not been told of.
pub(crate) const WIND_WEIGHTS: MeshVertexAttribute =
    MeshVertexAttribute::new("Spinney_Data", 0x5917_7E75_0001, VertexFormat::Float32x4);

#[derive(TypePath)]
pub(crate) struct PrefabLoader {
    gltf: GltfLoader,
    has_materials: bool,
    loads: AtomicU64,
}

impl PrefabLoader {
    pub(crate) const EXTENSIONS: &[&str] = &["prefab.json"];

    /// With the settings of the game's own glTF loader, but for its turning of models.
    pub(crate) fn new(app: &App) -> Self {
        let [plugin] = app.get_added_plugins::<GltfPlugin>()[..] else {
            panic!("SpinneyPlugin needs Bevy's GltfPlugin; add DefaultPlugins first");
        };
        let (world, mut attributes) = (app.world(), plugin.custom_vertex_attributes.clone());
        attributes.entry("COLOR_0".into()).or_insert(WIND_WEIGHTS);
        let gltf = GltfLoader {
            supported_compressed_formats: world
                .get_resource::<CompressedImageFormatSupport>()
                .map(|it| it.0)
                .unwrap_or_default(),
            custom_vertex_attributes: attributes,
            default_sampler: world.resource::<DefaultGltfImageSampler>().get_internal(),
            default_convert_coordinates: default(),
            extensions: world.resource::<GltfExtensionHandlers>().0.clone(),
            default_skinned_mesh_bounds_policy: plugin.skinned_mesh_bounds_policy,
        };
        Self { gltf, has_materials: crate::render::has_materials(world), loads: AtomicU64::new(0) }
    }

    async fn model(
        &self,
        data: &spinney_prefab::Prefab,
        context: &mut LoadContext<'_>,
    ) -> Result<(Gltf, Vec<super::glb::Node>)> {
        let bytes = read_beside(&data.model, context).await?;
        let mut glb = Glb::parse(&bytes)?;
        let nodes = glb.gather_nodes(&data.source)?;
        let meshes = data.entities.iter().flat_map(|it| &it.components).filter_map(|it| match it {
            Aspect::Mesh(mesh) => Some(mesh),
            _ => None,
        });
        if let Some(lod) = meshes.flat_map(|it| &it.lods).find(|lod| lod.node >= nodes.len() - 1) {
            return Err(
                format!("it has no node {}, so it is not of the prefab's build", lod.node).into()
            );
        }
        if !self.has_materials {
            glb.drop_materials();
        }
        // A camera that an artist left in the model would take over the screen.
        let settings = GltfLoaderSettings { load_cameras: false, ..default() };
        Ok((
            GltfLoader::load_gltf(&self.gltf, &glb.into_bytes()?, context, &settings).await?,
            nodes,
        ))
    }
}

impl AssetLoader for PrefabLoader {
    type Asset = Prefab;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> Result<Prefab> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let data = spinney_prefab::Prefab::parse(&bytes)?;
        let mut prefab_from_entities: Vec<Affine3A> = Vec::new();
        for entity in &data.entities {
            let parent = entity.parent.map_or(Affine3A::IDENTITY, |it| prefab_from_entities[it]);
            prefab_from_entities.push(parent * transform_of(entity).compute_affine());
        }

        let mut colliders = Vec::new();
        if let Some(name) = &data.physics {
            let read = read_beside(name, context).await;
            colliders = read
                .and_then(|bytes| physics::colliders(&data, &prefab_from_entities, &bytes))
                .map_err(in_file(name))?;
        }
        let (model, nodes) = self.model(&data, context).await.map_err(in_file(&data.model))?;
        let (graph, indices) = AnimationGraph::from_clips(model.named_animations.values().cloned());
        Ok(Prefab {
            clips: model.named_animations.keys().map(ToString::to_string).zip(indices).collect(),
            graph: context.add_labeled_asset("AnimationGraph", graph),
            scene: model.scenes[0].clone(),
            model: context.add_labeled_asset("Model", model),
            revision: self.loads.fetch_add(1, Ordering::Relaxed),
            data,
            nodes,
            prefab_from_entities,
            colliders,
        })
    }

    fn extensions(&self) -> &[&str] {
        Self::EXTENSIONS
    }
}

/// A change to the file then reloads the prefab.
async fn read_beside(name: &str, context: &mut LoadContext<'_>) -> Result<Vec<u8>> {
    // The name is not parsed as an asset path, in which `#` would start a label.
    let own = context.path();
    let path = bevy::asset::AssetPath::from_path_buf(own.path().with_file_name(name))
        .with_source(own.source().clone_owned());
    Ok(context.read_asset_bytes(path).await?)
}

fn in_file(name: &str) -> impl Fn(BevyError) -> BevyError {
    // A `BevyError` ends with a backtrace, which says nothing about the file.
    move |cause| format!("{name}: {}", cause.to_string().lines().next().unwrap_or_default()).into()
}
