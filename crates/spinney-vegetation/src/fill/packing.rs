//! Spacing for a turn whose descriptors all stand alike.
//!
//! Every candidate's cube is then known in advance. So no candidate looks for obstacles: each plant
//! strikes out the candidates that it touches, a block at a time.

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::fill::candidate::{self, Candidate};
use crate::fill::points::Points;
use crate::fill::queue::Queue;
use crate::fill::spacing::{Obstacle, touch};
use crate::fill::turn::Turn;
use crate::math::Range;
use crate::math::bvh::Rect;
use crate::math::lanes::{Block, LANES, Lanes, Mask, for_lanes, has, lanes_of, map, mask};
use crate::world::filter::Spacing;
use crate::world::ground::{Ground, SEAM_STEP_METERS};
use crate::world::modifier::Effect;
use crate::world::{AreaKind, Snap, Surface, Tag};

/// Modifiers with values up to this size cannot overflow, and keep a block within its limit.
const MODEST: f64 = 1e9;

/// What all of a turn's candidates have in common.
#[derive(Clone, Copy)]
pub(crate) struct Packing {
    spacing: Spacing,
    /// At scale 1, as a candidate and as an obstacle.
    radius: f64,
    obstacle_radius: f64,
}

/// Where the candidates of one page would stand.
struct Cubes {
    centers: Block,
    scales: Lanes<f64>,
    /// No cube reaches beyond these in Z.
    extent: [f64; 2],
}

/// The candidates of one turn in one sector.
struct Crowd<'a> {
    queue: Queue<'a>,
    cubes: Vec<Cubes>,
    radius: f64,
}

impl Packing {
    /// `None` if anything but the one spacing can refuse an admitted point, or if its cube depends on
    /// its descriptor.
    pub(super) fn of(turn: &Turn) -> Option<Self> {
        let &[spacing] = &turn.spacings[..] else { return None };
        let mut radii = turn.descriptors.iter().zip(&turn.radii).map(|(descriptor, &own)| {
            (spacing.radius_of(descriptor), spacing.radius_of_other(descriptor, own))
        });
        let (radius, obstacle_radius) = radii.next()?;
        let modifiers = || turn.modifiers.iter().map(|bound| &bound.modifier);
        let ranges = modifiers().flat_map(|modifier| modifier.effect.ranges());
        let sizes = ranges
            .map(|range| Range::magnitude(*range))
            .chain(turn.descriptors.iter().map(|descriptor| descriptor.weight));
        let suits = matches!(turn.area().kind, AreaKind::Spawner(_))
            && !turn.has_fallbacks
            && turn.post_filters.is_empty()
            && radii.all(|pair| pair == (radius, obstacle_radius))
            && turn.descriptors.iter().all(|descriptor| !descriptor.asset.is_empty())
            // A second snap would ask for the tags of the first one's hit.
            && modifiers().filter(|modifier| modifier.moves()).count() <= 1
            && sizes.chain([turn.largest_scale]).all(|size| size <= MODEST);
        suits.then_some(Self { spacing, radius, obstacle_radius })
    }

    /// The sector's own points that find room, in the order of planting. `reach` holds every cube.
    pub(super) fn pack<'a>(
        self,
        turn: &Turn,
        ground: &Ground,
        reach: Rect,
        queue: Queue<'_>,
        standing: impl Iterator<Item = Obstacle<'a>>,
    ) -> Vec<u32> {
        let layers = ground.layers(reach);
        let margin = turn.margin(self.spacing, 0.0);
        let cubes = queue
            .pages
            .iter()
            .map(|page| Cubes::new(turn, ground, layers.as_deref(), &page.points, margin));
        let mut crowd = Crowd { cubes: cubes.collect(), queue, radius: self.radius };
        standing.for_each(|obstacle| {
            let (flat, half_side) = (obstacle.center.xz(), obstacle.half_side(self.spacing));
            if (flat + half_side).cmpge(reach[0]).all() && (flat - half_side).cmple(reach[1]).all()
            {
                crowd.strike_out(obstacle.center, half_side);
            }
        });

        let mut planted = Vec::with_capacity(LANES);
        while let Some((number, lane)) = crowd.queue.pop() {
            let (page, Cubes { centers, scales, .. }) =
                (&crowd.queue.pages[number], &crowd.cubes[number]);
            if page.is_own {
                planted.push(page.points.indices[lane]);
            }
            crowd.strike_out(centers.position(lane), self.obstacle_radius * scales[lane]);
        }
        planted
    }
}

