//! Reads a manifest node by node.

use std::collections::HashMap;

use serde::Serialize;
use spinney_scene::{Content, NodeId, Scene};
use spinney_udp::{Cause, Collider, Coordinates, Effect, Level, LevelKind, Manifest, NodeRef};

/// What becomes of one node.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct NodeReport {
    /// Its name.
    pub name: String,
    /// How many nodes are above it.
    pub depth: usize,
    /// At least one.
    pub roles: Vec<Role>,
}

/// One thing that a node is, or that is done to it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Role {
    /// For people to read.
    pub description: String,
    /// The properties, names and rules that gave it.
    pub causes: Vec<Cause>,
}

pub(super) fn describe(scene: &Scene, manifest: &Manifest) -> Vec<NodeReport> {
    let nodes: Vec<NodeId> = scene.nodes().collect();
    let mut roles = HashMap::<NodeId, Vec<Role>>::new();
    let mut add = |node: NodeId, description: String, causes: &[Cause]| {
        roles.entry(node).or_default().push(Role { description, causes: causes.to_vec() });
    };
    let node = |at: &NodeRef| nodes[at.index];

    for group in &manifest.mesh_groups {
        let name = &group.name;
        let members = || group.levels.iter().flat_map(|level| &level.meshes);
        if members().all(|member| member.node != group.node) {
            add(node(&group.node), format!("draws the part {name:?}"), &[]);
        }
        for level in &group.levels {
            let is_alone = group.levels.len() == 1 && level.level == 0;
            let description = if is_alone { "drawn".into() } else { describe_level(name, level) };
            for member in &level.meshes {
                let causes = match &level.kind {
                    LevelKind::Simplified(simplify) => &simplify.causes,
                    LevelKind::Impostor(impostor) => &impostor.causes,
                    _ => std::slice::from_ref(&member.cause),
                };
                add(node(&member.node), description.clone(), causes);
            }
        }
    }
    for collider in &manifest.colliders {
        add(node(&collider.node), describe_collider(collider), &collider.causes);
    }
    for rule in &manifest.rules {
        add(node(&rule.node), describe_effect(&rule.effect), &rule.causes);
    }
    for top in &manifest.omitted {
        for below in scene.subtree(node(&top.node)) {
            add(below, "left out".into(), std::slice::from_ref(&top.cause));
        }
    }

    let mut depths = HashMap::new();
    let report = |&node: &NodeId| {
        let depth = scene.parent(node).map_or(0, |parent| depths[&parent] + 1);
        depths.insert(node, depth);
        let plain = || vec![Role { description: kind(scene, node).into(), causes: Vec::new() }];
        let roles = roles.remove(&node).unwrap_or_else(plain);
        NodeReport { name: scene[node].name.clone(), depth, roles }
    };
    nodes.iter().map(report).collect()
}

/// What a node is when the manifest says nothing of it.
fn kind(scene: &Scene, node: NodeId) -> &'static str {
    match scene[node].content {
        Content::Mesh(_) => "left out by a scene builder",
        Content::Camera(_) => "camera",
        Content::Light(_) => "light",
        _ if scene[node].helper => "the importer's helper",
        _ => "no mesh",
    }
}

fn describe_level(part: &str, level: &Level) -> String {
    let mut text = format!("level {} of {part:?}", level.level);
    if let LevelKind::Simplified(simplify) = &level.kind {
        text += &format!(", generated to {} of the triangles", percent(simplify.ratio));
    }
    if let LevelKind::Impostor(impostor) = &level.kind {
        text += &format!(", as an impostor of {} pixels", impostor.size);
    }
    if level.screen_coverage > 0.0 && level.screen_coverage < 1.0 {
        text += &format!(", down to {} of the screen", percent(level.screen_coverage));
    }
    text
}

fn describe_collider(collider: &Collider) -> String {
    let mut text = format!("{} collider", word(collider.shape));
    text.extend(collider.name.as_ref().map(|name| format!(" in {name:?}")));
    text.extend(collider.material.as_ref().map(|material| format!(" of {material:?}")));
    text
}

fn describe_effect(effect: &Effect) -> String {
    match effect {
        Effect::Material(path) => format!("material {path}"),
        Effect::Tangents(mode) => format!("tangents: {}", word(mode)),
        Effect::VertexColors(mode) => format!("vertex colors: {}", word(mode)),
        Effect::Coordinates(coordinates) => describe_move(coordinates),
        Effect::Socket(name) => format!("socket {name:?}"),
        Effect::Component(name) => format!("component {name:?}"),
        other => format!("{other:?}"),
    }
}

fn describe_move(coordinates: &Coordinates) -> String {
    let Coordinates { origin, scale, rotation_degrees: turn, translation_meters: shift, .. } =
        coordinates;
    let steps = [
        origin.as_ref().map(|origin| format!("origin at {:?}", origin.path)),
        (*scale != 1.0).then(|| format!("scaled by {scale}")),
        (*turn != [0.0; 3]).then(|| format!("turned by {turn:?} degrees")),
        (*shift != [0.0; 3]).then(|| format!("moved by {shift:?} meters")),
    ];
    let steps: Vec<String> = steps.into_iter().flatten().collect();
    if steps.is_empty() { "left in place".into() } else { steps.join(", ") }
}

fn word(variant: impl std::fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

fn percent(fraction: f64) -> String {
    format!("{}%", (fraction * 1e4).round() / 1e2)
}
