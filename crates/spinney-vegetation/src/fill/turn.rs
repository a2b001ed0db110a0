//! One area's turn at a sector's points, with all that it inherits gathered in advance.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::sync::Arc;

use glam::DVec3;

use crate::fill::Refusal;
use crate::fill::candidate::{BoundModifier, Candidate, Factor};
use crate::fill::packing::Packing;
use crate::fill::points::Points;
use crate::fill::samples::Samples;
use crate::math::hash::Hash;
use crate::math::lanes::{Mask, lanes_of};
use crate::math::{Aabb, EPSILON};
use crate::world::filter::Spacing;
use crate::world::ground::Ground;
use crate::world::{Area, AreaKind, Descriptor, Filter, Gradient, Point, Shape, Sort, Verdict};

/// A place in a turn's `refusals`, so that counting a refused point is one increment.
pub(crate) type Reason = usize;

pub(super) const COMMON_REFUSALS: [Refusal; 6] = [
    Refusal::NoDescriptor,
    Refusal::NotUnderMesh,
    Refusal::Overflow,
    Refusal::Declined,
    Refusal::OutsideShape { blender: None },
    Refusal::Blocked,
];
const NO_DESCRIPTOR: Reason = 0;
const NOT_UNDER_MESH: Reason = 1;
const OVERFLOW: Reason = 2;
const DECLINED: Reason = 3;
const OUTSIDE_BOUNDS: Reason = 4;
pub(super) const BLOCKED: Reason = 5;

/// A turn's place in the world. It does not change when other areas come and go, so drafts made
/// under different plans can be compared.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TurnOrder {
    /// The grid's place among the world's.
    pub(crate) grid: usize,
    pub(crate) is_placed: Reverse<bool>,
    pub(crate) layer: Reverse<u32>,
    pub(crate) priority: Reverse<u32>,
    pub(crate) name: String,
    /// The position in each blender's list, outermost first.
    pub(crate) branch: Vec<usize>,
}

pub(crate) struct Turn {
    pub(crate) order: TurnOrder,
    /// The blenders above the area, outermost first, then the area.
    pub(crate) path: Vec<Arc<Area>>,
    /// The hash of the area's name.
    pub(crate) name: Hash,
    /// Ranks its points, if it `is_hashed`.
    pub(crate) shuffle: Hash,
    /// No point outside is claimed.
    pub(crate) bounds: Aabb,
    pub(crate) descriptors: Vec<Descriptor>,
    /// For each descriptor, the room that its plants keep at scale 1.
    pub(crate) radii: Vec<f64>,
    pub(crate) spacings: Vec<Spacing>,
    /// Those whose plants its gradients look for.
    pub(crate) watched_areas: Vec<String>,
    /// The farthest that an instance moves from its point, in X or Z.
    pub(crate) largest_offset: f64,
    pub(crate) largest_scale: f64,
    /// Whether the order of its points matters, and is not that of the rows.
    pub(crate) is_hashed: bool,
    /// Every reason for which it may leave a point free.
    pub(crate) refusals: Vec<Refusal>,
    /// One for each of `spacings`.
    pub(super) spacing_reasons: Vec<Reason>,
    pub(super) shapes: Vec<(Shape, Reason)>,
    /// The filters whose answer holds for every descriptor, and so is asked once a point.
    pub(super) point_filters: Vec<(Filter, Reason)>,
    pub(super) pre_filters: Vec<(Filter, Reason)>,
    pub(super) post_filters: Vec<(Filter, Reason)>,
    pub(super) selectors: Vec<(Sort, Factor)>,
    pub(super) modifiers: Vec<BoundModifier>,
    /// Whether one descriptor may pass where another has failed.
    pub(super) has_fallbacks: bool,
    /// Set if its spacing can be settled for whole blocks of points.
    pub(super) packing: Option<Packing>,
}

pub(crate) enum Claim {
    Free(Reason),
    Bare,
    Planted { descriptor: usize },
}

impl Turn {
    pub(crate) fn area(&self) -> &Area {
        self.path.last().expect("a path ends with its area")
    }

    /// How far from a grid point, in X or Z, this turn may look at the ground.
    pub(crate) fn reach(&self, ground: &Ground) -> f64 {
        let gradients = self.gradients().map(|gradient| gradient.reach(ground));
        let own = if let AreaKind::Host(host) = &self.area().kind { host.rule.reach } else { 0.0 };
        let reaches = self.filters().map(|filter| filter.reach(ground)).chain(gradients);
        self.largest_offset + reaches.fold(own, f64::max)
    }

