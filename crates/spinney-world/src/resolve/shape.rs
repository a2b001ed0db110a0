//! `shape` and `mesh` tables.

use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};
use spinney_vegetation::{Mesh, Polyline, Shape, rotation_from_degrees};

use super::budget::Limit;
use super::{Data, Resolver, unusable};
use crate::PlacedModel;
use crate::data::{geojson, has_extension, triangles};
use crate::error::Result;
use crate::file::{self, ShapeKind as Kind};
use crate::node::Node;

type ReadLines<'a> = dyn FnMut(&file::Lines, Node<'_>) -> Result<Vec<Polyline>> + 'a;

pub(crate) fn solid(kind: &Kind, at: Node<'_>, lines: &mut ReadLines<'_>) -> Result<Shape> {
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
        Kind::Path { rest, width } => return at.check(Shape::path(lines(rest, at)?, *width)),
        Kind::Compound { shapes } => {
            let parts = at.get("shapes").each(shapes).map(|(part, at)| solid(part, at, lines));
            let placement = &file::Placement { center: [0.0; 3], rotation: [0.0; 3] };
            (Shape::compound(parts.collect::<Result<_>>()?), placement)
        }
    };
    at.check(at.check(solid)?.placed(placement.center.into(), placement.rotation.into()))
}

impl Resolver<'_> {
    pub(super) fn shape(&mut self, kind: &Kind, at: Node<'_>) -> Result<Shape> {
        solid(kind, at, &mut |table, at| self.lines(table, at))
    }

    /// The `shape` of a table that may have none.
    pub(super) fn optional_shape(
        &mut self,
        kind: &Option<Kind>,
        table: Node<'_>,
    ) -> Result<Option<Shape>> {
        kind.as_ref().map(|kind| self.shape(kind, table.get("shape"))).transpose()
    }

    /// The `shape` that an altitude table has in place of its `range`.
    pub(super) fn altitudes(
        &mut self,
        kind: &Option<Kind>,
        table: Node<'_>,
    ) -> Result<Option<Shape>> {
        table.exclusive("shape", "range")?;
        self.optional_shape(kind, table)
    }

    /// Those of a path, in world space.
    pub(super) fn lines(&mut self, table: &file::Lines, at: Node<'_>) -> Result<Vec<Polyline>> {
        at.exclusive("file", "points")?;
        let corners = match (&table.points, &table.file) {
            (Some(points), _) => vec![points.iter().map(|&it| it.into()).collect()],
            (None, Some(file)) => self.lines_of_file(&file.0, at.get("file"))?,
            (None, None) => return Err(at.missing("points")),
        };
        let file::Placement { center, rotation } = table.rest;
        if rotation[0] != 0.0 || rotation[2] != 0.0 {
            return Err(at.get("rotation").invalid("a path may be turned about Y only"));
        }
        let turn = rotation_from_degrees(rotation.into());
        let place =
            |point: DVec2| (turn * DVec3::new(point.x, 0.0, point.y) + DVec3::from(center)).xz();
        let mut lines = Vec::new();
        for corners in corners {
            let mut line = at.check(Polyline::new(corners.into_iter().map(place).collect()))?;
            if table.closed {
                line = line.closed();
            }
            if table.smooth {
                line = line.smoothed();
            }
            self.budget.claim(Limit::Items, line.points().len() as f64, at)?;
            lines.push(line);
        }
        Ok(lines)
    }

    fn lines_of_file(&mut self, file: &str, at: Node<'_>) -> Result<Vec<Vec<DVec2>>> {
        let path = self.path(file, at)?;
        let lines = if has_extension(&path, &geojson::EXTENSIONS) {
            self.read(file, at, geojson::read)?
        } else {
            let lines = self.host.lines(&path).map_err(|cause| unusable(&path, cause, at))?;
            lines.iter().map(|line| line.iter().map(|it| it.xz()).collect()).collect()
        };
        if lines.is_empty() {
            return Err(unusable(&path, "it draws no lines".into(), at));
        }
        self.note(at, || Data::Lines(lines.clone()));
        Ok(lines)
    }

    pub(super) fn mesh(
        &mut self,
        table: &file::Mesh,
        at: Node<'_>,
    ) -> Result<(Mesh, Option<PlacedModel>)> {
        at.exclusive("file", "vertices")?;
        at.exclusive("file", "triangles")?;
        at.exclusive("vertices", "model")?;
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
                self.note(at.get("file"), || Data::Triangles(triangles.clone()));
                let drawn = match &table.model {
                    Some(model) => Some(self.path(&model.0, at.get("model"))?),
                    None => Some(path).filter(|it| !has_extension(it, &[triangles::EXTENSION])),
                };
                (triangles, drawn.map(|path| PlacedModel { path, world_from_model }))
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
