//! The capsule around a plant's stem.

use std::collections::{HashMap, HashSet};

use glam::DVec3;
use spinney_mesh::{Fit, Solid, fit_trunk};
use spinney_scene::{AlphaMode, NodeId};
use spinney_udp::Shape;

use super::COLLIDERS;
use crate::Diagnostic;
use crate::compile::stage::Stage;

/// A node that starts this share of the source's height above its foot is a crown, if another
/// node has a trunk too.
const CROWN_CLEARANCE: f64 = 0.1;

/// A capsule, and the place in the prefab that it is measured from.
pub(super) type Trunk = (DVec3, Result<Fit, spinney_mesh::Error>);

/// By node. A rule for a whole source marks each root, so those that hold no stem are left out:
/// the coarser levels, the leaves and the crown.
pub(super) fn fit_all(stage: &Stage<'_>) -> Result<HashMap<NodeId, Trunk>, Diagnostic> {
    let marked = stage.manifest.colliders.iter().filter(|it| it.shape == Shape::Trunk);
    let finest = stage.manifest.mesh_groups.iter().flat_map(|group| &group.levels[0].meshes);
    let finest: HashSet<NodeId> = finest.map(|member| stage.node(&member.node)).collect();
    let (mut stems, mut cards) = (Vec::new(), Vec::new());
    for top in marked.map(|collider| stage.node(&collider.node)) {
        let [solid, cut_out] = triangles(stage, top, &finest)?;
        stems.extend((!solid.is_empty()).then_some((top, solid)));
        cards.extend((!cut_out.is_empty()).then_some((top, cut_out)));
    }
    // Bark and leaves may share one cut-out atlas.
    let plants = if stems.is_empty() { cards } else { stems };

    let heights =
        || plants.iter().flat_map(|(_, triangles)| triangles.as_flattened()).map(|it| it.y);
    let foot = heights().fold(f64::INFINITY, f64::min);
    let clear = foot + CROWN_CLEARANCE * (heights().fold(foot, f64::max) - foot);
    let boxes: Vec<(DVec3, DVec3)> = plants.iter().map(|(_, it)| bounds(it)).collect();
    let mut trunks = HashMap::new();
    for ((top, triangles), &(least, most)) in plants.iter().zip(&boxes) {
        stage.budget.claim(COLLIDERS, boxes.len())?;
        let stands_below = |&(low, high): &(DVec3, DVec3)| {
            let middle = low.midpoint(high).with_y(least.y);
            low.y < clear && middle.cmpge(least).all() && middle.cmple(most).all()
        };
        if least.y <= clear || !boxes.iter().any(stands_below) {
            let near = triangles.iter().map(|it| it.map(|corner| (corner - least).as_vec3()));
            trunks.insert(*top, (least, fit_trunk(&Solid::weld(near))));
        }
    }
    Ok(trunks)
}

/// What is drawn at and below `top`, in the prefab's space: without, and with, a cut-out material.
fn triangles(
    stage: &Stage<'_>,
    top: NodeId,
    finest: &HashSet<NodeId>,
) -> Result<[Vec<[DVec3; 3]>; 2], Diagnostic> {
    let (scene, mut found) = (&stage.scene, [Vec::new(), Vec::new()]);
    for node in scene.subtree(top).filter(|node| finest.contains(node)) {
        let (Some(instance), Some(pose)) = (scene[node].mesh(), scene.rest_pose(node)) else {
            continue;
        };
        for primitive in &scene[instance.mesh].primitives {
            stage.budget.claim(COLLIDERS, 256 * primitive.triangles().len())?;
            let material = instance.material(primitive.material_slot).map(|id| &scene[id]);
            let is_cut_out = material.is_some_and(|it| it.alpha_mode != AlphaMode::Opaque);
            let positions = pose.positions(primitive.vertices());
            let corners =
                primitive.triangles().iter().map(|it| it.map(|at| positions[at as usize]));
            found[usize::from(is_cut_out)]
                .extend(corners.filter(|it| it.iter().all(|at| at.is_finite())));
        }
    }
    Ok(found)
}

fn bounds(triangles: &[[DVec3; 3]]) -> (DVec3, DVec3) {
    let corners = || triangles.as_flattened().iter().copied();
    (corners().fold(DVec3::INFINITY, DVec3::min), corners().fold(DVec3::NEG_INFINITY, DVec3::max))
}