    /// Whether it looks at other plants.
    pub(crate) fn reads_plants(&self) -> bool {
        !self.spacings.is_empty() || !self.watched_areas.is_empty()
    }

    /// The largest scaled radius that one of its filters gives a candidate.
    pub(crate) fn widest(&self, spacing: Spacing) -> f64 {
        self.descriptors.iter().map(|it| spacing.radius_of(it)).fold(0.0, f64::max)
            * self.largest_scale
    }

    /// How far a candidate's cube may reach beyond a sector, from a point up to `halo` outside it.
    pub(crate) fn margin(&self, spacing: Spacing, halo: f64) -> f64 {
        halo + self.largest_offset + self.widest(spacing) + 2.0 * EPSILON
    }

    pub(super) fn filters(&self) -> impl Iterator<Item = &Filter> {
        self.point_filters
            .iter()
            .chain(&self.pre_filters)
            .chain(&self.post_filters)
            .map(|(filter, _)| filter)
    }

    pub(super) fn gradients(&self) -> impl Iterator<Item = &Gradient> {
        let factors = (self.modifiers.iter().flat_map(|bound| &bound.factors))
            .chain(self.selectors.iter().map(|(_, factor)| factor));
        factors.filter_map(Factor::gradient).chain(self.filters().filter_map(Filter::gradient))
    }

    /// Whether a blocker would claim the point.
    pub(crate) fn blocks(&self, ground: &Ground, point: &Point<'_>) -> bool {
        self.admit(ground, point).is_ok() && self.covers(point.position)
    }

    /// Those among `offered` that a blocker would claim.
    pub(super) fn block_all(
        &self,
        ground: &Ground,
        samples: &Samples,
        offered: &[u32],
    ) -> Vec<u32> {
        let mut blocked = self.admit_uncounted(ground, samples, offered);
        blocked.retain(|&index| self.covers(samples.position(&samples.points[index as usize])));
        blocked
    }

    fn covers(&self, position: DVec3) -> bool {
        !matches!(&self.area().kind, AreaKind::MeshBlocker(it) if !it.covers(position))
    }

    /// Whether every admitted point gets the first descriptor, unmodified.
    pub(crate) fn is_plain(&self) -> bool {
        matches!(self.area().kind, AreaKind::Spawner(_))
            && self.descriptors.first().is_some_and(|first| !first.asset.is_empty())
            && self.selectors.is_empty()
            && self.pre_filters.is_empty()
            && self.modifiers.is_empty()
            && self.post_filters.is_empty()
            && self.spacings.is_empty()
    }

    /// Runs the tests whose answer holds for every descriptor.
    #[inline]
    pub(crate) fn admit(&self, ground: &Ground, point: &Point<'_>) -> Result<(), Reason> {
        pass_all(&self.shapes, |shape| shape.contains(point.position))?;
        pass_all(&self.point_filters, |filter| filter.passes(ground, point, None))
    }

    /// The samples among `offered` that [`Turn::admit`] passes; the others are counted in `refused`.
    /// Each test sees only the points that those before it passed.
    pub(super) fn admit_all(
        &self,
        ground: &Ground,
        samples: &Samples,
        offered: &[u32],
        refused: &mut [u32],
    ) -> Vec<u32> {
        let mut left = Cow::Borrowed(offered);
        let mut sift = |reason: Reason, passes: &dyn Fn(&Points<'_>) -> Mask| {
            let mut passed = Vec::with_capacity(left.len());
            for points in Points::blocks(ground, samples, &left) {
                passed.extend(lanes_of(passes(&points)).map(|lane| points.indices[lane]));
            }
            refused[reason] += (left.len() - passed.len()) as u32;
            left = Cow::Owned(passed);
        };
        for (shape, reason) in &self.shapes {
            sift(*reason, &|Points { at, .. }| {
                at.mask_each(|lane| shape.contains(at.position(lane)))
            });
        }
        for (filter, reason) in &self.point_filters {
            sift(*reason, &|points| filter.sift(ground, &points.at, |lane| points.point(lane)));
        }
        left.into_owned()
    }

