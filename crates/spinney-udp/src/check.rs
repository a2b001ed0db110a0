use std::collections::HashSet;

use spinney_scene::{NodeId, Scene};

use crate::key::{HULL_VERTICES, HULLS, IMPOSTOR_SIZES};
use crate::{Diagnostic, Effect, Level, LevelKind, Manifest, Member, NodeRef, Shape};

impl Manifest {
    /// The errors that keep this manifest from applying to a scene.
    ///
    /// What [`evaluate`](crate::evaluate) gives has none; an edited or stored manifest may.
    pub fn check(&self, scene: &Scene) -> Vec<Diagnostic> {
        let nodes: Vec<NodeId> = scene.nodes().collect();
        let find = |at: &NodeRef| nodes.get(at.index).filter(|&&id| scene.path(id) == at.path);
        let mut errors = Vec::new();
        let mut require = |holds: bool, at: &NodeRef, fault: &str| {
            if !holds {
                errors.push(Diagnostic::error(format!("the manifest {fault}")).at_node(&at.path));
            }
        };

        let mut others = Vec::new();
        for group in &self.mesh_groups {
            let levels = &group.levels;
            let filled = !levels.is_empty() && levels.iter().all(|level| !level.meshes.is_empty());
            require(filled, &group.node, "has an empty group or level");
            let rising = levels.is_sorted_by(|a, b| a.level < b.level);
            require(rising, &group.node, "does not list the levels once each, finest first");
            let fractions = levels.iter().all(|it| (0.0..=1.0).contains(&it.screen_coverage));
            require(fractions, &group.node, "has a screen coverage outside 0 to 1");
            for (place, level) in levels.iter().enumerate() {
                let derived =
                    level.is_authored() || (place > 0 && members(level).eq(members(&levels[0])));
                require(derived, &group.node, "generates a level from other than the finest one");
                if let LevelKind::Impostor(impostor) = &level.kind {
                    let sound =
                        IMPOSTOR_SIZES.contains(&impostor.size) && place + 1 == levels.len();
                    require(
                        sound,
                        &group.node,
                        "has an impostor that is not last, or not of 32 to 4096 pixels",
                    );
                }
                let LevelKind::Simplified(simplify) = &level.kind else { continue };
                let sound = simplify.ratio > 0.0
                    && simplify.ratio < 1.0
                    && (0.0..=1.0).contains(&simplify.max_error);
                require(sound, &group.node, "has a level whose ratio or error is outside 0 to 1");
            }
            others.push(&group.node);
        }
        for collider in &self.colliders {
            others.extend((collider.shape == Shape::Trunk).then_some(&collider.node));
            let sound = HULL_VERTICES.contains(&collider.max_hull_vertices.into())
                && HULLS.contains(&collider.max_hulls);
            require(sound, &collider.node, "allows under 4 vertices, or not 1 to 1024 hulls");
        }
        for rule in &self.rules {
            others.push(&rule.node);
            if let Effect::Coordinates(it) = &rule.effect {
                if let Some(at) = &it.origin {
                    require(find(at).is_some(), at, "has an origin that the scene does not have");
                }
                let mut numbers = it.rotation_degrees.iter().chain(&it.translation_meters);
                let sound =
                    it.scale > 0.0 && it.scale.is_finite() && numbers.all(|n| n.is_finite());
                require(sound, &rule.node, "has coordinates that are not finite, or no scale");
            }
        }
        let mut omitted = HashSet::new();
        for Member { node: at, .. } in &self.omitted {
            require(find(at).is_some(), at, "omits a node that the scene does not have");
            omitted.extend(find(at).into_iter().flat_map(|&top| scene.subtree(top)));
        }
        let is_kept = |at: &NodeRef| find(at).is_none_or(|id| !omitted.contains(id));
        for at in others {
            require(is_kept(at), at, "both omits and uses this node");
            require(find(at).is_some(), at, "names a node that the scene does not have");
        }

        let levels = self.mesh_groups.iter().flat_map(|group| &group.levels);
        let drawn = levels.filter(|level| level.is_authored()).flat_map(members);
        let mut seen = HashSet::new();
        let colliders = self
            .colliders
            .iter()
            .filter(|it| it.shape != Shape::Trunk)
            .map(|it| (&it.node, it.also_drawn));
        for (at, is_second_role) in drawn.map(|at| (at, false)).chain(colliders) {
            require(is_kept(at), at, "both omits and uses this node");
            let is_mesh = find(at).is_some_and(|&id| scene[id].mesh().is_some());
            require(is_mesh, at, "takes this for a mesh node of the scene, which it is not");
            require(seen.insert((at.index, is_second_role)), at, "lists this mesh twice");
        }
        errors
    }
}

fn members(level: &Level) -> impl Iterator<Item = &NodeRef> {
    level.meshes.iter().map(|member| &member.node)
}
