//! What is drawn: the hierarchy, with each group's levels gathered under its node.

use std::collections::{HashMap, HashSet};
use std::iter::once;

use glam::DAffine3;
use spinney_gltf::{Export, Generator, Glb};
use spinney_prefab::{Bounds, Component, Lod};
use spinney_scene::{Content, Node, NodeId, Scene, Track};
use spinney_udp::{LevelKind, MeshGroup};

use crate::Diagnostic;
use crate::compile::bounds::{Extent, Extents};
use crate::compile::budget::{ITEM, SourceBudget, channel_bytes};
use crate::compile::levels::switching::{self, Kept};
use crate::compile::stage::{NodeComponents, Stage, has_authored_levels};
use crate::compile::{godot_names, materials, placement, quantize};

#[derive(Debug)]
pub(crate) struct Model<'a> {
    scene: Scene,
    parts: Vec<Part<'a>>,
    /// The copies of each animated node, which need its channels.
    followers: HashMap<NodeId, Vec<NodeId>>,
    /// The nodes that now hold each source node's mesh, or a level made from it.
    holders: HashMap<NodeId, Vec<NodeId>>,
    /// By the top node of each generated level.
    errors_meters: HashMap<NodeId, f64>,
    /// Of all parts, in the space of the prefab.
    pub(crate) extent: Extent,
    /// If the file is to be compressed.
    rotation_error_radians: Option<f32>,
}

#[derive(Debug)]
struct Part<'a> {
    anchor: NodeId,
    /// Each with its top node.
    levels: Vec<(Kept<'a>, NodeId)>,
    bounds: Option<Bounds>,
}

impl<'a> Model<'a> {
    pub(crate) fn new(stage: &Stage<'a>) -> Result<Self, Diagnostic> {
        Self::with_levels(stage, usize::MAX)
    }

    fn with_levels(stage: &Stage<'a>, most: usize) -> Result<Self, Diagnostic> {
        let mut scene = stage.scene.clone();
        let lasting = stage.lasting_nodes(std::iter::empty());
        for node in stage.scene.nodes() {
            if lasting.contains(&node) {
                if matches!(scene[node].content, Content::Mesh(_) | Content::LodGroup(_)) {
                    scene[node].content = Content::Empty;
                }
            } else if scene.contains(node) {
                scene.remove_node(node);
            }
        }
        let (followers, holders, errors_meters) = Default::default();
        let mut model = Self {
            scene,
            parts: Vec::new(),
            followers,
            holders,
            errors_meters,
            extent: Extent::EMPTY,
            rotation_error_radians: None,
        };
        let mut extents = Extents::default();
        for group in &stage.manifest.mesh_groups {
            let mut levels = Vec::new();
            let anchor = stage.node(&group.node);
            let finest = || group.levels[0].meshes.iter().map(|member| stage.node(&member.node));
            let whole = extents.of(&stage.scene, finest(), DAffine3::IDENTITY);
            let own =
                extents.of(&stage.scene, finest(), stage.scene.world_from_local(anchor).inverse());
            model.extent = model.extent.and(whole);
            for kept in switching::kept(stage, group, whole.diagonal()).into_iter().take(most) {
                levels.push((kept, model.add_level(stage, group, kept)?));
            }
            model.parts.push(Part { anchor, levels, bounds: own.to_bounds() });
        }
        model.move_channels(&stage.budget)?;
        Ok(model)
    }

    /// The scene that a viewer shows at rest: no coarser level, and no hidden mesh.
    pub(crate) fn lod0(stage: &Stage<'a>) -> Result<Scene, Diagnostic> {
        Ok(without_hidden_meshes(Self::with_levels(stage, 1)?.scene))
    }

    /// Keeps Godot from adding bodies of its own to those of the physics file.
    pub(crate) fn escape_godot_suffixes(&mut self) {
        godot_names::escape(&mut self.scene, &godot_names::BODY_SUFFIXES);
    }

    /// Rounds the meshes and clips for a compressed file, and fits the bounds to the result.
    pub(crate) fn compress(&mut self) {
        self.rotation_error_radians = Some(quantize::quantize(&mut self.scene));
        let (scene, mut extents) = (&self.scene, Extents::default());
        self.extent = Extent::EMPTY;
        for part in &mut self.parts {
            let finest = || scene.subtree(part.levels[0].1);
            let own = extents.of(scene, finest(), scene.world_from_local(part.anchor).inverse());
            self.extent = self.extent.and(extents.of(scene, finest(), DAffine3::IDENTITY));
            part.bounds = own.to_bounds();
        }
    }

