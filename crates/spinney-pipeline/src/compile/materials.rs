//! Gives each drawn slot its engine material.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use spinney_material::{
    PATH_PROPERTY, Query, ReferenceKind, Resolution, Resolver, Warning, references,
};
use spinney_scene::{Content, Material, MaterialId, NodeId, Scene, Value};
use spinney_udp::Effect;
use spinney_vfs::AssetPath;

use crate::Diagnostic;
use crate::compile::budget::{ITEM, SourceBudget, description_bytes};
use crate::compile::builder::Context;
use crate::compile::findings::{DependencyKind, Findings, MaterialReport};
use crate::compile::inputs::Inputs;
use crate::compile::links;
use crate::compile::material_search::MaterialSearch;
use crate::compile::stage::Stage;
use crate::project::Project;

/// The property of a built material, and so the key of its glTF `extras`, that holds its path.
const RESOLVED_PROPERTY: &str = "material_path";

const OVERRIDES: &str = "material overrides";

/// The engine material that [`assign`] gave to a material.
pub(crate) fn resolved_path(material: &Material) -> Option<&str> {
    material.properties.get(RESOLVED_PROPERTY)?.as_str()
}

/// Resolves every material of the source, and applies the overrides to the nodes that are drawn.
pub(crate) fn assign(
    context: &Context<'_>,
    project: &Project,
    resolver: &Resolver<'_>,
    stage: &mut Stage<'_>,
    findings: &mut Findings,
) -> Result<(), Diagnostic> {
    let overrides = stage
        .effects(|it| if let Effect::Material(path) = it { Some(path.as_str()) } else { None });
    let drawn = stage.drawn();
    let Stage { scene, budget, .. } = stage;
    let mut finder = Finder { context, resolver, budget, followed: HashMap::new() };
    let plain: Vec<NodeId> =
        drawn.iter().copied().filter(|node| !overrides.contains_key(node)).collect();
    let shown: HashSet<MaterialId> = of_nodes(scene, &plain).into_iter().collect();
    for (id, material) in context.scene.materials() {
        let name = &material.name;
        if !project.resolves_materials {
            set_path(&mut scene[id], None);
            findings.materials.push(MaterialReport::new(name, None, None));
            continue;
        }
        let resolution = finder.look_up(&query(context, project, material))?;
        findings.searches.push(MaterialSearch::new(name, None, &resolution));
        let Resolution { answer, warnings, trail, .. } = resolution;
        let remapped = trail.iter().any(|attempt| attempt.remapped_to.is_some());
        // A collider's material, or an overridden one, is often the modelling tool's default.
        if shown.contains(&id) {
            for warning in warnings {
                context.report(Diagnostic::warning(format!("material {name:?}: {warning}")));
            }
            findings.unresolved.extend(answer.is_none().then(|| name.clone()));
        }
        let (path, step) = answer.map(|answer| (answer.path, answer.step.number())).unzip();
        set_path(&mut scene[id], path.as_deref());
        findings
            .materials
            .push(MaterialReport { remapped, ..MaterialReport::new(name, path, step) });
    }

    let mut variants = HashMap::new();
    for (&node, written) in drawn.iter().filter_map(|node| Some((node, *overrides.get(node)?))) {
        let resolution = finder.look_up(&Query::default().with_path(written))?;
        findings.searches.push(MaterialSearch::new(written, Some(scene.path(node)), &resolution));
        for warning in resolution.warnings {
            context.report(
                Diagnostic::warning(format!("material {warning}")).at_node(&scene[node].name),
            );
        }
        let Some(answer) = resolution.answer else { continue };
        let Some(instance) = scene[node].mesh().cloned() else { continue };
        let mesh = &scene[instance.mesh];
        budget.claim(OVERRIDES, description_bytes(mesh))?;
        let slot_count = mesh.primitives.iter().map(|it| it.material_slot + 1).max().unwrap_or(0);
        let mut materials = Vec::new();
        for original in (0..slot_count).map(|slot| instance.material(slot)) {
            let variant = match variants.entry((original, answer.path.clone())) {
                Entry::Occupied(known) => *known.get(),
                // The source's look stays, for viewers that know nothing of the engine's materials.
                Entry::Vacant(place) => {
                    let mut copy =
                        original.map_or_else(|| Material::new(""), |id| scene[id].clone());
                    copy.name.clone_from(&answer.path);
                    set_path(&mut copy, Some(&answer.path));
                    let properties = Value::Map(copy.properties.clone()).to_string();
                    budget.claim(OVERRIDES, ITEM + 16 * properties.len())?;
                    *place.insert(scene.add_material(copy))
                }
            };
            materials.push(Some(variant));
        }
        if let Content::Mesh(instance) = &mut scene[node].content {
            instance.materials = materials;
        }
    }
    Ok(())
}

