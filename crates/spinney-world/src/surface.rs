//! `[[surface]]` and `[[surface_modifier]]` tables.

use glam::DVec2;
use spinney_vegetation::{Gradient, Range, Surface, SurfaceModifier};

use crate::PlacedModel;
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
    /// A surface and its model.
    pub(crate) fn surface(&mut self, table: Table<'a>) -> Result<(Surface, Option<PlacedModel>)> {
        let (surface, model) = match table.kind(KINDS, &["tags"])? {
            "plane" => {
                let (height, slope) = (table.or("height", 0.0)?, table.or("slope", DVec2::ZERO)?);
                (Surface::plane(height, slope), None)
            }
            "shape" => (Surface::shape(table.required("shape")?), None),
            "heightmap" => {
                let heights = table.required("range")?;
                (Surface::heightmap(self.raster(table, Channel::Height)?, heights), None)
            }
            _ => {
                let (mesh, model) = self.mesh(table.required("mesh")?)?;
                (Ok(Surface::mesh(mesh)), model)
            }
        };
        Ok((table.check(surface)?.tagged(table.list("tags")?), model))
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