    /// The same for points that another sector counts.
    pub(super) fn admit_uncounted(
        &self,
        ground: &Ground,
        samples: &Samples,
        offered: &[u32],
    ) -> Vec<u32> {
        self.admit_all(ground, samples, offered, &mut vec![0; self.refusals.len()])
    }

    /// Decides an admitted point, and leaves what it plants in `candidate`. `choices` is scratch
    /// space, and `crowded` finds the first of `spacings` that a candidate breaks.
    #[inline]
    pub(crate) fn claim<'a>(
        &self,
        ground: &'a Ground,
        point: &Point<'a>,
        choices: &mut Vec<usize>,
        candidate: &mut Candidate<'a>,
        mut crowded: impl FnMut(&Descriptor, &Candidate<'_>) -> Option<usize>,
    ) -> Claim {
        let kind = &self.area().kind;
        let verdict = match kind {
            AreaKind::Spawner(_) | AreaKind::Row(_) => Verdict::Spawn,
            AreaKind::MeshBlocker(blocker) if !blocker.covers(point.position) => {
                return Claim::Free(NOT_UNDER_MESH);
            }
            AreaKind::Host(host) if !host.bounds.contains(point.position) => {
                return Claim::Free(OUTSIDE_BOUNDS);
            }
            AreaKind::Host(host) => host.rule.source.claim(point, &self.descriptors),
            _ => Verdict::Block,
        };
        match verdict {
            Verdict::Leave => return Claim::Free(DECLINED),
            Verdict::Block => return Claim::Bare,
            Verdict::Spawn => self.select(ground, point, choices),
            Verdict::Plant(index) => {
                choices.clear();
                choices.extend((index < self.descriptors.len()).then_some(index));
            }
        }
        let allows_empty = kind.spawner().is_some_and(|spawner| spawner.allow_empty);
        let mut first_failure = None;
        for &index in choices.iter() {
            let descriptor = &self.descriptors[index];
            if descriptor.asset.is_empty() && !allows_empty {
                continue;
            }
            let reason = match self.try_descriptor(ground, point, descriptor, candidate) {
                Ok(()) => match crowded(descriptor, candidate) {
                    Some(spacing) => self.spacing_reasons[spacing],
                    None if descriptor.asset.is_empty() => return Claim::Bare,
                    None => return Claim::Planted { descriptor: index },
                },
                Err(reason) => reason,
            };
            first_failure.get_or_insert(reason);
            if !self.has_fallbacks {
                break;
            }
        }
        Claim::Free(first_failure.unwrap_or(NO_DESCRIPTOR))
    }

    fn select(&self, ground: &Ground, point: &Point<'_>, choices: &mut Vec<usize>) {
        let weight = |index: &usize| self.descriptors[*index].weight;
        choices.clear();
        choices.extend(0..self.descriptors.len());
        for (sort, factor) in &self.selectors {
            match sort {
                Sort::None => {}
                Sort::Ascending => choices.sort_by(|a, b| weight(a).total_cmp(&weight(b))),
                Sort::Descending => choices.sort_by(|a, b| weight(b).total_cmp(&weight(a))),
            }
            let cut =
                factor.value(ground, point.position) * choices.iter().map(weight).sum::<f64>();
            let mut running = 0.0;
            choices.retain(|index| {
                running += weight(index);
                running >= cut
            });
        }
    }

    #[inline]
    fn try_descriptor<'a>(
        &self,
        ground: &'a Ground,
        point: &Point<'a>,
        descriptor: &Descriptor,
        candidate: &mut Candidate<'a>,
    ) -> Result<(), Reason> {
        let check = |filters: &[(Filter, Reason)], point: &Point<'_>| {
            pass_all(filters, |filter| filter.passes(ground, point, Some(&descriptor.overrides)))
        };
        check(&self.pre_filters, point)?;
        candidate.start_at(point);
        for modifier in &self.modifiers {
            modifier.apply(ground, descriptor, candidate);
        }
        // Ranges near the limits of `f64` can overflow, and no host could use the result.
        let finite = candidate.position.is_finite()
            && candidate.degrees.is_finite()
            && candidate.scale.is_finite();
        if !finite {
            return Err(OVERFLOW);
        }
        check(&self.post_filters, &candidate.point())
    }
}

fn pass_all<T>(tests: &[(T, Reason)], passes: impl Fn(&T) -> bool) -> Result<(), Reason> {
    tests.iter().try_for_each(|(test, reason)| if passes(test) { Ok(()) } else { Err(*reason) })
}
