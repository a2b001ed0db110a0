//! How far one plant can bear on another. A bound that is too wide costs time and changes nothing.

use std::sync::Arc;

use crate::error::Error;
use crate::fill::plan::Plan;
use crate::fill::turn::Turn;
use crate::math::EPSILON;
use crate::world::filter::Spacing;
use crate::world::ground::Ground;
use crate::world::{Radius, Settings};

const MOST_RINGS: f64 = 8.0;

/// The largest values that any plant of a grid can have. Radii include the scale.
#[derive(Default)]
pub(crate) struct Extremes {
    pub(crate) offset: f64,
    scale: f64,
    radius: f64,
    /// For filters that assume others' radii.
    descriptor_radius: f64,
    mesh_radius: f64,
    mesh_radius_without_override: f64,
}

impl Extremes {
    pub(crate) fn of(turns: &[Arc<Turn>]) -> Self {
        let mut most = Self::default();
        for turn in turns {
            most.add(turn);
        }
        most
    }

    fn add(&mut self, turn: &Turn) {
        let raise = |most: &mut f64, value: f64| *most = most.max(value * turn.largest_scale);
        self.offset = self.offset.max(turn.largest_offset);
        for (descriptor, &radius) in turn.descriptors.iter().zip(&turn.radii) {
            raise(&mut self.scale, 1.0);
            raise(&mut self.radius, radius);
            raise(&mut self.mesh_radius, descriptor.mesh_radius);
            match descriptor.overrides.radius {
                Some(own) => raise(&mut self.descriptor_radius, own.of(descriptor)),
                None => raise(&mut self.mesh_radius_without_override, descriptor.mesh_radius),
            }
        }
    }

    /// The widest that a filter takes any of these plants to be.
    fn radius_for(&self, spacing: Spacing) -> f64 {
        let assumed = match spacing.other_radius {
            None => return self.radius,
            Some(Radius::Meters(meters)) => meters * self.scale,
            Some(Radius::Mesh) if spacing.allows_overrides => self.mesh_radius_without_override,
            Some(Radius::Mesh) => self.mesh_radius,
        };
        if spacing.allows_overrides { assumed.max(self.descriptor_radius) } else { assumed }
    }

    /// How far apart the points of a turn's plant and of one of these can be if they conflict.
    fn conflict_distance(&self, turn: &Turn) -> Option<f64> {
        let sums =
            turn.spacings.iter().map(|&spacing| turn.widest(spacing) + self.radius_for(spacing));
        let sum = sums.fold(0.0, f64::max);
        (sum > 0.0).then_some(sum + turn.largest_offset + self.offset)
    }
}

/// How far beyond its sector a turn in hashed order tries its neighbors' points. The outermost
/// stand-ins pack too tightly, so they must be out of reach of the sector's own points.
pub(crate) fn halo(turn: &Turn, settings: &Settings) -> f64 {
    let mut own = Extremes::default();
    own.add(turn);
    let distance = own.conflict_distance(turn).filter(|_| turn.is_hashed);
    distance.map_or(0.0, |distance| (2.0 * distance).min(settings.sector_size()))
}

/// See [`Plan::rings`].
pub(crate) fn rings(
    turns: &[Arc<Turn>],
    extremes: &Extremes,
    settings: &Settings,
) -> Result<i32, Error> {
    let mut rings = 0;
    for turn in turns {
        let reach = extremes.conflict_distance(turn).unwrap_or(0.0);
        rings = rings.max(count_rings(turn, "`distance_between`", reach, settings)?);
    }
    Ok(rings)
}

/// See [`Plan::reaches`].
pub(crate) fn into_grid(
    turns: &[Arc<Turn>],
    settings: &Settings,
    ground: &Ground,
    earlier: &Plan,
) -> Result<Option<f64>, Error> {
    let mut most: Option<f64> = None;
    for turn in turns {
        let watching =
            (!turn.watched_areas.is_empty()).then(|| turn.reach(ground) + earlier.extremes.offset);
        for (rule, reach) in [
            ("`distance_between`", earlier.extremes.conflict_distance(turn)),
            ("`proximity`", watching),
        ] {
            let Some(reach) = reach else { continue };
            count_rings(turn, rule, reach, &earlier.settings)?;
            most = Some(most.unwrap_or(0.0).max(reach + halo(turn, settings) + 4.0 * EPSILON));
        }
    }
    Ok(most)
}

fn count_rings(turn: &Turn, rule: &str, reach: f64, settings: &Settings) -> Result<i32, Error> {
    let rings = (reach / settings.sector_size()).ceil();
    if rings > MOST_RINGS {
        let problem = format_args!(
            "{rule} reaches {reach} m with the world's largest scale and offset, \
which is over {MOST_RINGS} sectors; use a smaller radius or larger sectors"
        );
        return Err(Error::area(&turn.area().name, problem));
    }
    Ok(rings as i32)
}
