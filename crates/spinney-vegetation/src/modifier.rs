use glam::DVec3;

use crate::error::{Error, between, non_negative};
use crate::ground::Ground;
use crate::hash::Hash;
use crate::host::Point;
use crate::tag::{self, Weights};
use crate::{Descriptor, Gradient, Range, Tag};

/// A move this small needs no new sample of the ground.
const SNAP_DISTANCE: f64 = 0.001;
const SMALLEST_SCALE: f64 = 0.01;

/// Varies where and how an instance stands. Each value is picked from its range at random, or by
/// the gradient given to [`Modifier::driven_by`].
#[derive(Clone, Debug)]
pub struct Modifier {
    effect: Effect,
    gradients: [Option<Gradient>; 3],
    pub(crate) allows_overrides: bool,
}

#[derive(Clone, Debug)]
enum Effect {
    Position([Range; 3], Snap),
    Rotation([Range; 3]),
    Scale(Range),
    Alignment(Range),
}

/// Whether an instance that moves sideways is put back on the ground.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Snap {
    /// It keeps its height.
    Off,
    /// It takes the nearest surface that has one of these tags or one of its own; any surface,
    /// if there are no tags at all.
    ToSurface(Vec<Tag>),
}

/// An instance in the making. One is used for try after try, since it is too large to move.
#[derive(Default)]
pub(crate) struct Candidate<'a> {
    pub(crate) position: DVec3,
    pub(crate) normal: DVec3,
    /// `None` once it has snapped to a hit whose tags are in `snapped_tags`.
    lent_tags: Option<&'a [(Tag, f64)]>,
    snapped_tags: Weights,
    pub(crate) scale: f64,
    // Most candidates are refused, so these two become quaternions only on being planted.
    pub(crate) degrees: DVec3,
    pub(crate) up: DVec3,
}

/// A value from 0 to 1 that a modifier or a selector reads.
pub(crate) enum Factor {
    Gradient(Gradient),
    Random(Hash),
}

/// A modifier with its factors bound to the area that declares it.
pub(crate) struct BoundModifier {
    pub(crate) modifier: Modifier,
    pub(crate) factors: [Factor; 3],
}

impl Modifier {
    /// Moves the instance in X and Z, snaps it, then moves it in Y.
    pub fn position(offsets: [Range; 3], snap: Snap) -> Self {
        Self::new(Effect::Position(offsets, snap))
    }

    /// Sets the rotation, as in [`rotation_from_degrees`](crate::rotation_from_degrees).
    pub fn rotation(degrees: [Range; 3]) -> Self {
        Self::new(Effect::Rotation(degrees))
    }

    /// Multiplies the scale, which never falls below 0.01. Fails for negative factors.
    pub fn scale(factors: Range) -> Result<Self, Error> {
        Self::check_scale("range", factors)?;
        Ok(Self::new(Effect::Scale(factors)))
    }

    /// Leans the instance from upright (0) toward the ground's normal (1).
    pub fn slope_alignment(amounts: Range) -> Result<Self, Error> {
        Self::check_alignment("range", amounts)?;
        Ok(Self::new(Effect::Alignment(amounts)))
    }

    /// Picks every value with this gradient.
    pub fn driven_by(self, gradient: Gradient) -> Self {
        self.driven_per_axis(std::array::from_fn(|_| Some(gradient.clone())))
    }

    /// Picks X, Y and Z each with its own gradient, or at random. A modifier that has one value
    /// uses the first.
    pub fn driven_per_axis(self, gradients: [Option<Gradient>; 3]) -> Self {
        Self { gradients, ..self }
    }

    /// Lets a descriptor's [`Overrides`](crate::Overrides) replace the modifier's ranges.
    pub fn allowing_overrides(self) -> Self {
        Self { allows_overrides: true, ..self }
    }

    pub(crate) fn check_scale(key: &'static str, factors: Range) -> Result<(), Error> {
        non_negative(key, factors.low)
    }

    pub(crate) fn check_alignment(key: &'static str, amounts: Range) -> Result<(), Error> {
        between(key, amounts.low, 0.0, 1.0)?;
        between(key, amounts.high, 0.0, 1.0)
    }

    pub(crate) fn moves(&self) -> bool {
        matches!(self.effect, Effect::Position(..))
    }

    /// The farthest that this moves the descriptor's instances in X or Z.
    pub(crate) fn largest_offset(&self, descriptor: &Descriptor) -> f64 {
        let Effect::Position(offsets, _) = self.effect else { return 0.0 };
        let [x, _, z] = self.choose(descriptor.overrides.position, offsets);
        x.magnitude().max(z.magnitude())
    }

    /// The most that this enlarges the descriptor's instances: 1 or more.
    pub(crate) fn largest_scale(&self, descriptor: &Descriptor) -> f64 {
        let Effect::Scale(factors) = self.effect else { return 1.0 };
        self.choose(descriptor.overrides.scale, factors).high.max(1.0)
    }

