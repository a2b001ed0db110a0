//! Models as the scene's nodes.

use spinney_scene::{Content, MeshInstance, Node, NodeId, Transform, Warning, WarningKind};

use crate::inherit::{self, InheritMode, Scales};
use crate::models::Model;
use crate::space::Space;
use crate::{Imported, user_properties};

pub(crate) fn add(
    models: &[Model<'_>],
    instances: Vec<Option<MeshInstance>>,
    space: &Space,
    output: &mut Imported,
) {
    let mut is_divided_out = vec![false; models.len()];
    for model in models.iter().filter(|model| model.inherit != InheritMode::Usual) {
        if let Some(parent) = model.parent {
            is_divided_out[parent] = true;
        }
    }

    let mut added: Vec<(NodeId, Scales)> = Vec::with_capacity(models.len());
    for (index, (model, instance)) in models.iter().zip(instances).enumerate() {
        let name = model.object.name().to_string();
        let mut local = model.pose.local();
        if !local.is_finite() {
            let message = "its transform is infinite or NaN, and was reset";
            output.warnings.push(Warning::new(WarningKind::Repaired, message).at_node(&name));
            local = Transform::IDENTITY;
        }
        if is_divided_out[index] {
            local.scale = inherit::invertible(local.scale);
        }
        let (mut parent, above) = match model.parent {
            Some(parent) => (Some(added[parent].0), added[parent].1),
            None => (None, Scales::ROOT),
        };
        let (helper, own) = above.place(model.inherit, local, above.needs_helper(model.inherit));
        if let Some(transform) = helper {
            let mut helper = Node::new(format!("{name}.unscaled"));
            (helper.transform, helper.helper) = (space.transform(transform, false), true);
            parent = Some(output.scene.add_node(parent, helper));
        }

        let mut node = Node::new(name);
        node.transform = space.transform(own, parent.is_none());
        node.visible = model.properties.number("Visibility") != Some(0.0);
        node.properties = user_properties::read(&model.properties);
        node.content = instance.map_or(Content::Empty, Content::Mesh);
        added.push((output.scene.add_node(parent, node), above.below(model.inherit, local.scale)));
    }
}
