//! A bounding volume hierarchy over rectangles on the ground plane.

use glam::{DVec2, Vec3Swizzles};
use smallvec::{SmallVec, smallvec};

use crate::math::Aabb;

const LEAF_ITEMS: usize = 4;

/// The lowest and the highest (x, z), both included. They may be infinite.
pub(crate) type Rect = [DVec2; 2];

pub(crate) fn footprint(bounds: Aabb) -> Rect {
    [bounds.min.xz(), bounds.max.xz()]
}

pub(crate) enum Bvh {
    Leaf(Vec<(Rect, u32)>),
    Branch(Box<[(Rect, Bvh); 2]>),
}

impl Bvh {
    pub(crate) fn new(rects: impl IntoIterator<Item = Rect>) -> Self {
        Self::split(&mut rects.into_iter().zip(0..).collect::<Vec<_>>())
    }

    /// The places in the given list of the rectangles that hold the point, in rising order.
    #[inline]
    pub(crate) fn at(&self, point: DVec2) -> SmallVec<[u32; 8]> {
        let mut found = SmallVec::new();
        self.visit(point, &mut found);
        found.sort_unstable();
        found
    }

    /// The same for the rectangles that overlap `rect`.
    pub(crate) fn overlapping(&self, [min, max]: Rect) -> SmallVec<[u32; 8]> {
        let overlaps = |[low, high]: Rect| !(high.cmplt(min) | low.cmpgt(max)).any();
        let mut found = SmallVec::new();
        let mut pending: SmallVec<[&Self; 8]> = smallvec![self];
        while let Some(node) = pending.pop() {
            match node {
                Self::Leaf(items) => {
                    found.extend(items.iter().filter(|item| overlaps(item.0)).map(|item| item.1))
                }
                Self::Branch(halves) => pending
                    .extend(halves.iter().filter(|half| overlaps(half.0)).map(|half| &half.1)),
            }
        }
        found.sort_unstable();
        found
    }

    /// The least of `limit` and of the items' squared distances from the point. `measure` gives
    /// those, and never less than that of the item's rectangle.
    pub(crate) fn nearest(&self, point: DVec2, limit: f64, measure: &impl Fn(u32) -> f64) -> f64 {
        match self {
            Self::Leaf(items) => items.iter().fold(limit, |best, &(rect, item)| {
                if distance_squared(rect, point) < best { best.min(measure(item)) } else { best }
            }),
            Self::Branch(halves) => {
                let gaps = halves.each_ref().map(|half| distance_squared(half.0, point));
                let order = if gaps[0] <= gaps[1] { [0, 1] } else { [1, 0] };
                order.into_iter().fold(limit, |best, half| {
                    if gaps[half] < best {
                        halves[half].1.nearest(point, best, measure)
                    } else {
                        best
                    }
                })
            }
        }
    }

    fn visit(&self, point: DVec2, found: &mut SmallVec<[u32; 8]>) {
        match self {
            Self::Leaf(items) => {
                found.extend(items.iter().filter(|item| holds(item.0, point)).map(|item| item.1));
            }
            Self::Branch(halves) => {
                for (_, half) in halves.iter().filter(|half| holds(half.0, point)) {
                    half.visit(point, found);
                }
            }
        }
    }

    /// Halves the items at the median of their centers, along the axis where those spread most.
    fn split(items: &mut [(Rect, u32)]) -> Self {
        if items.len() <= LEAF_ITEMS {
            return Self::Leaf(items.to_vec());
        }
        let center = |[min, max]: Rect| Some(min.midpoint(max)).filter(|it| it.is_finite());
        let [min, max] = union(items.iter().filter_map(|item| center(item.0)).map(|it| [it; 2]));
        let axis = usize::from(max.y - min.y > max.x - min.x);
        // Unbounded ones gather at one end, where they widen few branches.
        let key = |rect: Rect| center(rect).map_or(f64::INFINITY, |center| center[axis]);
        let middle = items.len() / 2;
        items.select_nth_unstable_by(middle, |a, b| key(a.0).total_cmp(&key(b.0)));
        let (low, high) = items.split_at_mut(middle);
        let halves = [low, high].map(|half| (union(half.iter().map(|it| it.0)), Self::split(half)));
        Self::Branch(Box::new(halves))
    }
}

#[inline]
pub(crate) fn holds([min, max]: Rect, point: DVec2) -> bool {
    !(point.cmplt(min) | point.cmpgt(max)).any()
}

pub(crate) fn distance_squared([min, max]: Rect, point: DVec2) -> f64 {
    (min - point).max(point - max).max(DVec2::ZERO).length_squared()
}

pub(crate) fn union(rects: impl Iterator<Item = Rect>) -> Rect {
    rects.fold([DVec2::INFINITY, DVec2::NEG_INFINITY], |a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn point() -> impl Strategy<Value = DVec2> {
        [-9..=9, -9..=9].prop_map(|xz| glam::IVec2::from(xz).as_dvec2())
    }

    fn rect() -> impl Strategy<Value = Rect> {
        prop_oneof![
            9 => [point(), point()].prop_map(|[a, b]| [a.min(b), a.max(b)]),
            1 => Just(footprint(Aabb::EVERYWHERE)),
        ]
    }

    proptest! {
        #![proptest_config(spinney_strategies::seeded(64))]

        #[test]
        fn the_tree_finds_what_trying_every_rectangle_finds(
            rects in prop::collection::vec(rect(), 0..60),
            points in prop::collection::vec(point(), 20),
        ) {
            let tree = Bvh::new(rects.iter().copied());
            for point in points {
                let all = (0..rects.len() as u32).filter(|&it| holds(rects[it as usize], point));
                prop_assert_eq!(tree.at(point).to_vec(), all.collect::<Vec<_>>());
            }
        }
    }
}