    /// `area` is the hash of the seed and the declaring area's name.
    pub(crate) fn bind(&self, area: Hash) -> BoundModifier {
        let first_slot = match self.effect {
            Effect::Position(..) => 1,
            Effect::Rotation(_) => 4,
            Effect::Scale(_) => 7,
            Effect::Alignment(_) => 8,
        };
        let factor =
            |axis: usize| Factor::new(&self.gradients[axis], area, first_slot + axis as u64);
        BoundModifier { modifier: self.clone(), factors: std::array::from_fn(factor) }
    }

    fn choose<T>(&self, own: Option<T>, shared: T) -> T {
        own.filter(|_| self.allows_overrides).unwrap_or(shared)
    }

    fn new(effect: Effect) -> Self {
        Self { effect, gradients: [None, None, None], allows_overrides: false }
    }
}

impl BoundModifier {
    #[inline]
    pub(crate) fn apply<'a>(
        &self,
        ground: &'a Ground,
        descriptor: &Descriptor,
        candidate: &mut Candidate<'a>,
    ) {
        let (Self { modifier, factors: [first, ..] }, own) = (self, &descriptor.overrides);
        let entry = candidate.position;
        match &modifier.effect {
            Effect::Position(offsets, snap) => {
                let offset = self.pick_each(modifier.choose(own.position, *offsets), ground, entry);
                candidate.position += offset.with_y(0.0);
                if let Snap::ToSurface(tags) = snap
                    && offset.x.abs().max(offset.z.abs()) > SNAP_DISTANCE
                {
                    candidate.snap(ground, tags);
                }
                candidate.position.y += offset.y;
            }
            Effect::Rotation(degrees) => {
                candidate.degrees =
                    self.pick_each(modifier.choose(own.rotation, *degrees), ground, entry);
            }
            Effect::Scale(factors) => {
                let factor = first.pick(modifier.choose(own.scale, *factors), ground, entry);
                candidate.scale = (candidate.scale * factor).max(SMALLEST_SCALE);
            }
            Effect::Alignment(amounts) => {
                let amount =
                    first.pick(modifier.choose(own.slope_alignment, *amounts), ground, entry);
                candidate.up = DVec3::Y + (candidate.normal - DVec3::Y) * amount;
            }
        }
    }

    #[inline(always)]
    fn pick_each(&self, ranges: [Range; 3], ground: &Ground, at: DVec3) -> DVec3 {
        let [x, y, z] = &self.factors;
        DVec3::new(
            x.pick(ranges[0], ground, at),
            y.pick(ranges[1], ground, at),
            z.pick(ranges[2], ground, at),
        )
    }
}

impl Factor {
    /// Each use has its own `slot`, so that an area's random values are independent.
    pub(crate) fn new(gradient: &Option<Gradient>, area: Hash, slot: u64) -> Self {
        gradient.clone().map_or(Self::Random(area.and(slot)), Self::Gradient)
    }

    pub(crate) fn gradient(&self) -> Option<&Gradient> {
        let Self::Gradient(gradient) = self else { return None };
        Some(gradient)
    }

    #[inline(always)]
    fn pick(&self, range: Range, ground: &Ground, at: DVec3) -> f64 {
        if range.low == range.high { range.low } else { range.at(self.value(ground, at)) }
    }

    #[inline(always)]
    pub(crate) fn value(&self, ground: &Ground, at: DVec3) -> f64 {
        match self {
            Self::Gradient(gradient) => gradient.value(ground, at),
            Self::Random(hash) => hash.random_at(at),
        }
    }
}

impl<'a> Candidate<'a> {
    pub(crate) fn start_at(&mut self, start: &Point<'a>) {
        (self.position, self.normal) = (start.position, start.normal);
        self.lent_tags = Some(start.tags);
        (self.scale, self.degrees, self.up) = (1.0, DVec3::ZERO, DVec3::Y);
    }

    pub(crate) fn spot(&self) -> Point<'_> {
        let tags = self.lent_tags.unwrap_or_else(|| &self.snapped_tags);
        Point { position: self.position, normal: self.normal, tags }
    }

    fn snap(&mut self, ground: &'a Ground, wanted: &[Tag]) {
        let Point { position, tags: own, .. } = self.spot();
        let suits = |tags: &[(Tag, f64)]| {
            wanted.is_empty() && own.is_empty()
                || tag::has_any(tags, wanted)
                || own.iter().any(|&(tag, _)| tag::weight_of(tags, tag).is_some())
        };
        if let Some((surface, tags)) = ground.uniform() {
            if suits(tags)
                && let Some(hit) = surface.hit(position.x, position.z)
            {
                (self.position.y, self.normal, self.lent_tags) =
                    (hit.height, hit.normal, Some(tags));
            }
            return;
        }
        let mut column = ground.column(position.x, position.z);
        let gap = |height: f64| (height - position.y).abs();
        // Of equals `min_by` keeps the first, which is the higher.
        let nearest = (column.iter_mut())
            .filter(|hit| suits(&hit.tags))
            .min_by(|a, b| gap(a.height).total_cmp(&gap(b.height)));
        if let Some(hit) = nearest {
            (self.position.y, self.normal, self.lent_tags) = (hit.height, hit.normal, None);
            self.snapped_tags = std::mem::take(&mut hit.tags);
        }
    }
}