    /// The file, and the component that each group's node gets.
    pub(crate) fn export(&self) -> Result<(Glb, NodeComponents), Diagnostic> {
        let mut export = Export::new(&self.scene).generator(Generator::Build);
        for part in &self.parts {
            let (coverages, tops): (Vec<f64>, Vec<NodeId>) =
                part.levels.iter().map(|(kept, top)| (kept.screen_coverage, top)).unzip();
            export = export.levels(tops[0], &tops[1..], &coverages);
        }
        if let Some(error_radians) = self.rotation_error_radians {
            export = export.compressed(error_radians);
        }
        let glb = export.to_glb().map_err(|it| Diagnostic::error(it.to_string()))?;

        let component = |part: &Part<'_>| {
            let mut mesh = spinney_prefab::Mesh::default();
            mesh.bounds = part.bounds;
            mesh.lods =
                part.levels.iter().map(|&(kept, top)| self.describe(kept, top, &glb)).collect();
            (part.anchor, Component::Mesh(mesh))
        };
        let components = self.parts.iter().map(component).collect();
        Ok((glb, components))
    }

    fn describe(&self, kept: Kept<'_>, top: NodeId, glb: &Glb) -> Lod {
        let scene = &self.scene;
        let instances = scene.subtree(top).filter_map(|node| scene[node].mesh());
        let slots = scene.subtree(top).flat_map(|node| materials::slots(scene, node));
        let mut lod = Lod::default();
        lod.level = kept.number;
        lod.impostor = matches!(kept.level.kind, LevelKind::Impostor(_));
        lod.node = glb.node_index(top).expect("every node is written");
        lod.screen_coverage = kept.screen_coverage;
        lod.triangles = instances.map(|instance| scene[instance.mesh].triangle_count()).sum();
        lod.error_meters = self.errors_meters.get(&top).map(|&error| error as f32);
        lod.materials =
            slots.map(|slot| Some(materials::resolved_path(&scene[slot?])?.to_owned())).collect();
        lod
    }

    fn add_level(
        &mut self,
        stage: &Stage<'_>,
        group: &MeshGroup,
        Kept { level, number, .. }: Kept<'_>,
    ) -> Result<NodeId, Diagnostic> {
        let (source, anchor) = (&stage.scene, stage.node(&group.node));
        if let Some(cards) = stage.impostor(level) {
            let mut node = Node::new(format!("{}.impostor", group.name));
            node.content = Content::Mesh(cards.clone());
            return Ok(self.scene.add_node(Some(anchor), node));
        }
        let members: Vec<NodeId> =
            level.meshes.iter().map(|member| stage.node(&member.node)).collect();
        let upward = |member: NodeId| {
            once(member).chain(source.ancestors(member)).take_while(move |&node| node != anchor)
        };
        let is_shown = |member: NodeId| upward(member).all(|node| source[node].visible);
        // Artists hide the levels that they are not working on, and Maya does so for them.
        let unhide = has_authored_levels(group) && !members.iter().copied().any(is_shown);

        let container = (members.len() > 1).then(|| {
            self.scene.add_node(Some(anchor), Node::new(format!("{}.lod{number}", group.name)))
        });
        let mut top = container;
        for member in members {
            let generated = stage.generated.get(&(member, level.level));
            let name = match generated {
                Some(_) => format!("{}.lod{number}", source[member].name),
                None => source[member].name.clone(),
            };
            let mut holder = container.unwrap_or(anchor);
            let links = placement::links(source, anchor, member, &stage.animated);
            let slots = materials::slots(source, member).into_iter().flatten();
            let paths = slots.filter_map(|it| materials::resolved_path(&source[it])).map(str::len);
            let bytes = (ITEM + name.len()) * links.len() + 2 * paths.sum::<usize>();
            stage.budget.claim("instances and their levels", bytes)?;
            // A clip can show only what is hidden on the node that follows its channel.
            let followed: HashSet<NodeId> = links.iter().filter_map(|link| link.follows).collect();
            let is_rest_shown =
                upward(member).all(|it| source[it].visible || followed.contains(&it));
            for link in &links {
                let mut node = Node::new(format!("{name}.place"));
                node.transform = link.transform;
                node.visible =
                    unhide || link.follows.map_or(is_rest_shown, |it| source[it].visible);
                holder = self.scene.add_node(Some(holder), node);
                top.get_or_insert(holder);
                if let Some(animated) = link.follows {
                    self.followers.entry(animated).or_default().push(holder);
                }
            }
            let name_is_taken = generated.is_none() && self.scene.contains(member);
            let node = &mut self.scene[holder];
            node.name = if name_is_taken { format!("{name}.mesh") } else { name };
            node.content = source[member].content.clone();
            if let (Some(generated), Content::Mesh(instance)) = (generated, &mut node.content) {
                instance.mesh = generated.mesh;
                let worst = self.errors_meters.entry(top.unwrap_or(holder)).or_default();
                *worst = worst.max(generated.error_meters);
            }
            self.holders.entry(member).or_default().push(holder);
        }
        Ok(top.expect("a checked manifest has no empty level"))
    }

    fn move_channels(&mut self, budget: &SourceBudget) -> Result<(), Diagnostic> {
        for mut clip in std::mem::take(&mut self.scene.animations) {
            for channel in std::mem::take(&mut clip.channels) {
                let from = channel.node;
                let targets: Vec<NodeId> = if matches!(channel.track, Track::MorphWeights(_)) {
                    self.holders.get(&from).cloned().unwrap_or_default()
                } else {
                    let followers = self.followers.get(&from).into_iter().flatten().copied();
                    followers.chain(self.scene.contains(from).then_some(from)).collect()
                };
                let copies = targets.len().saturating_sub(1);
                budget.claim("animated levels", channel_bytes(&channel).saturating_mul(copies))?;
                clip.channels.extend(targets.into_iter().map(|node| {
                    let mut copy = channel.clone();
                    copy.node = node;
                    copy
                }));
            }
            self.scene.animations.push(clip);
        }
        Ok(())
    }
}

