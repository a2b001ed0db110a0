//! Gradients: by name, as a table, or as a bare number.

use spinney_vegetation::{Band, DitherPattern, Gradient, Ramp};

use super::picture::Reading;
use super::shape::{altitudes, shape};
use super::{Resolver, tags};
use crate::error::Result;
use crate::file::{self, GradientKind as Kind};
use crate::node::Node;

impl<'a> Resolver<'a> {
    pub(super) fn gradient(&mut self, value: &'a file::Gradient, at: Node<'a>) -> Result<Gradient> {
        match value {
            file::Gradient::String(name) => self.named_gradient(name, at),
            file::Gradient::Number(value) => Ok(Gradient::constant(*value)),
            file::Gradient::Table(kind) => self.nested(at, |it| it.gradient_table(kind, at)),
        }
    }

    /// For modifiers and selectors, where no gradient or an empty name means "at random".
    pub(super) fn optional_gradient(
        &mut self,
        value: Option<&'a file::Gradient>,
        at: Node<'a>,
    ) -> Result<Option<Gradient>> {
        match value {
            None => Ok(None),
            Some(file::Gradient::String(name)) if name.is_empty() => Ok(None),
            Some(value) => self.gradient(value, at).map(Some),
        }
    }

    pub(super) fn named_gradient(&mut self, name: &'a str, at: Node<'a>) -> Result<Gradient> {
        self.defined(
            |resolver| &mut resolver.gradients,
            (name, at),
            |resolver, definition, at| {
                let gradient = resolver.gradient(definition, at)?;
                resolver.efforts.insert(at.key, resolver.effort(at, true));
                Ok(gradient)
            },
        )
    }

    fn gradient_table(&mut self, kind: &'a Kind, at: Node<'a>) -> Result<Gradient> {
        let mut inner = |input| self.gradient(input, at.get("input"));
        at.check(match *kind {
            Kind::Constant { value } => Ok(Gradient::constant(value)),
            // A negative seed is hashed in two's complement.
            Kind::Random { seed } => Ok(Gradient::random(seed.cast_unsigned())),
            Kind::Perlin { seed, frequency, octaves, persistence } => {
                Gradient::perlin(seed.cast_unsigned(), frequency, octaves, persistence)
            }
            Kind::Image { ref rest, channel, wrap, sampling } => {
                let raster = self.raster(rest, Reading::Mask(channel), at)?;
                Ok(Gradient::image(raster, wrap.into(), sampling.into()))
            }
            Kind::Altitude { range, ref shape } => {
                Ok(Gradient::altitude(altitudes(shape, at)?.map_or(range.0, |it| it.heights())))
            }
            Kind::Slope { range, ref ramp, ref rest } => {
                Ok(Gradient::slope(range.0, slope_ramp(ramp, band(rest, at)?, at)?))
            }
            Kind::SurfaceMask { tags: ref names } => Ok(Gradient::surface_mask(tags(names))),
            Kind::ShapeFalloff { shape: ref table, width, use_height } => {
                let falloff =
                    if use_height { Gradient::shape_falloff_3d } else { Gradient::shape_falloff };
                falloff(shape(table, at.get("shape"))?, width)
            }
            Kind::Invert { ref input } => inner(input)?.invert(),
            Kind::Threshold { ref input, threshold } => inner(input)?.threshold(threshold),
            Kind::Levels { ref input, from, mid, to } => inner(input)?.levels(from.0, mid, to.0),
            Kind::Smoothstep { ref input, ref rest } => inner(input)?.smoothstep(band(rest, at)?),
            Kind::Dither { ref input, pattern, points_per_meter, offset } => {
                let pattern = match pattern {
                    None | Some(4) => DitherPattern::Four,
                    Some(8) => DitherPattern::Eight,
                    Some(_) => return Err(at.get("pattern").must_be("4 or 8")),
                };
                inner(input)?.dither(pattern, points_per_meter, offset)
            }
            Kind::Mixer { ref layers } => {
                let mut all = Vec::new();
                for (table, at) in at.get("layers").each(layers) {
                    let input = self.gradient(&table.input, at.get("input"))?;
                    let layer = (input, table.op.into(), table.opacity);
                    // Checked alone, so that a bad opacity is reported on its own line.
                    at.check(Gradient::mixer(vec![layer.clone()]))?;
                    all.push(layer);
                }
                Gradient::mixer(all)
            }
        })
    }
}

fn band(table: &file::Band, at: Node<'_>) -> Result<Band> {
    at.check(Band::new(table.midpoint, table.width, table.strength))
}

fn slope_ramp(ramp: &file::Ramp, band: Band, at: Node<'_>) -> Result<Ramp> {
    let linear = match ramp {
        file::Ramp::Smoothstep => return Ok(Ramp::Smoothstep(band)),
        file::Ramp::Down => Ramp::Down,
        file::Ramp::Up => Ramp::Up,
    };
    match ["midpoint", "width", "strength"].into_iter().find(|key| at.has(key)) {
        Some(key) => {
            Err(at.get(key).invalid(format_args!("`{key}` needs `ramp = \"smoothstep\"`")))
        }
        None => Ok(linear),
    }
}
