//! Reads a material through its shader's table of names.

use glam::{DVec3, Vec2, Vec3};
use spinney_fbx::Properties;
use spinney_scene::{
    AlphaMode, ExtensionMap, Guesses, Material, MaterialExtension, TextureMap, Value,
};

use super::shaders::{Input, Shader, Transmission};
use super::texture::Maps;
use super::{replacing, set_opacity};
use crate::user_properties::is_on;

/// Returns the names of the effects that are on and that the material cannot hold.
pub(super) fn apply(
    shader: &Shader,
    properties: &Properties<'_>,
    maps: &Maps,
    material: &mut Material,
) -> Vec<String> {
    let inputs = Inputs { prefix: shader.prefix, properties, maps };
    let (color, metalness, roughness);
    (color, material.base_color_map) = inputs.read(shader.color, 0.8);
    (material.emissive, material.emissive_map) = inputs.read(shader.emission, 0.0);
    (metalness, material.metallic_map) = inputs.read(shader.metalness, 0.0);
    (roughness, material.roughness_map) = inputs.read(shader.roughness, 0.5);
    material.base_color = color.extend(1.0);
    material.metallic = metalness.x.clamp(0.0, 1.0);
    material.roughness = roughness.x.clamp(0.0, 1.0);
    // For `useGlossiness`, 2 means roughness.
    if inputs.switch("roughness_inv") == Some(true) || inputs.number("useGlossiness") == Some(1.0) {
        material.roughness = 1.0 - material.roughness;
        material.roughness_map.iter_mut().for_each(|map| map.inverted = true);
    }
    let slot = if shader.takes_heights { &mut material.bump_map } else { &mut material.normal_map };
    *slot = inputs.map(shader.normal.map);
    material.normal_scale = inputs.number(shader.normal.value).unwrap_or(1.0);
    material.occlusion_map = inputs.map(shader.occlusion.map);
    material.occlusion_strength = inputs.number(shader.occlusion.value).unwrap_or(1.0);

    let (opacity, opacity_map) = inputs.read(shader.opacity, 1.0);
    // Stingray's transparent preset takes opacity from the color's alpha.
    let color_alpha =
        material.base_color_map.filter(|_| inputs.switch("use_opacity_map") == Some(true));
    set_opacity(material, opacity.element_sum() / 3.0, opacity_map.or(color_alpha));

    if let Some(glass) = shader.transmission {
        apply_transmission(glass, &Inputs { prefix: glass.prefix, ..inputs }, material);
    }
    apply_gltf_settings(&inputs, material);
    apply_stingray_tiling(&inputs, material);
    let effects = shader.effects.iter().filter(|name| {
        // A switch may be a letter.
        let is_switch = properties
            .get(name)
            .is_some_and(|found| found.type_name().raw().eq_ignore_ascii_case(b"bool"));
        if is_switch {
            properties.integer(name).is_some_and(is_on)
        } else {
            properties.number(name) > Some(0.0)
        }
    });
    effects.filter_map(|name| name.rsplit('|').next()).map(str::to_owned).collect()
}

fn apply_transmission(glass: Transmission, inputs: &Inputs<'_>, material: &mut Material) {
    let extension = |name: &str, key: &str, value: f32| {
        MaterialExtension::new(name, [(key, Value::F32(value))].into_iter().collect())
    };
    let (weight, map) = inputs.read(glass.weight, 0.0);
    let weight = if weight.x > 0.0 { weight.x.min(1.0) } else { 0.0 };
    // Only 3ds Max's glTF material has the two switches.
    let is_glass =
        inputs.switch("enableTransmission") != Some(false) && (weight > 0.0 || map.is_some());
    if inputs.switch("enableIndexOfRefraction").unwrap_or(is_glass)
        && let Some(ior) = inputs.number(glass.ior).filter(|ior| ior.is_finite())
    {
        material.extensions.push(extension("KHR_materials_ior", "ior", ior.max(1.0)));
    }
    if !is_glass {
        return;
    }
    let mut transmission = extension("KHR_materials_transmission", "transmissionFactor", weight);
    transmission.maps.extend(map.map(|map| ExtensionMap::new("transmissionTexture", map)));
    material.extensions.push(transmission);

    // glTF tints the light that passes with the base color. These shaders ignore the base color
    // there, and it is often black or the default gray under clear glass.
    if glass.color.value.is_empty() || map.is_some() || material.metallic_map.is_some() {
        return;
    }
    let share = weight * (1.0 - material.metallic);
    // One color serves both, so a surface that is mostly opaque or is painted keeps its own.
    if share <= 0.5 || share < 1.0 && material.base_color_map.is_some() {
        return;
    }
    let (tint, tint_map) = if share < 1.0 {
        (inputs.value(glass.color, 1.0), None)
    } else {
        inputs.read(glass.color, 1.0)
    };
    material.base_color =
        material.base_color.truncate().lerp(tint, share).extend(material.base_color.w);
    material.base_color_map = tint_map.or(material.base_color_map);
}

