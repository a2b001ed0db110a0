//! Reads a prefab's colliders, in the space of the whole prefab.

use bevy::math::Affine3A;
use bevy::prelude::*;
use spinney_prefab::{Component as Aspect, Shape as Kind};

use super::PlacedCollider;
use super::glb::Glb;
use crate::{Collider, Shape};

pub(super) fn colliders(
    prefab: &spinney_prefab::Prefab,
    prefab_from_entities: &[Affine3A],
    bytes: &[u8],
) -> Result<Vec<PlacedCollider>> {
    let glb = Glb::parse(bytes)?;
    let document = glb.document()?;
    let mut all = Vec::new();
    for (entity, data) in prefab.entities.iter().enumerate() {
        for aspect in &data.components {
            let Aspect::Collider(collider) = aspect else { continue };
            let lacks = |key: &str| format!("the collider of `{}` has no `{key}`", data.name);
            let radius = || collider.radius.ok_or_else(|| lacks("radius"));
            let mut pose = Transform::from_translation(collider.center.unwrap_or_default().into())
                .with_rotation(collider.rotation.map_or(Quat::IDENTITY, Quat::from_array));
            let shape = match collider.shape {
                Kind::Box => Shape::Cuboid(Cuboid::from_size(
                    collider.size.ok_or_else(|| lacks("size"))?.into(),
                )),
                Kind::Sphere => Shape::Sphere(Sphere::new(radius()?)),
                Kind::Capsule => Shape::Capsule(Capsule3d::new(
                    radius()?,
                    collider.height.ok_or_else(|| lacks("height"))?,
                )),
                kind => {
                    pose = Transform::IDENTITY;
                    let binary = glb.binary.as_deref();
                    let (vertices, triangles) =
                        triangles(&document, binary, collider.node, prefab_from_entities[entity])?;
                    if kind == Kind::Convex {
                        Shape::Convex(vertices)
                    } else {
                        Shape::Mesh { vertices, triangles }
                    }
                }
            };
            let collider =
                Collider::new(shape, collider.name.as_deref(), collider.material.as_deref());
            all.push(PlacedCollider { entity, collider, pose });
        }
    }
    Ok(all)
}

/// Those of a node and all below it.
fn triangles(
    document: &gltf::Document,
    binary: Option<&[u8]>,
    node: usize,
    prefab_from_entity: Affine3A,
) -> Result<(Vec<Vec3>, Vec<[u32; 3]>)> {
    let top = document.nodes().nth(node).ok_or_else(|| format!("it has no node {node}"))?;
    let damaged = || format!("node {node} is damaged");
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    let (mut pending, mut visits) = (vec![(top, Mat4::from(prefab_from_entity))], 0);
    while let Some((node, parent)) = pending.pop() {
        visits += 1;
        if visits > document.nodes().len() {
            return Err(damaged().into());
        }
        let matrix = parent * Mat4::from_cols_array_2d(&node.transform().matrix());
        pending.extend(node.children().map(|child| (child, matrix)));
        for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
            let (reader, first) = (primitive.reader(|_| binary), vertices.len() as u32);
            vertices.extend(
                reader
                    .read_positions()
                    .ok_or_else(damaged)?
                    .map(|it| matrix.transform_point3(it.into())),
            );
            let count = vertices.len() as u32 - first;
            let indices: Vec<u32> = reader
                .read_indices()
                .map_or_else(|| (0..count).collect(), |it| it.into_u32().collect());
            if indices.iter().any(|&it| it >= count) {
                return Err(damaged().into());
            }
            let is_mirrored = matrix.determinant() < 0.0;
            for &[a, b, c] in indices.as_chunks().0 {
                triangles
                    .push(if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|it| it + first));
            }
        }
    }
    if !vertices.iter().all(|it| it.is_finite()) {
        return Err(damaged().into());
    }
    Ok((vertices, triangles))
}
