//! `[[surface]]` and `[[surface_modifier]]` tables.

use spinney_vegetation::{Gradient, Surface, SurfaceModifier};

use super::picture::Reading;
use super::shape::{optional_shape, shape};
use super::{Resolver, tags};
use crate::PlacedModel;
use crate::error::Result;
use crate::file::{self, SurfaceKind as Kind};
use crate::node::Node;

impl<'a> Resolver<'a> {
    /// A surface and its model.
    pub(super) fn surface(
        &mut self,
        table: &file::Surface,
        at: Node<'_>,
    ) -> Result<(Surface, Option<PlacedModel>)> {
        let (surface, model) = match &table.kind {
            Kind::Plane { height, slope } => (Surface::plane(*height, (*slope).into()), None),
            Kind::Shape { shape: kind } => (Surface::shape(shape(kind, at.get("shape"))?), None),
            Kind::Heightmap { rest, range } => {
                let raster = self.raster(rest, Reading::Heights, at)?;
                (Surface::heightmap(raster, range.0), None)
            }
            Kind::Mesh { mesh } => {
                let (mesh, model) = self.mesh(mesh, at.get("mesh"))?;
                (Ok(Surface::mesh(mesh)), model)
            }
        };
        Ok((at.check(surface)?.tagged(tags(&table.tags)), model))
    }

    pub(super) fn surface_modifier(
        &mut self,
        table: &'a file::SurfaceModifier,
        at: Node<'a>,
    ) -> Result<SurfaceModifier> {
        let weight = match &table.gradient {
            Some(gradient) => self.gradient(gradient, at.get("gradient"))?,
            None => Gradient::constant(1.0),
        };
        let modifier = at.check(SurfaceModifier::new(tags(&table.tags), weight, table.range.0))?;
        Ok(match optional_shape(&table.shape, at)? {
            Some(shape) => modifier.within(shape),
            None => modifier,
        })
    }
}
