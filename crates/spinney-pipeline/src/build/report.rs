mod rows;

use std::collections::HashSet;
use std::path::PathBuf;

use serde::Serialize;

pub(crate) use self::rows::Reporter;
use crate::Diagnostic;
use crate::compile::findings::{Dependency, MaterialReport, TextureReport};

/// What a build did.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// What to watch besides [`Project::watched_paths`](crate::Project::watched_paths): the links,
    /// the hidden files and the builders' files that this build rests on. Some may not exist.
    #[serde(skip)]
    pub indirect_paths: Vec<PathBuf>,
    /// In order of their paths.
    pub sources: Vec<SourceReport>,
    /// What concerns no single source.
    pub diagnostics: Vec<Diagnostic>,
    /// The models in the content folder that are no sources, in order of their paths.
    pub skipped: Vec<Skipped>,
    /// Of the products that are up to date. A shared texture counts once.
    pub disk_bytes: u64,
    /// Of their textures on the GPU, likewise.
    pub gpu_bytes: u64,
}

/// A model that a build did not take for a source.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Skipped {
    /// Its path in the content folder.
    pub path: String,
    /// Why it is no source.
    pub reason: SkipReason,
}

/// Why a model is no source.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SkipReason {
    /// It is below a folder whose name starts with a dot.
    HiddenFolder,
    /// It is in the output folder, and no product.
    OutputFolder,
    /// It is a product, with its prefab beside it.
    Product,
    /// `scatter` wrote it.
    PlantedWorld,
    /// `exclude` in the settings matches it.
    Excluded,
    /// It is in a format that is not read, such as OBJ.
    Format,
}

impl Report {
    pub(crate) fn of(sources: Vec<SourceReport>) -> Self {
        let (mut report, mut seen) = (Self::default(), HashSet::new());
        for row in sources.iter().filter(|row| row.status != Status::Failed) {
            report.disk_bytes += row.disk_bytes;
            report.gpu_bytes += row.gpu_bytes;
            for repeated in row.textures.iter().filter(|it| !seen.insert(&it.path)) {
                report.disk_bytes -= repeated.disk_bytes;
                report.gpu_bytes -= repeated.gpu_bytes;
            }
        }
        Self { sources, ..report }
    }

    /// Every diagnostic, with the path of its source if it has one.
    pub fn all_diagnostics(&self) -> impl Iterator<Item = (Option<&str>, &Diagnostic)> {
        let of_sources = self.sources.iter().flat_map(|row| {
            row.diagnostics.iter().map(|diagnostic| (Some(row.source.as_str()), diagnostic))
        });
        of_sources.chain(self.diagnostics.iter().map(|diagnostic| (None, diagnostic)))
    }
}

/// What a build did with one source. A fresh source repeats what was found when it was built.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SourceReport {
    /// Its path in the content folder.
    pub source: String,
    /// What became of it.
    pub status: Status,
    /// Why it was not left alone.
    pub reason: Option<String>,
    /// The paths in the output folder of its up-to-date products.
    pub products: Vec<String>,
    /// Every material of the source, overridden or not.
    pub materials: Vec<MaterialReport>,
    /// The shared textures that its model links.
    pub textures: Vec<TextureReport>,
    /// Of its products, with the textures that its model links.
    pub disk_bytes: u64,
    /// Of its textures on the GPU, embedded or linked.
    pub gpu_bytes: u64,
    /// The other files that it depends on.
    pub dependencies: Vec<Dependency>,
    /// Its errors and warnings.
    pub diagnostics: Vec<Diagnostic>,
}

/// What became of a source.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// Its products were written.
    Built,
    /// Its products were up to date.
    Fresh,
    /// Its products were taken from the shared cache.
    Cached,
    /// It has errors, and keeps any earlier products.
    Failed,
    /// It is gone, and so are its products.
    Removed,
}
