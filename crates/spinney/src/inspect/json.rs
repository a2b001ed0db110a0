//! A scene for programs to read. Nodes, meshes and materials refer to each other by index.

use std::collections::HashMap;

use serde_json::{Map, Value, json};
use spinney_gltf::value_to_json;
use spinney_import::Imported;
use spinney_scene::{Material, Mesh, NodeId, PropertyMap, Scene};

use super::triangle_count;

const VERSION: u32 = 1;

pub(super) fn describe(imported: &Imported) -> Value {
    let scene = &imported.scene;
    let source = &scene.source;
    let animations = scene.animations.iter().map(|animation| {
        json!({ "name": animation.name, "seconds": animation.duration_seconds(), "channels": animation.channels.len() })
    });
    let warnings = (imported.warnings.iter())
        .map(|warning| json!({ "node": warning.node, "message": warning.message }));
    json!({
        "version": VERSION,
        "format": source.format,
        "creator": source.creator,
        "authoring_files": source.authoring_files,
        "nodes": nodes(scene),
        "meshes": scene.meshes().map(|(id, found)| mesh(found, triangle_count(imported, id))).collect::<Value>(),
        "materials": scene.materials().map(|(_, found)| material(scene, found)).collect::<Value>(),
        "animations": animations.collect::<Value>(),
        "warnings": warnings.collect::<Value>(),
    })
}

fn nodes(scene: &Scene) -> Value {
    let nodes: HashMap<_, usize> = scene.nodes().zip(0..).collect();
    let meshes: HashMap<_, usize> = scene.meshes().map(|(id, _)| id).zip(0..).collect();
    let materials: HashMap<_, usize> = scene.materials().map(|(id, _)| id).zip(0..).collect();
    let describe = |id: NodeId| {
        let node = &scene[id];
        let slots = node.mesh().into_iter().flat_map(|instance| &instance.materials);
        json!({
            "name": node.name,
            "parent": scene.parent(id).map(|parent| nodes[&parent]),
            "kind": node.content.kind(),
            "visible": node.visible,
            "translation": node.transform.translation.to_array(),
            "rotation": node.transform.rotation.to_array(),
            "scale": node.transform.scale.to_array(),
            "mesh": node.mesh().map(|instance| meshes[&instance.mesh]),
            "materials": slots.map(|slot| slot.map(|id| materials[&id])).collect::<Vec<_>>(),
            "properties": properties(&node.properties),
        })
    };
    scene.nodes().map(describe).collect()
}

fn mesh(mesh: &Mesh, triangles: usize) -> Value {
    json!({
        "name": mesh.name,
        "triangles": triangles,
        "morph_targets": mesh.morph_names,
        "properties": properties(&mesh.properties),
    })
}

fn material(scene: &Scene, material: &Material) -> Value {
    let textures = material
        .source_images
        .iter()
        .map(|&id| json!({ "name": scene[id].name, "paths": scene[id].paths }));
    json!({
        "name": material.name,
        "textures": textures.collect::<Value>(),
        "properties": properties(&material.properties),
    })
}

fn properties(properties: &PropertyMap) -> Map<String, Value> {
    properties.iter().map(|(key, value)| (key.to_owned(), value_to_json(value))).collect()
}
