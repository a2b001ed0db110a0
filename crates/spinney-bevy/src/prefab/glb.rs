//! Makes a product's JSON into what Bevy's glTF loader takes.

use std::borrow::Cow;

use bevy::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};

const VISIBILITY: &str = "KHR_node_visibility";
const COMPRESSION: [&str; 2] = ["EXT_meshopt_compression", "KHR_texture_basisu"];

pub(super) struct Glb<'a> {
    json: Value,
    pub(super) binary: Option<Cow<'a, [u8]>>,
}

#[derive(Debug)]
pub(super) struct Node {
    pub(super) name: String,
    pub(super) children: Vec<usize>,
    pub(super) is_hidden: bool,
}

impl<'a> Glb<'a> {
    pub(super) fn parse(bytes: &'a [u8]) -> Result<Self> {
        // The reader below takes the header's own size from the length that the header gives.
        let stated =
            bytes.get(8..).and_then(<[u8]>::first_chunk).map(|it| u32::from_le_bytes(*it) as usize);
        if !bytes.starts_with(b"glTF") || stated != Some(bytes.len()) {
            return Err("it is no GLB file, or is cut short".into());
        }
        let file = gltf::Glb::from_slice(bytes)?;
        let mut json = Value::Object(serde_json::from_slice(&file.json)?);
        if let Some(Value::Array(required)) = json.get_mut("extensionsRequired") {
            if let Some(name) =
                COMPRESSION.into_iter().find(|&name| required.iter().any(|it| it == name))
            {
                return Err(format!("Bevy cannot read {name}; build with the settings of `spinney init --engine bevy`").into());
            }
            required.retain(|it| it != VISIBILITY);
        }
        // Bevy plays no KHR_animation_pointer, and refuses a file that has one.
        for animation in items(&mut json, "animations") {
            if let Some(Value::Array(channels)) = animation.get_mut("channels") {
                channels.retain(|channel| channel["target"]["node"].is_u64());
            }
        }
        Ok(Self { json, binary: file.bin })
    }

    /// Puts the coarser levels beside the finest, where skins and clips reach them, and all under
    /// one node, so that one player plays every clip. That node is the last.
    pub(super) fn gather_nodes(&mut self, name: &str) -> Result<Vec<Node>> {
        let scene = self.json["scene"].as_u64().unwrap_or(0) as usize;
        let top = json!({ "name": name, "children": self.json["scenes"][scene].get("nodes").unwrap_or(&json!([])) });
        let mut tables = self.json["nodes"].as_array().cloned().unwrap_or_default();
        tables.push(top);

        let (mut nodes, mut has_parent) = (Vec::new(), vec![false; tables.len() - 1]);
        for table in &tables {
            let mut children = indices(&table["children"])?;
            for child in children.clone().into_iter().filter_map(|it| tables.get(it)) {
                children.extend(indices(&child["extensions"]["MSFT_lod"]["ids"])?);
            }
            for &child in &children {
                if has_parent.get_mut(child).is_none_or(|it| std::mem::replace(it, true)) {
                    return Err(format!("node {child} is missing, or has two parents").into());
                }
            }
            let name = table["name"].as_str().unwrap_or_default().to_owned();
            nodes.push(Node {
                name,
                children,
                is_hidden: table["extensions"][VISIBILITY]["visible"] == false,
            });
        }
        for (table, node) in
            tables.iter_mut().zip(&nodes).filter(|(_, node)| !node.children.is_empty())
        {
            table["children"] = json!(node.children);
        }
        self.json["nodes"] = tables.into();
        self.json["scenes"] = json!([{ "nodes": [nodes.len() - 1] }]);
        self.json["scene"] = 0.into();
        Ok(nodes)
    }

    /// For a server, which then loads no texture.
    pub(super) fn drop_materials(&mut self) {
        for key in ["materials", "textures", "images"] {
            self.json[key] = json!([]);
        }
        for primitive in items(&mut self.json, "meshes").flat_map(|mesh| items(mesh, "primitives"))
        {
            if let Some(primitive) = primitive.as_object_mut() {
                primitive.remove("material");
            }
        }
    }

    pub(super) fn document(&self) -> Result<gltf::Document> {
        Ok(gltf::Document::from_json(serde_json::from_str(&self.json.to_string())?)?)
    }

    pub(super) fn into_bytes(self) -> Result<Vec<u8>> {
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        Ok(gltf::Glb { header, json: self.json.to_string().into_bytes().into(), bin: self.binary }
            .to_vec()?)
    }
}

fn indices(list: &Value) -> Result<Vec<usize>> {
    Ok(Option::<Vec<usize>>::deserialize(list)?.unwrap_or_default())
}

fn items<'a>(table: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    table.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
}
