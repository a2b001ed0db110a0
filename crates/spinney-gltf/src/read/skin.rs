//! Skins.

use std::collections::HashSet;

use glam::{DAffine3, Mat4};
use spinney_scene::{Joint, Node, NodeId, Skin, SkinId};

use super::accessor::Accessor;
use super::{Field, Reader, Result, label};

impl<'a> Reader<'a> {
    /// A skin whose joints are outside the scene has no user in it, and gives `None`.
    pub(super) fn read_skins(&mut self, nodes: &[Option<NodeId>]) -> Result<Vec<Option<SkinId>>> {
        let skins = self.root.list("skins")?.enumerate();
        skins.map(|(index, skin)| self.skin(index, skin, nodes)).collect()
    }

    fn skin(
        &mut self,
        index: usize,
        field: Field<'a>,
        nodes: &[Option<NodeId>],
    ) -> Result<Option<SkinId>> {
        let joints = field.list("joints")?.map(|joint| joint.pick(nodes, "nodes").copied());
        let Some(joints) = joints.collect::<Result<Option<Vec<_>>>>()? else { return Ok(None) };
        let matrices = field.optional("inverseBindMatrices", |reference| {
            let accessor = Accessor::<16>::open(reference, self.buffers)?;
            // glTF allows more matrices than joints.
            let enough = accessor.count.max(joints.len());
            let affine = |numbers| DAffine3::from_mat4(Mat4::from_cols_array(&numbers).as_dmat4());
            accessor.with_count(enough)?.floats(0..joints.len() as u32, affine)
        })?;
        let matrices = matrices.unwrap_or_else(|| vec![DAffine3::IDENTITY; joints.len()]);

        let mut skin = Skin::default();
        skin.name = field.name()?.to_owned();
        let mut seen = HashSet::new();
        for (mut node, joint_from_mesh) in joints.into_iter().zip(matrices) {
            // A child at the same place keeps the joint's number and its own matrix.
            if !seen.insert(node) {
                self.buffers.claim(field, 1, size_of::<Node>() + self.scene[node].name.len())?;
                let stand_in = Node::new(format!("{}.joint", self.scene[node].name));
                node = self.scene.add_node(Some(node), stand_in);
                let skin = label("skin", index, &skin.name);
                self.repaired(format!("{skin}: a joint that is listed twice got a second node"));
            }
            skin.joints.push(Joint { node, joint_from_mesh });
        }
        Ok(Some(self.scene.add_skin(skin)))
    }
}
