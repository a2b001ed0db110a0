//! Models as the scene's nodes.

use spinney_scene::{
    Content, MeshInstance, Node, NodeId, PropertyMap, Transform, Warning, WarningKind,
};

use crate::inherit::{self, InheritMode, Scales};
use crate::models::Model;
use crate::space::Space;
use crate::{Imported, content, user_properties};

/// Where a model ended up.
pub(crate) struct Placed {
    pub(crate) node: NodeId,
    /// The node above it that undoes its parent's scale.
    pub(crate) helper: Option<NodeId>,
    /// What its parent hands down at rest.
    pub(crate) above: Scales,
    /// Whether a child divides its scale out again.
    is_divided_out: bool,
}

impl Placed {
    /// The model's local transform, with a scale that its children can work with.
    pub(crate) fn dividable(&self, local: Transform) -> Transform {
        let scale =
            if self.is_divided_out { inherit::invertible(local.scale) } else { local.scale };
        Transform { scale, ..local }
    }
}

/// `instances` and `is_animated_unevenly` have an entry for each model, and so has the result.
pub(crate) fn add(
    models: &[Model<'_>],
    instances: Vec<Option<MeshInstance>>,
    is_animated_unevenly: &[bool],
    space: &Space,
    output: &mut Imported,
) -> Vec<Placed> {
    let (_, turns_uneven) = inherit::spread(models, is_animated_unevenly);
    let mut is_divided_out = vec![false; models.len()];
    for model in models.iter().filter(|model| model.inherit != InheritMode::Usual) {
        if let Some(parent) = model.parent {
            let may_vanish = model.inherit == InheritMode::Compensated || turns_uneven[parent];
            is_divided_out[parent] |=
                may_vanish || inherit::is_uneven(models[parent].pose.local().scale);
        }
    }

    let mut placed: Vec<Placed> = Vec::with_capacity(models.len());
    let mut handed_down: Vec<Scales> = Vec::with_capacity(models.len());
    for (index, (model, instance)) in models.iter().zip(instances).enumerate() {
        let name = model.object.name().to_string();
        let above = model.parent.map_or(Scales::ROOT, |parent| handed_down[parent]);
        let mut place = Placed {
            node: NodeId::default(),
            helper: None,
            above,
            is_divided_out: is_divided_out[index],
        };
        let local = place.dividable(
            Some(model.pose.local()).filter(Transform::is_finite).unwrap_or_else(|| {
                let message = "its transform is infinite or NaN, and was reset";
                output.warnings.push(Warning::new(WarningKind::Repaired, message).at_node(&name));
                Transform::IDENTITY
            }),
        );
        let has_helper = model.inherit != InheritMode::Usual
            && model.parent.is_some_and(|parent| above.is_uneven() || turns_uneven[parent]);
        let (helper, own) = above.place(model.inherit, local, has_helper);
        let parent = model.parent.map(|parent| placed[parent].node);
        place.helper = helper.map(|transform| {
            let mut helper = Node::new(format!("{name}.unscaled"));
            (helper.transform, helper.helper) = (space.transform(transform, false), true);
            output.scene.add_node(parent, helper)
        });

        let mut node = Node::new(name);
        node.transform = space.transform(own, parent.is_none());
        node.visible = model.is_visible;
        node.properties = properties(model);
        node.content = instance
            .map_or_else(|| content::read(model, space, &mut output.warnings), Content::Mesh);
        place.node = output.scene.add_node(place.helper.or(parent), node);
        placed.push(place);
        handed_down.push(above.below(model.inherit, local.scale));
    }
    placed
}

/// Blender keeps the properties of a light's or a camera's data on the attribute.
fn properties(model: &Model<'_>) -> PropertyMap {
    let of_attribute =
        model.object.sources("NodeAttribute").next().map(|attribute| attribute.properties());
    of_attribute.iter().chain([&model.properties]).flat_map(user_properties::pairs).collect()
}
