//! Applies a manifest's rules to a copy of the scene, from which every product is then cut.

mod skins;

use std::collections::{HashMap, HashSet};
use std::num::NonZeroUsize;

use glam::{DAffine3, DQuat, DVec3, EulerRot};
use spinney_scene::{Content, Mesh, MeshId, MeshInstance, Node, NodeId, Scene, Track, Transform};
use spinney_udp::{
    Conventions, Coordinates, Effect, Level, LevelKind, Manifest, MeshGroup, NodeRef,
    game_properties,
};

use crate::Diagnostic;
use crate::compile::budget::{SourceBudget, mesh_bytes};
use crate::compile::vertices::Treatment;

/// What each level of each instance keeps of a primitive.
const SLOT_BYTES: usize = 64;

/// Components, each with the node whose entity gets it.
pub(crate) type NodeComponents = Vec<(NodeId, spinney_prefab::Component)>;

/// What one mesh node draws at one generated level.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Generated {
    pub(crate) mesh: MeshId,
    pub(crate) error_meters: f64,
    /// The error apart from foliage, if the mesh is known to have some.
    pub(crate) solid_error_meters: Option<f64>,
}

/// A scene with its rules applied. The ids of the source's scene hold here too.
#[derive(Debug)]
pub(crate) struct Stage<'a> {
    pub(crate) scene: Scene,
    pub(crate) manifest: &'a Manifest,
    pub(crate) conventions: Conventions,
    /// The nodes whose transform or visibility some clip changes.
    pub(crate) animated: HashSet<NodeId>,
    /// By mesh node and level.
    pub(crate) generated: HashMap<(NodeId, u8), Generated>,
    /// By the first mesh node of their part.
    pub(crate) impostors: HashMap<NodeId, MeshInstance>,
    pub(crate) warnings: Vec<Diagnostic>,
    pub(crate) budget: SourceBudget,
    source_nodes: Vec<NodeId>,
}

impl<'a> Stage<'a> {
    /// The manifest must have passed its check against `source`.
    pub(crate) fn new(
        source: &Scene,
        manifest: &'a Manifest,
        budget: SourceBudget,
    ) -> Result<Self, Diagnostic> {
        let channels = source.animations.iter().flat_map(|clip| &clip.channels);
        let moving = channels.filter(|channel| !matches!(channel.track, Track::MorphWeights(_)));
        let mut stage = Self {
            scene: source.clone(),
            manifest,
            conventions: Conventions::default(),
            animated: moving.map(|channel| channel.node).collect(),
            generated: HashMap::new(),
            impostors: HashMap::new(),
            warnings: Vec::new(),
            budget,
            source_nodes: source.nodes().collect(),
        };
        let levels = manifest.mesh_groups.iter().flat_map(|group| &group.levels);
        for member in levels.flat_map(|level| &level.meshes) {
            let instance = source[stage.node(&member.node)].mesh();
            let slots = instance.map_or(0, |it| source[it.mesh].primitives.len());
            stage.budget.claim("instances", SLOT_BYTES * slots)?;
        }
        let mut moved = HashSet::new();
        for rule in &manifest.rules {
            if let Effect::Coordinates(coordinates) = &rule.effect {
                stage.move_node(source, stage.node(&rule.node), coordinates);
                moved.insert(stage.node(&rule.node));
            }
        }
        stage.move_skins(source, &moved)?;
        // A part may hang on its own finest level, which must not hide the other levels with it.
        for group in manifest.mesh_groups.iter().filter(|group| has_authored_levels(group)) {
            if group.levels[0].meshes.iter().any(|member| member.node == group.node) {
                let anchor = stage.node(&group.node);
                stage.scene[anchor].visible = true;
            }
        }
        stage.remove_omitted();
        Ok(stage)
    }

    pub(crate) fn node(&self, reference: &NodeRef) -> NodeId {
        self.source_nodes[reference.index]
    }

    /// What a level draws, if it is an impostor and has been baked.
    pub(crate) fn impostor(&self, level: &Level) -> Option<&MeshInstance> {
        let is_impostor = matches!(level.kind, LevelKind::Impostor(_));
        self.impostors.get(&self.node(&level.meshes.first()?.node)).filter(|_| is_impostor)
    }

