use std::sync::Arc;

use crate::error::{Error, non_negative};
use crate::math::hash::Hash;
use crate::math::lanes::{Block, Mask, mask};
use crate::math::{Range, slope_degrees};
use crate::world::ground::Ground;
use crate::world::host::HostCallback;
use crate::world::{Descriptor, FilterSource, Gradient, Overrides, Point, Radius, Shape, Tag, tag};

/// A test that a point must pass to be claimed.
#[derive(Clone, Debug)]
pub struct Filter {
    test: Test,
    pub(crate) stage: Option<Stage>,
    /// `None` leaves it to the spawner.
    pub(crate) allows_overrides: Option<bool>,
    /// Whether it stands in for descriptors' own values, and passes those that have none.
    pub(crate) is_implied: bool,
}

#[derive(Clone, Debug)]
enum Test {
    Altitude(Range),
    AltitudeOfShape(Range),
    /// With the cosines of its ends.
    Slope(Range, [f64; 2]),
    Chance(Gradient, Hash),
    Distribution(Gradient, Range),
    Inside(Shape),
    Mask {
        include: TagRule,
        exclude: TagRule,
    },
    Depth(Vec<Tag>, Range),
    Distance {
        radius: Radius,
        other_radius: Option<Radius>,
    },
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

/// A `distance_between` filter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Spacing {
    pub(crate) radius: Radius,
    pub(crate) other_radius: Option<Radius>,
    pub(crate) allows_overrides: bool,
}

impl Spacing {
    /// A candidate's radius.
    pub(crate) fn radius_of(self, descriptor: &Descriptor) -> f64 {
        self.choose(self.radius, descriptor)
    }

    /// The radius of a plant that stands already, and whose own area gave it `own`.
    pub(crate) fn radius_of_other(self, descriptor: &Descriptor, own: f64) -> f64 {
        self.other_radius.map_or(own, |assumed| self.choose(assumed, descriptor))
    }

    fn choose(self, shared: Radius, descriptor: &Descriptor) -> f64 {
        descriptor
            .overrides
            .radius
            .filter(|_| self.allows_overrides)
            .unwrap_or(shared)
            .of(descriptor)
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
        let cosine = |end: f64| libm::cos(end.clamp(0.0, 180.0).to_radians());
        Self::of(Test::Slope(degrees, [degrees.low, degrees.high].map(cosine)))
    }

    /// Passes points where the gradient is in range.
    pub fn distribution(gradient: Gradient, range: Range) -> Self {
        Self::of(Test::Distribution(gradient, range))
    }

    /// Passes each point with the probability that the gradient gives there.
    pub fn chance(gradient: Gradient) -> Self {
        Self::of(Test::Chance(gradient, Hash(0)))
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
    /// instance, on all three axes. Each keeps the radius that its own area gave it. It always runs
    /// last.
    pub fn distance_between(radius: Radius) -> Result<Self, Error> {
        radius.validate()?;
        Ok(Self::of(Test::Distance { radius, other_radius: None }))
    }

    /// As [`Filter::distance_between`], but takes every other instance to have `other_radius`, or
    /// its descriptor's where overrides count.
    pub fn distance_between_assuming(radius: Radius, other_radius: Radius) -> Result<Self, Error> {
        radius.validate()?;
        if let Radius::Meters(meters) = other_radius {
            non_negative("other_radius", meters)?;
        }
        Ok(Self::of(Test::Distance { radius, other_radius: Some(other_radius) }))
    }

    /// Runs at this stage, whatever the spawner's default.
    pub fn at_stage(self, stage: Stage) -> Self {
        Self { stage: Some(stage), ..self }
    }

    /// Lets a descriptor's [`Overrides`] replace the filter's values, whatever the spawner's default.
    pub fn allowing_overrides(self) -> Self {
        Self { allows_overrides: Some(true), ..self }
    }

    /// Keeps its own values for every descriptor.
    pub fn ignoring_overrides(self) -> Self {
        Self { allows_overrides: Some(false), ..self }
    }

    /// One of each kind that a descriptor can have a value for.
    pub(crate) fn implied() -> [Self; 5] {
        let no_tags = || TagRule::new(Vec::new(), Range::SIGNIFICANT);
        let filters = [
            Self::altitude(Range::UNIT),
            Self::slope(Range::UNIT),
            Self::surface_mask(no_tags(), no_tags()),
            Self::surface_depth(Vec::new(), Range::UNIT),
            Self::of(Test::Distance { radius: Radius::Meters(0.0), other_radius: None }),
        ];
        filters.map(|filter| Self { is_implied: true, ..filter })
    }

    pub(crate) fn has_counterpart_in(&self, own: &Overrides) -> bool {
        match self.test {
            Test::Altitude(_) => own.altitude.is_some(),
            Test::Slope(..) => own.slope.is_some(),
            Test::Mask { .. } => own.surface_mask.is_some(),
            Test::Depth(..) => own.surface_depth.is_some(),
            Test::Distance { .. } => own.radius.is_some(),
            _ => false,
        }
    }

    /// The source of a `chance` filter's random values, for its area to set.
    pub(crate) fn dice(&mut self) -> Option<&mut Hash> {
        let Test::Chance(_, hash) = &mut self.test else { return None };
        Some(hash)
    }

    pub(crate) fn gradient(&self) -> Option<&Gradient> {
        let (Test::Distribution(gradient, _) | Test::Chance(gradient, _)) = &self.test else {
            return None;
        };
        Some(gradient)
    }

    pub(crate) fn kind(&self) -> &'static str {
        match self.test {
            Test::Altitude(_) | Test::AltitudeOfShape(_) => "altitude",
            Test::Slope(..) => "slope",
            Test::Chance(..) => "chance",
            Test::Distribution(..) => "distribution",
            Test::Inside(_) => "shape_intersection",
            Test::Mask { .. } => "surface_mask",
            Test::Depth(..) => "surface_depth",
            Test::Distance { .. } => "distance_between",
            Test::Host(kind, _) => kind,
        }
    }

