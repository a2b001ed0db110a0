use std::sync::Arc;

use crate::error::Error;
use crate::math::{Range, slope_degrees};
use crate::world::ground::Ground;
use crate::world::host::HostCallback;
use crate::world::{Descriptor, FilterSource, Gradient, Overrides, Point, Radius, Shape, Tag, tag};

/// A test that a point must pass to be claimed.
#[derive(Clone, Debug)]
pub struct Filter {
    test: Test,
    pub(crate) stage: Option<Stage>,
    pub(crate) allows_overrides: bool,
}

#[derive(Clone, Debug)]
enum Test {
    Altitude(Range),
    AltitudeOfShape(Range),
    Slope(Range),
    Distribution(Gradient, Range),
    Inside(Shape),
    Mask { include: TagRule, exclude: TagRule },
    Depth(Vec<Tag>, Range),
    Distance(Radius),
    Host(&'static str, HostCallback<dyn FilterSource>),
}

/// When a filter runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Before the modifiers, on the grid point.
    #[default]
    Pre,
    /// After them, on the final position.
    Post,
}

/// Matches a point that has one of some tags with its weight in a range.
#[derive(Clone, Debug)]
pub struct TagRule {
    tags: Vec<Tag>,
    weights: Range,
}

/// A `distance_between` filter. The candidate's filter gives the radii of both instances.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Spacing {
    pub(crate) radius: Radius,
    pub(crate) allows_overrides: bool,
}

impl Spacing {
    pub(crate) fn radius_of(self, descriptor: &Descriptor) -> f64 {
        match descriptor.overrides.radius.filter(|_| self.allows_overrides).unwrap_or(self.radius) {
            Radius::Meters(meters) => meters,
            Radius::Mesh => descriptor.mesh_radius,
        }
    }
}

impl Filter {
    /// A host's own filter, which a [`Census`](crate::Census) calls `kind`. Fails if its reach is
    /// negative or not finite.
    pub fn new(kind: &'static str, source: impl FilterSource + 'static) -> Result<Self, Error> {
        let rule = HostCallback::<dyn FilterSource>::new(source.reach_meters(), Arc::new(source))?;
        Ok(Self::of(Test::Host(kind, rule)))
    }

    /// Passes points whose Y is in range.
    pub fn altitude(heights: Range) -> Self {
        Self::of(Test::Altitude(heights))
    }

    /// Passes points between the lowest and highest Y of the shape. No override replaces that.
    pub fn altitude_of(shape: &Shape) -> Self {
        Self::of(Test::AltitudeOfShape(shape.heights()))
    }

    /// Passes points whose normal is this many degrees from +Y.
    pub fn slope(degrees: Range) -> Self {
        Self::of(Test::Slope(degrees))
    }

    /// Passes points where the gradient is in range.
    pub fn distribution(gradient: Gradient, range: Range) -> Self {
        Self::of(Test::Distribution(gradient, range))
    }

    /// Passes points inside the shape.
    pub fn shape_intersection(shape: Shape) -> Self {
        Self::of(Test::Inside(shape))
    }

    /// Passes points that do not match `exclude`, and match `include` unless it has no tags.
    pub fn surface_mask(include: TagRule, exclude: TagRule) -> Self {
        Self::of(Test::Mask { include, exclude })
    }

    /// Passes points whose height above a surface with one of the tags is in range.
    pub fn surface_depth(tags: Vec<Tag>, heights: Range) -> Self {
        Self::of(Test::Depth(tags, heights))
    }

    /// Refuses a candidate that comes within the sum of the two scaled radii of any area's
    /// instance, on all three axes. It always runs last.
    pub fn distance_between(radius: Radius) -> Result<Self, Error> {
        radius.validate()?;
        Ok(Self::of(Test::Distance(radius)))
    }

    /// Runs at this stage, whatever the spawner's default.
    pub fn at_stage(self, stage: Stage) -> Self {
        Self { stage: Some(stage), ..self }
    }

    /// Lets a descriptor's [`Overrides`] replace the filter's values.
    pub fn allowing_overrides(self) -> Self {
        Self { allows_overrides: true, ..self }
    }

    pub(crate) fn kind(&self) -> &'static str {
        match self.test {
            Test::Altitude(_) | Test::AltitudeOfShape(_) => "altitude",
            Test::Slope(_) => "slope",
            Test::Distribution(..) => "distribution",
            Test::Inside(_) => "shape_intersection",
            Test::Mask { .. } => "surface_mask",
            Test::Depth(..) => "surface_depth",
            Test::Distance(_) => "distance_between",
            Test::Host(kind, _) => kind,
        }
    }

    pub(crate) fn spacing(&self) -> Option<Spacing> {
        let Test::Distance(radius) = self.test else { return None };
        Some(Spacing { radius, allows_overrides: self.allows_overrides })
    }

    /// How far from a point, in X or Z, the filter may look.
    pub(crate) fn reach(&self, ground: &Ground) -> f64 {
        match &self.test {
            Test::Distribution(gradient, _) => gradient.reach(ground),
            Test::Host(_, rule) => rule.reach,
            _ => 0.0,
        }
    }

    pub(crate) fn passes(
        &self,
        ground: &Ground,
        point: &Point<'_>,
        own: Option<&Overrides>,
    ) -> bool {
        let own = own.filter(|_| self.allows_overrides);
        let Point { position, normal, tags } = *point;
        match &self.test {
            Test::Altitude(heights) => {
                own.and_then(|own| own.altitude).unwrap_or(*heights).holds(position.y)
            }
            Test::AltitudeOfShape(heights) => heights.holds(position.y),
            Test::Slope(degrees) => {
                own.and_then(|own| own.slope).unwrap_or(*degrees).holds(slope_degrees(normal))
            }
            Test::Distribution(gradient, range) => range.holds(gradient.value(ground, position)),
            Test::Inside(shape) => shape.contains(position),
            Test::Mask { include, exclude } => {
                let own = own.and_then(|own| own.surface_mask.as_ref());
                let keeps = own.is_none_or(|own| own.keeps_filter_tags);
                let (wanted, unwanted) =
                    own.map_or((&[][..], &[][..]), |own| (&own.include[..], &own.exclude[..]));
                exclude.matches(keeps, unwanted, tags) != Some(true)
                    && include.matches(keeps, wanted, tags) != Some(false)
            }
            Test::Depth(wanted, heights) => {
                let own = own.and_then(|own| own.surface_depth.as_ref());
                let (wanted, heights) = own.map_or((wanted, heights), |own| (&own.0, &own.1));
                (ground.column(position.x, position.z).iter()).any(|hit| {
                    tag::has_any(&hit.tags, wanted) && heights.holds(position.y - hit.height)
                })
            }
            // Needs the other instances, so the draft runs it.
            Test::Distance(_) => true,
            Test::Host(_, rule) => rule.source.passes(point),
        }
    }

    fn of(test: Test) -> Self {
        Self { test, stage: None, allows_overrides: false }
    }
}

impl TagRule {
    /// Matches any of `tags` whose weight is in `weights`.
    pub fn new(tags: Vec<Tag>, weights: Range) -> Self {
        Self { tags, weights }
    }

    /// `None` if there is no tag to look for.
    fn matches(&self, keeps_own: bool, extra: &[Tag], present: &[(Tag, f64)]) -> Option<bool> {
        let own = if keeps_own { &self.tags[..] } else { &[] };
        let in_range =
            |&tag: &Tag| tag::weight_of(present, tag).is_some_and(|w| self.weights.holds(w));
        (own.len() + extra.len() > 0).then(|| own.iter().chain(extra).any(in_range))
    }
}
