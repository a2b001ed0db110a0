//! Applies the `[[material]]` repairs to a scene, before its textures are made.

mod edits;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use spinney_scene::{Budget, Content, Image, ImageId, Material, MaterialId, Scene};
use spinney_vfs::AssetPath;

use crate::Diagnostic;
use crate::compile::findings::{DependencyKind, RepairReport};
use crate::compile::inputs::Inputs;
use crate::project::settings::repairs::{Repair, RepairTable};

/// The name of the material that a repair gives to faces that have none.
const DEFAULT_NAME: &str = "default";

/// What the repairs of one source did.
#[derive(Default)]
pub(crate) struct Repaired {
    pub(crate) reports: HashMap<MaterialId, Vec<RepairReport>>,
    /// The labels of the repairs that matched, and of their maps that were found.
    pub(crate) matched: BTreeSet<String>,
    pub(crate) warnings: Vec<Diagnostic>,
}

pub(crate) fn apply(
    repairs: &[&Repair],
    source: &AssetPath,
    inputs: &Inputs<'_>,
    scene: &mut Scene,
    budget: &mut Budget,
) -> Repaired {
    if repairs.iter().any(|repair| repair.names.matches(DEFAULT_NAME)) {
        fill_empty_slots(scene);
    }
    let mut pictures = Pictures { source, inputs, budget, loaded: HashMap::new() };
    let mut repaired = Repaired::default();
    for id in scene.materials().map(|(id, _)| id).collect::<Vec<_>>() {
        let name = scene[id].name.clone();
        // Maya puts a namespace before the names of a referenced file.
        let local = name.rsplit(':').next().unwrap_or(&name);
        let (mut winners, mut images) = (BTreeMap::new(), HashMap::new());
        for repair in repairs.iter().filter(|it| it.names.matches(&name) || it.names.matches(local))
        {
            repaired.matched.insert(repair.label.clone());
            let mut values = written_values(&repair.keys);
            for (key, pattern) in
                repair.keys.maps().into_iter().filter_map(|(key, it)| Some((key, it?)))
            {
                let stem = source.without_extension().rsplit('/').next().unwrap_or_default();
                let path = pattern.replace("{model}", stem).replace("{material}", local);
                match pictures.load(&path, scene) {
                    Ok(image) => {
                        repaired.matched.insert(map_label(repair, key));
                        images.insert(key, image);
                        values.insert(key.to_owned(), path.into());
                    }
                    Err(cause) => {
                        values.remove(key);
                        // A pattern serves a pack in which only some materials have such a map.
                        let text = format!("texture {path:?} of {} {cause}", repair.label);
                        let warning = Diagnostic::warning(text);
                        if path == pattern && !repaired.warnings.contains(&warning) {
                            repaired.warnings.push(warning);
                        }
                    }
                }
            }
            for (key, value) in values {
                winners.insert(key.clone(), RepairReport { key, value, by: repair.label.clone() });
            }
        }
        if !winners.is_empty() {
            let merged = winners.values().map(|it| (it.key.clone(), it.value.clone())).collect();
            let keys: RepairTable = serde_json::from_value(serde_json::Value::Object(merged))
                .expect("the values came from such a table");
            edits::set_maps(&mut scene[id], &images);
            edits::set_values(&mut scene[id], &keys);
            repaired.reports.insert(id, winners.into_values().collect());
        }
    }
    repaired
}

/// What a repair did nothing for, given the labels of all that matched.
pub(crate) fn idle_warnings(
    repair: &Repair,
    has_matched: impl Fn(&str) -> bool,
) -> Vec<Diagnostic> {
    if !has_matched(&repair.label) {
        let globs: Vec<&str> = repair.paths.written().chain(repair.names.written()).collect();
        let conditions =
            if globs.is_empty() { String::new() } else { format!(" (`{}`)", globs.join("`, `")) };
        let message = format!(
            "{}{conditions} matches nothing; mend its conditions or delete it",
            repair.label
        );
        return vec![Diagnostic::warning(message)];
    }
    let mut warnings = Vec::new();
    for (key, pattern) in repair.keys.maps() {
        if let Some(pattern) =
            pattern.filter(|it| it.contains("{model}") || it.contains("{material}"))
            && !has_matched(&map_label(repair, key))
        {
            warnings.push(Diagnostic::warning(format!(
                "{}: no picture fits {pattern:?}",
                map_label(repair, key)
            )));
        }
    }
    warnings
}

fn map_label(repair: &Repair, key: &str) -> String {
    format!("`{key}` of {}", repair.label)
}

/// The keys that a table has. By way of text, so that 0.1 does not become 0.10000000149.
fn written_values(keys: &RepairTable) -> BTreeMap<String, serde_json::Value> {
    let json = serde_json::to_string(keys).expect("a table is plain data");
    let mut values: BTreeMap<String, serde_json::Value> =
        serde_json::from_str(&json).expect("it was just written");
    values.retain(|_, value| !value.is_null());
    values
}

fn fill_empty_slots(scene: &mut Scene) {
    let mut default = None;
    for node in scene.nodes().collect::<Vec<_>>() {
        let Some(instance) = scene[node].mesh() else { continue };
        let slots = scene[instance.mesh].primitives.iter().map(|it| it.material_slot);
        for slot in slots.filter(|&slot| instance.material(slot).is_none()).collect::<Vec<_>>() {
            let material =
                *default.get_or_insert_with(|| scene.add_material(Material::new(DEFAULT_NAME)));
            if let Content::Mesh(instance) = &mut scene[node].content {
                instance.materials.resize(instance.materials.len().max(slot + 1), None);
                instance.materials[slot] = Some(material);
            }
        }
    }
}

/// The pictures that repairs name, each read once.
struct Pictures<'a> {
    source: &'a AssetPath,
    inputs: &'a Inputs<'a>,
    budget: &'a mut Budget,
    loaded: HashMap<AssetPath, ImageId>,
}

impl Pictures<'_> {
    fn load(&mut self, path: &str, scene: &mut Scene) -> Result<ImageId, String> {
        let places: Vec<_> =
            [AssetPath::new(path), self.source.sibling(path)].into_iter().flatten().collect();
        let file = self.inputs.depend(DependencyKind::Texture, &places).ok_or("was not found")?;
        if let Some(&image) = self.loaded.get(&file.path) {
            return Ok(image);
        }
        let bytes = self.inputs.read(&file).map_err(|cause| format!("cannot be read: {cause}"))?;
        self.budget.add_input(bytes.len());
        let mut image = Image::default();
        image.name = file.path.file_name().to_owned();
        image.paths = vec![file.path.to_string()];
        image.file = Some(file.path.to_string());
        image.data = Some(bytes.into());
        Ok(*self.loaded.entry(file.path).or_insert(scene.add_image(image)))
    }
}
