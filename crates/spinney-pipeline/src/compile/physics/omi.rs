//! `OMI_physics_shape` and `OMI_physics_body`, in the form that Godot 4 reads.

use std::collections::HashMap;

use serde_json::{Value, json};
use spinney_gltf::Export;
use spinney_mesh::FittedShape;
use spinney_prefab::Shape;
use spinney_scene::{MeshId, Scene};

use super::Placed;

const BODY: &str = "OMI_physics_body";

pub(super) fn extend<'a>(
    mut export: Export<'a>,
    scene: &Scene,
    shapes: &[Placed<'_>],
) -> Export<'a> {
    // The file numbers its meshes in the order of their first use.
    let mut mesh_numbers = HashMap::<MeshId, usize>::new();
    for instance in scene.nodes().filter_map(|node| scene[node].mesh()) {
        let next = mesh_numbers.len();
        mesh_numbers.entry(instance.mesh).or_insert(next);
    }
    for (number, shape) in shapes.iter().enumerate() {
        export = export
            .node_extension(shape.body, BODY, json!({ "motion": { "type": "static" } }))
            .node_extension(shape.rigid_node, BODY, json!({ "collider": { "shape": number } }));
    }
    let described: Value =
        shapes.iter().map(|shape| describe(shape, mesh_numbers[&shape.piece.geometry])).collect();
    export.root_extension("OMI_physics_shape", json!({ "shapes": described }))
}

fn describe(shape: &Placed<'_>, mesh: usize) -> Value {
    let (kind, measures) = match shape.piece.fit.map(|fit| fit.shape) {
        Some(FittedShape::Box { size }) => ("box", json!({ "size": size.to_array() })),
        Some(FittedShape::Sphere { radius }) => ("sphere", json!({ "radius": radius })),
        // Godot reads `radius` and takes the height with the caps. The extension has two radii.
        Some(FittedShape::Capsule { radius, height }) => {
            let measures = json!({
                "radius": radius,
                "radiusTop": radius,
                "radiusBottom": radius,
                "height": height + 2.0 * radius,
            });
            ("capsule", measures)
        }
        _ if shape.piece.shape == Shape::Convex => ("convex", json!({ "mesh": mesh })),
        _ => ("trimesh", json!({ "mesh": mesh })),
    };
    json!({ "type": kind, kind: measures })
}
