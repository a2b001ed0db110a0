//! The options of an export, and the document that the modules below fill.

mod animation;
mod buffer;
mod compress;
mod material;
mod mesh;
mod node;
mod optics;
mod shading;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io;

use gltf::json;
use serde_json::value::RawValue;
use serde_json::{Map, Value as Json};
use slotmap::SecondaryMap;
use spinney_scene::{
    Content, LodThresholds, MeshId, NodeId, Scene, Transform, Warning, WarningKind,
};

use crate::names::XMP;
use crate::{Generator, without_home_folders};

/// A scene, with what its GLB file holds beyond it.
///
/// Only the meshes, materials, images and skins that some node uses are written, numbered in
/// the order of their first use; a mesh gets a number for each set of materials. Images must be
/// PNG or JPEG, with metalness and roughness in the blue and green of one image, and opacity in
/// the color's alpha; `spinney-import` leaves them so.
#[derive(Debug, Clone)]
#[must_use]
pub struct Export<'a> {
    scene: &'a Scene,
    levels: SecondaryMap<NodeId, Levels>,
    instances: SecondaryMap<NodeId, Vec<Transform>>,
    node_extensions: SecondaryMap<NodeId, Map<String, Json>>,
    root_extensions: Map<String, Json>,
    generator: Generator,
    /// If the file is compressed.
    rotation_error_radians: Option<f32>,
}

#[derive(Debug, Clone)]
struct Levels {
    coarser: Vec<NodeId>,
    screen_coverages: Vec<f64>,
}

impl<'a> Export<'a> {
    /// The scene as it is.
    pub fn new(scene: &'a Scene) -> Self {
        Self {
            scene,
            levels: SecondaryMap::new(),
            instances: SecondaryMap::new(),
            node_extensions: SecondaryMap::new(),
            root_extensions: Map::new(),
            generator: Generator::default(),
            rotation_error_radians: None,
        }
    }

    /// Signs the file as this command's.
    pub fn generator(mut self, generator: Generator) -> Self {
        self.generator = generator;
        self
    }

    /// Compresses meshes and clips with `EXT_meshopt_compression`, which the file then requires.
    ///
    /// Normals and tangents get 8 bits, with `KHR_mesh_quantization`, and a clip's rotations are
    /// off by at most `rotation_error_radians`. All other numbers stay exact. They take far less
    /// room if they are multiples of a power of two, or for colors and weights of 1/255.
    pub fn compressed(mut self, rotation_error_radians: f32) -> Self {
        self.rotation_error_radians = Some(rotation_error_radians);
        self
    }

    /// Hangs coarser levels of detail on `finest` with `MSFT_lod`.
    ///
    /// They leave their parents, so that other readers see `finest` alone, and their transforms
    /// count from the parent of `finest`. `screen_coverages` has the least coverage of each
    /// level, the finest included, or is empty.
    pub fn levels(mut self, finest: NodeId, coarser: &[NodeId], screen_coverages: &[f64]) -> Self {
        let levels =
            Levels { coarser: coarser.to_vec(), screen_coverages: screen_coverages.to_vec() };
        self.levels.insert(finest, levels);
        self
    }

    /// Writes the children of every [`LodGroup`](spinney_scene::LodGroup) as [`levels`](Self::levels).
    pub fn lod_groups(self) -> Self {
        let scene = self.scene;
        scene.nodes().fold(self, |export, id| {
            let Content::LodGroup(group) = &scene[id].content else { return export };
            let levels: Vec<NodeId> = scene.children(id).collect();
            let Some((&finest, coarser)) = levels.split_first() else { return export };
            let coverages = match &group.thresholds {
                Some(LodThresholds::ScreenFraction(fractions)) => fractions
                    .iter()
                    .copied()
                    .chain(std::iter::repeat(0.0))
                    .take(coarser.len())
                    .chain([group.cull_screen_fraction.unwrap_or(0.0)])
                    .collect(),
                _ => Vec::new(),
            };
            export.levels(finest, coarser, &coverages)
        })
    }

    /// Draws a node's mesh once for each of `transforms`, with `EXT_mesh_gpu_instancing`.
    ///
    /// They apply before the node's own transform, and not to its children. The file then requires
    /// the extension.
    pub fn instances(mut self, node: NodeId, transforms: impl Into<Vec<Transform>>) -> Self {
        self.instances.insert(node, transforms.into());
        self
    }

    /// Puts an extension's object on a node.
    pub fn node_extension(mut self, node: NodeId, name: &str, object: Json) -> Self {
        if let Some(entry) = self.node_extensions.entry(node) {
            entry.or_default().insert(name.to_owned(), object);
        }
        self
    }

