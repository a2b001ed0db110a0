//! Filters, modifiers and selectors.

use glam::DVec3;
use spinney_vegetation::{
    Filter, Modifier, Radius, Range, Selector, Shape, Snap, Sort, Stage, Tag, TagRule,
};

use crate::error::Result;
use crate::reader::Reader;
use crate::value::{FromValue, Table, Value};

pub(crate) const STAGES: &[(&str, Stage)] = &[("pre", Stage::Pre), ("post", Stage::Post)];

const FILTERS: &[(&str, &[&str])] = &[
    ("altitude", &["range", "shape", "stage", "allow_overrides"]),
    ("slope", &["range", "stage", "allow_overrides"]),
    ("distribution", &["gradient", "range", "stage"]),
    ("shape_intersection", &["shape", "stage"]),
    (
        "surface_mask",
        &["include", "exclude", "include_weight", "exclude_weight", "stage", "allow_overrides"],
    ),
    ("surface_depth", &["tags", "range", "stage", "allow_overrides"]),
    ("distance_between", &["radius", "allow_overrides"]),
];

const MODIFIERS: &[(&str, &[&str])] = &[
    ("position", &["min", "max", "snap", "snap_tags"]),
    ("rotation", &["min", "max"]),
    ("scale", &["range"]),
    ("slope_alignment", &["range"]),
];

impl<'a> Reader<'a, '_> {
    pub(crate) fn filter(&mut self, table: Table<'a>) -> Result<Filter> {
        let mut filter = match table.kind(FILTERS, &[])? {
            "altitude" => {
                table.exclusive("shape", "range")?;
                match table.optional::<Shape>("shape")? {
                    Some(shape) => Filter::altitude_of(&shape),
                    None => Filter::altitude(table.range_or("range", 0.0, 128.0)?),
                }
            }
            "slope" => Filter::slope(table.range_or("range", 0.0, 180.0)?),
            "distribution" => Filter::distribution(
                self.gradient(table.required("gradient")?)?,
                table.or("range", Range::SIGNIFICANT)?,
            ),
            "shape_intersection" => Filter::shape_intersection(table.required("shape")?),
            "surface_mask" => {
                let rule = |tags: &str, weights: &str| -> Result<TagRule> {
                    Ok(TagRule::new(table.list(tags)?, table.or(weights, Range::SIGNIFICANT)?))
                };
                Filter::surface_mask(
                    rule("include", "include_weight")?,
                    rule("exclude", "exclude_weight")?,
                )
            }
            "surface_depth" => {
                let (tags, heights) = depth(table)?;
                Filter::surface_depth(tags, heights)
            }
            _ => {
                let radius = table.or("radius", Radius::Meters(0.0))?;
                self.measures_all_assets |= radius == Radius::Mesh;
                table.check(Filter::distance_between(radius))?
            }
        };
        if let Some(stage) = table.value("stage") {
            filter = filter.at_stage(stage.choose(STAGES)?);
        }
        Ok(if table.or("allow_overrides", false)? { filter.allowing_overrides() } else { filter })
    }

    pub(crate) fn modifier(&mut self, table: Table<'a>) -> Result<Modifier> {
        let kind = table.kind(MODIFIERS, &["gradient", "allow_overrides"])?;
        let modifier = match kind {
            "position" => {
                let tags = table.list("snap_tags")?;
                let snap = if table.or("snap", true)? { Snap::ToSurface(tags) } else { Snap::Off };
                Modifier::position(offsets(table)?, snap)
            }
            "rotation" => Modifier::rotation(angles(table)?),
            "scale" => table.check(Modifier::scale(table.range_or("range", 1.0, 1.0)?))?,
            _ => table.check(Modifier::slope_alignment(table.range_or("range", 1.0, 1.0)?))?,
        };
        let modifier = match table.value("gradient") {
            Some(list) if list.raw().is_array() && matches!(kind, "position" | "rotation") => {
                let axes: [Value<'a>; 3] = list.read()?;
                let [x, y, z] = axes.map(|axis| self.optional_gradient(Some(axis)));
                modifier.driven_per_axis([x?, y?, z?])
            }
            single => match self.optional_gradient(single)? {
                Some(gradient) => modifier.driven_by(gradient),
                None => modifier,
            },
        };
        Ok(if table.or("allow_overrides", false)? {
            modifier.allowing_overrides()
        } else {
            modifier
        })
    }

    pub(crate) fn selector(&mut self, table: Table<'a>) -> Result<Selector> {
        table.allow(&[&["gradient", "sort"]])?;
        let sorts = [
            ("none", Sort::None),
            ("ascending", Sort::Ascending),
            ("descending", Sort::Descending),
        ];
        let mut selector = Selector::default();
        selector.sort = table.choose("sort", &sorts)?;
        selector.gradient = self.optional_gradient(table.value("gradient"))?;
        Ok(selector)
    }
}

impl FromValue<'_> for Radius {
    fn from_value(value: Value<'_>) -> Result<Self> {
        match value.raw().as_str() {
            Some("mesh") => Ok(Self::Mesh),
            _ => value
                .read()
                .map(Self::Meters)
                .map_err(|_| value.must_be("a finite number or \"mesh\"")),
        }
    }
}

pub(crate) fn depth(table: Table<'_>) -> Result<(Vec<Tag>, Range)> {
    Ok((table.required("tags")?, table.range_or("range", -1000.0, 1000.0)?))
}

pub(crate) fn offsets(table: Table<'_>) -> Result<[Range; 3]> {
    per_axis(table, DVec3::new(0.3, 0.0, 0.3))
}

pub(crate) fn angles(table: Table<'_>) -> Result<[Range; 3]> {
    per_axis(table, DVec3::new(0.0, 180.0, 0.0))
}

fn per_axis(table: Table<'_>, default_max: DVec3) -> Result<[Range; 3]> {
    let (min, max) = (table.or("min", DVec3::ZERO - default_max)?, table.or("max", default_max)?);
    if let Some(value) = table.value("min").or(table.value("max")).filter(|_| min.cmpgt(max).any())
    {
        return Err(value.invalid(format_args!("`min` {min} must not be above `max` {max}")));
    }
    let [x, y, z] = [0, 1, 2].map(|axis| table.check(Range::new(min[axis], max[axis])));
    Ok([x?, y?, z?])
}
