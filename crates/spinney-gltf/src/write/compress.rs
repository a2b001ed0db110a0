//! Rewrites a finished document's buffer with `EXT_meshopt_compression`.
//!
//! Accessors of one layout share a view, since each compressed view costs about 200 bytes.

mod layout;

use std::collections::HashMap;

use bytemuck::pod_collect_to_vec;
use gltf::json::accessor::GenericComponentType;
use gltf::json::buffer::{Stride, Target, View};
use gltf::json::mesh::{Mode, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value as Json, json};

use self::layout::{Codec, Layout, Role};
use super::Writer;
use super::animation::Clip;

pub(super) const MESHOPT: &str = "EXT_meshopt_compression";
pub(super) const QUANTIZATION: &str = "KHR_mesh_quantization";

/// The views of the new document, before they are compressed.
#[derive(Default)]
struct Streams(Vec<Stream>);

struct Stream {
    layout: Layout,
    target: Option<Target>,
    bytes: Vec<u8>,
    /// Where each array starts, so that an equal one is stored once.
    offsets: HashMap<Vec<u8>, usize>,
}

impl Streams {
    /// The view that now holds `bytes`, and their offset in it.
    fn add(
        &mut self,
        layout: Layout,
        target: Option<Target>,
        bytes: Vec<u8>,
    ) -> (Index<View>, usize) {
        let known = self.0.iter().position(|it| (it.layout, it.target) == (layout, target));
        let number = known.unwrap_or_else(|| {
            self.0.push(Stream { layout, target, bytes: Vec::new(), offsets: HashMap::new() });
            self.0.len() - 1
        });
        let stream = &mut self.0[number];
        let offset = *stream.offsets.entry(bytes).or_insert_with_key(|bytes| {
            stream.bytes.extend_from_slice(bytes);
            stream.bytes.len() - bytes.len()
        });
        (Index::new(number as u32), offset)
    }
}

impl Writer<'_> {
    /// Returns the length of the fallback buffer, which the compressed views unpack into.
    pub(super) fn compress(&mut self, clips: &[Clip], rotation_error_radians: f32) -> usize {
        let roles = self.roles(clips, rotation_error_radians);
        let binary = std::mem::take(&mut self.binary);
        let views = std::mem::take(&mut self.root.buffer_views);
        let bytes_of = |view: Index<View>| {
            let view = &views[view.value()];
            &binary[view.byte_offset.unwrap_or_default().0 as usize..]
                [..view.byte_length.0 as usize]
        };

        let mut streams = Streams::default();
        for (accessor, &role) in self.root.accessors.iter_mut().zip(&roles) {
            let width = accessor.type_.unwrap().multiplicity();
            let component = accessor.component_type.unwrap().0;
            if let Some(view) = accessor.buffer_view {
                let packed = layout::pack(role, bytes_of(view), component, width);
                let target = views[view.value()].target.map(|target| target.unwrap());
                let (view, offset) = streams.add(packed.layout, target, packed.bytes);
                accessor.buffer_view = Some(view);
                accessor.byte_offset = (offset > 0).then(|| offset.into());
                accessor.component_type = Valid(GenericComponentType(packed.component));
                accessor.normalized = packed.normalized;
            }
            if let Some(sparse) = &mut accessor.sparse {
                let places = bytes_of(sparse.indices.buffer_view).to_vec();
                let (view, offset) = streams.add(Layout::SPARSE_INDICES, None, places);
                (sparse.indices.buffer_view, sparse.indices.byte_offset) = (view, offset.into());
                let values = bytes_of(sparse.values.buffer_view);
                let packed = layout::pack(Role::Numbers, values, component, width);
                let (view, offset) = streams.add(packed.layout, None, packed.bytes);
                (sparse.values.buffer_view, sparse.values.byte_offset) = (view, offset.into());
            }
        }

        let mut fallback_length = 0;
        for stream in streams.0 {
            self.push_stream(&stream, &mut fallback_length);
        }
        for number in 0..self.root.images.len() {
            if let Some(view) = self.root.images[number].buffer_view {
                let view = self.push_view(bytes_of(view).iter().map(|&byte| [byte]), None);
                self.root.images[number].buffer_view = Some(view);
            }
        }
        if roles.contains(&Role::Direction) {
            self.uses(QUANTIZATION);
        }
        fallback_length
    }

    fn roles(&self, clips: &[Clip], rotation_error_radians: f32) -> Vec<Role> {
        let mut roles = vec![Role::Numbers; self.root.accessors.len()];
        for primitive in self.root.meshes.iter().flat_map(|mesh| &mesh.primitives) {
            if let Some(indices) = primitive.indices {
                let are_triangles = primitive.mode == Valid(Mode::Triangles);
                roles[indices.value()] =
                    if are_triangles { Role::Triangles } else { Role::Indices };
            }
            for (semantic, accessor) in &primitive.attributes {
                roles[accessor.value()] = match semantic {
                    Valid(Semantic::Normals | Semantic::Tangents) => Role::Direction,
                    Valid(Semantic::Colors(_) | Semantic::Extras(_) | Semantic::Weights(_)) => {
                        Role::Fractions
                    }
                    Valid(Semantic::Joints(_)) => Role::Joints,
                    _ => Role::Numbers,
                };
            }
        }
        for clip in clips {
            clip.times().for_each(|times| roles[times.value()] = Role::Times);
            for rotations in &clip.unit_rotations {
                roles[rotations.value()] = Role::rotation(rotation_error_radians);
            }
        }
        roles
    }

    fn push_stream(&mut self, stream: &Stream, fallback_length: &mut usize) {
        let Layout { codec, stride, filter } = stream.layout;
        let Some((mode, encoded)) = encode(codec, stride, &stream.bytes) else {
            self.push_view(stream.bytes.iter().map(|&byte| [byte]), stream.target);
            return;
        };
        let view = self.push_view(encoded.into_iter().map(|byte| [byte]), stream.target);
        let name = self.uses(MESHOPT);
        let view = &mut self.root.buffer_views[view.value()];
        let mut object = json!({
            "buffer": 0,
            "byteLength": view.byte_length,
            "byteStride": stride,
            "count": stream.bytes.len() / stride,
            "mode": mode,
        });
        if let Some(offset) = view.byte_offset.filter(|offset| offset.0 > 0) {
            object["byteOffset"] = offset.0.into();
        }
        if let Some(filter) = filter {
            object["filter"] = filter.into();
        }
        view.extensions.get_or_insert_default().others.insert(name, object);
        view.buffer = Index::new(1);
        view.byte_offset = (*fallback_length > 0).then(|| (*fallback_length).into());
        view.byte_length = stream.bytes.len().into();
        view.byte_stride = (stream.target == Some(Target::ArrayBuffer)).then_some(Stride(stride));
        *fallback_length += stream.bytes.len().next_multiple_of(4);
    }
}