/// Also drops the channels of nodes that have been removed.
pub(crate) fn without_hidden_meshes(mut scene: Scene) -> Scene {
    let hidden = scene.nodes().filter(|&node| !scene[node].visible);
    for node in hidden.flat_map(|node| scene.subtree(node)).collect::<Vec<_>>() {
        scene[node].content = Content::Empty;
    }
    let mut clips = std::mem::take(&mut scene.animations);
    clips.iter_mut().for_each(|clip| clip.channels.retain(|channel| scene.contains(channel.node)));
    scene.animations = clips;
    scene
}

#[cfg(test)]
mod tests {
    use glam::{DVec3, Vec3};
    use proptest::prelude::*;
    use spinney_scene::{
        Animation, Channel, Interpolation, Mesh, MeshInstance, PropertyMap, Value,
    };

    use super::*;

    fn add_mesh(scene: &mut Scene, parent: Option<NodeId>, name: &str) -> NodeId {
        let mut node = Node::new(name);
        node.content = Content::Mesh(MeshInstance::new(scene.add_mesh(Mesh::default())));
        scene.add_node(parent, node)
    }

    fn model<'a>(scene: &Scene, manifest: &'a crate::Manifest) -> Model<'a> {
        let budget = SourceBudget::new(&Default::default(), 0);
        let mut stage = Stage::new(scene, manifest, budget).unwrap();
        crate::compile::levels::generate(&mut stage, scene, &Default::default()).unwrap();
        Model::new(&stage).unwrap()
    }

    fn finest(scene: &Scene) -> Scene {
        let manifest = spinney_udp::evaluate(scene, &Default::default()).manifest;
        let budget = SourceBudget::new(&Default::default(), 0);
        Model::lod0(&Stage::new(scene, &manifest, budget).unwrap()).unwrap()
    }

    fn mesh_origin(scene: &Scene) -> DVec3 {
        let holder = scene.nodes().find(|&node| scene[node].mesh().is_some()).unwrap();
        scene.world_from_local(holder).translation
    }

    #[test]
    fn coordinates_apply_as_origin_scale_rotation_translation() {
        let mut scene = Scene::default();
        let (prop, pivot) =
            (add_mesh(&mut scene, None, "prop"), scene.add_node(None, Node::new("pivot")));
        scene[pivot].transform.translation = DVec3::NEG_Y;
        scene[prop].properties = PropertyMap::from_iter([
            ("o3de.default.coordinate.origin", "pivot".into()),
            ("o3de.default.coordinate.scale", Value::F64(2.0)),
            ("o3de.default.coordinate.rotation", "90 90 0".into()),
            ("o3de.default.coordinate.translation", "0, 0, 5".into()),
        ]);
        assert!(mesh_origin(&finest(&scene)).abs_diff_eq(DVec3::new(2.0, 0.0, 5.0), 1e-9));
    }

    #[test]
    fn a_clip_follows_its_mesh_and_leaves_the_coordinates_alone() {
        let mut scene = Scene::default();
        let door = scene.add_node(None, Node::new("door"));
        let leaf = add_mesh(&mut scene, Some(door), "door_lod0");
        scene[leaf].properties =
            PropertyMap::from_iter([("o3de.default.coordinate.translation", "1 0 0".into())]);
        let mut clip = Animation::default();
        let track = Track::Translation(vec![Vec3::Y]);
        clip.channels.push(Channel::new(leaf, Interpolation::Step, vec![0.0], track));
        scene.animations.push(clip);

        let mut model = finest(&scene);
        let animated = model.animations[0].channels[0].node;
        model[animated].transform.translation = DVec3::Y;
        assert_eq!(mesh_origin(&model), DVec3::new(1.0, 1.0, 0.0));
    }

    #[test]
    fn a_hidden_mesh_is_drawn_only_if_it_is_one_of_several_levels() {
        let mut scene = Scene::default();
        for name in ["wall_lod0", "wall_lod1", "guide"] {
            let node = add_mesh(&mut scene, None, name);
            scene[node].visible = false;
        }
        let model = finest(&scene);
        let drawn = model.nodes().filter(|&node| model[node].mesh().is_some());
        assert_eq!(
            drawn.map(|node| model.path(node)).collect::<Vec<_>>(),
            ["wall_lod0/wall_lod0.mesh"]
        );
    }

    #[test]
    fn generated_levels_share_meshes_follow_morph_clips_and_stay_hidden() {
        let (mut scene, mut clip) = (Scene::default(), Animation::default());
        let mut vertices = spinney_scene::Vertices::default();
        vertices.positions =
            (0..10).map(|at| Vec3::new((at / 2) as f32, (at % 2) as f32, 0.0)).collect();
        let strip = (0..4).flat_map(|cell| [0, 2, 1, 1, 2, 3].map(|at| 2 * cell + at)).collect();
        let strip =
            spinney_scene::Primitive::new(spinney_scene::Topology::Triangles, vertices, strip);
        let mesh = scene.add_mesh(Mesh::default().with_primitives(vec![strip.unwrap()]));
        for (name, z) in [("left", -1.0), ("right", 1.0)] {
            let mut node = Node::new(name);
            node.transform.translation.z = z;
            (node.content, node.visible) = (Content::Mesh(MeshInstance::new(mesh)), false);
            let (node, track) = (scene.add_node(None, node), Track::MorphWeights(vec![1.0]));
            clip.channels.push(Channel::new(node, Interpolation::Step, vec![0.0], track));
        }
        scene.animations.push(clip);
        let mut manifest = spinney_udp::evaluate(&scene, &Default::default()).manifest;
        for group in &mut manifest.mesh_groups {
            let mut level = spinney_udp::Level::new(1, 0.0, group.levels[0].meshes.clone());
            level.kind = spinney_udp::LevelKind::Simplified(spinney_udp::Simplify::new(
                0.5,
                0.1,
                spinney_udp::Cause::Default,
            ));
            group.levels.push(level);
        }

        let model = model(&scene, &manifest).scene;
        let channels = model.animations[0].channels.iter();
        let meshes: Vec<_> = channels.map(|it| model[it.node].mesh().unwrap().mesh).collect();
        assert!(meshes[..2] == meshes[2..] && meshes[0] != meshes[1], "{meshes:?}");
        assert!(model.roots().all(|root| !model[root].visible));
    }

    proptest! {
        #![proptest_config(spinney_strategies::seeded(128))]
        #[test]
        fn every_mesh_is_drawn_once_and_in_place(
            mut scene in spinney_strategies::scene(),
            names in prop::collection::vec("[ab](_lod[0-2])?", 12),
        ) {
            for (node, name) in scene.nodes().collect::<Vec<_>>().into_iter().zip(names) {
                scene[node].name = name;
            }
            let manifest = spinney_udp::evaluate(&scene, &Default::default()).manifest;
            let model = model(&scene, &manifest);
            prop_assert_eq!(model.scene.world_triangles().len(), scene.world_triangles().len());
            for node in scene.nodes().filter(|&node| scene[node].mesh().is_some()) {
                let placed = model.scene.world_from_local(model.holders[&node][0]);
                prop_assert!(placed.abs_diff_eq(scene.world_from_local(node), 1e-6));
            }
        }
    }
}
