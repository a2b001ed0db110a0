//! Lambert and Phong, which every FBX material has properties for.

use glam::{DVec3, Vec3};
use spinney_fbx::{Object, Properties, Record};
use spinney_scene::{Material, TextureMap, Warning, WarningKind};

use super::texture::Maps;
use super::{replacing, set_opacity};

pub(super) fn apply(
    object: Object<'_>,
    properties: &Properties<'_>,
    maps: &Maps,
    is_blender_pbr: bool,
    material: &mut Material,
) -> Option<Warning> {
    let number = |name: &str| properties.number(name).map(|number| number as f32);
    let color = |name: &str| properties.vector(name).map(|color| DVec3::from(color).as_vec3());
    // A color and its factor multiply. The bare name is the older form, with both in one.
    let channel = |name: &str, default: Vec3| -> (Vec3, Option<TextureMap>) {
        let (color_name, factor) =
            (format!("{name}Color"), number(&format!("{name}Factor")).unwrap_or(1.0));
        let is_bare = properties.own(&color_name).is_none() && properties.own(name).is_some();
        let bare = color(name);
        let paired = color(&color_name).filter(|_| !is_bare).map(|color| color * factor);
        let map = maps.take(&color_name).map(|map| replacing(map, factor));
        (paired.or(bare).unwrap_or(default), map)
    };
    let (diffuse, diffuse_map) = channel("Diffuse", Vec3::splat(0.8));
    (material.emissive, material.emissive_map) = channel("Emissive", Vec3::ZERO);
    material.base_color_map = diffuse_map;
    material.normal_map = maps.take("NormalMap");
    if material.normal_map.is_none() {
        material.bump_map = maps.take("Bump");
    }
    material.normal_scale = number("BumpFactor").filter(|&factor| factor != 0.0).unwrap_or(1.0);

    let transparency = number("TransparencyFactor").unwrap_or(0.0);
    let stated = properties.own("Opacity").and(number("Opacity"));
    let opacity = match stated {
        Some(opacity) => opacity,
        None if is_blender_pbr => 1.0 - transparency,
        // Maya keeps the factor at 1 and varies the color; 3ds Max does the reverse.
        None => {
            1.0 - transparency
                * color("TransparentColor").map_or(0.0, |color| color.element_sum() / 3.0)
        }
    };
    material.base_color = diffuse.extend(1.0);
    let opacity_maps = ["TransparencyFactor", "TransparentColor"].map(|name| maps.take(name));
    // Some exporters leave the factor at 1 and the color white, and mean nothing by it.
    let is_slip = stated.is_none() && opacity < 0.001;
    set_opacity(material, if is_slip { 1.0 } else { opacity }, opacity_maps[0].or(opacity_maps[1]));

    let model = object.record().child("ShadingModel").and_then(Record::text).unwrap_or_default();
    let model =
        if model.is_empty() { properties.text("ShadingModel").unwrap_or_default() } else { model };
    if !model.raw().eq_ignore_ascii_case(b"lambert") {
        let shininess = number("ShininessExponent").or(number("Shininess")).unwrap_or(20.0);
        material.roughness = (1.0 - shininess.max(0.0).sqrt() / 10.0).clamp(0.0, 1.0);
    }
    let shininess_maps = ["ShininessExponent", "Shininess"].map(|name| maps.take(name));
    material.roughness_map = shininess_maps[0].or(shininess_maps[1]).map(|map| replacing(map, 1.0));
    // Blender links its roughness here as it is.
    material.roughness_map.iter_mut().for_each(|map| map.inverted = !is_blender_pbr);
    if is_blender_pbr {
        material.metallic_map = maps.take("ReflectionFactor").map(|map| replacing(map, 1.0));
        material.metallic = number("ReflectionFactor").unwrap_or(0.0).clamp(0.0, 1.0);
    }
    (is_slip && material.opacity_map.is_none()).then(|| {
        let message = format!(
            "material {:?}: made opaque, as its full transparency would have made it invisible",
            material.name
        );
        Warning::new(WarningKind::Repaired, message)
    })
}
