//! A plant's model as parts that an instance can place with a rotation and a positive scale.

use std::collections::HashMap;

use glam::{DAffine3, DMat3, DVec3, Vec3Swizzles};
use spinney_scene::{
    Content, Mesh, MeshInstance, Node, NodeId, Primitive, RestPose, Scene, Topology, Transform,
};
use spinney_vegetation::Aabb;

/// An origin this near to a model's footprint is meant, however small the model.
const NEAR_METERS: f64 = 0.5;

/// Shears that agree to about this are the same.
const SHEAR_TOLERANCE: f64 = 1e-5;

/// The point of a model that stands on the ground. That is its origin, unless the model was
/// exported from its place in a scene. The viewer's `species.js` does the same.
pub(super) fn foot(Aabb { min, max }: Aabb) -> DVec3 {
    let size = max - min;
    let gap = min.max(-max).max(DVec3::ZERO).xz().length();
    if !gap.is_finite() || gap <= size.xz().max_element().max(NEAR_METERS) {
        return DVec3::ZERO;
    }
    // Roots that reach a little below zero are meant to be underground.
    let is_rooted = (-size.y / 4.0..=0.0).contains(&min.y);
    min.midpoint(max).with_y(if is_rooted { 0.0 } else { min.y })
}

/// Adds the model's meshes as children of `group` with no transforms, and returns where each
/// belongs in the model: the extension instances one node's mesh, and not a hierarchy.
pub(super) fn add_flattened(
    scene: &mut Scene,
    group: NodeId,
    model: &Scene,
) -> Vec<(NodeId, DAffine3)> {
    let roots = scene.graft(None, model);
    let nodes: Vec<NodeId> = roots.iter().flat_map(|&root| scene.subtree(root)).collect();
    let mut parts = Vec::new();
    let mut distorted = HashMap::new();
    for id in nodes {
        let (Some(source), Some(pose)) = (scene[id].mesh(), scene.rest_pose(id)) else { continue };
        let mut instance = MeshInstance::new(source.mesh);
        instance.materials.clone_from(&source.materials);
        instance.variants.clone_from(&source.variants);
        let model_from_part = place_of(&pose, scene.world_from_local(id).translation);
        let part_from_model = model_from_part.inverse();
        // Parts with one mesh and one mirror or shear share their copy of it.
        let key =
            pose.rigid().map(|matrix| (source.mesh, rounded((part_from_model * matrix).matrix3)));
        if key != Some((source.mesh, rounded(DMat3::IDENTITY))) {
            instance.mesh = match key.and_then(|key| distorted.get(&key)) {
                Some(&mesh) => mesh,
                None => {
                    let mesh =
                        bake(&scene[source.mesh], &source.morph_weights, &pose, &part_from_model);
                    scene.add_mesh(mesh)
                }
            };
            distorted.extend(key.map(|key| (key, instance.mesh)));
        }
        let mut part = Node::new(scene[id].name.clone());
        part.content = Content::Mesh(instance);
        parts.push((scene.add_node(Some(group), part), model_from_part));
    }
    // Only now, since a skeleton may be a root of its own.
    roots.into_iter().for_each(|root| scene.remove_node(root));
    parts
}

/// As much of a pose as an instance can hold: no deformation, shear, mirror or flat axis.
fn place_of(pose: &RestPose<'_>, node_position: DVec3) -> DAffine3 {
    let Some(matrix) = pose.rigid() else { return DAffine3::from_translation(node_position) };
    let mut place = Transform::from_affine(&matrix);
    place.scale = place.scale.abs().map(|scale| if scale.is_normal() { scale } else { 1.0 });
    place.to_affine()
}

fn rounded(matrix: DMat3) -> [i64; 9] {
    matrix.to_cols_array().map(|cell| (cell / SHEAR_TOLERANCE).round() as i64)
}

/// The mesh as it is posed, with no joints or morph targets.
fn bake(mesh: &Mesh, weights: &[f32], pose: &RestPose<'_>, part_from_model: &DAffine3) -> Mesh {
    let mut primitives = Vec::new();
    for primitive in &mesh.primitives {
        let source = primitive.vertices();
        let (mut vertices, mut indices) = primitive.clone().into_parts();
        let positions = pose.positions(source).into_iter();
        vertices.positions =
            positions.map(|it| part_from_model.transform_point3(it).as_vec3()).collect();
        for (morph, &weight) in source.morphs.iter().zip(weights) {
            for (&vertex, offset) in morph.vertices.iter().zip(&morph.normals) {
                if let Some(normal) = vertices.normals.get_mut(vertex as usize) {
                    *normal += offset * weight;
                }
            }
        }
        for (vertex, normal) in vertices.normals.iter_mut().enumerate() {
            let matrix = part_from_model.matrix3 * pose.world_from_vertex(source, vertex).matrix3;
            let sign = matrix.determinant().signum();
            // The cofactors turn a normal as the inverse transpose does, and exist for a flat axis.
            let DMat3 { x_axis: x, y_axis: y, z_axis: z } = matrix;
            let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
            *normal = (cofactors * normal.as_dvec3() * sign).normalize_or(DVec3::Y).as_vec3();
            if let Some(tangent) = vertices.tangents.get_mut(vertex) {
                let direction = (matrix * tangent.truncate().as_dvec3()).normalize_or(DVec3::X);
                *tangent = direction.as_vec3().extend(tangent.w * sign as f32);
            }
        }
        vertices.morphs.clear();
        vertices.influence_sets.clear();
        if pose.is_mirrored() && primitive.topology() == Topology::Triangles {
            indices.chunks_exact_mut(3).for_each(|triangle| triangle.swap(1, 2));
        }
        let mut baked = Primitive::new(primitive.topology(), vertices, indices)
            .expect("no vertex came or went");
        baked.material_slot = primitive.material_slot;
        primitives.push(baked);
    }
    let mut baked = mesh.with_primitives(primitives);
    baked.morph_names.clear();
    baked
}