    pub(crate) fn spacing(&self) -> Option<Spacing> {
        let Test::Distance { radius, other_radius } = self.test else { return None };
        Some(Spacing {
            radius,
            other_radius,
            allows_overrides: self.allows_overrides == Some(true),
        })
    }

    /// How far from a point, in X or Z, the filter may look.
    pub(crate) fn reach(&self, ground: &Ground) -> f64 {
        match &self.test {
            Test::Distribution(gradient, _) | Test::Chance(gradient, _) => gradient.reach(ground),
            Test::Host(_, rule) => rule.reach,
            _ => 0.0,
        }
    }

    /// The points of a block that pass, where no descriptor has a say. `point` gives all that is
    /// known of one, which costs more than its position.
    pub(crate) fn sift<'a>(
        &self,
        ground: &Ground,
        at: &Block,
        point: impl Fn(usize) -> Point<'a>,
    ) -> Mask {
        match &self.test {
            _ if self.is_implied => at.all(),
            Test::Altitude(heights) | Test::AltitudeOfShape(heights) => {
                mask!(at, |lane| heights.holds(at.y[lane]))
            }
            Test::Chance(gradient, dice) => {
                let (throws, chances) = (dice.randoms_at(at), gradient.values(ground, at));
                mask!(at, |lane| throws[lane] < chances[lane])
            }
            Test::Distribution(gradient, range) => {
                let values = gradient.values(ground, at);
                mask!(at, |lane| range.holds(values[lane]))
            }
            Test::Inside(shape) => at.mask_each(|lane| shape.contains(at.position(lane))),
            _ => at.mask_each(|lane| self.passes(ground, &point(lane), None)),
        }
    }

    pub(crate) fn passes(
        &self,
        ground: &Ground,
        point: &Point<'_>,
        own: Option<&Overrides>,
    ) -> bool {
        let own = own.filter(|_| self.allows_overrides == Some(true));
        if self.is_implied && !own.is_some_and(|own| self.has_counterpart_in(own)) {
            return true;
        }
        let Point { position, normal, tags } = *point;
        match &self.test {
            Test::Altitude(heights) => {
                own.and_then(|own| own.altitude).unwrap_or(*heights).holds(position.y)
            }
            Test::AltitudeOfShape(heights) => heights.holds(position.y),
            Test::Slope(degrees, cosines) => match own.and_then(|own| own.slope) {
                Some(degrees) => degrees.holds(slope_degrees(normal)),
                // The angle is slow to work out, and is needed only near an end of the range.
                None if cosines.iter().all(|cosine| (normal.y - cosine).abs() > 1e-6) => {
                    cosines[1] < normal.y && normal.y < cosines[0]
                }
                None => degrees.holds(slope_degrees(normal)),
            },
            Test::Chance(gradient, dice) => {
                dice.random_at(position) < gradient.value(ground, position)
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
            Test::Distance { .. } => true,
            Test::Host(_, rule) => rule.source.passes(point),
        }
    }

    fn of(test: Test) -> Self {
        Self { test, stage: None, allows_overrides: None, is_implied: false }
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
