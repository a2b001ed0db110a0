//! What each key of a repair does to a material.

use std::collections::HashMap;

use glam::{Vec3, Vec4};
use spinney_scene::{AlphaMode, ImageChannel, ImageId, Material, PropertyMap, TextureMap, Value};
use spinney_texture::MISSING_TEXTURES;

use crate::project::settings::repairs::{Alpha, RepairTable};

/// `images` is by key.
pub(super) fn set_maps(material: &mut Material, images: &HashMap<&str, ImageId>) {
    let old = material.clone();
    // A new picture lies where the one that it replaces did, or else where the color does.
    let map = |key: &str, replaced: Option<TextureMap>, channel: ImageChannel| {
        let image = *images.get(key)?;
        let mut map = replaced.or(old.base_color_map).unwrap_or(TextureMap::new(image));
        (map.image, map.channel, map.inverted, map.factor) = (image, channel, false, None);
        Some(map)
    };
    if let Some(color) = map("color_map", old.base_color_map, ImageChannel::Gray) {
        material.base_color_map = Some(color);
        material.base_color = Vec3::ONE.extend(old.base_color.w);
        if let Some(opacity) = &mut material.opacity_map
            && old.base_color_map.is_some_and(|it| it.image == opacity.image)
        {
            opacity.image = color.image;
        }
    }
    if let Some(mut opacity) = map("opacity_map", old.base_color_map, ImageChannel::Alpha) {
        opacity.factor = Some(Vec3::ONE);
        material.opacity_map = Some(opacity);
    }
    if let Some(normal) = map("normal_map", old.normal_map, ImageChannel::Gray) {
        (material.normal_map, material.bump_map) = (Some(normal), None);
        material.normal_scale = 1.0;
    }
    let is_packed = images.get("metallic_map") == images.get("roughness_map");
    let channel = |packed: ImageChannel| if is_packed { packed } else { ImageChannel::Gray };
    if let Some(metal) = map("metallic_map", old.metallic_map, channel(ImageChannel::Blue)) {
        material.metallic_map = Some(metal);
        material.metallic = 1.0;
    }
    if let Some(rough) = map("roughness_map", old.roughness_map, channel(ImageChannel::Green)) {
        material.roughness_map = Some(rough);
        material.roughness = 1.0;
    }
    if let Some(occlusion) = map("occlusion_map", old.occlusion_map, ImageChannel::Red) {
        material.occlusion_map = Some(occlusion);
    }
    if let Some(glow) = map("emissive_map", old.emissive_map, ImageChannel::Gray) {
        material.emissive_map = Some(glow);
        material.emissive = Vec3::ONE;
    }

    // A model that `convert` wrote has a note of the pictures that it lacked.
    let still_missing = |(key, value): (&str, &Value)| match value {
        Value::Map(paths) if key == MISSING_TEXTURES => {
            let rest = paths.iter().filter(|(key, _)| !images.contains_key(key));
            let rest: PropertyMap = rest.map(|(key, it)| (key, it.clone())).collect();
            (!rest.is_empty()).then(|| (key.to_owned(), Value::Map(rest)))
        }
        _ => Some((key.to_owned(), value.clone())),
    };
    material.properties = old.properties.iter().filter_map(still_missing).collect();
}

pub(super) fn set_values(material: &mut Material, keys: &RepairTable) {
    // A map's own factor would stand in for the new value.
    let multiply = |map: &mut Option<TextureMap>| map.iter_mut().for_each(|map| map.factor = None);
    if let Some([red, green, blue, rest @ ..]) = keys.color.as_deref() {
        let alpha = rest.first().copied();
        material.base_color =
            Vec4::new(*red, *green, *blue, alpha.unwrap_or(material.base_color.w));
        multiply(&mut material.base_color_map);
        if let Some(alpha) = alpha {
            set_opacity(material, alpha);
        }
    }
    if let Some(metallic) = keys.metallic {
        material.metallic = metallic;
        multiply(&mut material.metallic_map);
    }
    if let Some(roughness) = keys.roughness {
        material.roughness = roughness;
        multiply(&mut material.roughness_map);
    }
    if let Some(shading) = &mut material.specular_glossiness {
        shading.replaces_metallic &= keys.metallic.is_none();
        shading.replaces_roughness &= keys.roughness.is_none();
    }
    if let Some(emissive) = keys.emissive {
        material.emissive = emissive.into();
        multiply(&mut material.emissive_map);
    }
    if let Some(double_sided) = keys.double_sided {
        material.double_sided = double_sided;
        material.guesses.double_sided = false;
    }
    if let Some(is_flipped) = keys.flip_green {
        let maps = material.normal_map.iter_mut().chain(&mut material.bump_map);
        maps.for_each(|map| map.inverted = is_flipped);
    }
    if let Some(alpha) = keys.alpha {
        set_alpha_mode(material, alpha, keys.color.as_ref().is_some_and(|it| it.len() == 4));
    }
    if let Some(wanted) = keys.alpha_cutoff {
        material.guesses.cutoff = wanted;
        if let AlphaMode::Mask { cutoff } = &mut material.alpha_mode {
            *cutoff = wanted;
        }
    }
}

/// Without a map to say more, a material blends just if it is not opaque.
fn set_opacity(material: &mut Material, alpha: f32) {
    match (&mut material.opacity_map, material.alpha_mode) {
        (Some(TextureMap { factor: Some(factor), .. }), _) => *factor = Vec3::splat(alpha),
        (_, AlphaMode::Opaque) if alpha < 1.0 => material.alpha_mode = AlphaMode::Blend,
        (_, AlphaMode::Blend) if alpha == 1.0 && material.guesses.alpha => {
            material.alpha_mode = AlphaMode::Opaque
        }
        _ => {}
    }
}

fn set_alpha_mode(material: &mut Material, alpha: Alpha, is_opacity_stated: bool) {
    let old = material.alpha_mode;
    material.guesses.alpha = false;
    material.alpha_mode = match (alpha, old) {
        (Alpha::Opaque, _) => AlphaMode::Opaque,
        (Alpha::Mask, AlphaMode::Mask { .. }) => old,
        (Alpha::Mask, _) => AlphaMode::Mask { cutoff: material.guesses.cutoff },
        (Alpha::Blend, _) => AlphaMode::Blend,
    };
    material.double_sided |= matches!(alpha, Alpha::Mask) && material.guesses.double_sided;
    // With no factor, an opacity map leaves the mode as it is.
    let factor = material.opacity_map.as_mut().and_then(|map| map.factor.take());
    if !is_opacity_stated && (factor.is_some() || !matches!(alpha, Alpha::Blend)) {
        material.base_color.w = factor.map_or(1.0, |factor| factor.x);
    }
    if matches!(alpha, Alpha::Opaque) {
        material.opacity_map = None;
    }
}