/// The buffer that has no bytes in the file.
pub(super) fn fallback_buffer(length: usize) -> json::Buffer {
    let others = Map::from_iter([(MESHOPT.to_owned(), json!({ "fallback": true }))]);
    json::Buffer {
        byte_length: length.into(),
        name: None,
        uri: None,
        extensions: Some(json::extensions::buffer::Buffer { others }),
        extras: None,
    }
}

/// `gltf::json` writes every default, which is a good part of a small compressed file.
pub(super) fn without_defaults(material: json::Material) -> Box<RawValue> {
    // By way of text, which keeps the short form of 32-bit numbers.
    let text = to_raw_value(&material).expect("every key is a string");
    // Properties may be nested deeper than the parser goes.
    let Ok(mut material) = serde_json::from_str::<Json>(text.get()) else { return text };
    let remove = |object: &mut Json, defaults: Json| {
        if let Some(object) = object.as_object_mut() {
            object.retain(|key, value| defaults.get(key) != Some(value));
        }
    };
    remove(
        &mut material["pbrMetallicRoughness"],
        json!({ "baseColorFactor": [1.0, 1.0, 1.0, 1.0], "metallicFactor": 1.0, "roughnessFactor": 1.0 }),
    );
    remove(
        &mut material,
        json!({ "alphaMode": "OPAQUE", "doubleSided": false, "emissiveFactor": [0.0, 0.0, 0.0] }),
    );
    to_raw_value(&material).expect("it is JSON already")
}

/// The extension's `mode`, and the compressed bytes. `None` for elements that it cannot hold.
fn encode(codec: Codec, stride: usize, bytes: &[u8]) -> Option<(&'static str, Vec<u8>)> {
    if codec == Codec::Attributes {
        return Some(("ATTRIBUTES", encode_attributes(stride, bytes)?));
    }
    let indices: Vec<u32> = match stride {
        2 => bytes.as_chunks().0.iter().map(|&it| u16::from_le_bytes(it).into()).collect(),
        _ => pod_collect_to_vec(bytes),
    };
    let vertex_count = *indices.iter().max()? as usize + 1;
    if codec == Codec::Triangles {
        Some(("TRIANGLES", meshopt::encode_index_buffer(&indices, vertex_count).ok()?))
    } else {
        Some(("INDICES", meshopt::encode_index_sequence(&indices, vertex_count).ok()?))
    }
}

/// The library takes the stride from a type.
fn encode_attributes(stride: usize, bytes: &[u8]) -> Option<Vec<u8>> {
    fn encode<const STRIDE: usize>(bytes: &[u8]) -> Option<Vec<u8>> {
        // The extension allows only version 0, which has no levels.
        meshopt::encode_vertex_buffer_level(bytes.as_chunks::<STRIDE>().0, 0, Some(0)).ok()
    }
    match stride {
        4 => encode::<4>(bytes),
        8 => encode::<8>(bytes),
        12 => encode::<12>(bytes),
        16 => encode::<16>(bytes),
        64 => encode::<64>(bytes),
        _ => None,
    }
}
