//! What compiling a source finds out, besides its products.

use serde::{Deserialize, Serialize};

use crate::Diagnostic;
use crate::compile::material_search::MaterialSearch;

/// The engine material that a source's material stands for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MaterialReport {
    /// Its name in the source.
    pub name: String,
    /// The engine material, or `None` for a miss.
    pub path: Option<String>,
    /// Which of the four steps found it.
    pub step: Option<u8>,
    /// Whether `path` comes from a remap in the settings.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub remapped: bool,
    /// What the settings changed in it, in order of the keys.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub repairs: Vec<RepairReport>,
}

impl MaterialReport {
    pub(crate) fn new(name: &str, path: Option<String>, step: Option<u8>) -> Self {
        Self { name: name.to_owned(), path, step, remapped: false, repairs: Vec::new() }
    }
}

/// One key that a `[[material]]` table set.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RepairReport {
    /// Such as `color_map`.
    pub key: String,
    /// A map's path has its `{material}` and `{model}` filled in.
    pub value: serde_json::Value,
    /// Which table of which file.
    pub by: String,
}

/// A texture that a source's model links.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TextureReport {
    /// Its path in the output folder. Other models may link it too.
    pub path: String,
    /// The pictures in the content folder that it is made of. An embedded one has no path.
    pub pictures: Vec<String>,
    /// Its size in the output folder, or 0 if it is not there.
    #[serde(default)]
    pub disk_bytes: u64,
    /// Its size on the GPU, with its mips.
    #[serde(default)]
    pub gpu_bytes: u64,
}

/// A file whose change, arrival or loss rebuilds a source.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Dependency {
    /// Its mod-relative path; for a missing file, the likeliest one.
    pub path: String,
    /// What it is to the source.
    pub kind: DependencyKind,
    /// Whether it was found.
    pub exists: bool,
}

/// What a [`Dependency`] is to its source.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DependencyKind {
    /// The file that it was exported from.
    Authoring,
    /// An image that it links to.
    Texture,
    /// Geometry that a glTF source keeps in another file.
    Buffer,
    /// One of its materials, or a candidate that would have come first.
    Material,
    /// Its own rules.
    Sidecar,
    /// Code that a scene builder runs. Its path may climb out of the content folder.
    Script,
    /// A file that a scene builder read.
    Builder,
}

/// What compiling a source found out. It is stored with the build's state.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Findings {
    pub(crate) materials: Vec<MaterialReport>,
    pub(crate) textures: Vec<TextureReport>,
    /// Of the source's own products.
    pub(crate) disk_bytes: u64,
    pub(crate) embedded_gpu_bytes: u64,
    pub(crate) dependencies: Vec<Dependency>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// The drawn materials that no step found. Their warnings are worded for each report, since
    /// the suggestions depend on files that the source does not.
    pub(crate) unresolved: Vec<String>,
    /// The labels of the user's rules and repairs that set something.
    pub(crate) matched_rules: Vec<String>,
    /// Why the source was built.
    pub(crate) reason: Option<String>,
    /// The authoring files whose content changed while the source's did not.
    pub(crate) edited_since_export: Vec<String>,
    #[serde(skip)]
    pub(crate) searches: Vec<MaterialSearch>,
}
