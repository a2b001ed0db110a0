//! Lambert and Phong, which every FBX material has properties for.

use glam::{DVec3, Vec3};
use spinney_fbx::{Object, Properties, Record};
use spinney_scene::{AlphaMode, Material, TextureMap};

use super::texture::Maps;

pub(super) fn apply(
    object: Object<'_>,
    properties: &Properties<'_>,
    maps: &Maps,
    is_blender_pbr: bool,
    material: &mut Material,
) {
    let number = |name: &str| properties.number(name).map(|number| number as f32);
    let color = |name: &str| properties.vector(name).map(|color| DVec3::from(color).as_vec3());
    // A color and its factor multiply. The bare name is the older form, with both in one.
    let channel = |name: &str, default: Vec3| -> (Vec3, Option<TextureMap>) {
        let (color_name, factor) =
            (format!("{name}Color"), number(&format!("{name}Factor")).unwrap_or(1.0));
        let is_bare = properties.own(&color_name).is_none() && properties.own(name).is_some();
        let bare = color(name);
        let paired = color(&color_name).filter(|_| !is_bare).map(|color| color * factor);
        let mut map = maps.get(&color_name);
        map.iter_mut().for_each(|map| map.factor = Some(Vec3::splat(factor)));
        (paired.or(bare).unwrap_or(default), map)
    };
    let (diffuse, diffuse_map) = channel("Diffuse", Vec3::splat(0.8));
    (material.emissive, material.emissive_map) = channel("Emissive", Vec3::ZERO);
    material.base_color_map = diffuse_map;
    material.normal_map = maps.get("NormalMap");
    material.normal_scale = number("BumpFactor").filter(|&factor| factor != 0.0).unwrap_or(1.0);

    let transparency = number("TransparencyFactor").unwrap_or(0.0);
    let opacity = match properties.own("Opacity").and(number("Opacity")) {
        Some(opacity) => opacity,
        None if is_blender_pbr => 1.0 - transparency,
        // Maya keeps the factor at 1 and varies the color; 3ds Max does the reverse.
        None => {
            1.0 - transparency
                * color("TransparentColor").map_or(0.0, |color| color.element_sum() / 3.0)
        }
    };
    material.base_color = diffuse.extend(opacity.clamp(0.0, 1.0));
    if opacity < 0.999 {
        material.alpha_mode = AlphaMode::Blend;
    }

    let model = object.record().child("ShadingModel").and_then(Record::text).unwrap_or_default();
    if !model.raw().eq_ignore_ascii_case(b"lambert") {
        let shininess = number("ShininessExponent").or(number("Shininess")).unwrap_or(20.0);
        material.roughness = (1.0 - shininess.max(0.0).sqrt() / 10.0).clamp(0.0, 1.0);
    }
    if is_blender_pbr {
        material.metallic = number("ReflectionFactor").unwrap_or(0.0).clamp(0.0, 1.0);
    }
}
