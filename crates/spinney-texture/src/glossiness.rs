//! Converts the maps of specular-glossiness shading to those of metal-roughness.

use std::borrow::Cow;

use glam::Vec3;
use image::{Rgba, RgbaImage};
use spinney_scene::SpecularGlossiness;

use crate::srgb::{linear_from_srgb_byte, srgb_byte_from_linear};

/// Makes one of the two converted textures. Its sources are the diffuse map, then the
/// specular-glossiness map, and either may be absent.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Conversion {
    pub(crate) output: Output,
    has_diffuse_map: bool,
    has_specular_map: bool,
    // The factors are kept as bits, which can be hashed.
    diffuse: [u32; 3],
    specular: [u32; 3],
    glossiness: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Output {
    /// In sRGB, with the diffuse map's alpha.
    BaseColor,
    /// Roughness in green and metalness in blue.
    MetalRoughness,
}

impl Conversion {
    pub(crate) fn new(
        output: Output,
        diffuse: Vec3,
        has_diffuse_map: bool,
        shading: &SpecularGlossiness,
    ) -> Self {
        Self {
            output,
            has_diffuse_map,
            has_specular_map: shading.map.is_some(),
            diffuse: diffuse.to_array().map(f32::to_bits),
            specular: shading.specular.to_array().map(f32::to_bits),
            glossiness: shading.glossiness.to_bits(),
        }
    }

    /// `sources` are all of one size.
    pub(crate) fn apply(self, sources: &[Cow<'_, RgbaImage>]) -> RgbaImage {
        let color = |pixel: Rgba<u8>, factor: [u32; 3]| {
            Vec3::from(
                [0, 1, 2].map(|it| linear_from_srgb_byte(pixel[it]) * f32::from_bits(factor[it])),
            )
        };
        let byte = |value: f32| (value * 255.0).round() as u8;
        let diffuse_map = sources.first().filter(|_| self.has_diffuse_map);
        let specular_map = sources.last().filter(|_| self.has_specular_map);
        RgbaImage::from_fn(sources[0].width(), sources[0].height(), |x, y| {
            let [diffuse, specular] = [diffuse_map, specular_map]
                .map(|map| map.map_or(Rgba([u8::MAX; 4]), |map| map[(x, y)]));
            let (base_color, metallic) = SpecularGlossiness::base_color_and_metallic(
                color(diffuse, self.diffuse),
                color(specular, self.specular),
            );
            match self.output {
                Output::BaseColor => {
                    let [red, green, blue] = base_color.to_array().map(srgb_byte_from_linear);
                    Rgba([red, green, blue, diffuse[3]])
                }
                Output::MetalRoughness => {
                    let glossiness =
                        f32::from_bits(self.glossiness) * f32::from(specular[3]) / 255.0;
                    Rgba([u8::MAX, byte(1.0 - glossiness), byte(metallic), u8::MAX])
                }
            }
        })
    }
}