impl Crowd<'_> {
    fn strike_out(&mut self, center: DVec3, half_side: f64) {
        let (DVec2 { x: low, y: high }, radius) =
            (center.z + DVec2::new(-half_side, half_side), self.radius);
        for (page, Cubes { centers, scales, extent }) in
            self.queue.pages.iter_mut().zip(&self.cubes)
        {
            if (page.waiting != 0) & (low <= extent[1]) & (extent[0] <= high) {
                page.waiting &= !mask!(centers, |lane| touch(
                    centers.position(lane) - center,
                    radius * scales[lane] + half_side
                ));
            }
        }
    }
}

impl Cubes {
    /// As [`BoundModifier::apply`](candidate::BoundModifier::apply), for what bears on spacing.
    fn new(
        turn: &Turn,
        ground: &Ground,
        layers: Option<&[(u32, &Surface)]>,
        points: &Points<'_>,
        margin: f64,
    ) -> Self {
        let (mut at, mut scales) = (points.at.clone(), Lanes::splat(1.0));
        for bound in &turn.modifiers {
            let pick = |axis: usize, range: Range| bound.factors[axis].picks(range, ground, &at);
            match &bound.modifier.effect {
                Effect::Position([x, y, z], snapping) => {
                    let (x, y, z) = (pick(0, *x), pick(1, *y), pick(2, *z));
                    for_lanes!(at, |lane| at.x[lane] += x[lane]);
                    for_lanes!(at, |lane| at.z[lane] += z[lane]);
                    if let Snap::ToSurface(wanted) = snapping {
                        let moved = mask!(at, |lane| candidate::needs_snap(x[lane], z[lane]));
                        at.y = snap(ground, layers, points, &at, moved, wanted);
                    }
                    for_lanes!(at, |lane| at.y[lane] += y[lane]);
                }
                Effect::Scale(factors) => {
                    let factors = pick(0, *factors);
                    for_lanes!(at, |lane| scales[lane] =
                        candidate::rescale(scales[lane], factors[lane]));
                }
                Effect::Rotation(_) | Effect::Alignment(_) => {}
            }
        }
        // A page's points come row by row.
        let extent = [points.at.z[0] - margin, points.at.z[at.len - 1] + margin];
        Self { centers: at, scales, extent }
    }
}

/// The heights that [`Candidate::snap`] gives the points that have `moved` to `at`.
fn snap(
    ground: &Ground,
    layers: Option<&[(u32, &Surface)]>,
    points: &Points<'_>,
    at: &Block,
    moved: Mask,
    wanted: &[Tag],
) -> Lanes<f64> {
    let mut needs_column = if layers.is_some() { 0 } else { moved };
    let (mut nearest, mut earlier) = (Lanes::splat(f64::NEG_INFINITY), Vec::<Lanes<f64>>::new());
    let mut layers = layers.unwrap_or_default().iter().peekable();
    while let Some((_, surface)) = layers.next() {
        let (heights, tags) = (surface.heights(at), surface.weights());
        let suited = moved & points.mask_by_tags(|own| candidate::suits(&tags, own, wanted));
        nearest = map!(at, |lane| {
            let (height, best) = (heights[lane], nearest[lane]);
            let (gap, least) = ((height - at.y[lane]).abs(), (best - at.y[lane]).abs());
            let is_nearer = (gap < least) | (gap == least) & (height > best);
            if has(suited, lane) & height.is_finite() & is_nearer { height } else { best }
        });
        for other in &earlier {
            needs_column |=
                moved & mask!(at, |lane| (heights[lane] - other[lane]).abs() <= SEAM_STEP_METERS);
        }
        earlier.extend(layers.peek().map(|_| heights));
    }
    let mut heights =
        map!(at, |lane| if nearest[lane].is_finite() { nearest[lane] } else { at.y[lane] });
    for lane in lanes_of(needs_column) {
        let mut candidate = Candidate::default();
        candidate.start_at(&points.point(lane));
        candidate.position = at.position(lane);
        candidate.snap(ground, wanted);
        heights[lane] = candidate.position.y;
    }
    heights
}
