//! One area's turn at a sector's points, with all that it inherits gathered in advance.

use std::cmp::Reverse;
use std::sync::Arc;

use crate::fill::Refusal;
use crate::fill::candidate::{BoundModifier, Candidate, Factor};
use crate::math::hash::Hash;
use crate::math::{Aabb, EPSILON};
use crate::world::filter::Spacing;
use crate::world::ground::Ground;
use crate::world::{Area, AreaKind, Descriptor, Filter, Point, Shape, Sort, Stage, Verdict};

const SELECTOR_SLOT: u64 = 9;

/// A place in a turn's `refusals`, so that counting a refused point is one increment.
pub(crate) type Reason = usize;

const COMMON_REFUSALS: [Refusal; 5] = [
    Refusal::NoDescriptor,
    Refusal::NotUnderMesh,
    Refusal::Overflow,
    Refusal::Declined,
    Refusal::OutsideShape { blender: None },
];
const NO_DESCRIPTOR: Reason = 0;
const NOT_UNDER_MESH: Reason = 1;
const OVERFLOW: Reason = 2;
const DECLINED: Reason = 3;
const OUTSIDE_BOUNDS: Reason = 4;

/// A turn's place in the world. It does not change when other areas come and go, so drafts made
/// under different plans can be compared.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TurnOrder {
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
    /// No point outside is claimed.
    pub(crate) bounds: Aabb,
    pub(crate) descriptors: Vec<Descriptor>,
    pub(crate) spacings: Vec<Spacing>,
    /// The farthest that an instance moves from its point, in X or Z.
    pub(crate) largest_offset: f64,
    pub(crate) largest_scale: f64,
    /// Every reason for which it may leave a point free.
    pub(crate) refusals: Vec<Refusal>,
    /// One for each of `spacings`.
    spacing_reasons: Vec<Reason>,
    shapes: Vec<(Shape, Reason)>,
    /// The filters whose answer holds for every descriptor, and so is asked once a point.
    point_filters: Vec<(Filter, Reason)>,
    pre_filters: Vec<(Filter, Reason)>,
    post_filters: Vec<(Filter, Reason)>,
    selectors: Vec<(Sort, Factor)>,
    modifiers: Vec<BoundModifier>,
    /// Whether one descriptor may pass where another has failed.
    has_fallbacks: bool,
}

pub(crate) enum Claim {
    Free(Reason),
    Bare,
    Planted { descriptor: usize },
}

impl Turn {
    pub(crate) fn new(seed: Hash, order: TurnOrder, path: Vec<Arc<Area>>) -> Self {
        let inherits = |pair: &[Arc<Area>]| {
            pair[1].inherit && matches!(&pair[0].kind, AreaKind::Blender(above) if above.propagate)
        };
        let cut = path.windows(2).rposition(|pair| !inherits(pair)).map_or(0, |above| above + 1);
        let mut turn = Self {
            order,
            path: path.clone(),
            bounds: Aabb::EVERYWHERE,
            descriptors: Vec::new(),
            spacings: Vec::new(),
            largest_offset: 0.0,
            largest_scale: 0.0,
            refusals: COMMON_REFUSALS.to_vec(),
            spacing_reasons: Vec::new(),
            shapes: Vec::new(),
            point_filters: Vec::new(),
            pre_filters: Vec::new(),
            post_filters: Vec::new(),
            selectors: Vec::new(),
            modifiers: Vec::new(),
            has_fallbacks: false,
        };
        path[cut..].iter().for_each(|area| turn.take_rules(seed, area));
        if let AreaKind::MeshBlocker(blocker) = &turn.area().kind {
            // The margin covers both the band's and the slack on the triangles' edges.
            turn.bounds =
                turn.bounds.intersection(blocker.mesh.bounds().grown(0.1 + 2.0 * EPSILON));
        }
        if let AreaKind::Host(host) = &turn.area().kind {
            turn.bounds = turn.bounds.intersection(host.bounds);
        }
        for descriptor in &turn.descriptors {
            let modifiers = || turn.modifiers.iter().map(|bound| &bound.modifier);
            let offset = modifiers().map(|modifier| modifier.largest_offset(descriptor)).sum();
            let scale = modifiers().map(|modifier| modifier.largest_scale(descriptor)).product();
            turn.largest_offset = turn.largest_offset.max(offset);
            turn.largest_scale = turn.largest_scale.max(scale);
        }
        turn
    }

