//! Joins hulls, those first whose union takes the least free space.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec3;

use super::{measure, tolerance};
use crate::free_space::FreeSpace;
use crate::hull::thick_hull;
use crate::solid::bounds;
use crate::{Error, Solid};

/// How many of its neighbors a hull is tried with.
const NEIGHBORS: usize = 6;

/// Two hulls that could be joined. The fields are in the order of their priority.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Pair {
    /// The bits of the union's intrusion, which order as the numbers do.
    depth: u32,
    /// Until then, `depth` is a quick estimate that is seldom too high.
    is_measured: bool,
    members: [usize; 2],
}

struct Merger<'a> {
    space: &'a FreeSpace,
    /// A hull that has been joined leaves a gap, and the union goes to the end.
    hulls: Vec<Option<(Solid, (Vec3, Vec3))>>,
    pairs: BinaryHeap<Reverse<Pair>>,
}

/// Joins hulls while that costs no free space, and then while there are too many.
pub(super) fn merge(
    hulls: Vec<Solid>,
    max_hulls: usize,
    space: &FreeSpace,
) -> Result<Vec<Solid>, Error> {
    let mut count = hulls.len();
    let mut merger = Merger { space, hulls: Vec::new(), pairs: BinaryHeap::new() };
    hulls.into_iter().for_each(|hull| merger.add(hull));
    merger.pair_all();
    while count > 1 {
        let Some(Reverse(pair)) = merger.pairs.pop() else {
            if count <= max_hulls {
                break;
            }
            merger.pair_all();
            if merger.pairs.is_empty() {
                return Err(Error::Flat);
            }
            continue;
        };
        if count <= max_hulls && f32::from_bits(pair.depth) > tolerance(space) {
            break;
        }
        let Some(union) = merger.union(pair.members) else { continue };
        if pair.is_measured {
            pair.members.into_iter().for_each(|member| merger.hulls[member] = None);
            merger.add(union);
            merger.pair(merger.hulls.len() - 1);
            count -= 1;
        } else {
            let depth = measure(&union, space).depth.to_bits().max(pair.depth);
            merger.pairs.push(Reverse(Pair { depth, is_measured: true, ..pair }));
        }
    }
    Ok(merger.hulls.into_iter().flatten().map(|(hull, _)| hull).collect())
}

impl Merger<'_> {
    fn add(&mut self, hull: Solid) {
        let bounds = bounds(hull.positions.iter().copied());
        self.hulls.push(Some((hull, bounds)));
    }

    fn pair_all(&mut self) {
        let mut pairs = Vec::new();
        for one in 0..self.hulls.len() {
            pairs.extend(self.neighbors(one).map(|other| [one.min(other), one.max(other)]));
        }
        pairs.sort_unstable();
        pairs.dedup();
        pairs.into_iter().for_each(|members| self.estimate(members));
    }

    fn pair(&mut self, one: usize) {
        self.neighbors(one).for_each(|other| self.estimate([other, one]));
    }

    fn neighbors(&self, one: usize) -> impl Iterator<Item = usize> + use<> {
        let mut near = Vec::new();
        if let Some((_, (low, high))) = self.hulls[one] {
            for (other, hull) in self.hulls.iter().enumerate().filter(|&(other, _)| other != one) {
                let Some((_, (other_low, other_high))) = *hull else { continue };
                let gap = (other_low - high).max(low - other_high).max(Vec3::ZERO).length();
                // Of those that touch, the ones with the most similar bounds come first.
                let mismatch = low.distance(other_low) + high.distance(other_high);
                near.push(((gap + 0.1 * mismatch).to_bits(), other));
            }
        }
        near.sort_unstable();
        near.into_iter().take(NEIGHBORS).map(|(_, other)| other)
    }

    fn estimate(&mut self, members: [usize; 2]) {
        let Some(union) = self.union(members) else { return };
        let depth = self.space.intrusion(&union, union.size() / 3.0).depth.to_bits();
        self.pairs.push(Reverse(Pair { depth, is_measured: false, members }));
    }

    /// `None` if either has been joined to another.
    fn union(&self, [one, other]: [usize; 2]) -> Option<Solid> {
        let ((one, _), (other, _)) = (self.hulls[one].as_ref()?, self.hulls[other].as_ref()?);
        thick_hull(&[&one.positions[..], &other.positions].concat(), usize::MAX).ok()
    }
}
