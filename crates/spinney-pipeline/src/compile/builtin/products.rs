use std::collections::HashMap;

use serde::Serialize;
use spinney_gltf::{Glb, value_to_json};
use spinney_scene::NodeId;
use spinney_udp::{Effect, game_properties};

use super::VERSION;
use crate::compile::builder::{BuilderError, Context, SceneBuilder};
use crate::compile::model::Model;
use crate::compile::physics;
use crate::compile::stage::Stage;
use crate::project::settings::MeshesTable;
use crate::{Diagnostic, Manifest, Product};
use parking_lot::Mutex;
use spinney_prefab::{Bounds, Component, Custom, Entity, Prefab, ProductKind, Socket};

/// Gives entities the components that the manifest calls for, and writes the four products.
pub(crate) struct DefaultProducts {
    /// Taken when they are written, so that no file is in memory twice.
    files: Mutex<Vec<(ProductKind, Glb)>>,
    has_physics: bool,
    bounds: Option<Bounds>,
    components: HashMap<NodeId, Vec<Component>>,
}

impl DefaultProducts {
    pub(crate) fn new(
        context: &Context<'_>,
        stage: &Stage<'_>,
        settings: MeshesTable,
    ) -> Result<Self, Diagnostic> {
        let (bounds, (model, meshes)) = {
            let mut model = Model::new(stage)?;
            if stage.conventions.godot {
                model.escape_godot_suffixes();
            }
            if settings.compress {
                model.compress();
            }
            (model.extent.to_bounds(), model.export()?)
        };
        let (physics, colliders) = physics::export(context, stage)?;
        for warning in physics.iter().chain([&model]).flat_map(Glb::warnings) {
            context.report(warning.clone().into());
        }
        let others = stage.manifest.rules.iter().filter_map(|rule| {
            let component = match &rule.effect {
                Effect::Socket(name) => {
                    let mut socket = Socket::default();
                    socket.name.clone_from(name);
                    Component::Socket(socket)
                }
                Effect::Component(name) => Component::Custom(Custom::new(name)),
                _ => return None,
            };
            Some((stage.node(&rule.node), component))
        });
        let mut components = HashMap::<NodeId, Vec<Component>>::new();
        for (node, component) in meshes.into_iter().chain(colliders).chain(others) {
            components.entry(node).or_default().push(component);
        }
        let has_physics = physics.is_some();
        let mut files = vec![(ProductKind::Model, model)];
        files.extend(physics.map(|glb| (ProductKind::Physics, glb)));
        Ok(Self { files: Mutex::new(files), has_physics, bounds, components })
    }

    /// A prefab that names these files, and has no entities yet.
    pub(crate) fn empty_prefab(&self, context: &Context<'_>) -> Prefab {
        let name = context.source.file_name();
        let mut prefab = Prefab::new(context.source(), ProductKind::Model.of(name));
        prefab.bounds = self.bounds;
        prefab.physics = self.has_physics.then(|| ProductKind::Physics.of(name));
        prefab
    }
}

impl SceneBuilder for DefaultProducts {
    fn name(&self) -> &str {
        "default products"
    }

    fn version(&self) -> String {
        VERSION.into()
    }

    fn update_prefab_entity(
        &self,
        context: &Context<'_>,
        node: NodeId,
        entity: &mut Entity,
    ) -> Result<(), BuilderError> {
        let properties = game_properties(context.scene(), node);
        entity
            .properties
            .extend(properties.iter().map(|(key, it)| (key.to_owned(), value_to_json(it))));
        entity.components.extend(self.components.get(&node).into_iter().flatten().cloned());
        Ok(())
    }

    fn prepare_for_export(
        &self,
        context: &Context<'_>,
        manifest: &Manifest,
        prefab: &Prefab,
        products: &mut Vec<Product>,
    ) -> Result<(), BuilderError> {
        let mut add = |kind: ProductKind, bytes| {
            products.push(Product::new(kind.of(context.source()), bytes))
        };
        for (kind, glb) in self.files.lock().drain(..) {
            add(kind, glb.into_bytes());
        }
        add(ProductKind::Manifest, to_json(manifest)?);
        add(ProductKind::Prefab, to_json(prefab)?);
        Ok(())
    }
}

fn to_json(value: &impl Serialize) -> serde_json::Result<Vec<u8>> {
    let mut bytes = spinney_gltf::without_home_folders(serde_json::to_vec_pretty(value)?);
    bytes.push(b'\n');
    Ok(bytes)
}
