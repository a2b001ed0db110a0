//! `[[surface]]` and `[[surface_modifier]]` tables.

use glam::DVec2;
use spinney_vegetation::{Gradient, Range, Shape, Surface, SurfaceModifier};

use crate::PlacedModel;
use crate::effort::extent;
use crate::error::Result;
use crate::picture::Channel;
use crate::reader::Reader;
use crate::value::Table;

const KINDS: &[(&str, &[&str])] = &[
    ("plane", &["height", "slope"]),
    ("shape", &["shape"]),
    ("heightmap", &["file", "min", "max", "range"]),
    ("mesh", &["mesh"]),
];

impl<'a> Reader<'a, '_> {
    /// A surface, its model, and its extent in X and Z.
    pub(crate) fn surface(
        &mut self,
        table: Table<'a>,
    ) -> Result<(Surface, Option<PlacedModel>, DVec2)> {
        let (surface, model, footprint) = match table.kind(KINDS, &["tags"])? {
            "plane" => {
                let (height, slope) = (table.or("height", 0.0)?, table.or("slope", DVec2::ZERO)?);
                (Surface::plane(height, slope), None, DVec2::INFINITY)
            }
            "shape" => {
                let shape: Shape = table.required("shape")?;
                let footprint = extent(shape.bounds());
                (Surface::shape(shape), None, footprint)
            }
            "heightmap" => {
                let heights = table.required("range")?;
                let surface = Surface::heightmap(self.raster(table, Channel::Height)?, heights);
                (surface, None, table.required::<DVec2>("max")? - table.required::<DVec2>("min")?)
            }
            _ => {
                let (mesh, model) = self.mesh(table.required("mesh")?)?;
                let footprint = extent(mesh.bounds());
                (Ok(Surface::mesh(mesh)), model, footprint)
            }
        };
        Ok((table.check(surface)?.tagged(table.list("tags")?), model, footprint))
    }

    pub(crate) fn surface_modifier(&mut self, table: Table<'a>) -> Result<SurfaceModifier> {
        table.allow(&[&["tags", "shape", "gradient", "range"]])?;
        let weight = match table.value("gradient") {
            Some(value) => self.gradient(value)?,
            None => Gradient::constant(1.0),
        };
        let range = table.or("range", Range::SIGNIFICANT)?;
        let modifier = table.check(SurfaceModifier::new(table.required("tags")?, weight, range))?;
        Ok(match table.optional("shape")? {
            Some(shape) => modifier.within(shape),
            None => modifier,
        })
    }
}