/// The materials that these nodes draw in any variant, each once, in the scene's order.
pub(crate) fn of_nodes(scene: &Scene, nodes: &[NodeId]) -> Vec<MaterialId> {
    let mut drawn: HashSet<_> =
        nodes.iter().flat_map(|&node| slots(scene, node)).flatten().collect();
    let instances = nodes.iter().filter_map(|&node| scene[node].mesh());
    drawn.extend(instances.flat_map(|instance| &instance.variants).map(|it| it.material));
    scene.materials().map(|(id, _)| id).filter(|id| drawn.contains(id)).collect()
}

/// The material of each primitive that a node draws.
pub(crate) fn slots(scene: &Scene, node: NodeId) -> Vec<Option<MaterialId>> {
    let Some(instance) = scene[node].mesh() else { return Vec::new() };
    let written = scene[instance.mesh].primitives.iter().filter(|it| !it.indices().is_empty());
    written.map(|primitive| instance.material(primitive.material_slot)).collect()
}

fn query(context: &Context<'_>, project: &Project, material: &Material) -> Query {
    let mut query = Query::new(&material.name);
    let mut explicit =
        material.properties.iter().filter(|it| it.0.eq_ignore_ascii_case(PATH_PROPERTY));
    query.path = explicit.find_map(|(_, value)| value.as_str()).map(str::to_owned);
    for &image in &material.source_images {
        let paths = links::paths(
            context.source,
            &context.scene[image].paths,
            context.inputs,
            project.linked_files.is_none(),
        );
        query.textures.extend(paths.iter().map(ToString::to_string));
    }
    query
}

/// Resolves materials, and makes the source depend on all that it meets.
struct Finder<'a> {
    context: &'a Context<'a>,
    resolver: &'a Resolver<'a>,
    budget: &'a SourceBudget,
    /// What is wrong with each material whose references have been followed.
    followed: HashMap<AssetPath, Vec<Warning>>,
}

impl Finder<'_> {
    fn look_up(&mut self, query: &Query) -> Result<Resolution, Diagnostic> {
        let inputs = self.context.inputs;
        let mut resolution = self.resolver.resolve(query, &inputs.recorder);
        let tried = resolution.trail.iter().map(|it| 256 + 4 * it.path.as_str().len());
        self.budget.claim("materials", tried.sum())?;
        for attempt in resolution.trail.iter().filter(|attempt| attempt.remapped_to.is_none()) {
            let found = resolution.answer.as_ref().filter(|_| attempt.found_in.is_some());
            let path = found.map_or(attempt.path.as_str(), |answer| &answer.path);
            inputs.list(DependencyKind::Material, path, found.is_some());
        }
        if let Some(Ok(material)) = resolution.answer.as_ref().map(|it| AssetPath::new(&it.path)) {
            let warnings =
                self.followed.entry(material).or_insert_with_key(|it| follow(it, inputs));
            resolution.warnings.extend_from_slice(warnings);
        }
        Ok(resolution)
    }
}

fn follow(material: &AssetPath, inputs: &Inputs<'_>) -> Vec<Warning> {
    let found = references(material, &inputs.recorder, &mut |file| inputs.read(file));
    for file in found.files {
        let is_texture = file.kind == ReferenceKind::Texture;
        let kind = if is_texture { DependencyKind::Texture } else { DependencyKind::Material };
        inputs.list(kind, file.path.as_str(), file.exists);
    }
    found.warnings
}

fn set_path(material: &mut Material, path: Option<&str>) {
    let others = material.properties.iter().filter(|(key, _)| *key != RESOLVED_PROPERTY);
    let resolved = path.map(|path| (RESOLVED_PROPERTY, Value::from(path)));
    material.properties = others.map(|(key, value)| (key, value.clone())).chain(resolved).collect();
}
