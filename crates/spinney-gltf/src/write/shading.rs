//! What extensions add to materials: further effects, and variants.

use std::collections::BTreeMap;

use gltf::json::extensions::mesh::Primitive as PrimitiveExtensions;
use serde_json::{Value as Json, json};
use spinney_scene::{MapUsage, MaterialExtension, Value, VariantMaterial};

use super::Writer;
use crate::extras::value_to_json;
use crate::names::VARIANTS;

impl Writer<'_> {
    /// The object of one extension, and how many UV sets its textures need.
    pub(super) fn effect(&mut self, effect: &MaterialExtension) -> (Json, usize) {
        let mut object = json!({});
        for (key, value) in effect.values.iter() {
            let value = match value {
                Value::F64(number) => in_range(key, *number),
                Value::Vector(numbers) => numbers.iter().map(|&it| in_range(key, it)).collect(),
                other => Some(value_to_json(other)),
            };
            if let Some(value) = value {
                object[key] = value;
            }
        }
        let mut uv_sets = 0;
        for slot in &effect.maps {
            let Some(map) = slot.map else { continue };
            let Some(reference) = self.reference(&map) else { continue };
            uv_sets = uv_sets.max(map.uv_set + 1);
            object[&slot.key] = json!(reference.into_info());
            if slot.usage == MapUsage::Normals {
                object[&slot.key]["scale"] = self.finite([slot.scale], [1.0])[0].into();
            }
            if let Some(factor) = map.factor {
                let key = slot.key.replace("Texture", "Factor");
                object[&key] = in_range(&key, factor.x.into()).unwrap_or(1.into());
            }
        }
        (object, uv_sets)
    }

    /// The extension that gives a primitive these materials, if there are any.
    pub(super) fn variant_mappings(
        &mut self,
        choices: &[VariantMaterial],
    ) -> Option<PrimitiveExtensions> {
        let mut by_material = BTreeMap::<usize, Vec<usize>>::new();
        for choice in choices {
            let material = self.material(choice.material).value();
            by_material.entry(material).or_default().push(choice.variant);
        }
        let mapping = |(material, variants)| json!({ "material": material, "variants": variants });
        let mappings: Vec<Json> = by_material.into_iter().map(mapping).collect();
        if mappings.is_empty() {
            return None;
        }
        let mut extensions = PrimitiveExtensions::default();
        extensions.others.insert(self.uses(VARIANTS), json!({ "mappings": mappings }));
        Some(extensions)
    }

    pub(super) fn write_variant_names(&mut self) {
        if self.extensions.contains(VARIANTS) {
            let names = self.scene.material_variants.iter().map(|name| json!({ "name": name }));
            self.extend_root(VARIANTS, json!({ "variants": names.collect::<Json>() }));
        }
    }
}

/// The nearest number that the extensions' schemas allow. `None` leaves the default.
fn in_range(key: &str, number: f64) -> Option<Json> {
    let number = match key {
        _ if !number.is_finite() => return None,
        "attenuationDistance" if number <= 0.0 => return None,
        // An index of 0 has a meaning of its own.
        "ior" if number == 0.0 => number,
        "ior" | "iridescenceIor" => number.max(1.0),
        "dispersion"
        | "iridescenceThicknessMaximum"
        | "iridescenceThicknessMinimum"
        | "specularColorFactor"
        | "thicknessFactor" => number.max(0.0),
        "anisotropyStrength" | "attenuationColor" => number.clamp(0.0, 1.0),
        _ if key.ends_with("Factor") => number.clamp(0.0, 1.0),
        _ => number,
    };
    Some(number.into())
}
