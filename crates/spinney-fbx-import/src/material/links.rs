//! Which texture feeds which property of a material.

use spinney_fbx::{Object, Record};

use crate::Error;
use crate::cost::{Meter, STEP_BYTES};
use crate::geometry::array;

/// A material's property, and the texture that is linked to it.
pub(super) type TextureLink<'a> = (String, Object<'a>);

pub(super) fn of_material(material: Object<'_>) -> Vec<TextureLink<'_>> {
    (material.incoming().filter(|link| is_texture(link.source)))
        .filter_map(|link| Some((link.destination_property?.to_string(), link.source)))
        .collect()
}

pub(super) fn is_texture(object: Object<'_>) -> bool {
    object.is("Texture") || object.is("LayeredTexture")
}

/// Before version 7000, textures are linked to the model, and a layer element picks one for each
/// polygon. The material in `slot` gets the texture of its first polygon that has one.
pub(super) fn through_layers<'a>(
    model: Object<'a>,
    geometry: Record<'a>,
    slot: usize,
    meter: &Meter,
) -> Result<Vec<TextureLink<'a>>, Error> {
    let textures: Vec<_> =
        model.incoming().map(|link| link.source).filter(|&source| is_texture(source)).collect();
    if textures.is_empty() {
        return Ok(Vec::new());
    }
    let slots: Vec<i32> = match geometry.child("LayerElementMaterial") {
        Some(element) => meter.claim_record(element).and_then(|_| array(element, "Materials"))?,
        None => Vec::new(),
    };
    // An array that is short, as one for `AllSame` is, repeats its last entry.
    let at = |entries: &[i32], polygon: usize| entries.get(polygon).or(entries.last()).copied();
    let mut links = Vec::new();
    for element in geometry.children() {
        let Some(property) = textured_property(element) else { continue };
        meter.claim_record(element)?;
        meter.claim(slots.len(), STEP_BYTES)?;
        let ids: Vec<i32> = array(element, "TextureId")?;
        let texture = (0..ids.len().max(slots.len()))
            .filter(|&polygon| at(&slots, polygon).unwrap_or(0).max(0) as usize == slot)
            .find_map(|polygon| textures.get(usize::try_from(at(&ids, polygon)?).ok()?));
        links.extend(texture.map(|&texture| (property, texture)));
    }
    Ok(links)
}

fn textured_property(element: Record<'_>) -> Option<String> {
    let kind = str::from_utf8(element.name().strip_prefix(b"LayerElement")?).ok()?;
    let channel = if kind == "Texture" { "Diffuse" } else { kind.strip_suffix("Textures")? };
    let channel = channel.trim_end_matches('_');
    let is_color = ["Diffuse", "Emissive", "Ambient", "Specular", "Transparent", "Reflection"];
    Some(format!("{channel}{}", if is_color.contains(&channel) { "Color" } else { "" }))
}
