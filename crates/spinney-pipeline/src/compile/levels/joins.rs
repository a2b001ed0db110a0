//! Finds where the meshes of one source meet, so that their levels leave no crack between them.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};

use glam::{DVec3, I64Vec3};
use spinney_scene::{Mesh, MeshId, NodeId};

use crate::Diagnostic;
use crate::compile::stage::Stage;

/// Vertices within about this distance meet.
const REACH_METERS: f64 = 0.001;
/// What is kept of each border vertex of each instance.
const VERTEX_BYTES: usize = 64;

/// For each mesh, the vertices on its open edges that touch an open edge of another node. They are
/// counted through the primitives, end to end.
pub(super) fn shared_vertices(
    stage: &Stage<'_>,
) -> Result<HashMap<MeshId, BTreeSet<u32>>, Diagnostic> {
    let (scene, groups) = (&stage.scene, &stage.manifest.mesh_groups);
    let finest = groups.iter().flat_map(|group| &group.levels[0].meshes);
    let nodes: Vec<NodeId> = finest.map(|member| stage.node(&member.node)).collect();
    let mut shared = HashMap::<MeshId, BTreeSet<u32>>::new();
    if nodes.len() < 2 {
        return Ok(shared);
    }

    let (mut borders, mut points) = (HashMap::new(), Vec::new());
    for node in nodes {
        let (Some(instance), Some(pose)) = (scene[node].mesh(), scene.rest_pose(node)) else {
            continue;
        };
        let mesh = &scene[instance.mesh];
        let border = match borders.entry(instance.mesh) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(border(mesh)),
        };
        stage.budget.claim("generated levels", VERTEX_BYTES * border.len())?;
        for &BorderVertex { primitive, vertex, number } in &*border {
            let vertices = mesh.primitives[primitive].vertices();
            let local = vertices.positions[vertex].as_dvec3();
            let place = pose.world_from_vertex(vertices, vertex).transform_point3(local);
            points.push((place, node, instance.mesh, number));
        }
    }

    // Each cell keeps the first node in it, or `None` once there are two.
    let mut owners = HashMap::<I64Vec3, Option<NodeId>>::new();
    for &(place, node, ..) in &points {
        owners.entry(cell(place)).or_insert(Some(node)).take_if(|owner| *owner != node);
    }
    for (place, node, mesh, number) in points {
        let corners =
            (0..8).map(|at| DVec3::new((at & 1).into(), (at >> 1 & 1).into(), (at >> 2).into()));
        let mut near =
            corners.filter_map(|it| owners.get(&cell(place + (it - 0.5) * REACH_METERS)));
        if near.any(|&owner| owner != Some(node)) {
            shared.entry(mesh).or_default().insert(number);
        }
    }
    Ok(shared)
}

fn cell(place: DVec3) -> I64Vec3 {
    (place / REACH_METERS).floor().as_i64vec3()
}

#[derive(Clone, Copy)]
struct BorderVertex {
    primitive: usize,
    vertex: usize,
    /// Among the vertices of all primitives.
    number: u32,
}

fn border(mesh: &Mesh) -> Vec<BorderVertex> {
    let (mut starts, mut positions, mut triangles) = (Vec::new(), Vec::new(), Vec::new());
    for primitive in &mesh.primitives {
        let start = positions.len() as u32;
        starts.push(start);
        triangles.extend(primitive.triangles().iter().map(|it| it.map(|at| at + start)));
        positions.extend(&primitive.vertices().positions);
    }
    // A mesh that has no sound border gets no levels either, and is reported then.
    let numbers = spinney_mesh::border_vertices(&positions, &triangles).unwrap_or_default();
    let locate = |number: u32| {
        let primitive = starts.partition_point(|&start| start <= number) - 1;
        BorderVertex { primitive, vertex: (number - starts[primitive]) as usize, number }
    };
    numbers.into_iter().map(locate).collect()
}
