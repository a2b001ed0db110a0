use std::collections::HashMap;

use serde::Serialize;
use spinney_gltf::{Glb, value_to_json};
use spinney_scene::NodeId;
use spinney_udp::{Effect, game_properties};

use super::{MANIFEST_ENDING, MODEL_ENDING, PHYSICS_ENDING, PREFAB_ENDING, VERSION};
use crate::model::Model;
use crate::prefab::{Component, Custom, Entity, Prefab, Socket};
use crate::stage::Stage;
use crate::{BuilderError, Context, Diagnostic, Manifest, Product, SceneBuilder, physics};

/// Gives entities the components that the manifest calls for, and writes the four products.
pub(crate) struct DefaultProducts {
    model: Glb,
    physics: Option<Glb>,
    components: HashMap<NodeId, Vec<Component>>,
}

impl DefaultProducts {
    pub(crate) fn new(context: &Context<'_>, stage: &Stage<'_>) -> Result<Self, Diagnostic> {
        let (model, meshes) = Model::new(stage)?.export()?;
        let (physics, colliders) = physics::export(context, stage)?;
        for warning in physics.iter().chain([&model]).flat_map(Glb::warnings) {
            context.report(warning.clone().into());
        }
        let others = stage.manifest.rules.iter().filter_map(|rule| {
            let component = match &rule.effect {
                Effect::Socket(name) => Component::Socket(Socket { name: name.clone() }),
                Effect::Component(name) => Component::Custom(Custom::new(name)),
                _ => return None,
            };
            Some((stage.node(&rule.node), component))
        });
        let mut components = HashMap::<NodeId, Vec<Component>>::new();
        for (node, component) in meshes.into_iter().chain(colliders).chain(others) {
            components.entry(node).or_default().push(component);
        }
        Ok(Self { model, physics, components })
    }

    /// A prefab that names these files, and has no entities yet.
    pub(crate) fn empty_prefab(&self, context: &Context<'_>) -> Prefab {
        let file = |ending: &str| format!("{}.{ending}", context.source.file_name());
        Prefab {
            version: Prefab::VERSION,
            source: context.source().to_owned(),
            model: file(MODEL_ENDING),
            physics: self.physics.as_ref().map(|_| file(PHYSICS_ENDING)),
            entities: Vec::new(),
        }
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
        let product =
            |ending: &str, bytes| Product::new(format!("{}.{ending}", context.source()), bytes);
        products.push(product(MODEL_ENDING, self.model.to_bytes()));
        products.extend(self.physics.as_ref().map(|glb| product(PHYSICS_ENDING, glb.to_bytes())));
        products.push(product(MANIFEST_ENDING, to_json(manifest)?));
        products.push(product(PREFAB_ENDING, to_json(prefab)?));
        Ok(())
    }
}

fn to_json(value: &impl Serialize) -> serde_json::Result<Vec<u8>> {
    let mut bytes = spinney_gltf::without_home_folders(serde_json::to_vec_pretty(value)?);
    bytes.push(b'\n');
    Ok(bytes)
}
