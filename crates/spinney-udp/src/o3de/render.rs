//! Mesh groups and their rules.

use std::collections::{BTreeMap, HashMap};
use std::iter::{once, successors};

use spinney_scene::NodeId;

use super::Reader;
use super::format::{AdvancedRule, Choice, Group, GroupRule, LodRule, RenderFields};
use crate::{
    Effect, Level, LevelKind, Member, MeshGroup, Rule, Simplify, Tangents, VertexColors, thresholds,
};

const MAX_LODS: usize = 5;
const DEFAULT_GENERATED_LEVELS: usize = 3;

impl Reader<'_> {
    pub(super) fn mesh_group(&mut self, group: &Group<RenderFields>) {
        let label = &group.label;
        let lod = group.rules.iter().find_map(|(_, rule)| match rule {
            GroupRule::Lod(rule) => Some(rule),
            _ => None,
        });
        let by_level = self.assign_levels(group, lod);
        let meshes: Vec<NodeId> = by_level.values().flatten().copied().collect();
        let Some(&first) = meshes.first() else {
            return self.warn(label, "it has no mesh to draw, and is left out");
        };

        let member = |&node: &NodeId| Member::new(self.refer(node), self.cause.clone());
        let mut levels: Vec<Level> = (by_level.iter())
            .map(|(&level, nodes)| Level::new(level, 0.0, nodes.iter().map(member).collect()))
            .collect();
        if let Some(rule) = lod.filter(|rule| rule.is_auto_lod_generation_enabled) {
            self.generate_levels(label, rule, &mut levels);
        }
        for next in 1..levels.len() {
            levels[next - 1].screen_coverage = thresholds::halving(levels[next].level);
        }
        let anchor = self.common_node(&meshes).unwrap_or(first);
        let name = if group.name.is_empty() { &self.scene[anchor].name } else { &group.name };
        self.manifest.mesh_groups.push(MeshGroup::new(name, self.refer(anchor), levels));

        for (class, rule) in &group.rules {
            match rule {
                GroupRule::Tangents(rule) => {
                    let from_source = matches!(rule.tangent_space, Some(Choice(0)));
                    let mode = if from_source { Tangents::Source } else { Tangents::Mikkt };
                    self.affect(&meshes, &Effect::Tangents(mode));
                }
                GroupRule::Advanced(rule) => self.advanced_rule(label, rule, &meshes),
                GroupRule::Lod(_) | GroupRule::Coordinates(_) => {}
                GroupRule::Other => self.unsupported(label, class),
            }
        }
        self.place(group, &meshes);
    }

    /// A mesh is in one level: the first of the rule that lists it, or else the finest that takes it.
    fn assign_levels(
        &mut self,
        group: &Group<RenderFields>,
        lod: Option<&LodRule>,
    ) -> BTreeMap<u8, Vec<NodeId>> {
        let label = &group.label;
        let coarser = lod.map_or(&[][..], |rule| &rule.node_selection_list);
        if coarser.len() > MAX_LODS {
            self.unsupported(label, &format!("a level past {MAX_LODS}"));
        }
        let selections = once(&group.fields.node_selection_list).chain(coarser).take(1 + MAX_LODS);
        let mut chosen = HashMap::<NodeId, (u8, bool)>::new();
        let mut ticked = Vec::new();
        for (level, selection) in (0..).zip(selections) {
            for mesh in self.select(label, selection) {
                let earlier = chosen.get(&mesh.node).copied();
                if level == 0 {
                    ticked.push(mesh.node);
                }
                if let (Some((finer @ 1.., true)), true) = (earlier, mesh.is_listed) {
                    let path = self.graph.path(mesh.node);
                    let twice = format!("{path:?} is in level {finer}, so not also in {level}");
                    self.warn(label, &twice);
                } else if earlier.is_none() || mesh.is_listed {
                    chosen.insert(mesh.node, (level, mesh.is_listed));
                }
            }
        }
        // A rule that lists every mesh must not leave the group without a finest level.
        if chosen.values().all(|&(level, _)| level > 0) {
            let finest = ticked.iter().map(|node| chosen[node].0).min();
            ticked.retain(|node| Some(chosen[node].0) == finest);
            chosen.extend(ticked.into_iter().map(|node| (node, (0, true))));
        }
        let mut by_level = BTreeMap::<u8, Vec<NodeId>>::new();
        for node in self.scene.nodes() {
            let Some(&(level, _)) = chosen.get(&node) else { continue };
            if self.drawn.insert(node) {
                by_level.entry(level).or_default().push(node);
            } else {
                let path = self.graph.path(node);
                self.warn(label, &format!("{path:?} is drawn by an earlier group, so not by this"));
            }
        }
        by_level
    }

    fn generate_levels(&mut self, label: &str, rule: &LodRule, levels: &mut Vec<Level>) {
        let settings = &rule.auto_lod_generation_settings;
        let step = settings.index_threshold.unwrap_or(0.5);
        let max_error = settings.target_error.unwrap_or(0.1);
        if levels.len() > 1 {
            return self.warn(label, "it has levels already, so none is generated");
        }
        if !((1e-6..1.0).contains(&step) && (0.0..=1.0).contains(&max_error)) {
            let values = format!("IndexThreshold {step} and TargetError {max_error}");
            return self.warn(label, &format!("no level is generated: {values} must be under 1"));
        }
        let count = match rule.node_selection_list.len() {
            0 => DEFAULT_GENERATED_LEVELS,
            entries => entries.min(MAX_LODS),
        };
        let ratios = successors(Some(step), |ratio| Some(ratio * step)).take(count);
        for (level, ratio) in (levels[0].level + 1..).zip(ratios) {
            let kind = LevelKind::Simplified(Simplify::new(ratio, max_error, self.cause.clone()));
            levels.push(Level { level, kind, ..levels[0].clone() });
        }
    }

    fn advanced_rule(&mut self, label: &str, rule: &AdvancedRule, meshes: &[NodeId]) {
        if rule.use_custom_normals == Some(false) {
            self.unsupported(label, "turning off useCustomNormals");
        }
        let scene = self.scene;
        let instances = meshes.iter().filter_map(|&node| scene[node].mesh());
        let mut primitives = instances.flat_map(|instance| &scene[instance.mesh].primitives);
        match rule.vertex_color_stream_name.as_deref() {
            None | Some("") => {}
            Some("Disabled") => self.affect(meshes, &Effect::VertexColors(VertexColors::None)),
            Some(name) if primitives.any(|it| it.vertices().color_sets.len() > 1) => {
                self.unsupported(label, &format!("choosing the color stream {name:?}"));
            }
            Some(_) => {}
        }
    }

    fn affect(&mut self, meshes: &[NodeId], effect: &Effect) {
        for &node in meshes {
            let rule = Rule::new(self.refer(node), effect.clone(), self.cause.clone());
            self.manifest.rules.push(rule);
        }
    }

    /// The lowest of the artist's nodes that is, or is above, every one of the meshes.
    fn common_node(&self, meshes: &[NodeId]) -> Option<NodeId> {
        let upward = |node| once(node).chain(self.scene.ancestors(node));
        // What is above the first and the last is above all between them.
        let place = |node: &NodeId| self.graph.index(*node);
        let first = meshes.iter().copied().min_by_key(place)?;
        let last = meshes.iter().copied().max_by_key(place)?;
        upward(last).find(|top| !self.scene[*top].helper && place(top) <= place(&first))
    }
}
