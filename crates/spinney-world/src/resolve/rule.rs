//! Filters, modifiers and selectors.

use spinney_vegetation::{Filter, Modifier, Radius, Range, Selector, Snap, TagRule};

use super::{Resolver, tags};
use crate::error::Result;
use crate::file::{self, AxisGradients, FilterKind, ModifierKind, NamedRadius, Vector};
use crate::node::Node;

impl<'a> Resolver<'a> {
    pub(super) fn filter(&mut self, kind: &'a FilterKind, at: Node<'a>) -> Result<Filter> {
        let (mut filter, stage, allows_overrides) = match *kind {
            FilterKind::Altitude { range, ref shape, stage, allow_overrides } => {
                let filter = match self.altitudes(shape, at)? {
                    Some(shape) => Filter::altitude_of(&shape),
                    None => Filter::altitude(range.0),
                };
                (filter, stage, allow_overrides)
            }
            FilterKind::Slope { range, stage, allow_overrides } => {
                (Filter::slope(range.0), stage, allow_overrides)
            }
            FilterKind::Distribution { ref gradient, range, stage } => {
                let gradient = self.gradient(gradient, at.get("gradient"))?;
                (Filter::distribution(gradient, range.0), stage, None)
            }
            FilterKind::Chance { ref gradient, stage } => {
                (Filter::chance(self.gradient(gradient, at.get("gradient"))?), stage, None)
            }
            FilterKind::ShapeIntersection { shape: ref table, stage } => {
                (Filter::shape_intersection(self.shape(table, at.get("shape"))?), stage, None)
            }
            FilterKind::SurfaceMask {
                ref include,
                ref exclude,
                include_weight,
                exclude_weight,
                stage,
                allow_overrides,
            } => {
                let include = TagRule::new(tags(include), include_weight.0);
                let exclude = TagRule::new(tags(exclude), exclude_weight.0);
                (Filter::surface_mask(include, exclude), stage, allow_overrides)
            }
            FilterKind::SurfaceDepth { tags: ref names, range, stage, allow_overrides } => {
                (Filter::surface_depth(tags(names), range.0), stage, allow_overrides)
            }
            FilterKind::DistanceBetween { radius: ref own, ref other_radius, allow_overrides } => {
                let own = own.as_ref().map_or(Radius::Meters(0.0), radius);
                let filter = match other_radius {
                    Some(other) => Filter::distance_between_assuming(own, radius(other)),
                    None => Filter::distance_between(own),
                };
                (at.check(filter)?, None, allow_overrides)
            }
        };
        if let Some(stage) = stage {
            filter = filter.at_stage(stage.into());
        }
        Ok(match allows_overrides {
            Some(true) => filter.allowing_overrides(),
            Some(false) => filter.ignoring_overrides(),
            None => filter,
        })
    }

    pub(super) fn modifier(&mut self, table: &'a file::Modifier, at: Node<'a>) -> Result<Modifier> {
        let driver = at.get("gradient");
        let modifier = match &table.kind {
            ModifierKind::Position { rest, snap, snap_tags, gradient } => {
                let snap = if *snap { Snap::ToSurface(tags(snap_tags)) } else { Snap::Off };
                let modifier = Modifier::position(per_axis(rest.min, rest.max, at)?, snap);
                self.driven_per_axis(modifier, gradient.as_ref(), driver)?
            }
            ModifierKind::Rotation { rest, gradient } => {
                let modifier = Modifier::rotation(per_axis(rest.min, rest.max, at)?);
                self.driven_per_axis(modifier, gradient.as_ref(), driver)?
            }
            ModifierKind::Scale { range, gradient } => {
                self.driven(at.check(Modifier::scale(range.0))?, gradient.as_ref(), driver)?
            }
            ModifierKind::SlopeAlignment { range, gradient } => {
                let modifier = at.check(Modifier::slope_alignment(range.0))?;
                self.driven(modifier, gradient.as_ref(), driver)?
            }
        };
        Ok(match table.allow_overrides {
            Some(true) => modifier.allowing_overrides(),
            Some(false) => modifier.ignoring_overrides(),
            None => modifier,
        })
    }

    pub(super) fn selector(&mut self, table: &'a file::Selector, at: Node<'a>) -> Result<Selector> {
        let mut selector = Selector::default();
        selector.sort = table.sort.into();
        selector.gradient = self.optional_gradient(table.gradient.as_ref(), at.get("gradient"))?;
        Ok(selector)
    }

    fn driven(
        &mut self,
        modifier: Modifier,
        by: Option<&'a file::Gradient>,
        at: Node<'a>,
    ) -> Result<Modifier> {
        Ok(match self.optional_gradient(by, at)? {
            Some(gradient) => modifier.driven_by(gradient),
            None => modifier,
        })
    }

    fn driven_per_axis(
        &mut self,
        modifier: Modifier,
        by: Option<&'a AxisGradients>,
        at: Node<'a>,
    ) -> Result<Modifier> {
        match by {
            None => Ok(modifier),
            Some(AxisGradients::Other(one)) => self.driven(modifier, Some(one), at),
            Some(AxisGradients::List(axes)) => {
                let mut axis = |index| self.optional_gradient(axes.get(index), at.item(index));
                Ok(modifier.driven_per_axis([axis(0)?, axis(1)?, axis(2)?]))
            }
        }
    }
}

pub(super) fn radius(written: &file::Radius) -> Radius {
    match *written {
        file::Radius::Number(meters) => Radius::Meters(meters),
        file::Radius::String(NamedRadius::Mesh) => Radius::Mesh,
    }
}

pub(super) fn per_axis(min: Vector, max: Vector, table: Node<'_>) -> Result<[Range; 3]> {
    let [Ok(x), Ok(y), Ok(z)] = [0, 1, 2].map(|axis| Range::new(min[axis], max[axis])) else {
        let [min, max] = [min, max].map(glam::DVec3::from);
        let at = table.get(if table.has("min") { "min" } else { "max" });
        return Err(at.invalid(format_args!("`min` {min} must not be above `max` {max}")));
    };
    Ok([x, y, z])
}
