//! `shape` and `mesh` tables.

use glam::{DAffine3, DVec3};
use spinney_vegetation::{Mesh, Shape, rotation_from_degrees};

use crate::PlacedModel;
use crate::error::Result;
use crate::reader::Reader;
use crate::value::{FromValue, Table, Value};

const KINDS: &[(&str, &[&str])] = &[
    ("box", &["size", "center", "rotation"]),
    ("sphere", &["radius", "center", "rotation"]),
    ("cylinder", &["radius", "height", "center", "rotation"]),
    ("capsule", &["radius", "height", "center", "rotation"]),
    ("polygon_prism", &["points", "height", "center", "rotation"]),
    ("tube", &["points", "radius", "center", "rotation"]),
    ("compound", &["shapes"]),
];

impl FromValue<'_> for Shape {
    fn from_value(value: Value<'_>) -> Result<Self> {
        let table: Table<'_> = value.read()?;
        let kind = table.kind(KINDS, &[])?;
        let (radius, height) = (table.or("radius", 1.0)?, table.or("height", 1.0)?);
        let shape = table.check(match kind {
            "box" => Self::cuboid(table.required("size")?),
            "sphere" => Self::sphere(radius),
            "cylinder" => Self::cylinder(radius, height),
            "capsule" => Self::capsule(radius, height),
            "polygon_prism" => Self::polygon_prism(table.required("points")?, height),
            "tube" => Self::tube(table.required("points")?, radius),
            _ => Self::compound(table.required("shapes")?),
        })?;
        table.check(
            shape.placed(table.or("center", DVec3::ZERO)?, table.or("rotation", DVec3::ZERO)?),
        )
    }
}

impl Reader<'_, '_> {
    pub(crate) fn mesh(&mut self, table: Table<'_>) -> Result<(Mesh, Option<PlacedModel>)> {
        table.allow(&[&["file", "vertices", "triangles", "scale", "rotation", "translation"]])?;
        table.exclusive("file", "vertices")?;
        table.exclusive("file", "triangles")?;
        let scale: f64 = table.or("scale", 1.0)?;
        if let Some(value) = table.value("scale").filter(|_| scale <= 0.0) {
            return Err(value.must_be("more than 0"));
        }
        let rotation = rotation_from_degrees(table.or("rotation", DVec3::ZERO)?);
        let translation = table.or("translation", DVec3::ZERO)?;

        let (triangles, model) = if table.value("vertices").or(table.value("triangles")).is_some() {
            (inline_triangles(table)?, None)
        } else {
            let file = table.required("file")?;
            let world_from_model = DAffine3::from_scale_rotation_translation(
                DVec3::splat(scale),
                rotation,
                translation,
            );
            (self.model(file)?, Some(PlacedModel { path: self.path(file)?, world_from_model }))
        };
        let place = |corner: DVec3| rotation * (corner * scale) + translation;
        let mesh = Mesh::new(triangles.into_iter().map(|corners| corners.map(place)));
        Ok((table.check(mesh)?, model))
    }
}

fn inline_triangles(table: Table<'_>) -> Result<Vec<[DVec3; 3]>> {
    let vertices: Vec<DVec3> = table.required("vertices")?;
    let vertex = |index: Value<'_>| {
        let found = vertices.get(index.read::<u32>()? as usize).copied();
        found.ok_or_else(|| index.must_be(format_args!("indices below {}", vertices.len())))
    };
    let triangles: Vec<[Value<'_>; 3]> = table.required("triangles")?;
    triangles.into_iter().map(|[a, b, c]| Ok([vertex(a)?, vertex(b)?, vertex(c)?])).collect()
}
