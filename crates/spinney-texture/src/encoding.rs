//! The form that a texture is stored in, and what its pixels mean.

use glam::UVec2;
use spinney_scene::{AlphaMode, Material};

/// How a texture is stored.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Encoding {
    /// The kind of file.
    pub format: TextureFormat,
    /// A larger picture is scaled down until neither side is longer.
    pub max_side: Option<u32>,
}

/// The kind of a texture's file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum TextureFormat {
    /// PNG or JPEG.
    #[default]
    Source,
    /// BC7 in KTX2, with zstd.
    Bc,
    /// Basis Universal's UASTC in KTX2, with zstd.
    Basis,
}

/// What decides how a texture's pixels are averaged.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    /// sRGB, whose alpha does not hide it.
    Color,
    /// sRGB that counts as far as it is opaque.
    Blended,
    /// The same, and the share of pixels whose alpha is at least this must stay.
    CutOut(u8),
    Data,
    Normals,
}

/// All that shapes a texture besides its pictures, if it is more than a copy of them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Finish {
    pub(crate) encoding: Encoding,
    pub(crate) role: Role,
    pub(crate) has_mips: bool,
}

impl Role {
    pub(crate) fn of_base_color(material: &Material) -> Self {
        match material.alpha_mode {
            AlphaMode::Opaque => Self::Color,
            // The material's own opacity multiplies the map's.
            AlphaMode::Mask { cutoff } => {
                Self::CutOut((255.0 * cutoff / material.base_color.w).ceil() as u8)
            }
            _ => Self::Blended,
        }
    }

    pub(crate) fn is_srgb(self) -> bool {
        !matches!(self, Self::Data | Self::Normals)
    }

    pub(crate) fn is_weighted(self) -> bool {
        matches!(self, Self::Blended | Self::CutOut(_))
    }
}

impl Encoding {
    /// The size at which a picture is stored.
    pub(crate) fn size(self, picture: UVec2) -> UVec2 {
        let (longest, most) = (picture.max_element(), self.max_side.unwrap_or(u32::MAX));
        let shrink =
            |side: u32| (f64::from(side) * f64::from(most) / f64::from(longest)).round() as u32;
        let size = if longest > most { picture.map(shrink).max(UVec2::ONE) } else { picture };
        match self.format {
            TextureFormat::Source => size,
            // Graphics APIs take only whole blocks.
            _ => size.map(|side| side.next_multiple_of(4).min(most / 4 * 4).max(4)),
        }
    }
}
