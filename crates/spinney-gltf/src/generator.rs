//! Which part of spinney wrote a GLB file, as its `asset.generator` says.

use std::io::{BufReader, Read};

use serde::Deserialize;

/// The signature that an [`Export`](crate::Export) puts in the first 512 bytes of its file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Generator {
    /// Any program that uses this crate.
    #[default]
    Library,
    /// `spinney convert`: the model is a source, whose rules are still to be applied.
    Convert,
    /// `spinney build`: the model has had its rules.
    Build,
    /// `spinney scatter`: a planted world, whose models have had their rules.
    Scatter,
}

impl Generator {
    /// The text of `asset.generator`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Library => "spinney",
            Self::Convert => "spinney convert",
            Self::Build => "spinney build",
            Self::Scatter => "spinney scatter",
        }
    }

    /// `None` for another program's name.
    pub fn named(name: &str) -> Option<Self> {
        [Self::Library, Self::Convert, Self::Build, Self::Scatter]
            .into_iter()
            .find(|it| it.name() == name)
    }

    /// Reads the signature from a file's JSON chunk. `None` unless it is a GLB that spinney wrote.
    pub fn of_glb(file: &mut dyn Read) -> Option<Self> {
        #[derive(Deserialize)]
        struct Document {
            asset: gltf::json::Asset,
        }
        let mut header = [0; 20];
        file.read_exact(&mut header).ok()?;
        let length = u32::from_le_bytes(*header.strip_prefix(b"glTF")?[8..].first_chunk()?);
        let document: Document =
            serde_json::from_reader(BufReader::new(file.take(length.into()))).ok()?;
        Self::named(&document.asset.generator?)
    }

    /// Whether the rules in the model's properties have been applied to it.
    pub fn has_applied_rules(self) -> bool {
        matches!(self, Self::Build | Self::Scatter)
    }
}
