//! Expresses where one node is, as seen from another, without losing shear or animation.

use std::collections::HashSet;
use std::iter::once;

use glam::{DAffine3, DVec3};
use spinney_scene::{NodeId, Scene, Transform};

/// How far a matrix may be from its split form, relative to its size, and count as unsheared.
const TOLERANCE: f64 = 1e-9;

/// One of a series of nested transforms.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Link {
    pub(crate) transform: Transform,
    /// The animated node that this link stands for.
    pub(crate) follows: Option<NodeId>,
}

/// The nested transforms, outermost first, that take `anchor`'s space to `node`'s. There is at
/// least one, and more only where shear or animation demands it.
///
/// A node that is not below `anchor` is fixed to it, since levels of detail must move as one.
pub(crate) fn links(
    scene: &Scene,
    anchor: NodeId,
    node: NodeId,
    animated: &HashSet<NodeId>,
) -> Vec<Link> {
    let lineage = |node: NodeId| once(node).chain(scene.ancestors(node));
    let above_node: HashSet<NodeId> = lineage(node).collect();
    let common = lineage(anchor).find(|it| above_node.contains(it));
    let until_common = |node: NodeId| lineage(node).take_while(move |&it| Some(it) != common);

    let downward = until_common(node).map(|it| Link {
        transform: scene[it].transform,
        follows: Some(it).filter(|it| common == Some(anchor) && animated.contains(it)),
    });
    let upward: Vec<Transform> =
        until_common(anchor).flat_map(|it| inverse(&scene[it].transform)).collect();
    let upward = upward.into_iter().rev().map(|transform| Link { transform, follows: None });

    // Innermost first, so that a rotation meets its inverse before an uneven scale can shear it.
    let mut links = Vec::<Link>::new();
    for outer in downward.chain(upward) {
        let still = links.last_mut().filter(|inner| inner.follows.or(outer.follows).is_none());
        match still.and_then(|inner| Some((product(&outer.transform, &inner.transform)?, inner))) {
            Some((both, inner)) => inner.transform = both,
            None => links.push(outer),
        }
    }
    if links.is_empty() {
        links.push(Link { transform: Transform::IDENTITY, follows: None });
    }
    links.reverse();
    links
}

/// The inverse, as an outer and an inner transform. A flat axis is left as it is.
fn inverse(transform: &Transform) -> [Transform; 2] {
    let scale = transform.scale.recip();
    let scale = DVec3::select(scale.is_finite_mask(), scale, DVec3::ONE);
    let rotation = transform.rotation.conjugate();
    let translation = rotation * -transform.translation;
    [
        Transform { scale, ..Transform::IDENTITY },
        Transform { translation, rotation, scale: DVec3::ONE },
    ]
}

/// Both transforms as one, unless that needs shear.
fn product(outer: &Transform, inner: &Transform) -> Option<Transform> {
    let matrix = outer.to_affine() * inner.to_affine();
    if matrix.abs_diff_eq(DAffine3::IDENTITY, TOLERANCE) {
        return Some(Transform::IDENTITY);
    }
    let split = Transform::from_affine(&matrix);
    let tolerance = TOLERANCE * split.scale.abs().max_element();
    split.to_affine().abs_diff_eq(matrix, tolerance).then_some(split)
}
