use std::collections::{BTreeMap, HashMap};

use spinney_scene::{Content, NodeId, Scene};

use crate::diagnostic::abridged;
use crate::groups::{self, Part};
use crate::key::{self, Key, Setting};
use crate::origins::Origins;
use crate::roles::{self, Roles};
use crate::settings::{Settings, Spellings};
use crate::{
    Cause, Collider, Conventions, Coordinates, Diagnostic, Effect, Impostor, Level, LevelKind,
    Manifest, Member, MeshGroup, NodeRef, Options, Rule, Shape, Simplify, thresholds,
};

const DEFAULT_LOD_RATIO: f64 = 0.5;
const DEFAULT_LOD_ERROR: f64 = 0.05;
const DEFAULT_IMPOSTOR_SIZE: u16 = 256;

/// What the rules make of a scene.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Evaluation {
    /// The result, in which a bad value counts as absent.
    pub manifest: Manifest,
    /// If any is an error, the manifest is not what the artist meant.
    pub diagnostics: Vec<Diagnostic>,
    /// For each user rule, whether it set anything.
    pub matched: Vec<bool>,
}

/// Applies the naming conventions, then the user properties, and then the user's rules.
///
/// For a scene from elsewhere, look at its [`workload`](crate::workload) first.
pub fn evaluate(scene: &Scene, options: &Options) -> Evaluation {
    let Options { conventions, ref rules } = *options;
    let mut result = Evaluation { matched: vec![false; rules.len()], ..Evaluation::default() };
    let mut spellings = Spellings::new();
    let gather = |node| (node, Settings::gather(scene, node, rules, &mut spellings, &mut result));
    let settings: HashMap<NodeId, Settings> = scene.nodes().map(gather).collect();
    let roles = roles::assign(scene, &settings, conventions);
    result.diagnostics.extend(keys_on_materials(scene));

    let indices = scene.nodes().zip(0..).collect();
    let mut writer = Writer {
        scene,
        conventions,
        indices,
        settings: &settings,
        roles: &roles,
        origins: None,
        result,
    };
    for part in groups::gather(scene, &roles.marks, conventions) {
        writer.mesh_group(&part);
    }
    for node in scene.nodes() {
        if roles.is_omitted(node) {
            writer.omission(node);
            continue;
        }
        writer.collider(node);
        writer.coordinates(node);
        writer.single_key_rules(node);
    }
    writer.result
}

fn keys_on_materials(scene: &Scene) -> impl Iterator<Item = Diagnostic> {
    scene.materials().flat_map(|(_, material)| {
        let reserved = material.properties.iter().filter(|(key, _)| key::is_reserved(key));
        reserved.map(|(key, value)| {
            Diagnostic::warning(format!(
                "material {:?}: `{key}` is {value}, but does nothing on a material; move it to the object",
                abridged(&material.name)
            ))
        })
    })
}

struct Writer<'a> {
    scene: &'a Scene,
    conventions: Conventions,
    indices: HashMap<NodeId, usize>,
    settings: &'a HashMap<NodeId, Settings>,
    roles: &'a Roles,
    /// Made when the first is asked for.
    origins: Option<Origins<'a>>,
    result: Evaluation,
}

