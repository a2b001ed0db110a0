//! The `[textures]` and `[[texture]]` tables of `spinney.toml`.

use serde::Deserialize;
use spinney_texture::{Encoding, TextureFormat};
use toml::Spanned;

use super::Text;
use super::globs::{Globs, OneOrMore};
use crate::error::ErrorKind;

/// What becomes of the pictures that models show.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(super) struct TexturesTable {
    /// Whether each texture is a file of its own, which models share. Otherwise they embed it.
    /// A `format` for the GPU implies it.
    shared: bool,
    /// The default is `source`.
    format: Option<Format>,
    /// Larger pictures are scaled down to this many pixels on their longer side.
    max_side: Option<Side>,
}

/// Other settings for some pictures. Of two, the later wins, key by key.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct TextureTable {
    /// Globs for the picture's path in the content folder. An embedded one goes by its model's.
    path: OneOrMore,
    /// As in `[textures]`.
    format: Option<Format>,
    /// As in `[textures]`.
    max_side: Option<Side>,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
enum Format {
    /// PNG and JPEG as they are, and PNG for all else.
    Source,
    /// BC7 with mips, in KTX2: for desktops and consoles.
    Bc,
    /// Basis Universal with mips, in KTX2: for the web and for phones.
    Basis,
}

/// At least 4.
#[derive(Debug, Clone, Copy, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "u32")]
struct Side(u32);

impl TryFrom<u32> for Side {
    type Error = &'static str;

    fn try_from(pixels: u32) -> Result<Self, Self::Error> {
        if pixels >= 4 {
            Ok(Self(pixels))
        } else {
            Err("`max_side` is at least 4; for no limit, leave it out")
        }
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct TextureSettings {
    pub(crate) shared: bool,
    encoding: Encoding,
    pub(crate) rules: Vec<TextureRule>,
}

#[derive(Debug, Clone)]
pub(crate) struct TextureRule {
    /// What messages call it.
    pub(crate) label: String,
    paths: Globs,
    format: Option<Format>,
    max_side: Option<Side>,
}

impl TextureSettings {
    pub(super) fn read(
        text: &Text<'_>,
        table: &TexturesTable,
        rules: &[Spanned<TextureTable>],
    ) -> Result<Self, ErrorKind> {
        let encoding = over(Encoding::default(), table.format, table.max_side);
        let shared = table.shared || encoding.format != TextureFormat::Source;
        let mut settings = Self { shared, encoding, rules: Vec::new() };
        for (number, rule) in (1..).zip(rules) {
            let TextureTable { ref path, format, max_side } = *rule.get_ref();
            let paths = Globs::for_sources(Some(path))
                .map_err(|cause| text.fault(rule.span().start, cause))?;
            let label = format!(
                "texture rule {number} (`{}`)",
                paths.written().collect::<Vec<_>>().join("`, `")
            );
            settings.rules.push(TextureRule { label, paths, format, max_side });
        }
        Ok(settings)
    }

    /// The rules for a texture of the pictures at these paths.
    pub(crate) fn rules_for<'a>(
        &'a self,
        paths: &'a [&str],
    ) -> impl Iterator<Item = &'a TextureRule> {
        self.rules.iter().filter(|rule| paths.iter().any(|path| rule.paths.matches(path)))
    }

    pub(crate) fn encoding(&self, paths: &[&str]) -> Encoding {
        self.rules_for(paths).fold(self.encoding, |it, rule| over(it, rule.format, rule.max_side))
    }
}

fn over(encoding: Encoding, format: Option<Format>, max_side: Option<Side>) -> Encoding {
    let format = match format {
        None => encoding.format,
        Some(Format::Source) => TextureFormat::Source,
        Some(Format::Bc) => TextureFormat::Bc,
        Some(Format::Basis) => TextureFormat::Basis,
    };
    Encoding { format, max_side: max_side.map(|side| side.0).or(encoding.max_side) }
}
