//! The order in which a turn with spacing visits its points.

use glam::Vec3Swizzles;

use crate::fill::points::Points;
use crate::math::bvh::Rect;
use crate::math::hash::Hash;
use crate::math::lanes::{LANES, Lanes, Mask, has, lanes_of, map, mask};

/// Ranks are sorted a round at a time, each up to one of these. The first plants crowd out most
/// points, which then need no sorting.
const ROUNDS: [u32; 3] = [u32::MAX / 16, u32::MAX / 4, u32::MAX];
/// A visit is a rank, then a sector to break ties, and then these bits for its page and lane.
const PLACE_BITS: u32 = 28;
/// Follows the numbers of the adjacent sectors.
const OWN_SECTOR: u64 = 9;

pub(super) struct Queue<'a> {
    pub(super) pages: Vec<Page<'a>>,
    sector: Rect,
    rounds: std::array::IntoIter<u32, { ROUNDS.len() }>,
    /// What is left of this round, last first.
    visits: Vec<u64>,
}

pub(super) struct Page<'a> {
    pub(super) points: Points<'a>,
    /// Otherwise they stand in for the points of a later neighbor.
    pub(super) is_own: bool,
    /// The points that are still to be visited. Clearing a bit drops its point.
    pub(super) waiting: Mask,
    ranks: Lanes<u32>,
}

impl<'a> Page<'a> {
    /// Without `shuffle`, points are visited as they come.
    pub(super) fn new(points: Points<'a>, is_own: bool, shuffle: Option<Hash>) -> Self {
        let at = &points.at;
        let ranks = shuffle
            .map_or(Lanes::splat(0), |shuffle| map!(at, |lane| shuffle.at_lane(at, lane).0 as u32));
        Self { is_own, waiting: at.all(), ranks, points }
    }
}

impl<'a> Queue<'a> {
    pub(super) fn new(sector: Rect, pages: Vec<Page<'a>>) -> Self {
        Self { pages, sector, rounds: ROUNDS.into_iter(), visits: Vec::with_capacity(LANES) }
    }

    /// The page and the lane of the next point.
    #[inline]
    pub(super) fn pop(&mut self) -> Option<(usize, usize)> {
        loop {
            let Some(visit) = self.visits.pop() else {
                let limit = self.rounds.next()?;
                self.start_round(limit);
                continue;
            };
            let place = visit as usize % (1 << PLACE_BITS);
            let (page, lane) = (place / LANES, place % LANES);
            let waiting = &mut self.pages[page].waiting;
            if has(*waiting, lane) {
                *waiting ^= 1 << lane;
                return Some((page, lane));
            }
        }
    }

    fn start_round(&mut self, limit: u32) {
        let [min, max] = self.sector;
        for (number, Page { points: Points { at, .. }, is_own, waiting, ranks }) in
            self.pages.iter().enumerate()
        {
            for lane in lanes_of(waiting & mask!(at, |lane| ranks[lane] <= limit)) {
                let flat = at.position(lane).xz();
                let step = |axis: usize| {
                    u64::from(flat[axis] >= min[axis]) + u64::from(flat[axis] >= max[axis])
                };
                let sector = if *is_own { OWN_SECTOR } else { 3 * step(1) + step(0) };
                let place = (number * LANES + lane) as u64;
                self.visits.push(u64::from(ranks[lane]) << 32 | sector << PLACE_BITS | place);
            }
        }
        self.visits.sort_unstable_by(|a, b| b.cmp(a));
    }
}