/// 3ds Max's glTF material states what the others leave to be guessed.
fn apply_gltf_settings(inputs: &Inputs<'_>, material: &mut Material) {
    let Some(mode) = inputs.number("alphaMode") else { return };
    material.guesses = Guesses::NONE;
    material.double_sided = inputs.switch("DoubleSided") == Some(true);
    material.unlit = inputs.properties.integer("3dsMax|extension|unlit").is_some_and(is_on);
    material.alpha_mode = match mode as i32 {
        2 => AlphaMode::Mask { cutoff: inputs.number("alphaCutoff").unwrap_or(0.5) },
        3 => AlphaMode::Blend,
        _ => AlphaMode::Opaque,
    };
    // With no factor, the map leaves the mode as it is.
    material.opacity_map.iter_mut().for_each(|map| map.factor = None);
    if material.alpha_mode == AlphaMode::Opaque {
        material.opacity_map = None;
    }
}

/// Stingray tiles all its maps at once, and ignores their own placement.
fn apply_stingray_tiling(inputs: &Inputs<'_>, material: &mut Material) {
    let pair = |name: &str| {
        let mut values = inputs.properties.get(&inputs.name(name))?.values();
        Some(Vec2::new(values.next()?.as_f64()? as f32, values.next()?.as_f64()? as f32))
    };
    let Some((scale, offset)) = pair("uv_scale").zip(pair("uv_offset")) else { return };
    for map in material.maps_mut().flatten().filter(|_| (scale, offset) != (Vec2::ONE, Vec2::ZERO))
    {
        map.transform.scale = scale;
        map.transform.offset = Vec2::new(offset.x, 1.0 - scale.y - offset.y);
        map.transform.rotation_radians = 0.0;
    }
}

struct Inputs<'a> {
    prefix: &'a str,
    properties: &'a Properties<'a>,
    maps: &'a Maps,
}

impl Inputs<'_> {
    fn read(&self, input: Input, default: f32) -> (Vec3, Option<TextureMap>) {
        let weight: f32 = input.weights.iter().filter_map(|name| self.number(name)).product();
        (self.value(input, default) * weight, self.map(input.map).map(|map| replacing(map, weight)))
    }

    /// A single number fills all three components.
    fn value(&self, input: Input, default: f32) -> Vec3 {
        let color = self.properties.vector(&self.name(input.value)).map(DVec3::from);
        (color.map(|color| color.as_vec3()))
            .unwrap_or_else(|| Vec3::splat(self.number(input.value).unwrap_or(default)))
    }

    /// A map that is switched off is taken all the same, so that it is not reported as lost.
    fn map(&self, name: &str) -> Option<TextureMap> {
        let switch = match name.strip_prefix("TEX_") {
            Some(rest) => format!("use_{rest}"),
            None => format!("{name}_on"),
        };
        self.maps.take(&self.name(name)).filter(|_| self.switch(&switch) != Some(false))
    }

    fn number(&self, name: &str) -> Option<f32> {
        self.properties.number(&self.name(name)).map(|number| number as f32)
    }

    fn switch(&self, name: &str) -> Option<bool> {
        self.properties.integer(&self.name(name)).map(is_on)
    }

    fn name(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }
}
