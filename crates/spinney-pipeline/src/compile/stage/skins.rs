//! Carries a move of a skinned mesh over to its joints, which alone place it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use glam::{DAffine3, DVec3};
use spinney_scene::{Content, Joint, NodeId, Scene, Transform};

use super::{Stage, joints};
use crate::Diagnostic;

const TOLERANCE: f64 = 1e-6;

impl Stage<'_> {
    /// A skeleton moves if all its meshes ask for the same, so that clips keep their pivots.
    /// Otherwise each mesh is bound anew where it is wanted. `moved` are the nodes with coordinates.
    pub(super) fn move_skins(
        &mut self,
        source: &Scene,
        moved: &HashSet<NodeId>,
    ) -> Result<(), Diagnostic> {
        if moved.is_empty() {
            return Ok(());
        }
        let tops = top_joints(source);
        let before: HashMap<_, _> = source.world_transforms().collect();
        let after: HashMap<_, _> = self.scene.world_transforms().collect();
        let world_move = |node: NodeId| after[&node] * before[&node].inverse();

        // By a skeleton's top joint: its meshes, each with the move in the world that it still lacks.
        let mut wishes = BTreeMap::<NodeId, Vec<(NodeId, DAffine3)>>::new();
        for node in source.nodes() {
            let Some(skin) = source[node].mesh().and_then(|it| it.skin) else { continue };
            self.budget.claim("moved skins", size_of_val(source[skin].joints.as_slice()))?;
            let mover = lineage(source, node).find(|it| moved.contains(it));
            let skeletons: BTreeSet<_> =
                source[skin].joints.iter().filter_map(|it| tops.get(&it.node)).collect();
            for &top in skeletons {
                let stayed = mover.is_some_and(|mover| lineage(source, top).all(|it| it != mover));
                let wish = Some(world_move(node) * world_move(top).inverse())
                    .filter(|it| stayed && it.is_finite());
                wishes.entry(top).or_default().push((node, wish.unwrap_or_default()));
            }
        }

        let mut rebound = BTreeMap::<NodeId, HashMap<NodeId, DAffine3>>::new();
        for (top, mut wishes) in wishes {
            let first = wishes[0].1;
            let agree = wishes.iter().all(|(_, wish)| wish.abs_diff_eq(first, TOLERANCE));
            wishes.retain(|(_, wish)| !wish.abs_diff_eq(DAffine3::IDENTITY, TOLERANCE));
            let parent = self.scene.parent(top).map(|it| after[&it]).unwrap_or_default();
            match even(parent.inverse() * first * parent) {
                Some(local) if agree && !wishes.is_empty() => {
                    self.apply_move(top, &source[top].name, local)
                }
                _ => {
                    for (node, wish) in wishes {
                        rebound.entry(node).or_default().insert(top, wish);
                    }
                }
            }
        }
        for (node, wishes) in rebound {
            self.rebind(node, |joint| {
                let world = after.get(&joint.node)?;
                Some(
                    world.inverse()
                        * *wishes.get(tops.get(&joint.node)?)?
                        * *world
                        * joint.joint_from_mesh,
                )
            });
        }
        Ok(())
    }

    /// Gives a mesh a skin of its own, with the bind matrices that `bind` changes.
    fn rebind(&mut self, node: NodeId, bind: impl Fn(&Joint) -> Option<DAffine3>) {
        let Some(skin) = self.scene[node].mesh().and_then(|it| it.skin) else { return };
        let mut skin = self.scene[skin].clone();
        for joint in &mut skin.joints {
            joint.joint_from_mesh =
                bind(joint).filter(DAffine3::is_finite).unwrap_or(joint.joint_from_mesh);
        }
        let skin = self.scene.add_skin(skin);
        if let Content::Mesh(instance) = &mut self.scene[node].content {
            instance.skin = Some(skin);
        }
    }
}

/// For each node in a skeleton, the highest joint at or above it.
fn top_joints(scene: &Scene) -> HashMap<NodeId, NodeId> {
    let joints = joints(scene, scene.nodes());
    let mut tops = HashMap::new();
    for node in scene.nodes() {
        let inherited = scene.parent(node).and_then(|parent| tops.get(&parent).copied());
        tops.extend(inherited.or(joints.contains(&node).then_some(node)).map(|top| (node, top)));
    }
    tops
}

fn lineage(scene: &Scene, node: NodeId) -> impl Iterator<Item = NodeId> {
    std::iter::once(node).chain(scene.ancestors(node))
}

/// The matrix as a transform, if it scales evenly.
fn even(matrix: DAffine3) -> Option<Transform> {
    let mut parts = Transform::from_affine(&matrix);
    parts.scale = DVec3::splat(parts.scale.x);
    parts.to_affine().abs_diff_eq(matrix, TOLERANCE * parts.scale.x).then_some(parts)
}
