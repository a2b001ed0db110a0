//! What is collided with: the colliders, under the nodes that place them.

use std::collections::{HashMap, HashSet};

use glam::{Quat, Vec3};
use spinney_gltf::{Export, Glb, WriteError};
use spinney_scene::{
    Content, Mesh, MeshInstance, Node, NodeId, Primitive, Scene, Topology, Vertices,
};
use spinney_udp::{Collider, Shape};

use crate::stage::{NodeComponents, Stage};
use crate::{Context, Diagnostic, prefab};

/// The file, unless it would be empty, and the component that each collider's node gets.
pub(crate) fn export(
    context: &Context<'_>,
    stage: &Stage<'_>,
) -> Result<(Option<Glb>, NodeComponents), WriteError> {
    let source = &stage.scene;
    let mut colliders = Vec::new();
    for collider in &stage.manifest.colliders {
        let node = stage.node(&collider.node);
        let warn = |message: &str| {
            context.report(Diagnostic::warning(message).at_node(&source[node].name))
        };
        match source[node].mesh().filter(|instance| source[instance.mesh].triangle_count() > 0) {
            Some(instance) => colliders.push((collider, node, instance)),
            None => warn("the collider has no triangles, and is left out"),
        }
        if collider.shape == Shape::Decompose {
            warn("a collider cannot be decomposed; it is written as a triangle mesh");
        }
    }
    if colliders.is_empty() {
        return Ok((None, Vec::new()));
    }

    let lineages = colliders.iter().flat_map(|it| source.ancestors(it.1).chain([it.1]));
    let needed: HashSet<NodeId> = lineages.collect();
    let (mut scene, mut copies) = (Scene::default(), HashMap::new());
    for node in source.nodes().filter(|node| needed.contains(node)) {
        let mut copy = Node::new(&source[node].name);
        copy.transform = source[node].transform;
        copies
            .insert(node, scene.add_node(source.parent(node).map(|parent| copies[&parent]), copy));
    }
    let (mut meshes, mut holders) = (HashMap::new(), Vec::new());
    for &(_, node, instance) in &colliders {
        let mesh = meshes
            .entry(instance.mesh)
            .or_insert_with(|| scene.add_mesh(bare(&source[instance.mesh])));
        let mut holder = Node::new(format!("{}.shape", source[node].name));
        (holder.transform, holder.content) =
            (instance.offset, Content::Mesh(MeshInstance::new(*mesh)));
        holders.push(scene.add_node(Some(copies[&node]), holder));
    }

    let glb = Export::new(&scene).to_glb()?;
    let components = colliders.iter().zip(holders).map(|(&(collider, node, instance), holder)| {
        let index = glb.node_index(holder).expect("every node is written");
        let points = &scene[meshes[&instance.mesh]].primitives[0].vertices().positions;
        (node, prefab::Component::Collider(component(collider, index, points, instance)))
    });
    let components = components.collect();
    Ok((Some(glb), components))
}

/// The triangles alone, joined again where normals, UVs or materials had split them.
fn bare(mesh: &Mesh) -> Mesh {
    let (mut positions, mut places, mut indices) = (Vec::new(), HashMap::new(), Vec::new());
    for primitive in &mesh.primitives {
        for &corner in primitive.triangles().as_flattened() {
            // Adding zero turns -0 into 0.
            let position = primitive.vertices().positions[corner as usize] + Vec3::ZERO;
            indices.push(*places.entry(position.to_array().map(f32::to_bits)).or_insert_with(
                || {
                    positions.push(position);
                    positions.len() as u32 - 1
                },
            ));
        }
    }
    let primitive = Primitive::new(Topology::Triangles, Vertices::new(positions), indices);
    Mesh::new(&mesh.name, vec![primitive.expect("each index was given with its vertex")])
}

/// A box, sphere or capsule is measured along the mesh's own axes, as artists model them.
fn component(
    collider: &Collider,
    node: usize,
    points: &[Vec3],
    instance: &MeshInstance,
) -> prefab::Collider {
    let offset = &instance.offset;
    let (scale, turn) = (offset.scale.as_vec3(), offset.rotation.as_quat());
    let points = || points.iter().map(|&point| point * scale);
    let (least, most) = (points().fold(Vec3::MAX, Vec3::min), points().fold(Vec3::MIN, Vec3::max));
    let (middle, size) = (least.midpoint(most), most - least);
    let reach =
        |across: Vec3| points().map(|it| ((it - middle) * across).length()).fold(0.0, f32::max);

    let mut component = prefab::Collider {
        shape: collider.shape,
        node,
        name: collider.name.clone(),
        material: collider.material.clone(),
        center: Some((offset.translation.as_vec3() + turn * middle).into()),
        size: None,
        radius: None,
        height: None,
        rotation: None,
    };
    match collider.shape {
        Shape::Box => (component.size, component.rotation) = (Some(size.into()), Some(turn.into())),
        Shape::Sphere => component.radius = Some(reach(Vec3::ONE)),
        Shape::Capsule => {
            let axis = Vec3::AXES[size.max_position()];
            let radius = reach(Vec3::ONE - axis);
            component.radius = Some(radius);
            component.height = Some((size.max_element() - 2.0 * radius).max(0.0));
            component.rotation = Some((turn * Quat::from_rotation_arc(Vec3::Y, axis)).into());
        }
        Shape::Decompose => (component.shape, component.center) = (Shape::Mesh, None),
        _ => component.center = None,
    }
    component
}

#[cfg(test)]
mod tests {
    use spinney_udp::{Cause, NodeRef};

    use super::*;

    fn measure(shape: Shape) -> prefab::Collider {
        let mut scene = Scene::default();
        let node = scene.add_node(None, Node::new("spindle"));
        let mut instance = MeshInstance::new(scene.add_mesh(Mesh::default()));
        instance.offset.translation.y = 5.0;
        let points = [Vec3::X * 3.0, Vec3::Y, Vec3::Z].map(|point| [point, -point]);
        let collider = Collider::new(NodeRef::of(&scene, node).unwrap(), shape, Cause::Default);
        component(&collider, 0, points.as_flattened(), &instance)
    }

    #[test]
    fn primitives_carry_their_measures() {
        assert_eq!(measure(Shape::Box).size, Some([6.0, 2.0, 2.0]));
        assert_eq!(measure(Shape::Sphere).radius, Some(3.0));
        let capsule = measure(Shape::Capsule);
        assert_eq!(
            (capsule.center, capsule.radius, capsule.height),
            (Some([0.0, 5.0, 0.0]), Some(1.0), Some(4.0))
        );
        assert!((Quat::from_array(capsule.rotation.unwrap()) * Vec3::Y).abs_diff_eq(Vec3::X, 1e-6));
        assert_eq!(measure(Shape::Convex).center, None);
    }
}
