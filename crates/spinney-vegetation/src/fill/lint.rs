//! Parts of a world that are valid, and can have no effect.

use std::collections::BTreeMap;

use glam::{DVec2, Vec3Swizzles};

use crate::error::Error;
use crate::fill::registry::Registry;
use crate::fill::turn::Turn;
use crate::math::Aabb;
use crate::world::ground::Ground;
use crate::world::{AreaKind, Descriptor, Radius, World};

/// The ground under a blocker is tried at this many places along each side.
const PROBES: u32 = 32;

/// A part of a world that can have no effect.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Lint {
    /// An earlier descriptor takes every point that this one could.
    UnreachableDescriptor {
        /// The spawner's name.
        area: String,
        /// The descriptor's.
        descriptor: String,
    },
    /// A blocker lies wholly above or wholly below the ground that it spans.
    BlockerOffTheGround {
        /// Its name.
        area: String,
        /// Which of the two.
        is_above: bool,
    },
}

impl World {
    /// As [`World::validate`], and finds what is valid but can have no effect.
    pub fn lint(&self) -> Result<Vec<Lint>, Error> {
        // What has several turns is at fault only if it is so in all of them.
        let mut findings = BTreeMap::<Lint, bool>::new();
        let mut note = |lint: Lint, holds: bool| *findings.entry(lint).or_insert(true) &= holds;
        for plan in Registry::new(self)?.plans(&[])? {
            for turn in &plan.turns {
                let area = &turn.area().name;
                if turn.area().kind.is_blocker() {
                    let side = side_of_ground(turn.bounds, &plan.ground);
                    for is_above in [false, true] {
                        note(
                            Lint::BlockerOffTheGround { area: area.clone(), is_above },
                            side == Some(is_above),
                        );
                    }
                }
                let mut is_shadowed = false;
                for descriptor in &turn.descriptors {
                    let lint = Lint::UnreachableDescriptor {
                        area: area.clone(),
                        descriptor: descriptor.name.clone(),
                    };
                    note(lint, is_shadowed && !may_be_laxer(turn, descriptor));
                    is_shadowed |= takes_all(turn, descriptor);
                }
            }
        }
        Ok(findings.into_iter().filter(|(_, holds)| *holds).map(|(lint, _)| lint).collect())
    }
}

/// Whether a descriptor is always tried, and gets every point that the area's own rules pass.
fn takes_all(turn: &Turn, descriptor: &Descriptor) -> bool {
    let kind = &turn.area().kind;
    let allows_empty = kind.spawner().is_some_and(|spawner| spawner.allow_empty);
    matches!(kind, AreaKind::Spawner(_) | AreaKind::Row(_))
        && turn.selectors.is_empty()
        && (allows_empty || !descriptor.asset.is_empty())
        && !may_be_laxer(turn, descriptor)
        && !turn
            .filters()
            .any(|filter| filter.is_implied && filter.has_counterpart_in(&descriptor.overrides))
}

/// Whether a descriptor may pass where the area's own rules would refuse.
fn may_be_laxer(turn: &Turn, descriptor: &Descriptor) -> bool {
    let own = &descriptor.overrides;
    let is_tested_late = !turn.post_filters.is_empty() || !turn.spacings.is_empty();
    turn.filters()
        .any(|it| !it.is_implied && it.allows_overrides == Some(true) && it.has_counterpart_in(own))
        || turn
            .spacings
            .iter()
            .any(|it| it.radius == Radius::Mesh || it.allows_overrides && own.radius.is_some())
        || is_tested_late
            && turn.modifiers.iter().any(|it| {
                it.modifier.allows_overrides == Some(true) && it.modifier.has_counterpart_in(own)
            })
}

/// Whether the box is above all the ground that it spans, or below it. `None` if it is neither.
fn side_of_ground(bounds: Aabb, ground: &Ground) -> Option<bool> {
    if !(bounds.min.is_finite() && bounds.max.is_finite()) {
        return None;
    }
    let (mut has_lower, mut has_higher) = (false, false);
    for probe in 0..PROBES * PROBES {
        let share =
            DVec2::new((probe % PROBES).into(), (probe / PROBES).into()) / f64::from(PROBES - 1);
        let at = bounds.min.xz() + share * (bounds.max - bounds.min).xz();
        for hit in ground.unpainted_column(at.x, at.y) {
            has_lower |= hit.height <= bounds.max.y;
            has_higher |= hit.height >= bounds.min.y;
        }
        if has_lower && has_higher {
            return None;
        }
    }
    (has_lower || has_higher).then_some(has_lower)
}
