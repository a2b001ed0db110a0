//! `shape` and `mesh` tables.

use glam::{DAffine3, DVec3};
use spinney_vegetation::{Mesh, Shape, rotation_from_degrees};

use super::Resolver;
use crate::PlacedModel;
use crate::error::Result;
use crate::file::{self, ShapeKind as Kind};
use crate::node::Node;

pub(super) fn shape(kind: &Kind, at: Node<'_>) -> Result<Shape> {
    let (solid, placement) = match kind {
        Kind::Box { size, rest } => (Shape::cuboid((*size).into()), rest),
        Kind::Sphere { radius, rest } => (Shape::sphere(*radius), rest),
        Kind::Cylinder { radius, height, rest } => (Shape::cylinder(*radius, *height), rest),
        Kind::Capsule { radius, height, rest } => (Shape::capsule(*radius, *height), rest),
        Kind::PolygonPrism { points, height, rest } => {
            (Shape::polygon_prism(points.iter().map(|&it| it.into()).collect(), *height), rest)
        }
        Kind::Tube { points, radius, rest } => {
            (Shape::tube(points.iter().map(|&it| it.into()).collect(), *radius), rest)
        }
        Kind::Compound { shapes } => {
            let parts = at.get("shapes").each(shapes).map(|(part, at)| shape(part, at));
            let placement = &file::Placement { center: [0.0; 3], rotation: [0.0; 3] };
            (Shape::compound(parts.collect::<Result<_>>()?), placement)
        }
    };
    at.check(at.check(solid)?.placed(placement.center.into(), placement.rotation.into()))
}

/// The `shape` of a table that may have none.
pub(super) fn optional_shape(kind: &Option<Kind>, table: Node<'_>) -> Result<Option<Shape>> {
    kind.as_ref().map(|kind| shape(kind, table.get("shape"))).transpose()
}

/// The `shape` that an altitude table has in place of its `range`.
pub(super) fn altitudes(kind: &Option<Kind>, table: Node<'_>) -> Result<Option<Shape>> {
    table.exclusive("shape", "range")?;
    optional_shape(kind, table)
}

impl Resolver<'_> {
    pub(super) fn mesh(
        &mut self,
        table: &file::Mesh,
        at: Node<'_>,
    ) -> Result<(Mesh, Option<PlacedModel>)> {
        at.exclusive("file", "vertices")?;
        at.exclusive("file", "triangles")?;
        if table.scale <= 0.0 {
            return Err(at.get("scale").must_be("more than 0"));
        }
        let (scale, translation) = (DVec3::splat(table.scale), table.translation.into());
        let rotation = rotation_from_degrees(table.rotation.into());

        let (triangles, model) = match &table.file {
            None => (inline_triangles(table, at)?, None),
            Some(file) => {
                let path = self.path(&file.0, at.get("file"))?;
                let world_from_model =
                    DAffine3::from_scale_rotation_translation(scale, rotation, translation);
                let triangles = self.triangles(&path, at.get("file"))?;
                (triangles, Some(PlacedModel { path, world_from_model }))
            }
        };
        let place = |corner: DVec3| rotation * (corner * scale) + translation;
        let mesh = Mesh::new(triangles.into_iter().map(|corners| corners.map(place)));
        Ok((at.check(mesh)?, model))
    }
}

fn inline_triangles(table: &file::Mesh, at: Node<'_>) -> Result<Vec<[DVec3; 3]>> {
    let (vertices, triangles) = match (&table.vertices, &table.triangles) {
        (Some(vertices), Some(triangles)) => (vertices, triangles),
        (Some(_), None) => return Err(at.missing("triangles")),
        (None, Some(_)) => return Err(at.missing("vertices")),
        (None, None) => return Err(at.missing("file")),
    };
    let mut all = Vec::new();
    for (indices, at) in at.get("triangles").each(triangles) {
        let corner = |corner: usize| match vertices.get(indices[corner] as usize) {
            Some(&vertex) => Ok(vertex.into()),
            None => Err(at.item(corner).must_be(format_args!("indices below {}", vertices.len()))),
        };
        all.push([corner(0)?, corner(1)?, corner(2)?]);
    }
    Ok(all)
}
