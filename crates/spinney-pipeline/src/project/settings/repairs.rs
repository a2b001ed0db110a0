//! The `[[material]]` tables of `spinney.toml` and of a sidecar.

use serde::{Deserialize, Serialize};
use spinney_text::Glob;
use spinney_vfs::AssetPath;
use toml::Spanned;

use super::Text;
use super::globs::{Globs, OneOrMore};
use crate::error::ErrorKind;

/// Changes the materials that meet its conditions. Of two, the later wins, key by key.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct RepairTable {
    /// Globs for the source's path in the content folder. A sidecar takes none.
    #[serde(skip_serializing)]
    pub(super) path: Option<OneOrMore>,
    /// Globs for the material's name.
    #[serde(skip_serializing)]
    name: Option<OneOrMore>,
    /// Linear red, green and blue, and optionally alpha, from 0 to 1.
    pub(crate) color: Option<Vec<f32>>,
    /// From 0 to 1.
    pub(crate) metallic: Option<f32>,
    /// From 0 to 1.
    pub(crate) roughness: Option<f32>,
    /// Linear red, green and blue, which may exceed 1.
    pub(crate) emissive: Option<[f32; 3]>,
    /// What opacity does.
    pub(crate) alpha: Option<Alpha>,
    /// The least opacity that a mask draws, from 0 to 1.
    pub(crate) alpha_cutoff: Option<f32>,
    /// Whether back faces are drawn.
    pub(crate) double_sided: Option<bool>,
    /// Whether the normal map's green points down, as for DirectX.
    pub(crate) flip_green: Option<bool>,
    /// A picture in the content folder. Each map's path may have `{material}` and `{model}`.
    pub(crate) color_map: Option<String>,
    /// Normals in tangent space.
    pub(crate) normal_map: Option<String>,
    /// Its alpha if that varies, and otherwise its brightness.
    pub(crate) opacity_map: Option<String>,
    /// Its brightness, or its blue if it is the roughness map too.
    pub(crate) metallic_map: Option<String>,
    /// Its brightness, or its green if it is the metalness map too.
    pub(crate) roughness_map: Option<String>,
    /// Its red.
    pub(crate) occlusion_map: Option<String>,
    /// Emitted color.
    pub(crate) emissive_map: Option<String>,
}

#[derive(Debug, Clone, Copy, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Alpha {
    Opaque,
    Mask,
    Blend,
}

/// A table that is known to be sound.
#[derive(Debug, Clone)]
pub(crate) struct Repair {
    /// What messages call it.
    pub(crate) label: String,
    pub(crate) paths: Globs,
    pub(crate) names: Globs,
    pub(crate) keys: RepairTable,
}

pub(super) fn read(
    text: &Text<'_>,
    tables: &[Spanned<RepairTable>],
    file_name: &str,
) -> Result<Vec<Repair>, ErrorKind> {
    let read = |(number, table): (usize, &Spanned<RepairTable>)| {
        repair(table.get_ref(), format!("material repair {number} of {file_name}")).map_err(
            |cause| {
                text.fault(table.span().start, format_args!("material repair {number}: {cause}"))
            },
        )
    };
    (1..).zip(tables).map(read).collect()
}

fn repair(keys: &RepairTable, label: String) -> Result<Repair, String> {
    if keys.color.as_ref().is_some_and(|color| !matches!(color.len(), 3 | 4)) {
        return Err("`color` is red, green and blue, and optionally alpha".into());
    }
    let fractions = [
        ("metallic", keys.metallic),
        ("roughness", keys.roughness),
        ("alpha_cutoff", keys.alpha_cutoff),
    ];
    let colors = keys.color.iter().flatten().map(|&it| ("color", Some(it)));
    for (key, value) in fractions.into_iter().chain(colors) {
        if let Some(value) = value.filter(|it| !(0.0..=1.0).contains(it)) {
            return Err(format!("`{key}` has {value}, but takes numbers from 0 to 1"));
        }
    }
    if let Some(value) = keys.emissive.iter().flatten().find(|it| !(0.0..=f32::MAX).contains(*it)) {
        return Err(format!("`emissive` has {value}, but takes numbers from 0 up"));
    }
    for (key, path) in keys.maps().into_iter().filter_map(|(key, path)| Some((key, path?))) {
        AssetPath::new(path)
            .map_err(|cause| format!("`{key}` is a path in the content folder: {cause}"))?;
    }
    Ok(Repair {
        label,
        paths: Globs::for_sources(keys.path.as_ref())?,
        names: Globs::new(keys.name.as_ref(), Glob::for_text)?,
        keys: keys.clone(),
    })
}

impl RepairTable {
    pub(crate) fn maps(&self) -> [(&'static str, Option<&str>); 7] {
        [
            ("color_map", &self.color_map),
            ("normal_map", &self.normal_map),
            ("opacity_map", &self.opacity_map),
            ("metallic_map", &self.metallic_map),
            ("roughness_map", &self.roughness_map),
            ("occlusion_map", &self.occlusion_map),
            ("emissive_map", &self.emissive_map),
        ]
        .map(|(key, path)| (key, path.as_deref()))
    }
}
