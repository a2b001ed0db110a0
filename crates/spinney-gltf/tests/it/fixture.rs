//! Small documents with their data inline.

use base64::Engine;
use serde_json::{Value as Json, json};
use spinney_gltf::{Export, Imported, ReadError};
use spinney_scene::{Primitive, Scene};

#[derive(Clone)]
pub(crate) struct Document(pub(crate) Json);

impl Document {
    /// Node `a` shows mesh `m`: three of a square's four corners, with no indices.
    pub(crate) fn triangle() -> Self {
        let mut document = Self(json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "name": "a", "mesh": 0 }],
            "meshes": [{ "name": "m", "primitives": [{ "attributes": { "POSITION": 0 } }] }],
            "accessors": [], "bufferViews": [], "buffers": [],
        }));
        document.floats("VEC3", &[0., 0., 0., 1., 0., 0., 0., 1., 0., 1., 1., 0.]);
        document.with("accessors/0/count", json!(3))
    }

    /// A triangle with a little of everything else.
    pub(crate) fn rich() -> Self {
        let mut it = Self::triangle();
        let attributes = json!({
            "POSITION": 0,
            "NORMAL": it.floats("VEC3", &[0., 0., 1.].repeat(3)),
            "TANGENT": it.floats("VEC4", &[1., 0., 0., -1.].repeat(3)),
            "TEXCOORD_0": it.floats("VEC2", &[0.25, 0.5].repeat(3)),
            "_COLOR_0": it.floats("VEC3", &[2., 0., 0.].repeat(3)),
            "JOINTS_0": it.accessor("VEC4", 5121, 3, &[0, 1, 0, 0].repeat(3)),
            "WEIGHTS_0": it.floats("VEC4", &[0.25, 0.75, 0., 0.].repeat(3)),
        });
        let indices = it.accessor("SCALAR", 5121, 3, &[0, 1, 2]);
        let target = it.sparse(3, 2, [0., 0., 5.]);
        let times = it.floats("SCALAR", &[0., 1.]);
        let samplers = json!([
            { "input": times, "output": it.floats("VEC3", &[1.; 18]), "interpolation": "CUBICSPLINE" },
            { "input": times, "output": it.floats("VEC4", &[0., 0., 0., 1., 0., 1., 0., 0.]) },
            { "input": times, "output": it.floats("SCALAR", &[0., 1.]), "interpolation": "STEP" },
            { "input": times, "output": it.accessor("SCALAR", 5121, 2, &[1, 0]) },
        ]);
        let pointer = json!({ "pointer": "/nodes/1/extensions/KHR_node_visibility/visible" });
        let moved = [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., 4., 5., 6., 1.];
        let matrices = it.floats("MAT4", &moved.repeat(2));
        let transform = json!({ "offset": [0.5, 0], "rotation": 1, "texCoord": 0 });
        let more = json!({
            "scenes": [{ "nodes": [0, 1] }],
            "nodes": [
                { "name": "a", "mesh": 0, "skin": 0, "camera": 0 },
                { "name": "hip", "children": [2], "matrix": moved },
                { "name": "lamp", "extensions": { "KHR_lights_punctual": { "light": 0 } } },
            ],
            "meshes": [{ "name": "m", "weights": [0.5], "extras": { "targetNames": ["smile"] },
                "primitives": [{ "attributes": attributes, "indices": indices, "material": 0,
                    "targets": [{ "POSITION": target }] }] }],
            "skins": [{ "joints": [1, 2], "inverseBindMatrices": matrices }],
            "cameras": [{ "type": "perspective", "perspective": { "yfov": 1, "znear": 0.5 } }],
            "extensions": { "KHR_lights_punctual": { "lights": [{ "type": "spot", "intensity": 7 }] } },
            "materials": [{ "name": "paint", "alphaMode": "MASK", "emissiveFactor": [1, 0.5, 0],
                "extensions": { "KHR_materials_unlit": {},
                    "KHR_materials_emissive_strength": { "emissiveStrength": 4 } },
                "pbrMetallicRoughness": { "metallicRoughnessTexture": { "index": 0, "texCoord": 1,
                    "extensions": { "KHR_texture_transform": transform } } } }],
            "textures": [{ "source": 0, "sampler": 0 }],
            "samplers": [{ "wrapS": 33071, "magFilter": 9728 }],
            "images": [{ "name": "paint_color", "uri": "data:image/png,%89PNG" }],
            "animations": [{ "name": "wave", "samplers": samplers, "channels": [
                { "sampler": 0, "target": { "node": 1, "path": "translation" } },
                { "sampler": 1, "target": { "node": 2, "path": "rotation" } },
                { "sampler": 2, "target": { "node": 0, "path": "weights" } },
                { "sampler": 3, "target": { "path": "pointer",
                    "extensions": { "KHR_animation_pointer": pointer } } },
            ] }],
        });
        more.as_object().unwrap().iter().fold(it, |it, (key, value)| it.with(key, value.clone()))
    }

    /// Sets the value at a path such as `nodes/0/mesh`.
    pub(crate) fn with(mut self, path: &str, value: Json) -> Self {
        *path.split('/').fold(&mut self.0, |json, step| match step.parse::<usize>() {
            Ok(index) => &mut json[index],
            Err(_) => &mut json[step],
        }) = value;
        self
    }

    /// Sets a value of the first primitive.
    pub(crate) fn with_part(self, path: &str, value: Json) -> Self {
        self.with(&format!("meshes/0/primitives/0/{path}"), value)
    }

    fn push(&mut self, list: &str, entry: Json) -> usize {
        let list = self.0[list].as_array_mut().unwrap();
        list.push(entry);
        list.len() - 1
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let uri = format!("data:;base64,{}", base64::prelude::BASE64_STANDARD.encode(bytes));
        let buffer = self.push("buffers", json!({ "uri": uri, "byteLength": bytes.len() }));
        self.push("bufferViews", json!({ "buffer": buffer, "byteLength": bytes.len() }))
    }

    pub(crate) fn accessor(&mut self, shape: &str, code: u32, count: usize, bytes: &[u8]) -> usize {
        let view = self.view(bytes);
        let entry =
            json!({ "bufferView": view, "type": shape, "componentType": code, "count": count });
        self.push("accessors", entry)
    }

    pub(crate) fn floats(&mut self, shape: &str, numbers: &[f32]) -> usize {
        let width = match shape {
            "SCALAR" => 1,
            "MAT4" => 16,
            vector => vector[3..].parse().unwrap(),
        };
        let bytes: Vec<u8> = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
        self.accessor(shape, 5126, numbers.len() / width, &bytes)
    }

    /// `count` vectors, all zero but one.
    pub(crate) fn sparse(&mut self, count: usize, place: u8, value: [f32; 3]) -> usize {
        let sparse = json!({
            "count": 1,
            "indices": { "bufferView": self.view(&[place]), "componentType": 5121 },
            "values": { "bufferView": self.view(&value.map(f32::to_le_bytes).concat()) },
        });
        let entry =
            json!({ "type": "VEC3", "componentType": 5126, "count": count, "sparse": sparse });
        self.push("accessors", entry)
    }

    pub(crate) fn read(&self) -> Result<Imported, ReadError> {
        read(self.0.to_string().as_bytes())
    }

    /// The scene, which must come with exactly these warnings.
    pub(crate) fn scene(&self, warnings: &[&str]) -> Scene {
        let imported = self.read().unwrap();
        assert_eq!(imported.warnings.iter().map(|it| &it.message).collect::<Vec<_>>(), warnings);
        imported.scene
    }

    pub(crate) fn primitive(&self, warnings: &[&str]) -> Primitive {
        self.scene(warnings).meshes().next().unwrap().1.primitives[0].clone()
    }
}

pub(crate) fn read(bytes: &[u8]) -> Result<Imported, ReadError> {
    spinney_gltf::read(bytes, &mut |_| Ok(None))
}

pub(crate) fn glb(scene: &Scene) -> Vec<u8> {
    Export::new(scene).to_glb().unwrap().to_bytes()
}

pub(crate) fn paths(scene: &Scene) -> Vec<String> {
    scene.nodes().map(|id| scene.path(id)).collect()
}
