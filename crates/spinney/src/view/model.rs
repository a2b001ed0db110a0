//! What the page is told of one model.

use std::path::Path;

use serde::Serialize;
use spinney_pipeline::prefab::ProductKind;
use spinney_pipeline::{Compiled, Diagnostic, MaterialReport, SourceReport};

use super::files::Files;

const SHOWN: [ProductKind; 3] = [ProductKind::Model, ProductKind::Physics, ProductKind::Prefab];

#[derive(Clone, Default, PartialEq, Serialize)]
pub(super) struct Model {
    pub(super) name: String,
    model: Option<String>,
    physics: Option<String>,
    prefab: Option<String>,
    materials: Vec<MaterialReport>,
    diagnostics: Vec<Diagnostic>,
}

impl Model {
    pub(super) fn compiled(compiled: Compiled, files: &mut Files) -> Self {
        let Compiled { report, mut products, .. } = compiled;
        Self::new(report, |path| {
            let product = products.extract_if(.., |it| it.path == path).next()?;
            Some(files.add_bytes(product.bytes))
        })
    }

    /// A source that failed still has its last products in `out`.
    pub(super) fn built(row: SourceReport, out: &Path, files: &mut Files) -> Self {
        Self::new(row, |path| {
            let (real, root) = (out.join(path).canonicalize().ok()?, out.canonicalize().ok()?);
            real.starts_with(root).then(|| files.add_path(real))?
        })
    }

    /// `None` unless the file is a build's model, with its prefab beside it.
    pub(super) fn product(path: &Path, files: &mut Files) -> Option<Self> {
        let source = ProductKind::Model.source_of(path.to_str()?)?;
        let [model, physics, prefab] = SHOWN.map(|kind| files.add_path(kind.of(source).into()));
        let name = path.file_name()?.to_string_lossy().into_owned();
        Some(Self { name, model: Some(model?), physics, prefab: Some(prefab?), ..Self::default() })
    }

    pub(super) fn absent(why: Diagnostic) -> Self {
        Self { diagnostics: vec![why], ..Self::default() }
    }

    fn new(row: SourceReport, mut url: impl FnMut(&str) -> Option<String>) -> Self {
        let SourceReport { source: name, materials, diagnostics, .. } = row;
        let [model, physics, prefab] = SHOWN.map(|kind| url(&kind.of(&name)));
        Self { name, model, physics, prefab, materials, diagnostics }
    }

    /// After a failure, takes all but the diagnostics from the last good version.
    pub(super) fn fall_back_on(&mut self, last: &Self) {
        if self.model.is_none() || self.diagnostics.iter().any(Diagnostic::is_error) {
            let diagnostics = std::mem::take(&mut self.diagnostics);
            *self = Self { diagnostics, ..last.clone() };
        }
    }

    pub(super) fn urls(&self) -> impl Iterator<Item = &String> {
        [&self.model, &self.physics, &self.prefab].into_iter().flatten()
    }
}
