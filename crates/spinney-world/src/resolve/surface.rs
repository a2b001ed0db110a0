//! `[[surface]]` and `[[surface_modifier]]` tables.

use spinney_vegetation::{Aabb, Gradient, Surface, SurfaceModifier};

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
            Kind::Shape { shape: kind } => {
                (Surface::shape(self.shape(kind, at.get("shape"))?), None)
            }
            Kind::Heightmap { rest, range, shared_edges } => {
                (Ok(self.heightmap(rest, range.map(|it| it.0), *shared_edges, at)?), None)
            }
            Kind::Mesh { mesh } => {
                let (mesh, model) = self.mesh(mesh, at.get("mesh"))?;
                (Ok(Surface::mesh(mesh)), model)
            }
        };
        Ok((at.check(surface)?.tagged(tags(&table.tags)), model))
    }

    /// A modifier and its bounds.
    pub(super) fn surface_modifier(
        &mut self,
        table: &'a file::SurfaceModifier,
        at: Node<'a>,
    ) -> Result<(SurfaceModifier, Aabb)> {
        let weight = match &table.gradient {
            Some(gradient) => self.gradient(gradient, at.get("gradient"))?,
            None => Gradient::constant(1.0),
        };
        let modifier = at.check(SurfaceModifier::new(tags(&table.tags), weight, table.range.0))?;
        Ok(match self.optional_shape(&table.shape, at)? {
            Some(shape) => (modifier.within(shape.clone()), shape.bounds()),
            None => (modifier, Aabb::EVERYWHERE),
        })
    }
}