    pub(crate) fn area(&self) -> &Area {
        self.path.last().expect("a path ends with its area")
    }

    /// How far from a grid point, in X or Z, this turn may look at the ground.
    pub(crate) fn reach(&self, ground: &Ground) -> f64 {
        let filters = self.point_filters.iter().chain(&self.pre_filters).chain(&self.post_filters);
        let factors = (self.modifiers.iter().flat_map(|bound| &bound.factors))
            .chain(self.selectors.iter().map(|(_, factor)| factor));
        let gradients = factors.filter_map(Factor::gradient).map(|gradient| gradient.reach(ground));
        let own = if let AreaKind::Host(host) = &self.area().kind { host.rule.reach } else { 0.0 };
        let reaches = filters.map(|(filter, _)| filter.reach(ground)).chain(gradients);
        self.largest_offset + reaches.fold(own, f64::max)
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

    /// Decides one point, and leaves what it plants in `candidate`. `choices` is scratch space,
    /// and `crowded` finds the first of `spacings` that a candidate breaks.
    #[inline]
    pub(crate) fn claim<'a>(
        &self,
        ground: &'a Ground,
        point: &Point<'a>,
        choices: &mut Vec<usize>,
        candidate: &mut Candidate<'a>,
        mut crowded: impl FnMut(&Descriptor, &Candidate<'_>) -> Option<usize>,
    ) -> Claim {
        if let Err(reason) = self.admit(ground, point) {
            return Claim::Free(reason);
        }
        let kind = &self.area().kind;
        let verdict = match kind {
            AreaKind::Spawner(_) => Verdict::Spawn,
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

    fn take_rules(&mut self, seed: Hash, area: &Area) {
        let blender = matches!(area.kind, AreaKind::Blender(_)).then(|| area.name.clone());
        if let Some(shape) = &area.shape {
            self.bounds = self.bounds.intersection(shape.outer_bounds());
            self.shapes.push((shape.clone(), self.refusals.len()));
            self.refusals.push(Refusal::OutsideShape { blender: blender.clone() });
        }
        let filters = area.filters.iter().cloned().zip(self.refusals.len()..);
        for (filter, number) in area.filters.iter().zip(1..) {
            let (blender, kind) = (blender.clone(), filter.kind());
            self.refusals.push(Refusal::Filter { blender, number, kind });
        }
        let Some(spawner) = self.area().kind.spawner() else {
            self.point_filters.extend(filters);
            return;
        };
        let default_stage = spawner.filter_stage;
        for (filter, reason) in filters {
            self.has_fallbacks |= filter.allows_overrides;
            if let Some(spacing) = filter.spacing() {
                self.has_fallbacks |= spacing.radius == crate::Radius::Mesh;
                self.spacings.push(spacing);
                self.spacing_reasons.push(reason);
                continue;
            }
            let filters = match filter.stage.unwrap_or(default_stage) {
                Stage::Pre if filter.allows_overrides => &mut self.pre_filters,
                Stage::Pre => &mut self.point_filters,
                Stage::Post => &mut self.post_filters,
            };
            filters.push((filter, reason));
        }
        let hash = seed.and(Hash::of_name(&area.name).0);
        self.descriptors.extend(area.descriptors.iter().cloned());
        if let Some(selector) = &area.selector {
            self.selectors
                .push((selector.sort, Factor::new(&selector.gradient, hash, SELECTOR_SLOT)));
        }
        let (moves, others): (Vec<_>, Vec<_>) = area.modifiers.iter().partition(|one| one.moves());
        for modifier in moves.into_iter().chain(others) {
            self.has_fallbacks |= modifier.allows_overrides;
            self.modifiers.push(BoundModifier::new(modifier, hash));
        }
    }
}

fn pass_all<T>(tests: &[(T, Reason)], passes: impl Fn(&T) -> bool) -> Result<(), Reason> {
    tests.iter().try_for_each(|(test, reason)| if passes(test) { Ok(()) } else { Err(*reason) })
}
