//! What the page is told of one model.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::Serialize;
use spinney_pipeline::prefab::ProductKind;
use spinney_pipeline::{
    Compiled, DependencyKind, Diagnostic, MaterialReport, Project, SourceReport, Status,
};

use super::files::Files;
use super::loader::folder_of;

const SHOWN: [ProductKind; 3] = [ProductKind::Model, ProductKind::Physics, ProductKind::Prefab];

#[derive(Clone, Default, PartialEq, Serialize)]
pub(super) struct Model {
    pub(super) name: String,
    model: Option<String>,
    physics: Option<String>,
    prefab: Option<String>,
    /// The URL of each shared texture, by its file name.
    textures: BTreeMap<String, String>,
    /// `None` for a product that is shown without its build's report.
    bytes: Option<Bytes>,
    materials: Vec<MaterialReport>,
    /// Whether a material without a path is a miss.
    seeks_materials: bool,
    diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
struct Bytes {
    disk: u64,
    gpu: u64,
}

impl Model {
    pub(super) fn compiled(compiled: Compiled, project: &Project, files: &mut Files) -> Self {
        let Compiled { report, mut products, .. } = compiled;
        Self::new(report, project, |path| {
            let product = products.extract_if(.., |it| it.path == path).next()?;
            Some(files.add_bytes(product.bytes))
        })
    }

    /// A source that failed still has its last products in the output folder.
    pub(super) fn built(row: SourceReport, project: &Project, files: &mut Files) -> Self {
        let has_failed = row.diagnostics.iter().any(Diagnostic::is_error);
        let mut model = Self::new(row, project, |path| files.add_below(&project.out, path));
        if has_failed {
            let file = project.out.join(ProductKind::Model.of(&model.name));
            model.textures = linked_textures(&file, files).unwrap_or_default();
        }
        model
    }

    /// `None` unless the file is a build's model, with its prefab beside it.
    pub(super) fn product(path: &Path, files: &mut Files) -> Option<Self> {
        let source = ProductKind::Model.source_of(path.to_str()?)?;
        let [model, physics, prefab] = SHOWN.map(|kind| files.add_path(kind.of(source).into()));
        let name = path.file_name()?.to_string_lossy().into_owned();
        let (model, prefab) = (Some(model?), Some(prefab?));
        let textures = linked_textures(path, files).unwrap_or_default();
        Some(Self { name, model, physics, prefab, textures, ..Self::default() })
    }

    pub(super) fn absent(why: Diagnostic) -> Self {
        Self { diagnostics: vec![why], ..Self::default() }
    }

    fn new(
        row: SourceReport,
        project: &Project,
        mut url: impl FnMut(&str) -> Option<String>,
    ) -> Self {
        let bytes = Bytes { disk: row.disk_bytes, gpu: row.gpu_bytes };
        let bytes = (row.status != Status::Failed).then_some(bytes);
        let SourceReport { source: name, materials, textures, dependencies, diagnostics, .. } = row;
        let [model, physics, prefab] = SHOWN.map(|kind| url(&kind.of(&name)));
        let textures = textures
            .iter()
            .filter_map(|it| Some((it.path.rsplit('/').next()?.to_owned(), url(&it.path)?)))
            .collect();
        // The settings of a stored build are unknown, but its rows show what was looked for.
        let seeks_materials = project.resolves_materials()
            && dependencies.iter().any(|it| it.kind == DependencyKind::Material);
        Self {
            name,
            model,
            physics,
            prefab,
            textures,
            bytes,
            materials,
            seeks_materials,
            diagnostics,
        }
    }

    /// After a failure, takes all but the diagnostics from the last good version.
    pub(super) fn fall_back_on(&mut self, last: &Self) {
        if self.model.is_none() || self.diagnostics.iter().any(Diagnostic::is_error) {
            let diagnostics = std::mem::take(&mut self.diagnostics);
            *self = Self { diagnostics, ..last.clone() };
        }
    }

    pub(super) fn urls(&self) -> impl Iterator<Item = &String> {
        [&self.model, &self.physics, &self.prefab]
            .into_iter()
            .flatten()
            .chain(self.textures.values())
    }
}

/// The shared textures of a built model that no report lists.
fn linked_textures(model: &Path, files: &mut Files) -> Option<BTreeMap<String, String>> {
    /// The file's header and that of its first chunk.
    const JSON_START: usize = 20;
    let bytes = fs::read(model).ok()?;
    let json = serde_json::Deserializer::from_slice(bytes.get(JSON_START..)?);
    let document: serde_json::Value = json.into_iter().next()?.ok()?;
    let texture = |image: &serde_json::Value| {
        let (way_up, name) = image["uri"].as_str()?.split_once("textures/")?;
        // Only what a build writes is served, wherever else a link may lead.
        let is_hash = name.split_once('.')?.0.bytes().filter(u8::is_ascii_hexdigit).count() == 32;
        if !is_hash || name.contains(['/', '\\']) || !way_up.trim_start_matches("../").is_empty() {
            return None;
        }
        let folder = folder_of(model).join(way_up).join("textures");
        Some((name.to_owned(), files.add_below(&folder, name)?))
    };
    Some(document["images"].as_array()?.iter().filter_map(texture).collect())
}