    /// The mesh nodes of every authored level. Generated levels use the same ones.
    pub(crate) fn drawn(&self) -> Vec<NodeId> {
        let levels = self.manifest.mesh_groups.iter().flat_map(|group| &group.levels);
        let authored = levels.filter(|level| level.is_authored());
        authored.flat_map(|level| &level.meshes).map(|member| self.node(&member.node)).collect()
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
        lasting.extend(joints(scene, scene.nodes()));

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

    /// An omitted skeleton stays if a drawn mesh or a collider is skinned to it.
    fn remove_omitted(&mut self) {
        if self.manifest.omitted.is_empty() {
            return;
        }
        let colliders = self.manifest.colliders.iter().map(|collider| self.node(&collider.node));
        let joints = joints(&self.scene, self.drawn().into_iter().chain(colliders));
        for omitted in &self.manifest.omitted {
            let top = self.node(&omitted.node);
            if self.scene.contains(top) && self.scene.subtree(top).all(|it| !joints.contains(&it)) {
                self.scene.remove_node(top);
            }
        }
        let mut clips = std::mem::take(&mut self.scene.animations);
        for clip in &mut clips {
            clip.channels.retain(|channel| self.scene.contains(channel.node));
        }
        self.scene.animations = clips;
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

        let moved =
            Transform { scale: DVec3::splat(coordinates.scale), ..Transform::from_affine(&moved) };
        self.apply_move(top, &source[node].name, moved);
    }

    /// Moves a node within its parent. The scale of `moved` is even.
    fn apply_move(&mut self, top: NodeId, name: &str, moved: Transform) {
        if self.animated.contains(&top) {
            // A clip would overwrite the node's own transform.
            let mut helper = Node::new(format!("{name}.coordinates"));
            (helper.helper, helper.transform) = (true, moved);
            let helper = self.scene.add_node(self.scene.parent(top), helper);
            self.scene.set_parent(top, Some(helper));
        } else {
            // Part by part, so that a mirrored node keeps the axis of its mirror.
            let own = &mut self.scene[top].transform;
            own.translation = moved.to_affine().transform_point3(own.translation);
            own.rotation = moved.rotation * own.rotation;
            own.scale *= moved.scale.x;
        }
    }

    pub(crate) fn treat_vertices(
        &mut self,
        max_influences: Option<NonZeroUsize>,
    ) -> Result<(), Diagnostic> {
        let colors =
            self.effects(|it| if let Effect::VertexColors(mode) = it { Some(*mode) } else { None });
        let tangents =
            self.effects(|it| if let Effect::Tangents(mode) = it { Some(*mode) } else { None });
        let drawn = self.drawn();
        let normal_maps = self.normal_maps(&drawn);
        // Nodes that share a mesh and its treatment go on sharing.
        let mut variants = HashMap::new();
        let mut users = HashMap::<MeshId, usize>::new();
        for instance in self.scene.nodes().filter_map(|node| self.scene[node].mesh()) {
            *users.entry(instance.mesh).or_default() += 1;
        }
        for node in drawn {
            let Some(original) = self.scene[node].mesh().map(|instance| instance.mesh) else {
                continue;
            };
            let (colors, tangents) = (colors.get(&node).copied(), tangents.get(&node).copied());
            let treatment = Treatment { colors, tangents, max_influences };
            if !variants.contains_key(&(original, treatment)) {
                self.budget.claim("meshes", mesh_bytes(&self.scene[original]))?;
            }
            let variant = *variants.entry((original, treatment)).or_insert_with(|| {
                let normal_map = |slot: usize| normal_maps.get(&(original, slot)).copied();
                let (mesh, warnings) = treatment.apply(&self.scene[original], normal_map);
                let warn = |text| Diagnostic::warning(text).at_node(&self.scene[node].name);
                self.warnings.extend(warnings.into_iter().map(warn));
                self.scene.add_mesh(mesh)
            });
            if let Content::Mesh(instance) = &mut self.scene[node].content {
                instance.mesh = variant;
            }
            // Once no node has the untreated mesh, its memory is freed.
            let users = users.get_mut(&original).expect("every drawn mesh was counted");
            *users -= 1;
            if *users == 0 {
                self.scene.replace_mesh(original, Mesh::default());
            }
        }
        Ok(())
    }

    /// The UV set of the normal map that any of `nodes` puts on a mesh's material slot.
    fn normal_maps(&self, nodes: &[NodeId]) -> HashMap<(MeshId, usize), usize> {
        let instances = nodes.iter().filter_map(|&node| self.scene[node].mesh());
        let maps = instances.flat_map(|instance| {
            let variants = instance.variants.iter().map(|it| (it.slot, Some(it.material)));
            // The default material comes last, so that its UV set wins.
            variants.chain(instance.materials.iter().copied().enumerate()).filter_map(
                |(slot, material)| {
                    Some(((instance.mesh, slot), self.scene[material?].tangent_uv_set()?))
                },
            )
        });
        maps.collect()
    }
}

/// The joints that move any of these nodes' meshes.
fn joints(scene: &Scene, nodes: impl Iterator<Item = NodeId>) -> HashSet<NodeId> {
    let skins: HashSet<_> = nodes.filter_map(|node| scene[node].mesh()?.skin).collect();
    skins.into_iter().flat_map(|skin| &scene[skin].joints).map(|joint| joint.node).collect()
}

/// Whether the artist made several levels, and so may have hidden some to work on the others.
pub(crate) fn has_authored_levels(group: &MeshGroup) -> bool {
    group.levels.iter().filter(|level| level.is_authored()).count() > 1
}
