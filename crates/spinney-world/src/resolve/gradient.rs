//! Gradients: by name, as a table, or as a bare number.

use spinney_vegetation::{Band, DitherPattern, Gradient, Ramp, seed_from_name};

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
                let outer = std::mem::replace(
                    &mut resolver.noise_scope,
                    (format!("gradient {}", at.key), 0),
                );
                let gradient = resolver.gradient(definition, at)?;
                resolver.noise_scope = outer;
                resolver.efforts.insert(at.key, resolver.effort(at, true));
                Ok(gradient)
            },
        )
    }

    fn seed(&mut self, written: Option<i64>) -> u64 {
        // A negative seed is hashed in two's complement.
        written.map(i64::cast_unsigned).unwrap_or_else(|| {
            let (scope, count) = &mut self.noise_scope;
            *count += 1;
            seed_from_name(&format!("{scope} {count}"))
        })
    }

    fn gradient_table(&mut self, kind: &'a Kind, at: Node<'a>) -> Result<Gradient> {
        let mut inner = |input| self.gradient(input, at.get("input"));
        at.check(match *kind {
            Kind::Constant { value } => Ok(Gradient::constant(value)),
            Kind::Random { seed } => Ok(Gradient::random(self.seed(seed))),
            Kind::Perlin { seed, frequency, octaves, persistence, offset } => {
                Gradient::perlin_shifted(
                    self.seed(seed),
                    frequency,
                    octaves,
                    persistence,
                    offset.into(),
                )
            }
            Kind::Cells { size, seed, value } => {
                Gradient::cells(self.seed(Some(seed)), size, value.into())
            }
            Kind::Proximity { ref areas, range } => {
                self.check_area_names(areas, at.get("areas"))?;
                Gradient::proximity(areas.clone(), range.0)
            }
            Kind::Image { ref rest, channel, wrap, sampling } => {
                let raster = self.mask(rest, channel, at)?;
                Ok(Gradient::image(raster, wrap.into(), sampling.into()))
            }
            Kind::Altitude { range, ref shape } => Ok(Gradient::altitude(
                self.altitudes(shape, at)?.map_or(range.0, |it| it.heights()),
            )),
            Kind::Slope { range, ref ramp, ref rest } => {
                Ok(Gradient::slope(range.0, slope_ramp(ramp, band(rest, at)?, at)?))
            }
            Kind::SurfaceMask { tags: ref names } => Ok(Gradient::surface_mask(tags(names))),
            Kind::ShapeFalloff { ref shape, width, use_height, at_height } => {
                let shape = self.shape(shape, at.get("shape"))?;
                match at_height {
                    Some(_) if use_height => {
                        return Err(at
                            .get("at_height")
                            .invalid("give `use_height` or `at_height`, not both"));
                    }
                    Some(height) => Gradient::shape_falloff_at(shape, width, height),
                    None if use_height => Gradient::shape_falloff_3d(shape, width),
                    None => Gradient::shape_falloff(shape, width),
                }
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
