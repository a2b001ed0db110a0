//! Which extensions are read, and the report of extensions and `extras` that are not.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use super::{Field, ReadErrorKind, Reader, Result};

const SUPPORTED: [&str; 9] = [
    "EXT_mesh_gpu_instancing",
    "KHR_animation_pointer",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_transform",
    "MSFT_lod",
];

/// The lists whose entries' `extras` become properties.
const WITH_PROPERTIES: [&str; 3] = ["nodes", "meshes", "materials"];

pub(super) fn check_required(root: Field<'_>) -> Result<()> {
    let mut names: Vec<&str> =
        root.list("extensionsRequired")?.map(Field::text).collect::<Result<_>>()?;
    names.retain(|name| !SUPPORTED.contains(name));
    if names.is_empty() {
        return Ok(());
    }
    let names = names.iter().map(|name| name.escape_debug().to_string()).collect();
    Err(root.need("extensionsRequired")?.error(ReadErrorKind::RequiredExtensions { names }))
}

impl Reader<'_> {
    /// Goes by the document and not by `extensionsUsed`, which exporters often get wrong.
    pub(super) fn report_unread(&mut self) {
        let (mut extensions, mut extras) = (BTreeSet::new(), BTreeSet::new());
        let mut pending = vec![("the document", self.root.json)];
        while let Some((owner, json)) = pending.pop() {
            pending.extend(json.as_array().into_iter().flatten().map(|item| (owner, item)));
            for (key, value) in json.as_object().into_iter().flatten() {
                let keys = value.as_object().into_iter().flatten().map(|(key, _)| key.as_str());
                if key == "extras" {
                    let is_empty = *value == Json::Null || value.is_object() && keys.count() == 0;
                    extras
                        .extend((!is_empty && !WITH_PROPERTIES.contains(&owner)).then_some(owner));
                    continue;
                }
                if key == "extensions" {
                    let is_read = |name: &str| match name {
                        "MSFT_lod" => owner == "nodes",
                        _ => SUPPORTED.contains(&name),
                    };
                    extensions.extend(keys.filter(|name| !is_read(name)));
                }
                pending.push((key, value));
            }
        }
        for name in extensions {
            self.left_out(format!("extension {}", name.escape_debug()));
        }
        for owner in extras {
            self.left_out(format!("\"extras\" on {}", owner.escape_debug()));
        }
    }
}
