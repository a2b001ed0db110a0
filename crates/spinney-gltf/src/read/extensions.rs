//! Which extensions are read, and the report of extensions and `extras` that are not.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use super::material::IMAGE_SOURCES;
use super::shading::{SPECULAR_GLOSSINESS, is_carried};
use super::{Field, ReadErrorKind, Reader, Result, draco, meshopt};
use crate::names::{VARIANTS, XMP};

const SUPPORTED: [&str; 13] = [
    draco::NAME,
    SPECULAR_GLOSSINESS,
    VARIANTS,
    XMP,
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

/// These are left out, but the meshes and materials read the same without them, so a file may
/// require them.
const DISPENSABLE: [&str; 9] = [
    "EXT_lights_image_based",
    "KHR_audio_emitter",
    "KHR_gaussian_splatting",
    "KHR_implicit_shapes",
    "KHR_interactivity",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_physics_rigid_bodies",
    "KHR_xmp",
];

fn is_supported(name: &str) -> bool {
    SUPPORTED.contains(&name)
        || meshopt::NAMES.contains(&name)
        || IMAGE_SOURCES.contains(&name)
        || is_carried(name)
}

/// The lists whose entries' `extras` become properties.
const WITH_PROPERTIES: [&str; 3] = ["nodes", "meshes", "materials"];

pub(super) fn check_required(root: Field<'_>) -> Result<()> {
    let mut names: Vec<&str> =
        root.list("extensionsRequired")?.map(Field::text).collect::<Result<_>>()?;
    names.retain(|name| !is_supported(name) && !DISPENSABLE.contains(name));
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
        let mut has_unread_xmp = false;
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
                    has_unread_xmp |=
                        value.get(XMP).is_some() && !matches!(owner, "the document" | "asset");
                    let is_read = |name: &str| match name {
                        "MSFT_lod" => owner == "nodes",
                        _ => is_supported(name),
                    };
                    extensions.extend(keys.filter(|name| !is_read(name)));
                }
                pending.push((key, value));
            }
        }
        for name in extensions {
            self.left_out(format!("extension {}", name.escape_debug()));
        }
        if has_unread_xmp {
            self.left_out(format!("which parts the packets of {XMP} describe"));
        }
        for owner in extras {
            self.left_out(format!("\"extras\" on {}", owner.escape_debug()));
        }
    }
}
