//! Ties each skinned mesh to the nodes of its bones, once those nodes exist.

use glam::DAffine3;
use spinney_scene::{Content, Joint, Node, Scene, Skin, Transform};

use crate::Error;
use crate::cost::{Meter, STEP_BYTES};
use crate::deform::Binding;
use crate::nodes::Placed;
use crate::space::Space;

/// The bones of one geometry.
#[derive(Debug, Clone)]
pub(crate) struct Rig {
    pub(crate) bindings: Vec<Binding>,
    /// Whether some vertices follow the mesh's own node, through one more joint.
    pub(crate) has_spare_joint: bool,
}

/// `rigs` and `placed` have an entry for each model.
pub(crate) fn attach(
    rigs: &[Option<Rig>],
    placed: &[Placed],
    space: &Space,
    meter: &Meter,
    scene: &mut Scene,
) -> Result<(), Error> {
    for (rig, place) in rigs.iter().zip(placed) {
        let (Some(rig), Some(instance)) = (rig, scene[place.node].mesh()) else { continue };
        // A bone whose cluster has no matrix is placed by a walk up from it and from the mesh.
        for binding in rig.bindings.iter().filter(|binding| binding.bone_from_node.is_none()) {
            let depths =
                [placed[binding.bone].node, place.node].map(|id| scene.ancestors(id).count());
            meter.claim(depths[0] + depths[1], 2 * STEP_BYTES)?;
        }
        // The joints alone place a skinned mesh, so its offset has to be part of each.
        let node_from_mesh = instance.offset.to_affine();
        let joint = |binding: &Binding| {
            let node = placed[binding.bone].node;
            let bone_from_node = binding
                .bone_from_node
                .map(|matrix| space.local_matrix(matrix))
                .unwrap_or_else(|| {
                    let world_from_bone =
                        binding.world_from_bone.map(|matrix| space.world_matrix(matrix));
                    world_from_bone.unwrap_or_else(|| scene.world_from_local(node)).inverse()
                        * scene.world_from_local(place.node)
                });
            let joint_from_mesh = Some(bone_from_node * node_from_mesh).filter(DAffine3::is_finite);
            Joint { node, joint_from_mesh: joint_from_mesh.unwrap_or(node_from_mesh) }
        };
        let mut skin = Skin::default();
        skin.name.clone_from(&scene[place.node].name);
        skin.joints = rig.bindings.iter().map(joint).collect();
        if rig.has_spare_joint {
            // The mesh's node may itself be a bone, and no node can be two joints.
            let mut spare = Node::new(format!("{}.unweighted", skin.name));
            spare.helper = true;
            skin.joints.push(Joint {
                node: scene.add_node(Some(place.node), spare),
                joint_from_mesh: node_from_mesh,
            });
        }
        let skin = scene.add_skin(skin);
        if let Content::Mesh(instance) = &mut scene[place.node].content {
            (instance.skin, instance.offset) = (Some(skin), Transform::IDENTITY);
        }
    }
    Ok(())
}
