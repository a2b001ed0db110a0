//! A plant's model, ready to be copied for runs of any length.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use bevy::asset::RenderAssetUsages;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::mesh::{
    Indices, MeshVertexAttribute, PrimitiveTopology, VertexAttributeValues as Values,
};
use bevy::prelude::*;
use bevy::render::render_resource::Face;
use spinney_draw::Part;
use spinney_prefab::Component as Aspect;

use super::material::{COPY_AND_SWAY, PlantMaterial};
use super::{COUNT_BITS, EngineMaterials};
use crate::Prefab;
use crate::eyes::global_from;
use crate::prefab::{WIND_WEIGHTS, primitives, top_of};

/// Of all copies of a level. More would mean fewer entities, but more memory and coarser switching.
const MOST_VERTICES: usize = 1 << 14;
/// Room for the wind, as a share of a plant's size.
const SWAY_MARGIN: f32 = 0.1;
const KEPT_AS_THEY_ARE: [MeshVertexAttribute; 3] =
    [Mesh::ATTRIBUTE_UV_0, Mesh::ATTRIBUTE_UV_1, Mesh::ATTRIBUTE_COLOR];

pub(super) struct Species {
    pub(super) asset: Arc<str>,
    pub(super) parts: Vec<Part>,
    /// By part, and then by level.
    pub(super) primitives: Vec<Vec<Vec<Primitive>>>,
    /// How far it extends from its origin.
    pub(super) reach: f32,
}

pub(super) struct Primitive {
    /// One copy, at rest and in the space of the whole model.
    mesh: Mesh,
    sways: Vec<f32>,
    pub(super) material: StandardMaterial,
    /// By the number of copies, which is a power of two.
    meshes: HashMap<usize, Handle<Mesh>>,
    /// By page.
    pub(super) materials: HashMap<usize, Handle<PlantMaterial>>,
}

impl Species {
    pub(super) fn new(world: &World, asset: &str, prefab: &Prefab) -> Self {
        let mut species =
            Self { asset: asset.into(), parts: Vec::new(), primitives: Vec::new(), reach: 0.0 };
        let Some(scene) =
            world.resource::<Assets<WorldAsset>>().get(&prefab.scene).map(|it| &it.world)
        else {
            return species;
        };
        let nodes = top_of(scene).map(|top| prefab.node_entities(scene, top)).unwrap_or_default();
        let hidden_nodes =
            nodes.iter().enumerate().filter(|&(node, _)| prefab.is_node_hidden(node));
        let hidden: HashSet<Entity> =
            hidden_nodes.filter_map(|(_, it)| *it).flat_map(|it| primitives(scene, it)).collect();
        let height = prefab.data.bounds.map_or(0.0, |it| it.max[1] - it.min[1]);

        for (entity, matrix) in prefab.data.entities.iter().zip(&prefab.prefab_from_entities) {
            for aspect in &entity.components {
                let Aspect::Mesh(mesh) = aspect else { continue };
                let mut part = Part::new(
                    mesh,
                    matrix.to_scale_rotation_translation().0.abs().max_element().into(),
                );
                let mut levels = Vec::new();
                for (lod, level) in mesh.lods.iter().zip(&mut part.levels) {
                    let entities = nodes
                        .get(lod.node)
                        .copied()
                        .flatten()
                        .map(|it| primitives(scene, it))
                        .unwrap_or_default();
                    let shown = entities
                        .into_iter()
                        .zip(&lod.materials)
                        .filter(|(it, _)| !hidden.contains(it));
                    let all: Vec<Primitive> = shown
                        .filter_map(|(it, path)| {
                            Primitive::new(world, scene, it, path.as_deref(), height)
                        })
                        .collect();
                    let vertices: usize = all.iter().map(|it| it.sways.len()).sum();
                    level.most_copies =
                        1 << (MOST_VERTICES / vertices.max(1)).max(1).ilog2().min(COUNT_BITS - 1);
                    species.reach = all.iter().map(Primitive::reach).fold(species.reach, f32::max);
                    levels.push(all);
                }
                species.parts.push(part);
                species.primitives.push(levels);
            }
        }
        species
    }
}

impl Primitive {
    /// `None` for points and lines.
    fn new(
        world: &World,
        scene: &World,
        entity: Entity,
        engine_material: Option<&str>,
        height: f32,
    ) -> Option<Self> {
        let source = world.resource::<Assets<Mesh>>().get(&scene.get::<Mesh3d>(entity)?.0)?;
        if source.primitive_topology() != PrimitiveTopology::TriangleList {
            return None;
        }
        let matrices = rest_pose(world, scene, entity, source);
        let mesh = posed(source, &matrices)?;
        let sways = match source.attribute(WIND_WEIGHTS) {
            Some(Values::Float32x4(weights)) => {
                weights.iter().map(|it| it[0] * it[0] * height).collect()
            }
            _ => vec![0.0; matrices.len()],
        };

        let materials = world.resource::<Assets<StandardMaterial>>();
        let own = engine_material
            .and_then(|path| materials.get(world.resource::<EngineMaterials>().get(path)?));
        let mut material = own
            .or_else(|| materials.get(&scene.get::<MeshMaterial3d<StandardMaterial>>(entity)?.0))?
            .clone();
        // Bevy culls the front of a mirrored mesh, whose triangles have been turned here.
        material.cull_mode = material.cull_mode.and(Some(Face::Back));
        Some(Self { mesh, sways, material, meshes: HashMap::new(), materials: HashMap::new() })
    }

