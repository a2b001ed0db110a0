//! What extensions add to materials: further effects, specular-glossiness and variants.

use std::collections::HashSet;

use glam::{Vec3, Vec4};
use serde_json::Value as Json;
use spinney_scene::{
    ExtensionMap, ImageChannel, ImageId, Material, MaterialExtension, MaterialId,
    SpecularGlossiness, Value, VariantMaterial,
};

use super::{Field, Reader, Result};
use crate::names::VARIANTS;

pub(super) const SPECULAR_GLOSSINESS: &str = "KHR_materials_pbrSpecularGlossiness";

/// Whether an extension becomes a [`MaterialExtension`]. Khronos gives them all one form, numbers
/// and textures, so those that are yet to come pass too.
pub(super) fn is_carried(name: &str) -> bool {
    let others = ["common", "emissive_strength", "pbrSpecularGlossiness", "unlit", "variants"];
    name.strip_prefix("KHR_materials_").is_some_and(|effect| !others.contains(&effect))
}

impl<'a> Reader<'a> {
    pub(super) fn read_shading(
        &mut self,
        field: Field<'a>,
        images: &[Option<ImageId>],
        material: &mut Material,
    ) -> Result<()> {
        if let Some(shading) = field.extension(SPECULAR_GLOSSINESS) {
            self.specular_glossiness(shading, images, material)?;
        }
        let names = field.get("extensions").into_iter().flat_map(Field::keys);
        for name in names.filter(|name| is_carried(name)) {
            let Some(effect) = field.extension(name) else { continue };
            material.extensions.push(self.effect(name, effect.object()?, images)?);
        }
        Ok(())
    }

    fn effect(
        &mut self,
        name: &str,
        field: Field<'a>,
        images: &[Option<ImageId>],
    ) -> Result<MaterialExtension> {
        let (mut values, mut maps) = (Vec::new(), Vec::new());
        for key in field.keys().filter(|key| !matches!(*key, "extensions" | "extras")) {
            let Some(value) = field.get(key) else { continue };
            if key.ends_with("Texture") {
                let Some(map) = self.texture(value, images, ImageChannel::Red)? else { continue };
                let mut map = ExtensionMap::new(key, map);
                map.scale = value.or("scale", Field::single, 1.0)?;
                maps.push(map);
                continue;
            }
            values.push((
                key,
                match value.json {
                    Json::Array(_) => {
                        Value::Vector(field.list(key)?.map(Field::double).collect::<Result<_>>()?)
                    }
                    Json::Bool(switch) => Value::Bool(*switch),
                    // Exporters write the largest double for an endless attenuation distance.
                    Json::Number(number) => Value::F64(number.as_f64().unwrap_or_default()),
                    _ => {
                        self.left_out(format!("{key:?} of extension {}", name.escape_debug()));
                        continue;
                    }
                },
            ));
        }
        let mut effect = MaterialExtension::new(name, values.into_iter().collect());
        effect.maps = maps;
        Ok(effect)
    }

    /// Replaces the material's metal-roughness values, which are only a fallback beside these.
    fn specular_glossiness(
        &mut self,
        field: Field<'a>,
        images: &[Option<ImageId>],
        material: &mut Material,
    ) -> Result<()> {
        let mut map = |key: &str| -> Result<_> {
            Ok(field
                .optional(key, |info| self.texture(info, images, ImageChannel::Gray))?
                .flatten())
        };
        let (diffuse_map, specular_map) =
            (map("diffuseTexture")?, map("specularGlossinessTexture")?);
        let diffuse = Vec4::from(field.or("diffuseFactor", Field::singles, [1.0; 4])?)
            .clamp(Vec4::ZERO, Vec4::ONE);
        let specular = Vec3::from(field.or("specularFactor", Field::singles, [1.0; 3])?)
            .clamp(Vec3::ZERO, Vec3::ONE);
        let glossiness = field.or("glossinessFactor", Field::single, 1.0)?.clamp(0.0, 1.0);
        (material.base_color_map, material.metallic_map, material.roughness_map) =
            (diffuse_map, None, None);
        material.roughness = 1.0 - glossiness;

        // Under so faint a reflection no pixel is metal, and the diffuse map serves as it is.
        let is_dielectric = specular.max_element() <= SpecularGlossiness::DIELECTRIC;
        if specular_map.is_none() && (diffuse_map.is_none() || is_dielectric) {
            let (color, metallic) =
                SpecularGlossiness::base_color_and_metallic(diffuse.truncate(), specular);
            (material.base_color, material.metallic) = (color.extend(diffuse.w), metallic);
            return Ok(());
        }
        // These values show only if a picture is missing.
        (material.base_color, material.metallic) = (diffuse, 0.0);
        if specular_map.is_some() {
            material.roughness = 1.0 - glossiness / 2.0;
        }
        material.specular_glossiness =
            Some(SpecularGlossiness::new(specular, glossiness, specular_map));
        Ok(())
    }

    pub(super) fn read_variant_names(&mut self) -> Result<()> {
        let Some(field) = self.root.extension(VARIANTS) else { return Ok(()) };
        for variant in field.list("variants")? {
            self.scene.material_variants.push(variant.name()?.to_owned());
        }
        Ok(())
    }

    /// What covers a primitive in each variant. Of two mappings for one variant, the first counts.
    pub(super) fn variant_materials(
        &self,
        primitive: Field<'a>,
        slot: usize,
        materials: &[MaterialId],
    ) -> Result<Vec<VariantMaterial>> {
        let Some(field) = primitive.extension(VARIANTS) else { return Ok(Vec::new()) };
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        for mapping in field.list("mappings")? {
            let material = *mapping.need("material")?.pick(materials, "materials")?;
            for variant in mapping.list("variants")? {
                let variant = variant.index(self.scene.material_variants.len(), "variants")?;
                if seen.insert(variant) {
                    found.push(VariantMaterial { variant, slot, material });
                }
            }
        }
        Ok(found)
    }
}
