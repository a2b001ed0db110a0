//! What a material has beyond metal-roughness shading.

use glam::Vec3;

use crate::{MaterialId, PropertyMap, TextureMap};

/// A further effect of a material, such as transmission or a clear coat.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct MaterialExtension {
    /// As Khronos names it: `KHR_materials_transmission`.
    pub name: String,
    /// Its numbers and colors, by such keys as `transmissionFactor`.
    pub values: PropertyMap,
    /// Its textures.
    pub maps: Vec<ExtensionMap>,
}

impl MaterialExtension {
    /// An effect without textures.
    pub fn new(name: impl Into<String>, values: PropertyMap) -> Self {
        Self { name: name.into(), values, maps: Vec::new() }
    }
}

/// One texture of a [`MaterialExtension`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ExtensionMap {
    /// Such as `transmissionTexture`.
    pub key: String,
    /// What its pixels are.
    pub usage: MapUsage,
    /// `None` once its picture has been left out.
    pub map: Option<TextureMap>,
    /// The strength of a normal map.
    pub scale: f32,
}

impl ExtensionMap {
    /// The texture under this key, which also tells its usage.
    pub fn new(key: impl Into<String>, map: TextureMap) -> Self {
        let key = key.into();
        let usage = if key.ends_with("ColorTexture") {
            MapUsage::Color
        } else if key.ends_with("NormalTexture") {
            MapUsage::Normals
        } else {
            MapUsage::Data
        };
        Self { key, usage, map: Some(map), scale: 1.0 }
    }
}

/// What the pixels of a texture are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum MapUsage {
    /// Colors in sRGB.
    Color,
    /// Linear numbers, in any of the four channels.
    Data,
    /// Normals in tangent space.
    Normals,
}

/// The material that a slot takes in one of the scene's
/// [variants](crate::Scene::material_variants).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct VariantMaterial {
    /// A place in the scene's list of variants.
    pub variant: usize,
    /// One of the mesh's material slots.
    pub slot: usize,
    /// What covers it in that variant.
    pub material: MaterialId,
}

/// Specular-glossiness shading, which has yet to be converted pixel by pixel.
///
/// The material's base color and its map are the diffuse ones until then.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct SpecularGlossiness {
    /// The linear color of a reflection that is seen head on.
    pub specular: Vec3,
    /// 1 minus the roughness.
    pub glossiness: f32,
    /// The specular color, with glossiness in its alpha.
    pub map: Option<TextureMap>,
    /// Whether the converted metalness replaces the material's value, or is multiplied by it.
    pub replaces_metallic: bool,
    /// The same for roughness.
    pub replaces_roughness: bool,
}

impl SpecularGlossiness {
    /// What every surface that is not metal reflects, in the metal-roughness model.
    pub const DIELECTRIC: f32 = 0.04;

    /// Shading that replaces the material's metalness and roughness.
    pub fn new(specular: Vec3, glossiness: f32, map: Option<TextureMap>) -> Self {
        Self { specular, glossiness, map, replaces_metallic: true, replaces_roughness: true }
    }

    /// The base color and metalness that reflect as these two linear colors do.
    pub fn base_color_and_metallic(diffuse: Vec3, specular: Vec3) -> (Vec3, f32) {
        const F0: f32 = SpecularGlossiness::DIELECTRIC;
        const TINY: f32 = 1e-6;
        let brightness = |color: Vec3| (color * color).dot(Vec3::new(0.299, 0.587, 0.114)).sqrt();
        // With base color c and metalness m: scattered = c (1 - m), specular = F0 (1 - m) + c m.
        // Eliminating c leaves a quadratic in m.
        let scattered = diffuse * (1.0 - specular.max_element()) / (1.0 - F0);
        let linear = brightness(scattered) + brightness(specular) - 2.0 * F0;
        let constant = F0 - brightness(specular);
        if constant >= 0.0 {
            return (scattered.clamp(Vec3::ZERO, Vec3::ONE), 0.0);
        }
        let root = (linear * linear - 4.0 * F0 * constant).sqrt();
        let metallic = ((root - linear) / (2.0 * F0)).clamp(0.0, 1.0);
        let from_diffuse = scattered / (1.0 - metallic).max(TINY);
        let from_specular = (specular - F0 * (1.0 - metallic)) / metallic.max(TINY);
        let share = metallic * metallic;
        let color = from_diffuse * (1.0 - share) + from_specular * share;
        (color.clamp(Vec3::ZERO, Vec3::ONE), metallic)
    }
}
