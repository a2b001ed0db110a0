//! Gives each drawn slot its engine material.

use std::collections::{HashMap, HashSet};

use spinney_material::{
    Options, PATH_PROPERTY, Query, ReferenceKind, Resolution, references, resolve,
};
use spinney_scene::{Material, MaterialId, NodeId, Scene, Value};
use spinney_vfs::AssetPath;

use crate::explain::MaterialSearch;
use crate::report::Findings;
use crate::{Context, DependencyKind, Diagnostic, MaterialReport, textures};

/// The property of a built material, and so the key of its glTF `extras`, that holds its path.
const RESOLVED_PROPERTY: &str = "material_path";

/// The engine material that [`assign`] gave to a material.
pub(crate) fn resolved_path(material: &Material) -> Option<&str> {
    material.properties.get(RESOLVED_PROPERTY)?.as_str()
}

/// Resolves every material of `scene`, and applies `overrides` to the nodes that are `drawn`.
pub(crate) fn assign(
    context: &Context<'_>,
    options: &Options,
    scene: &mut Scene,
    drawn: &[NodeId],
    overrides: &HashMap<NodeId, &str>,
    findings: &mut Findings,
) {
    let shown: HashSet<MaterialId> = (drawn.iter().filter(|node| !overrides.contains_key(node)))
        .flat_map(|&node| slots(scene, node).into_iter().flatten())
        .collect();
    for (id, material) in context.scene.materials() {
        let name = &material.name;
        let resolution = look_up(context, options, &query(context, material));
        findings.searches.push(MaterialSearch::new(name, None, &resolution));
        let Resolution { answer, warnings, .. } = resolution;
        // A collider's material, or an overridden one, is often the modelling tool's default.
        if shown.contains(&id) {
            for warning in warnings {
                context.report(Diagnostic::warning(format!("material {name:?}: {warning}")));
            }
            findings.unresolved.extend(answer.is_none().then(|| name.clone()));
        }
        let (path, step) = answer.map(|answer| (answer.path, answer.step.number())).unzip();
        set_path(&mut scene[id], path.as_deref());
        findings.materials.push(MaterialReport { name: name.clone(), path, step });
    }

    let mut variants = HashMap::new();
    for (&node, written) in drawn.iter().filter_map(|node| Some((node, *overrides.get(node)?))) {
        let resolution = look_up(context, options, &Query::default().with_path(written));
        findings.searches.push(MaterialSearch::new(written, Some(scene.path(node)), &resolution));
        for warning in resolution.warnings {
            context.report(
                Diagnostic::warning(format!("material {warning}")).at_node(&scene[node].name),
            );
        }
        let Some(answer) = resolution.answer else { continue };
        // The source's look stays, for viewers that know nothing of the engine's materials.
        let mut variant = |original: Option<MaterialId>| {
            *variants.entry((original, answer.path.clone())).or_insert_with(|| {
                let mut copy =
                    original.map_or_else(|| Material::new(""), |id| context.scene[id].clone());
                copy.name.clone_from(&answer.path);
                set_path(&mut copy, Some(&answer.path));
                scene.add_material(copy)
            })
        };
        let originals = context.scene[node].mesh().into_iter().flat_map(|instance| {
            let used =
                context.scene[instance.mesh].primitives.iter().map(|it| it.material_slot + 1);
            (0..used.max().unwrap_or(0)).map(|slot| instance.material(slot))
        });
        let materials = originals.map(|original| Some(variant(original))).collect();
        if let spinney_scene::Content::Mesh(instance) = &mut scene[node].content {
            instance.materials = materials;
        }
    }
}

/// The material of each primitive that a node draws.
pub(crate) fn slots(scene: &Scene, node: NodeId) -> Vec<Option<MaterialId>> {
    let Some(instance) = scene[node].mesh() else { return Vec::new() };
    let written = scene[instance.mesh].primitives.iter().filter(|it| !it.indices().is_empty());
    written.map(|primitive| instance.material(primitive.material_slot)).collect()
}

fn query(context: &Context<'_>, material: &Material) -> Query {
    let mut query = Query::new(&material.name);
    let mut explicit =
        material.properties.iter().filter(|it| it.0.eq_ignore_ascii_case(PATH_PROPERTY));
    query.path = explicit.find_map(|(_, value)| value.as_str()).map(str::to_owned);
    for &image in &material.source_images {
        let paths = textures::paths(context.source, &context.scene[image].paths, context.inputs);
        query.textures.extend(paths.iter().map(ToString::to_string));
    }
    query
}

fn look_up(context: &Context<'_>, options: &Options, query: &Query) -> Resolution {
    let mut resolution = resolve(query, options, &context.inputs.recorder);
    for attempt in resolution.trail.iter().filter(|attempt| attempt.remapped_to.is_none()) {
        let found = resolution.answer.as_ref().filter(|_| attempt.found_in.is_some());
        let path = found.map_or(attempt.path.as_str(), |answer| &answer.path);
        context.inputs.list(DependencyKind::Material, path, found.is_some());
    }
    if let Some(Ok(material)) = resolution.answer.as_ref().map(|it| AssetPath::new(&it.path)) {
        let inputs = context.inputs;
        let found = references(&material, &inputs.recorder, &mut |file| inputs.read(file));
        for file in found.files {
            let is_texture = file.kind == ReferenceKind::Texture;
            let kind = if is_texture { DependencyKind::Texture } else { DependencyKind::Material };
            inputs.list(kind, file.path.as_str(), file.exists);
        }
        resolution.warnings.extend(found.warnings);
    }
    resolution
}

fn set_path(material: &mut Material, path: Option<&str>) {
    let others = material.properties.iter().filter(|(key, _)| *key != RESOLVED_PROPERTY);
    let resolved = path.map(|path| (RESOLVED_PROPERTY, Value::from(path)));
    material.properties = others.map(|(key, value)| (key, value.clone())).chain(resolved).collect();
}
