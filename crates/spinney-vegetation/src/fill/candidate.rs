//! Applying modifiers to an instance that is not yet planted.

use glam::DVec3;

use crate::math::Range;
use crate::math::hash::Hash;
use crate::math::lanes::{Block, Lanes, map};
use crate::world::ground::Ground;
use crate::world::modifier::Effect;
use crate::world::tag::{self, Weights};
use crate::world::{Descriptor, Gradient, Modifier, Point, Snap, Tag};

/// A move this small needs no new sample of the ground.
const SNAP_DISTANCE: f64 = 0.001;
const SMALLEST_SCALE: f64 = 0.01;

/// An instance in the making. One is used for try after try, since it is too large to move.
#[derive(Default)]
pub(crate) struct Candidate<'a> {
    pub(crate) position: DVec3,
    pub(crate) normal: DVec3,
    /// `None` once it has snapped to a hit whose tags are in `snapped_tags`.
    borrowed_tags: Option<&'a [(Tag, f64)]>,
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

impl BoundModifier {
    /// `area` is the hash of the seed and the declaring area's name.
    pub(crate) fn new(modifier: &Modifier, area: Hash) -> Self {
        let first_slot = match modifier.effect {
            Effect::Position(..) => 1,
            Effect::Rotation(_) => 4,
            Effect::Scale(_) => 7,
            Effect::Alignment(_) => 8,
        };
        let factor =
            |axis: usize| Factor::new(&modifier.gradients[axis], area, first_slot + axis as u64);
        Self { modifier: modifier.clone(), factors: std::array::from_fn(factor) }
    }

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
                    && needs_snap(offset.x, offset.z)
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
                candidate.scale = rescale(candidate.scale, factor);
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

    pub(super) fn picks(&self, range: Range, ground: &Ground, at: &Block) -> Lanes<f64> {
        match self {
            _ if range.low == range.high => Lanes::splat(range.low),
            Self::Gradient(gradient) => {
                let values = gradient.values(ground, at);
                map!(at, |lane| range.at(values[lane]))
            }
            Self::Random(hash) => map!(at, |lane| range.at(hash.at_lane(at, lane).fraction())),
        }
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
        self.borrowed_tags = Some(start.tags);
        (self.scale, self.degrees, self.up) = (1.0, DVec3::ZERO, DVec3::Y);
    }

    pub(crate) fn point(&self) -> Point<'_> {
        let tags = self.borrowed_tags.unwrap_or_else(|| &self.snapped_tags);
        Point { position: self.position, normal: self.normal, tags }
    }

    pub(super) fn snap(&mut self, ground: &'a Ground, wanted: &[Tag]) {
        let Point { position, tags: own, .. } = self.point();
        let suits = |tags: &[(Tag, f64)]| suits(tags, own, wanted);
        if let Some((surface, tags)) = ground.uniform() {
            if suits(tags)
                && let Some(hit) = surface.hit(position.x, position.z)
            {
                (self.position.y, self.normal, self.borrowed_tags) =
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
            (self.position.y, self.normal, self.borrowed_tags) = (hit.height, hit.normal, None);
            self.snapped_tags = std::mem::take(&mut hit.tags);
        }
    }
}

#[inline(always)]
pub(super) fn needs_snap(offset_x: f64, offset_z: f64) -> bool {
    (offset_x.abs() > SNAP_DISTANCE) | (offset_z.abs() > SNAP_DISTANCE)
}

/// Whether an instance with the tags `own` may snap to a hit with `tags`.
pub(super) fn suits(tags: &[(Tag, f64)], own: &[(Tag, f64)], wanted: &[Tag]) -> bool {
    wanted.is_empty() && own.is_empty()
        || tag::has_any(tags, wanted)
        || own.iter().any(|&(tag, _)| tag::weight_of(tags, tag).is_some())
}

#[inline(always)]
pub(super) fn rescale(scale: f64, factor: f64) -> f64 {
    (scale * factor).max(SMALLEST_SCALE)
}
