//! The `[materials]` table of `spinney.toml`.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;
use spinney_material::Options;
use spinney_vfs::AssetPath;
use toml::Spanned;

use super::Text;
use crate::error::ErrorKind;

/// How the engine names its materials.
#[derive(Deserialize, Default)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct MaterialsTable {
    /// Whether to look for the engine material that each of a model's stands for. The default is
    /// true.
    pub(super) resolve: Option<bool>,
    /// The extension of a material file. The default is `vmat`.
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    extension: Option<Spanned<String>>,
    /// The endings that step 4 removes from a texture's name, besides `_color` and `_normal`.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Vec<String>>"))]
    texture_suffixes: Option<Vec<Spanned<String>>>,
    /// Whether, after all else, a material in any folder will do if it alone has the file name.
    match_file_name: Option<bool>,
    /// For a material's name or path, the material to use in its place.
    #[cfg_attr(feature = "schema", schemars(with = "Option<BTreeMap<String, String>>"))]
    remap: Option<BTreeMap<String, Spanned<String>>>,
}

impl MaterialsTable {
    pub(super) fn into_options(self, text: &Text<'_>) -> Result<Options, ErrorKind> {
        let name_part = |value: &Spanned<String>, part: &str, expected: &str| {
            if part.is_empty() || part.contains(['/', '\\']) {
                return Err(text.fault(value.span().start, format_args!("expected {expected}")));
            }
            Ok(part.to_owned())
        };
        let mut options = Options::default();
        if let Some(extension) = &self.extension {
            let bare = extension.get_ref().trim_start_matches('.');
            options.extension = name_part(extension, bare, "an extension, such as `vmat`")?;
        }
        for suffix in self.texture_suffixes.iter().flatten() {
            let expected = "the end of a file name, such as `_albedo`";
            options.texture_suffixes.push(name_part(suffix, suffix.get_ref(), expected)?);
        }
        options.match_file_name = self.match_file_name.unwrap_or_default();
        let mut seen = HashMap::new();
        for (from, to) in self.remap.into_iter().flatten() {
            let at = to.span().start;
            let to = AssetPath::new(to.get_ref()).map_err(|cause| text.fault(at, cause))?;
            if let Some(other) = seen.insert(options.remap_key(&from), from.clone()) {
                let message = format!("`{from}` and `{other}` are one material; remap it once");
                return Err(text.fault(at, message));
            }
            options.remaps.insert(from, to.to_string());
        }
        Ok(options)
    }
}
