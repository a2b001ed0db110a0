//! The color that a material shows at a place.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use image::RgbaImage;
use spinney_scene::{AlphaMode, Budget, Material, MaterialId, Scene, TextureMap, Wrap};
use spinney_texture::{Embedder, linear_from_srgb_byte};

/// Materials with their color maps decoded. One that is not among them is white.
#[derive(Debug, Default)]
pub struct Paints(HashMap<MaterialId, Paint>);

#[derive(Debug, Clone)]
pub(crate) struct Paint {
    color: Vec4,
    pub(crate) map: Option<(TextureMap, Arc<RgbaImage>)>,
    /// The least alpha that shows.
    pub(crate) cutoff: Option<f32>,
    pub(crate) roughness: f32,
    pub(crate) metallic: f32,
}

impl Paints {
    /// The scene's images must be pictures as an importer found them. What is wrong with any is
    /// left for the making of the model's own textures to report.
    pub fn of(mut scene: Scene, materials: &[MaterialId], budget: &Budget) -> Self {
        for &id in materials {
            let material = &mut scene[id];
            // Where a map says which parts are metal, most usually are not.
            if material.metallic_map.take().is_some() {
                material.metallic = 0.0;
            }
            (material.roughness_map, material.occlusion_map, material.emissive_map) =
                Default::default();
            (material.normal_map, material.bump_map) = Default::default();
        }
        spinney_texture::prepare(&mut scene, materials, budget, &Embedder);
        let mut decoded = HashMap::new();
        let mut paint = |material: &Material| {
            let map = material.base_color_map.and_then(|map| {
                let decode =
                    || spinney_texture::decode(scene[map.image].data.clone()?, budget).ok();
                Some((
                    map,
                    decoded.entry(map.image).or_insert_with(|| decode().map(Arc::new)).clone()?,
                ))
            });
            Paint::new(material, map)
        };
        Self(materials.iter().map(|&id| (id, paint(&scene[id]))).collect())
    }

    pub(crate) fn get(&self, material: Option<MaterialId>) -> Paint {
        let known = material.and_then(|id| self.0.get(&id)).cloned();
        known.unwrap_or_else(|| Paint::new(&Material::new(""), None))
    }
}

impl Paint {
    fn new(material: &Material, map: Option<(TextureMap, Arc<RgbaImage>)>) -> Self {
        let factor: Option<Vec3> = map.as_ref().and_then(|(map, _)| map.factor);
        Self {
            color: factor.map_or(material.base_color, |it| it.extend(material.base_color.w)),
            map,
            cutoff: match material.alpha_mode {
                AlphaMode::Opaque => None,
                AlphaMode::Mask { cutoff } => Some(cutoff),
                _ => Some(0.25),
            },
            roughness: material.roughness,
            metallic: material.metallic,
        }
    }

    /// Linear color, and alpha.
    pub(crate) fn at(&self, uv: Vec2) -> Vec4 {
        let Some((map, pixels)) = &self.map else { return self.color };
        let turn = Vec2::from_angle(-map.transform.rotation_radians);
        let uv = map.transform.offset + turn.rotate(uv * map.transform.scale);
        let texel = |along: f32, wrap: Wrap, size: u32| {
            let inside = match wrap {
                Wrap::Clamp => along,
                Wrap::Mirror => 1.0 - (along.rem_euclid(2.0) - 1.0).abs(),
                _ => along.rem_euclid(1.0),
            };
            ((inside * size as f32) as u32).min(size - 1)
        };
        let place =
            (texel(uv.x, map.wrap[0], pixels.width()), texel(uv.y, map.wrap[1], pixels.height()));
        let [red, green, blue, alpha] = pixels[place].0;
        self.color
            * Vec3::from([red, green, blue].map(linear_from_srgb_byte))
                .extend(f32::from(alpha) / 255.0)
    }
}
