//! A scene, which Python reads as one description and many arrays.

use std::collections::HashMap;
use std::path::PathBuf;

use glam::DMat4;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use serde_json::{Map, Value, json};
use spinney_gltf::value_to_json;
use spinney_scene::{MeshId, NodeId, PropertyMap, Scene, Topology};

use crate::import::Bounds;
use crate::interrupt::interruptible;

#[pyclass(frozen, module = "spinney._native")]
pub(crate) struct SceneData {
    pub(crate) scene: Scene,
    meshes: Vec<MeshId>,
}

/// The scene of a model file, and its warnings.
#[pyfunction]
pub(crate) fn load(
    py: Python<'_>,
    path: PathBuf,
    bounds: Bounds,
) -> PyResult<(SceneData, Vec<String>)> {
    interruptible(py, move |_| {
        let imported = bounds.import(&path)?;
        let warnings =
            imported.warnings.iter().map(|warning| format!("{}: {warning}", path.display()));
        Ok((SceneData::new(imported.scene), warnings.collect()))
    })
}

impl SceneData {
    pub(crate) fn new(scene: Scene) -> Self {
        Self { meshes: scene.meshes().map(|(id, _)| id).collect(), scene }
    }

    fn nodes(&self) -> Value {
        let scene = &self.scene;
        let nodes: HashMap<NodeId, usize> = scene.nodes().zip(0..).collect();
        let meshes: HashMap<MeshId, usize> = self.meshes.iter().copied().zip(0..).collect();
        let materials: HashMap<_, usize> = scene.materials().map(|(id, _)| id).zip(0..).collect();
        let rows = |matrix: glam::DAffine3| DMat4::from(matrix).transpose().to_cols_array_2d();
        let describe = |(id, world): (NodeId, glam::DAffine3)| {
            let (node, instance) = (&scene[id], scene[id].mesh());
            let slots = instance.into_iter().flat_map(|instance| &instance.materials);
            json!({
                "name": node.name,
                "path": scene.path(id),
                "parent": scene.parent(id).map(|parent| nodes[&parent]),
                "kind": node.content.kind(),
                "visible": node.visible,
                "helper": node.helper,
                "translation": node.transform.translation.to_array(),
                "rotation": node.transform.rotation.to_array(),
                "scale": node.transform.scale.to_array(),
                "world_matrix": rows(world),
                "mesh_matrix": rows(world * instance.map(|it| it.offset).unwrap_or_default().to_affine()),
                "mesh": instance.map(|instance| meshes[&instance.mesh]),
                "materials": slots.map(|slot| slot.map(|id| materials[&id])).collect::<Vec<_>>(),
                "properties": properties(&node.properties),
                "game_properties": properties(&spinney_udp::game_properties(scene, id)),
            })
        };
        scene.world_transforms().map(describe).collect()
    }
}

#[pymethods]
impl SceneData {
    /// All but the arrays, as JSON. Nodes, meshes and materials refer to each other by index.
    fn describe(&self, py: Python<'_>) -> String {
        let scene = &self.scene;
        let meshes = scene.meshes().map(|(_, mesh)| {
            let primitives = mesh.primitives.iter().map(|primitive| {
                let corners = match primitive.topology() {
                    Topology::Points => 1,
                    Topology::Lines => 2,
                    _ => 3,
                };
                json!({ "material_slot": primitive.material_slot, "corners": corners })
            });
            json!({
                "name": mesh.name,
                "triangles": mesh.triangle_count(),
                "primitives": primitives.collect::<Value>(),
                "properties": properties(&mesh.properties),
            })
        });
        let materials = scene.materials().map(|(_, material)| {
            let images = material.source_images.iter().map(|&id| &scene[id]);
            json!({
                "name": material.name,
                "base_color": material.base_color.to_array(),
                "textures": images.map(|it| it.paths.first().unwrap_or(&it.name)).collect::<Vec<_>>(),
                "properties": properties(&material.properties),
            })
        });
        let (meshes, materials): (Value, Value) = (meshes.collect(), materials.collect());
        py.detach(|| {
            let animations: Vec<_> = scene.animations.iter().map(|clip| &clip.name).collect();
            let files = &scene.source.authoring_files;
            json!({ "nodes": self.nodes(), "meshes": meshes, "materials": materials, "animations": animations, "authoring_files": files }).to_string()
        })
    }

    /// One array of a primitive, in the machine's byte order. One that it lacks is empty.
    fn array<'py>(
        &self,
        py: Python<'py>,
        mesh: usize,
        primitive: usize,
        name: &str,
        set: usize,
    ) -> Bound<'py, PyBytes> {
        fn bytes<const N: usize>(vectors: impl Iterator<Item = [f32; N]>) -> Vec<u8> {
            vectors.flatten().flat_map(f32::to_ne_bytes).collect()
        }
        let primitive =
            self.meshes.get(mesh).and_then(|&id| self.scene[id].primitives.get(primitive));
        let array = primitive.map(|primitive| {
            let vertices = primitive.vertices();
            match name {
                "indices" => {
                    primitive.indices().iter().flat_map(|index| index.to_ne_bytes()).collect()
                }
                "positions" => bytes(vertices.positions.iter().map(|it| it.to_array())),
                "normals" => bytes(vertices.normals.iter().map(|it| it.to_array())),
                "tangents" => bytes(vertices.tangents.iter().map(|it| it.to_array())),
                "uvs" => {
                    bytes(vertices.uv_sets.get(set).into_iter().flatten().map(|it| it.to_array()))
                }
                "colors" => bytes(
                    vertices.color_sets.get(set).into_iter().flatten().map(|it| it.to_array()),
                ),
                _ => Vec::new(),
            }
        });
        PyBytes::new(py, &array.unwrap_or_default())
    }
}

fn properties(map: &PropertyMap) -> Map<String, Value> {
    map.iter().map(|(key, value)| (key.to_owned(), value_to_json(value))).collect()
}