    fn reach(&self) -> f32 {
        let positions = self
            .mesh
            .attribute(Mesh::ATTRIBUTE_POSITION)
            .and_then(Values::as_float3)
            .unwrap_or_default();
        positions.iter().map(|&it| Vec3::from(it).length()).fold(0.0, f32::max)
            * (1.0 + SWAY_MARGIN)
    }

    /// A mesh with at least so many copies.
    pub(super) fn copies(&mut self, count: usize, meshes: &mut Assets<Mesh>) -> Handle<Mesh> {
        let count = count.next_power_of_two();
        self.meshes
            .entry(count)
            .or_insert_with(|| meshes.add(repeated(&self.mesh, &self.sways, count)))
            .clone()
    }
}

/// For each vertex, where its node or its skin puts it in the model.
fn rest_pose(world: &World, scene: &World, entity: Entity, mesh: &Mesh) -> Vec<Mat4> {
    let skinned = || {
        let skin = scene.get::<SkinnedMesh>(entity)?;
        let binds =
            world.resource::<Assets<SkinnedMeshInverseBindposes>>().get(&skin.inverse_bindposes)?;
        let joints: Vec<Mat4> = skin
            .joints
            .iter()
            .zip(binds.iter())
            .map(|(&joint, &bind)| global_from(scene, joint) * bind)
            .collect();
        let (Values::Uint16x4(indices), Values::Float32x4(weights)) = (
            mesh.attribute(Mesh::ATTRIBUTE_JOINT_INDEX)?,
            mesh.attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT)?,
        ) else {
            return None;
        };
        let blend = |(indices, weights): (&[u16; 4], &[f32; 4])| {
            indices
                .iter()
                .zip(weights)
                .map(|(&joint, &weight)| Some(*joints.get(usize::from(joint))? * weight))
                .sum::<Option<Mat4>>()
        };
        indices.iter().zip(weights).map(blend).collect()
    };
    skinned().unwrap_or_else(|| vec![global_from(scene, entity).into(); mesh.count_vertices()])
}

fn posed(source: &Mesh, matrices: &[Mat4]) -> Option<Mesh> {
    let [positions, normals] = [Mesh::ATTRIBUTE_POSITION, Mesh::ATTRIBUTE_NORMAL]
        .map(|it| source.attribute(it)?.as_float3());
    let positions: Vec<Vec3> = positions?
        .iter()
        .zip(matrices)
        .map(|(&it, matrix)| matrix.transform_point3(it.into()))
        .collect();
    let turn = |(&normal, &matrix): (&[f32; 3], &Mat4)| {
        (Mat3::from_mat4(matrix).inverse().transpose() * Vec3::from(normal)).normalize_or(Vec3::Y)
    };
    let normals: Vec<Vec3> = normals?.iter().zip(matrices).map(turn).collect();
    let sign = matrices.first()?.determinant().signum();
    let mut indices: Vec<u32> = match source.indices() {
        Some(indices) => indices.iter().map(|it| it as u32).collect(),
        None => (0..positions.len() as u32).collect(),
    };
    if sign < 0.0 {
        indices.reverse();
    }

    let mut mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::MAIN_WORLD)
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals)
        .with_inserted_indices(Indices::U32(indices));
    if let Some(Values::Float32x4(tangents)) = source.attribute(Mesh::ATTRIBUTE_TANGENT) {
        let turn = |(&[x, y, z, w], matrix): (&[f32; 4], &Mat4)| {
            matrix.transform_vector3(vec3(x, y, z)).normalize_or(Vec3::X).extend(w * sign)
        };
        mesh.insert_attribute(
            Mesh::ATTRIBUTE_TANGENT,
            tangents.iter().zip(matrices).map(turn).collect::<Vec<Vec4>>(),
        );
    }
    for attribute in KEPT_AS_THEY_ARE {
        if let Some(values) = source.attribute(attribute) {
            mesh.insert_attribute(attribute, values.clone());
        }
    }
    Some(mesh)
}

fn repeated(one: &Mesh, sways: &[f32], count: usize) -> Mesh {
    let mut mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::RENDER_WORLD);
    for (attribute, values) in one.attributes() {
        match values {
            Values::Float32x2(all) => mesh.insert_attribute(*attribute, all.repeat(count)),
            Values::Float32x3(all) => mesh.insert_attribute(*attribute, all.repeat(count)),
            Values::Float32x4(all) => mesh.insert_attribute(*attribute, all.repeat(count)),
            _ => {}
        }
    }
    let own: Vec<[f32; 2]> =
        (0..count).flat_map(|copy| sways.iter().map(move |&sway| [copy as f32, sway])).collect();
    let first: Vec<usize> = one.indices().into_iter().flat_map(Indices::iter).collect();
    let indices = (0..count).flat_map(|copy| first.iter().map(move |it| it + copy * sways.len()));
    mesh.insert_indices(match u16::try_from(own.len()) {
        Ok(_) => Indices::U16(indices.map(|it| it as u16).collect()),
        Err(_) => Indices::U32(indices.map(|it| it as u32).collect()),
    });
    mesh.with_inserted_attribute(COPY_AND_SWAY, own)
}
