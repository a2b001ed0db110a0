//! Applies a manifest's rules to a copy of the scene, from which every product is then cut.

use std::collections::{HashMap, HashSet};

use glam::{DAffine3, DQuat, DVec3, EulerRot};
use spinney_scene::{ColorUse, Content, Mesh, Node, NodeId, Primitive, Scene, Track, Transform};
use spinney_udp::{
    Coordinates, Effect, Manifest, NodeRef, Tangents, VertexColors, game_properties,
};

use crate::{Diagnostic, prefab};

/// Components, each with the node whose entity gets it.
pub(crate) type NodeComponents = Vec<(NodeId, prefab::Component)>;

/// A scene with its rules applied. The ids of the source's scene hold here too.
#[derive(Debug)]
pub(crate) struct Stage<'a> {
    pub(crate) scene: Scene,
    pub(crate) manifest: &'a Manifest,
    /// The nodes whose transform or visibility some clip changes.
    pub(crate) animated: HashSet<NodeId>,
    pub(crate) warnings: Vec<Diagnostic>,
    source_nodes: Vec<NodeId>,
}

impl<'a> Stage<'a> {
    /// The manifest must have passed its check against `source`.
    pub(crate) fn new(source: &Scene, manifest: &'a Manifest) -> Self {
        let channels = source.animations.iter().flat_map(|clip| &clip.channels);
        let moving = channels.filter(|channel| !matches!(channel.track, Track::MorphWeights(_)));
        let mut stage = Self {
            scene: source.clone(),
            manifest,
            animated: moving.map(|channel| channel.node).collect(),
            warnings: Vec::new(),
            source_nodes: source.nodes().collect(),
        };
        for rule in &manifest.rules {
            if let Effect::Coordinates(coordinates) = &rule.effect {
                stage.move_node(source, stage.node(&rule.node), coordinates);
            }
        }
        // A part may hang on its own finest level, which must not hide the other levels with it.
        for group in manifest.mesh_groups.iter().filter(|group| group.levels.len() > 1) {
            if group.levels[0].meshes.iter().any(|member| member.node == group.node) {
                let anchor = stage.node(&group.node);
                stage.scene[anchor].visible = true;
            }
        }
        stage.treat_vertices();
        stage
    }

    pub(crate) fn node(&self, reference: &NodeRef) -> NodeId {
        self.source_nodes[reference.index]
    }

    /// The mesh nodes of every level of every group.
    pub(crate) fn drawn(&self) -> Vec<NodeId> {
        let levels = self.manifest.mesh_groups.iter().flat_map(|group| &group.levels);
        levels.flat_map(|level| &level.meshes).map(|member| self.node(&member.node)).collect()
    }