    /// Puts an extension's object at the top of the document.
    pub fn root_extension(mut self, name: &str, object: Json) -> Self {
        self.root_extensions.insert(name.to_owned(), object);
        self
    }

    /// Lays the file out.
    pub fn to_glb(&self) -> Result<Glb, WriteError> {
        let mut writer = Writer::new(self);
        let roots = writer.write_nodes()?;
        let animations = writer.write_animations();
        writer.finish(roots, animations)
    }
}

/// A finished GLB file.
#[derive(Debug, Clone)]
pub struct Glb {
    json: Vec<u8>,
    binary: Vec<u8>,
    node_indices: SecondaryMap<NodeId, u32>,
    warnings: Vec<Warning>,
}

impl Glb {
    /// The place of a scene's node in the file's `nodes`: its place in [`Scene::nodes`].
    pub fn node_index(&self, node: NodeId) -> Option<usize> {
        self.node_indices.get(node).map(|&index| index as usize)
    }

    /// What had to be changed or left out to make the file valid.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Writes the file, with no further copy of it in memory.
    pub fn write_to(&self, output: &mut dyn io::Write) -> io::Result<()> {
        let container = gltf::Glb {
            // The length is worked out as the file is written.
            header: gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 },
            json: Cow::Borrowed(&self.json),
            bin: (!self.binary.is_empty()).then_some(Cow::Borrowed(&self.binary)),
        };
        container.to_writer(output).map_err(|error| match error {
            gltf::Error::Io(error) => error,
            other => io::Error::other(other),
        })
    }

    /// The file's bytes, with no further copy of it in memory.
    pub fn into_bytes(mut self) -> Vec<u8> {
        let mut bytes = std::mem::take(&mut self.binary);
        let mut head = self.to_bytes();
        if !bytes.is_empty() {
            bytes.resize(bytes.len().next_multiple_of(4), 0);
            head.extend((bytes.len() as u32).to_le_bytes().into_iter().chain(*b"BIN\0"));
            let length = (head.len() + bytes.len()) as u32;
            head[8..12].copy_from_slice(&length.to_le_bytes());
        }
        bytes.reserve_exact(head.len());
        bytes.splice(..0, head);
        bytes
    }

    /// The file's bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.json.len() + self.binary.len() + CONTAINER_BYTES);
        self.write_to(&mut bytes).expect("writing to memory cannot fail");
        bytes
    }
}

/// The headers and the most padding that a GLB file has.
const CONTAINER_BYTES: usize = 36;

/// Why a scene cannot be written.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say what each variant and field is")]
pub enum WriteError {
    #[error("the result would take {bytes} bytes, and a GLB file holds at most 4 GiB")]
    TooLarge { bytes: usize },
    #[error("node {node:?}: its skin lacks a joint that its mesh uses")]
    MissingJoint { node: String },
    #[error("node {node:?}: one of its levels of detail is not in the scene")]
    MissingLevel { node: String },
}

struct Writer<'a> {
    export: &'a Export<'a>,
    scene: &'a Scene,
    root: json::Root,
    binary: Vec<u8>,
    node_indices: SecondaryMap<NodeId, u32>,
    /// The node that carries each mesh, which is a helper when the mesh has an offset.
    mesh_holders: SecondaryMap<NodeId, u32>,
    summaries: SecondaryMap<MeshId, mesh::Summary>,
    meshes: mesh::Written,
    keys: animation::Written,
    materials: material::Written,
    extensions: BTreeSet<String>,
    warnings: Vec<Warning>,
    replaced_numbers: usize,
}

/// `gltf::json` cannot write an empty scene, nor a channel that points at an extension.
#[derive(serde::Serialize)]
struct Document {
    #[serde(flatten)]
    root: json::Root,
    /// Taken out of `root`, so that `asset` comes first in the file.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    accessors: Vec<json::Accessor>,
    /// In a compressed file, these replace those of `root`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    materials: Vec<Box<RawValue>>,
    scenes: [Json; 1],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    animations: Vec<animation::Clip>,
}

impl<'a> Writer<'a> {
    fn new(export: &'a Export<'a>) -> Self {
        Self {
            export,
            scene: export.scene,
            root: json::Root::default(),
            // Growing would copy it again and again.
            binary: Vec::with_capacity(
                export.scene.meshes().map(|(_, it)| mesh::usual_bytes(it)).sum(),
            ),
            node_indices: export.scene.nodes().zip(0..).collect(),
            mesh_holders: SecondaryMap::new(),
            summaries: export.scene.meshes().map(|(id, it)| (id, mesh::Summary::of(it))).collect(),
            meshes: mesh::Written::default(),
            keys: animation::Written::default(),
            materials: material::Written::default(),
            extensions: BTreeSet::new(),
            warnings: Vec::new(),
            replaced_numbers: 0,
        }
    }

