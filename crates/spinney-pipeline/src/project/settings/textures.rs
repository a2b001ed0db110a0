//! The `[textures]` table of `spinney.toml`.

use serde::Deserialize;

/// What becomes of the pictures that models show.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TextureSettings {
    /// Whether each texture is a file of its own, which models share. Otherwise they embed it.
    pub(crate) shared: bool,
}
