//! Gradients: by name, as a table, or as a bare number.

use spinney_vegetation::{
    Band, DitherPattern, Gradient, MixOp, Ramp, Range, Sampling, Shape, Wrap,
};
use toml::de::DeValue;

use crate::error::Result;
use crate::picture::Channel;
use crate::reader::Reader;
use crate::value::{Table, Value};

const KINDS: &[(&str, &[&str])] = &[
    ("constant", &["value"]),
    ("random", &["seed"]),
    ("perlin", &["seed", "frequency", "octaves", "persistence"]),
    ("image", &["file", "min", "max", "channel", "wrap", "sampling"]),
    ("altitude", &["range", "shape"]),
    ("slope", &["range", "ramp", "midpoint", "width", "strength"]),
    ("surface_mask", &["tags"]),
    ("shape_falloff", &["shape", "width", "use_height"]),
    ("invert", &["input"]),
    ("threshold", &["input", "threshold"]),
    ("levels", &["input", "from", "mid", "to"]),
    ("smoothstep", &["input", "midpoint", "width", "strength"]),
    ("dither", &["input", "pattern", "points_per_meter", "offset"]),
    ("mixer", &["layers"]),
];

const OPS: &[(&str, MixOp)] = &[
    ("average", MixOp::Average),
    ("initialize", MixOp::Initialize),
    ("normal", MixOp::Normal),
    ("multiply", MixOp::Multiply),
    ("add", MixOp::Add),
    ("subtract", MixOp::Subtract),
    ("min", MixOp::Min),
    ("max", MixOp::Max),
    ("screen", MixOp::Screen),
    ("overlay", MixOp::Overlay),
];

const CHANNELS: &[(&str, Channel)] = &[
    ("r", Channel::Color(0)),
    ("g", Channel::Color(1)),
    ("b", Channel::Color(2)),
    ("a", Channel::Alpha),
];
const WRAPS: &[(&str, Wrap)] =
    &[("repeat", Wrap::Repeat), ("clamp", Wrap::Clamp), ("zero", Wrap::Zero)];
const SAMPLINGS: &[(&str, Sampling)] =
    &[("point", Sampling::Point), ("bilinear", Sampling::Bilinear)];

impl<'a> Reader<'a, '_> {
    pub(crate) fn gradient(&mut self, value: Value<'a>) -> Result<Gradient> {
        match value.raw() {
            DeValue::String(name) => self.named_gradient(name, value),
            DeValue::Integer(_) | DeValue::Float(_) => Ok(Gradient::constant(value.read()?)),
            DeValue::Table(_) => self.nested(value, |reader| reader.gradient_table(value.read()?)),
            _ => Err(value.must_be("a gradient's name, a table or a number")),
        }
    }

    /// For modifiers and selectors, where no gradient or an empty name means "at random".
    pub(crate) fn optional_gradient(
        &mut self,
        value: Option<Value<'a>>,
    ) -> Result<Option<Gradient>> {
        value
            .filter(|value| value.raw().as_str() != Some(""))
            .map(|value| self.gradient(value))
            .transpose()
    }

    pub(crate) fn named_gradient(&mut self, name: &'a str, at: Value<'a>) -> Result<Gradient> {
        self.defined(
            |reader| &mut reader.gradients,
            (name, at),
            |reader, definition| {
                let gradient = reader.gradient(definition)?;
                reader.efforts.insert(definition.key, reader.effort(definition, true));
                Ok(gradient)
            },
        )
    }

    fn gradient_table(&mut self, table: Table<'a>) -> Result<Gradient> {
        table.check(match table.kind(KINDS, &[])? {
            "constant" => Ok(Gradient::constant(table.or("value", 1.0)?)),
            "random" => Ok(Gradient::random(seed(table)?)),
            "perlin" => Gradient::perlin(
                seed(table)?,
                table.or("frequency", 1.0)?,
                table.or("octaves", 1)?,
                table.or("persistence", 1.0)?,
            ),
            "image" => Ok(Gradient::image(
                self.raster(table, table.choose("channel", CHANNELS)?)?,
                table.choose("wrap", WRAPS)?,
                table.choose("sampling", SAMPLINGS)?,
            )),
            "altitude" => {
                table.exclusive("shape", "range")?;
                let heights = table.optional::<Shape>("shape")?.map(|shape| shape.heights());
                Ok(Gradient::altitude(heights.unwrap_or(table.range_or("range", 0.0, 128.0)?)))
            }
            "slope" => Ok(Gradient::slope(table.range_or("range", 0.0, 20.0)?, ramp(table)?)),
            "surface_mask" => Ok(Gradient::surface_mask(table.required("tags")?)),
            "shape_falloff" => {
                let uses_height = table.or("use_height", false)?;
                let falloff =
                    if uses_height { Gradient::shape_falloff_3d } else { Gradient::shape_falloff };
                falloff(table.required("shape")?, table.or("width", 1.0)?)
            }
            "invert" => self.input(table)?.invert(),
            "threshold" => self.input(table)?.threshold(table.or("threshold", 0.5)?),
            "levels" => self.input(table)?.levels(
                table.or("from", Range::UNIT)?,
                table.or("mid", 1.0)?,
                table.or("to", Range::UNIT)?,
            ),
            "smoothstep" => self.input(table)?.smoothstep(band(table)?),
            "dither" => self.input(table)?.dither(
                pattern(table)?,
                table.optional("points_per_meter")?,
                table.or("offset", [0, 0])?,
            ),
            _ => {
                let layers: Vec<Table<'a>> = table.required("layers")?;
                Gradient::mixer(
                    layers.into_iter().map(|layer| self.layer(layer)).collect::<Result<_>>()?,
                )
            }
        })
    }

    fn input(&mut self, table: Table<'a>) -> Result<Gradient> {
        self.gradient(table.required("input")?)
    }

    fn layer(&mut self, table: Table<'a>) -> Result<(Gradient, MixOp, f64)> {
        table.allow(&[&["input", "op", "opacity"]])?;
        let layer = (self.input(table)?, table.choose("op", OPS)?, table.or("opacity", 1.0)?);
        // Checked alone, so that a bad opacity is reported on its own line.
        table.check(Gradient::mixer(vec![layer.clone()]))?;
        Ok(layer)
    }
}

/// A negative seed is hashed in two's complement.
fn seed(table: Table<'_>) -> Result<u64> {
    table.or("seed", 0).map(i64::cast_unsigned)
}

fn band(table: Table<'_>) -> Result<Band> {
    table.check(Band::new(
        table.or("midpoint", 0.5)?,
        table.or("width", 0.5)?,
        table.or("strength", 0.25)?,
    ))
}

fn ramp(table: Table<'_>) -> Result<Ramp> {
    let smooth = Ramp::Smoothstep(band(table)?);
    let ramp =
        table.choose("ramp", &[("down", Ramp::Down), ("up", Ramp::Up), ("smoothstep", smooth)])?;
    for key in ["midpoint", "width", "strength"] {
        if let Some(value) = table.value(key).filter(|_| ramp != smooth) {
            return Err(value.invalid(format_args!("`{key}` needs `ramp = \"smoothstep\"`")));
        }
    }
    Ok(ramp)
}

fn pattern(table: Table<'_>) -> Result<DitherPattern> {
    let Some(value) = table.value("pattern") else { return Ok(DitherPattern::Four) };
    match value.read::<i64>()? {
        4 => Ok(DitherPattern::Four),
        8 => Ok(DitherPattern::Eight),
        _ => Err(value.must_be("4 or 8")),
    }
}
