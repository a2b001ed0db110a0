//! The `[meshes]` table of `spinney.toml`.

use std::num::NonZeroUsize;

use serde::Deserialize;

/// How the drawn meshes are stored.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct MeshesTable {
    /// Whether meshes and clips are quantized and compressed. The engine must then read
    /// `EXT_meshopt_compression` and `KHR_mesh_quantization`.
    pub(crate) compress: bool,
    /// The most joints that move one vertex. The strongest are kept.
    pub(crate) max_influences: Option<InfluenceLimit>,
}

/// At least 1.
#[derive(Debug, Clone, Copy, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "u32")]
pub(crate) struct InfluenceLimit(pub(crate) NonZeroUsize);

impl TryFrom<u32> for InfluenceLimit {
    type Error = &'static str;

    fn try_from(count: u32) -> Result<Self, Self::Error> {
        let count = NonZeroUsize::new(count as usize);
        count.map(Self).ok_or("`max_influences` is at least 1; for no limit, leave it out")
    }
}
