//! The game's own ground, copied so that other threads can plant on it.

use godot::classes::{CollisionShape3D, HeightMapShape3D, MeshInstance3D};
use godot::prelude::*;
use spinney_vegetation::glam::{DVec2, DVec3, Vec3Swizzles};
use spinney_vegetation::{Error, Mesh, Range, Raster, Surface, Tag};

use crate::space::{descendants, point};

/// The height maps at and below a node or, if it has none, its meshes at their finest levels. Each
/// has its node's groups as tags. `world_from_global` is a transform, and then a shift.
pub(crate) fn surfaces(
    top: &Gd<Node3D>,
    (local_from_global, origin): (Transform3D, DVec3),
) -> Result<Vec<Surface>, Error> {
    let place = |node: &Node3D| {
        let transform = local_from_global * node.get_global_transform();
        move |at: Vector3| origin + point(transform * at)
    };
    let tags = |node: &Node| -> Vec<Tag> {
        let groups = [node.get_groups(), top.get_groups()];
        groups.iter().flat_map(Array::iter_shared).map(|it| Tag::new(&it.to_string())).collect()
    };
    let mut surfaces = Vec::new();
    for node in descendants::<CollisionShape3D>(&top.clone().upcast()) {
        if let Some(map) = node.get_shape().and_then(|it| it.try_cast::<HeightMapShape3D>().ok()) {
            surfaces.push(height_map(&map, place(&node))?.tagged(tags(&node)));
        }
    }
    if !surfaces.is_empty() {
        return Ok(surfaces);
    }
    for node in descendants::<MeshInstance3D>(&top.clone().upcast())
        .into_iter()
        .filter(|it| it.get_visibility_range_begin() == 0.0)
    {
        let Some(mesh) = node.get_mesh() else { continue };
        let corners: Vec<DVec3> =
            mesh.get_faces().as_slice().iter().copied().map(place(&node)).collect();
        if !corners.is_empty() {
            surfaces.push(
                Surface::mesh(Mesh::new(corners.as_chunks().0.to_vec())?).tagged(tags(&node)),
            );
        }
    }
    Ok(surfaces)
}

fn height_map(map: &HeightMapShape3D, place: impl Fn(Vector3) -> DVec3) -> Result<Surface, Error> {
    let (columns, rows, data) =
        (map.get_map_width() as usize, map.get_map_depth() as usize, map.get_map_data());
    // Its points are a meter apart, around its origin.
    let corner = |index: usize| {
        let [x, z] = [(index % columns, columns), (index / columns, rows)]
            .map(|(at, count)| at as f32 - (count - 1) as f32 / 2.0);
        place(Vector3::new(x, data[index], z))
    };
    let [min, right, max] = [0, columns - 1, data.len() - 1].map(|it| corner(it).xz());
    let is_along_axes = min.cmplt(max).all() && right.distance(DVec2::new(max.x, min.y)) < 1e-3;
    if is_along_axes {
        let heights = (0..data.len()).map(|it| corner(it).y as f32).collect();
        return Surface::heightmap(Raster::from_floats(heights, columns, min, max)?, Range::UNIT);
    }
    let cells = (0..data.len() - columns).filter(|it| it % columns + 1 < columns);
    let triangles =
        cells.flat_map(|it| [[it, it + columns, it + 1], [it + 1, it + columns, it + columns + 1]]);
    Ok(Surface::mesh(Mesh::new(
        triangles.map(|it| it.map(corner)).filter(|it| it.iter().all(|at| at.is_finite())),
    )?))
}