impl<'a> Writer<'a> {
    /// A key of the node, or else of the nearest node above it that has the key.
    fn inherited(&self, node: NodeId, key: Key) -> Option<&'a (Setting, Cause)> {
        let mut upward = std::iter::once(node).chain(self.scene.ancestors(node));
        upward.find_map(|it| self.settings[&it].get(key))
    }

    fn refer(&self, node: NodeId) -> NodeRef {
        NodeRef { index: self.indices[&node], path: self.scene.path(node) }
    }

    fn report(&mut self, node: NodeId, diagnostic: Diagnostic) {
        self.result.diagnostics.push(diagnostic.at_node(&self.scene[node].name));
    }

    fn mesh_group(&mut self, part: &Part) {
        let mut by_level = BTreeMap::<u8, Vec<Member>>::new();
        for mesh in &part.meshes {
            let member = Member::new(self.refer(mesh.node), mesh.cause.clone());
            by_level.entry(mesh.level).or_default().push(member);
        }
        let numbers: Vec<u8> = by_level.keys().copied().collect();
        if let Some((missing, found)) = (0..=u8::MAX).zip(&numbers).find(|(place, it)| place != *it)
        {
            let name = &part.name;
            let gap = format!(
                "the part {name:?} has level {found} but no level {missing}; add it, or renumber the levels"
            );
            self.report(part.anchor, Diagnostic::warning(gap));
        }

        let mut levels: Vec<Level> =
            by_level.into_iter().map(|(level, meshes)| Level::new(level, 0.0, meshes)).collect();
        if numbers == [0] {
            for (level, simplify) in (1..).zip(self.generated_levels(part)) {
                let kind = LevelKind::Simplified(simplify);
                levels.push(Level { level, kind, ..levels[0].clone() });
            }
        } else if let Some((Setting::Count(1..), cause @ Cause::Property(_))) =
            (part.meshes.iter().map(|mesh| mesh.node).chain([part.anchor]))
                .find_map(|node| self.settings[&node].get(Key::LodGenerate))
        {
            let idle = format!("{cause} is on a part that has levels already; delete it or them");
            self.report(part.anchor, Diagnostic::warning(idle));
        }
        if let (Some(impostor), Some(level)) =
            (self.impostor(part), levels[levels.len() - 1].level.checked_add(1))
        {
            levels.push(Level { level, kind: LevelKind::Impostor(impostor), ..levels[0].clone() });
        }
        let (switch_to, mut ceiling) =
            (thresholds::of(self.scene, part, self.conventions), 1.0_f64);
        for next in 1..levels.len() {
            // A generated level takes over by its error, which only the build can measure.
            let level = levels[next].level;
            let usual = if levels[next].is_authored() { thresholds::halving(level) } else { 1.0 };
            ceiling = ceiling.min(switch_to(level).unwrap_or(usual));
            levels[next - 1].screen_coverage = ceiling;
        }
        if let (Content::LodGroup(group), Some(last)) =
            (&self.scene[part.anchor].content, levels.last_mut())
        {
            last.screen_coverage = group.cull_screen_fraction.unwrap_or(0.0).clamp(0.0, ceiling);
        }
        let group = MeshGroup::new(&part.name, self.refer(part.anchor), levels);
        self.result.manifest.mesh_groups.push(group);
    }

    fn generated_levels(&self, part: &Part) -> Vec<Simplify> {
        let find = |key| part.meshes.iter().find_map(|mesh| self.inherited(mesh.node, key));
        let Some((Setting::Count(count), cause)) = find(Key::LodGenerate) else {
            return Vec::new();
        };
        let mut causes = vec![cause.clone()];
        let mut number = |key, default| match find(key) {
            Some((Setting::Number(number), cause)) => {
                causes.push(cause.clone());
                *number
            }
            _ => default,
        };
        let step = number(Key::LodRatio, DEFAULT_LOD_RATIO);
        let max_error = number(Key::LodError, DEFAULT_LOD_ERROR);
        let mut foliage = None;
        if let Some((Setting::Switch(switch), cause)) = find(Key::LodFoliage) {
            foliage = Some(*switch);
            causes.push(cause.clone());
        }
        causes.dedup();
        std::iter::successors(Some(step), |ratio| Some(ratio * step))
            .take((*count).into())
            .map(|ratio| Simplify { ratio, max_error, foliage, causes: causes.clone() })
            .collect()
    }

    fn impostor(&self, part: &Part) -> Option<Impostor> {
        let find = |key| part.meshes.iter().find_map(|mesh| self.inherited(mesh.node, key));
        let (Setting::Switch(true), cause) = find(Key::LodImpostor)? else { return None };
        let mut impostor = Impostor { size: DEFAULT_IMPOSTOR_SIZE, causes: vec![cause.clone()] };
        if let Some((Setting::Count(size), cause)) = find(Key::LodImpostorSize) {
            impostor.size = *size;
            impostor.causes.push(cause.clone());
            impostor.causes.dedup();
        }
        Some(impostor)
    }

    fn omission(&mut self, node: NodeId) {
        let mark = &self.roles.marks[&node];
        if mark.bearer == node {
            self.result.manifest.omitted.push(Member::new(self.refer(node), mark.cause.clone()));
        }
    }

    fn collider(&mut self, node: NodeId) {
        if self.scene[node].mesh().is_none()
            && !matches!(self.roles.collider(node), Some((Shape::Trunk, _)))
        {
            return;
        }
        let keys = [Key::PhysicsName, Key::PhysicsMaterial, Key::MaxVertices, Key::MaxHulls];
        let Some((shape, cause)) = self.roles.collider(node) else {
            let settings = &self.settings[&node];
            if settings.get(Key::Collision).is_none()
                && let Some((_, cause @ Cause::Property(_))) =
                    keys.iter().find_map(|&it| settings.get(it))
                && self.scene.subtree(node).all(|below| self.roles.collider(below).is_none())
            {
                let fix = "add `o3de.default.physics.collision` to make it one";
                let idle = format!("{cause} is on a mesh that is no collider; {fix}");
                self.report(node, Diagnostic::warning(idle));
            }
            return;
        };
        let mut collider = Collider::new(self.refer(node), shape, cause.clone());
        collider.also_drawn = self.roles.drawn_colliders.contains_key(&node);
        for key in keys {
            let Some((setting, cause)) = self.inherited(node, key) else { continue };
            match (key, setting) {
                (Key::PhysicsName, Setting::Text(name)) => collider.name = Some(name.clone()),
                (Key::PhysicsMaterial, Setting::Text(name)) => {
                    collider.material = Some(name.clone());
                }
                (Key::MaxVertices, &Setting::Count(most)) => {
                    collider.max_hull_vertices = most.try_into().unwrap_or(u8::MAX);
                }
                (Key::MaxHulls, &Setting::Count(most)) => collider.max_hulls = most,
                _ => continue,
            }
            collider.causes.push(cause.clone());
        }
        collider.causes.dedup();
        self.result.manifest.colliders.push(collider);
    }

    fn coordinates(&mut self, node: NodeId) {
        let (mut coordinates, mut causes) = (Coordinates::default(), Vec::new());
        for (key, setting, cause) in self.settings[&node].iter() {
            match (key, setting) {
                (Key::Scale, Setting::Number(scale)) => coordinates.scale = *scale,
                (Key::Rotation, Setting::Vector(angles)) => coordinates.rotation_degrees = *angles,
                (Key::Translation, Setting::Vector(by)) => coordinates.translation_meters = *by,
                (Key::Origin, Setting::Text(name)) => {
                    coordinates.origin = self.origin(node, name, cause)
                }
                _ => continue,
            }
            causes.push(cause.clone());
        }
        causes.dedup();
        if !causes.is_empty() {
            let effect = Effect::Coordinates(coordinates);
            self.result.manifest.rules.push(Rule { node: self.refer(node), effect, causes });
        }
    }

    fn origin(&mut self, node: NodeId, name: &str, cause: &Cause) -> Option<NodeRef> {
        let origins = self.origins.get_or_insert_with(|| Origins::new(self.scene));
        let found = origins.find(name, node, self.indices[&node]);
        if found.is_none() {
            let nearest = origins.suggest(name);
            let fix = nearest.map(|it| format!("; did you mean {it:?}?")).unwrap_or_default();
            let missing =
                format!("{cause} gives {name:?} as the origin, but no node has that name{fix}");
            self.report(node, Diagnostic::error(missing));
        }
        found.map(|origin| self.refer(origin))
    }

    fn single_key_rules(&mut self, node: NodeId) {
        let mut effects = Vec::new();
        let name = &self.scene[node].name;
        if let Some(socket) = roles::name_of(self.scene, node, self.conventions).socket() {
            effects.push((Effect::Socket(socket.into()), Cause::Name(name.clone())));
        }
        for (key, setting, cause) in self.settings[&node].iter() {
            let effect = match (key, setting) {
                (Key::Material, Setting::Text(path)) => Effect::Material(path.clone()),
                (Key::Component, Setting::Text(name)) => Effect::Component(name.clone()),
                (_, Setting::Tangents(mode)) => Effect::Tangents(*mode),
                (_, Setting::VertexColors(mode)) => Effect::VertexColors(*mode),
                _ => continue,
            };
            effects.push((effect, cause.clone()));
        }
        for (effect, cause) in effects {
            self.result.manifest.rules.push(Rule::new(self.refer(node), effect, cause));
        }
    }
}