    /// For each node, the last of its effects that `pick` takes.
    pub(crate) fn effects<T>(&self, pick: impl Fn(&'a Effect) -> Option<T>) -> HashMap<NodeId, T> {
        let rules = self.manifest.rules.iter();
        rules.filter_map(|rule| Some((self.node(&rule.node), pick(&rule.effect)?))).collect()
    }

    /// The nodes that the hierarchy keeps once its meshes have gone to their groups: `wanted`,
    /// those that mean something by themselves, and all above these.
    pub(crate) fn lasting_nodes(&self, wanted: impl Iterator<Item = NodeId>) -> HashSet<NodeId> {
        let scene = &self.scene;
        let mut lasting: HashSet<NodeId> = wanted.collect();
        lasting.extend(self.manifest.mesh_groups.iter().map(|group| self.node(&group.node)));
        let marked =
            self.effects(|it| matches!(it, Effect::Socket(_) | Effect::Component(_)).then_some(()));
        lasting.extend(marked.into_keys());
        let skins = scene.nodes().filter_map(|node| scene[node].mesh()?.skin);
        lasting.extend(skins.flat_map(|skin| &scene[skin].joints).map(|joint| joint.node));

        let nodes: Vec<NodeId> = scene.nodes().collect();
        for &node in nodes.iter().rev() {
            let is_marker = match scene[node].content {
                Content::Mesh(_) => false,
                Content::Empty => scene.children(node).next().is_none(),
                _ => true,
            };
            if lasting.contains(&node) || is_marker || !game_properties(scene, node).is_empty() {
                lasting.insert(node);
                lasting.extend(scene.parent(node));
            }
        }
        lasting
    }

    fn move_node(&mut self, source: &Scene, node: NodeId, coordinates: &Coordinates) {
        // Helpers are part of the node's transform, so the move goes outside them.
        let top = source.ancestors(node).take_while(|&it| source[it].helper).last().unwrap_or(node);
        let [x, y, z] = coordinates.rotation_degrees.map(f64::to_radians);
        let mut moved = DAffine3::from_scale_rotation_translation(
            DVec3::splat(coordinates.scale),
            DQuat::from_euler(EulerRot::ZYX, z, y, x),
            coordinates.translation_meters.into(),
        );
        if let Some(origin) = &coordinates.origin {
            let world_from_parent =
                source.parent(top).map(|parent| source.world_from_local(parent));
            let parent_from_world = world_from_parent.unwrap_or_default().inverse();
            let place = parent_from_world * source.world_from_local(self.node(origin));
            let place = Transform { scale: DVec3::ONE, ..Transform::from_affine(&place) };
            moved *= place.to_affine().inverse();
        }

        let moved = Transform::from_affine(&moved);
        if self.animated.contains(&top) {
            // A clip would overwrite the node's own transform.
            let mut helper = Node::new(format!("{}.coordinates", source[node].name));
            (helper.helper, helper.transform) = (true, moved);
            let helper = self.scene.add_node(self.scene.parent(top), helper);
            self.scene.set_parent(top, Some(helper));
        } else {
            // Part by part, so that a mirrored node keeps the axis of its mirror.
            let own = &mut self.scene[top].transform;
            own.translation = moved.to_affine().transform_point3(own.translation);
            own.rotation = moved.rotation * own.rotation;
            own.scale *= coordinates.scale;
        }
    }

    fn treat_vertices(&mut self) {
        let colors =
            self.effects(|it| if let Effect::VertexColors(mode) = it { Some(*mode) } else { None });
        let tangents =
            self.effects(|it| if let Effect::Tangents(mode) = it { Some(*mode) } else { None });
        // Nodes that share a mesh and its treatment go on sharing.
        let mut variants = HashMap::new();
        for node in self.drawn() {
            let (colors, tangents) = (colors.get(&node).copied(), tangents.get(&node).copied());
            if tangents == Some(Tangents::Mikkt) {
                let message = "`mikkt` tangents cannot be generated; any in the source are kept";
                self.warnings.push(Diagnostic::warning(message).at_node(&self.scene[node].name));
            }
            let Some(original) = self.scene[node].mesh().map(|instance| instance.mesh) else {
                continue;
            };
            if colors.is_none() && tangents != Some(Tangents::None) {
                continue;
            }
            let variant = *variants.entry((original, colors, tangents)).or_insert_with(|| {
                self.scene.add_mesh(treated(self.scene[original].clone(), colors, tangents))
            });
            if let Content::Mesh(instance) = &mut self.scene[node].content {
                instance.mesh = variant;
            }
        }
    }
}

fn treated(mut mesh: Mesh, colors: Option<VertexColors>, tangents: Option<Tangents>) -> Mesh {
    mesh.color_use = match colors {
        Some(VertexColors::Data) => ColorUse::Data,
        Some(VertexColors::Tint) => ColorUse::Tint,
        _ => mesh.color_use,
    };
    let strip = |primitive: Primitive| {
        let (slot, topology) = (primitive.material_slot, primitive.topology());
        let (mut vertices, indices) = primitive.into_parts();
        if colors == Some(VertexColors::None) {
            vertices.color_sets.clear();
        }
        if tangents == Some(Tangents::None) {
            vertices.tangents.clear();
        }
        let mut stripped =
            Primitive::new(topology, vertices, indices).expect("these attributes are optional");
        stripped.material_slot = slot;
        stripped
    };
    mesh.primitives = mesh.primitives.into_iter().map(strip).collect();
    mesh
}