    fn uses(&mut self, extension: &str) -> String {
        self.extensions.insert(extension.to_owned());
        extension.to_owned()
    }

    fn warn(&mut self, kind: WarningKind, message: String) {
        let warning = Warning::new(kind, message);
        if self.warnings.last() != Some(&warning) {
            self.warnings.push(warning);
        }
    }

    /// glTF has no infinity or NaN anywhere, so every number passes through here or a buffer.
    fn finite<const N: usize>(&mut self, numbers: [f32; N], stand_in: [f32; N]) -> [f32; N] {
        if numbers.iter().all(|number| number.is_finite()) {
            // Adding zero turns -0 into 0.
            return numbers.map(|number| number + 0.0);
        }
        self.replaced_numbers += 1;
        stand_in
    }

    fn write_credits(&mut self) {
        let source = &self.scene.source;
        self.root.asset.copyright.clone_from(&source.copyright);
        let packets: Option<Vec<Json>> =
            source.xmp_packets.iter().map(|it| serde_json::from_str(it).ok()).collect();
        let Some(packets) = packets.filter(|it| !it.is_empty()) else { return };
        self.extend_root(XMP, serde_json::json!({ "packets": packets }));
    }

    fn extend_root(&mut self, name: &str, object: Json) {
        let name = self.uses(name);
        self.root.extensions.get_or_insert_default().others.insert(name, object);
    }

    fn finish(
        mut self,
        roots: Vec<json::Index<json::Node>>,
        animations: Vec<animation::Clip>,
    ) -> Result<Glb, WriteError> {
        if self.replaced_numbers > 0 {
            let message = format!("{} infinite or NaN values were replaced", self.replaced_numbers);
            self.warn(WarningKind::Repaired, message);
        }
        self.write_credits();
        self.write_variant_names();
        for (name, object) in &self.export.root_extensions {
            self.extend_root(name, object.clone());
        }
        let fallback_length = match self.export.rotation_error_radians {
            Some(error_radians) => self.compress(&animations, error_radians),
            None => 0,
        };
        if !self.binary.is_empty() {
            self.root.push(json::Buffer {
                byte_length: self.binary.len().into(),
                name: None,
                uri: None,
                extensions: None,
                extras: None,
            });
        }
        if fallback_length > 0 {
            self.root.push(compress::fallback_buffer(fallback_length));
        }
        self.root.asset.generator = Some(self.export.generator.name().to_owned());
        // A reader without instancing would draw one copy of each mesh, and say nothing.
        let required =
            [node::INSTANCING, material::BASIS, compress::MESHOPT, compress::QUANTIZATION]
                .map(|name| self.extensions.get(name).cloned());
        self.root.extensions_required.extend(required.into_iter().flatten());
        let source = &self.scene.source;
        let packet = source
            .xmp_packet
            .filter(|&it| it < source.xmp_packets.len() && self.extensions.contains(XMP));
        self.root.extensions_used = self.extensions.into_iter().collect();
        self.root.scene = Some(json::Index::new(0));
        let mut scene = if roots.is_empty() {
            serde_json::json!({})
        } else {
            serde_json::json!({ "nodes": roots })
        };
        if !self.scene.name.is_empty() {
            scene["name"] = self.scene.name.clone().into();
        }
        let accessors = std::mem::take(&mut self.root.accessors);
        let mut materials = Vec::new();
        if self.export.rotation_error_radians.is_some() {
            materials.extend(self.root.materials.drain(..).map(compress::without_defaults));
        }
        let document =
            Document { root: self.root, accessors, materials, scenes: [scene], animations };
        let mut json = serde_json::to_vec(&document).expect("every key is a string");
        if let Some(packet) = packet {
            describe_asset(&mut json, packet);
        }
        let json = without_home_folders(json);
        let bytes = json.len() + self.binary.len() + CONTAINER_BYTES;
        if u32::try_from(bytes).is_err() {
            return Err(WriteError::TooLarge { bytes });
        }
        Ok(Glb {
            json,
            binary: self.binary,
            node_indices: self.node_indices,
            warnings: self.warnings,
        })
    }
}

/// Points `asset` at a packet of metadata. `gltf::json` has no place for the asset's extensions.
fn describe_asset(json: &mut Vec<u8>, packet: usize) {
    const START: &[u8] = br#"{"asset":{"#;
    assert!(json.starts_with(START), "`Document` puts the asset first");
    let extensions = format!(r#""extensions":{{"{XMP}":{{"packet":{packet}}}}},"#);
    json.splice(START.len()..START.len(), extensions.into_bytes());
}
