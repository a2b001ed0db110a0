use std::collections::BTreeSet;

use earcut::Earcut;
use glam::{DVec2, DVec3};

/// Up to this many corners, even a tangle is quick to cut.
const MOST_UNCHECKED_CORNERS: usize = 128;

/// Cuts polygons into triangles, reusing its buffers from one to the next.
#[derive(Default)]
pub(super) struct Triangulator {
    earcut: Earcut<f64>,
    flat: Vec<[f64; 2]>,
    indices: Vec<u32>,
}

impl Triangulator {
    /// The triangles of a polygon, as places in `outline`, wound as the outline is.
    ///
    /// The polygon may be concave, bent, or have straight or repeated corners. Of `n` corners
    /// come `n - 2` triangles, with no gap along the outline.
    pub(super) fn triangulate(&mut self, outline: &[DVec3]) -> &[[u32; 3]] {
        match *outline {
            [] | [_] | [_, _] => &[],
            [_, _, _] => &[[0, 1, 2]],
            [a, b, c, d] => split_quad(a, b, c, d),
            _ => {
                self.clip_ears(outline);
                self.indices.as_chunks().0
            }
        }
    }

    fn clip_ears(&mut self, outline: &[DVec3]) {
        let origin = outline[0];
        let normal: DVec3 =
            outline.windows(2).map(|edge| (edge[0] - origin).cross(edge[1] - origin)).sum();
        self.indices.clear();
        if normal.is_finite() && normal != DVec3::ZERO {
            // Dropping an axis, unlike rotating, keeps straight corners exactly straight.
            let axis = normal.abs().max_position();
            let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
            let (u, v) = if normal[axis] > 0.0 { (u, v) } else { (v, u) };
            self.flat.clear();
            self.flat.extend(outline.iter().map(|corner| [corner[u], corner[v]]));
            if outline.len() <= MOST_UNCHECKED_CORNERS || !is_tangled(&self.flat) {
                self.earcut.earcut(self.flat.iter().copied(), &[], &mut self.indices);
            }
        }
        let count = outline.len() as u32;
        let wanted = 3 * (outline.len() - 2);
        if (1..wanted).contains(&self.indices.len()) {
            self.restore_skipped_corners(count);
            self.close_gaps(count);
        }
        // The outline has no area, or is so tangled that it has no inside to be true to.
        if self.indices.len() != wanted {
            self.indices.clear();
            self.indices.extend((2..count).flat_map(|corner| [0, corner - 1, corner]));
        }
    }

    /// Earcut skips straight and repeated corners. Neighboring polygons use them, so without
    /// them the surface would crack when it bends.
    fn restore_skipped_corners(&mut self, count: u32) {
        let mut used = vec![false; count as usize];
        self.indices.iter().for_each(|&corner| used[corner as usize] = true);
        let next = |corner: u32| (corner + 1) % count;
        let mut start = 0;
        while start < self.indices.len() {
            for side in 0..3 {
                let [from, to, apex] = [0, 1, 2].map(|step| start + (side + step) % 3);
                let mut end = next(self.indices[from]);
                while !used[end as usize] {
                    end = next(end);
                }
                while end == self.indices[to] && next(self.indices[from]) != end {
                    let skipped = next(self.indices[from]);
                    used[skipped as usize] = true;
                    // The new triangle takes over the side before this one, and is visited later.
                    self.indices.extend([self.indices[from], skipped, self.indices[apex]]);
                    self.indices[from] = skipped;
                }
            }
            start += 3;
        }
    }

    /// Where an outline touches or crosses itself, earcut leaves out loops that have no area or
    /// no inside. Each is the outline less the triangles' edges, and gets a fan.
    fn close_gaps(&mut self, count: u32) {
        let mut open: BTreeSet<[u32; 2]> =
            (0..count).map(|from| [from, (from + 1) % count]).collect();
        for &[a, b, c] in self.indices.as_chunks().0 {
            for [from, to] in [[a, b], [b, c], [c, a]] {
                if !open.remove(&[from, to]) {
                    open.insert([to, from]);
                }
            }
        }
        while let Some([hub, mut from]) = open.pop_first() {
            while let Some(&[_, to]) = open.range([from, 0]..=[from, u32::MAX]).next() {
                open.remove(&[from, to]);
                if to == hub {
                    break;
                }
                self.indices.extend([hub, from, to]);
                from = to;
            }
        }
    }
}

/// Whether the edges meet each other several times each, which would keep earcut busy for long.
fn is_tangled(outline: &[[f64; 2]]) -> bool {
    let corners = || outline.iter().copied().map(DVec2::from);
    let edges = corners().zip(corners().cycle().skip(1)).filter(|(from, to)| from != to);
    let mut edges: Vec<_> = edges.map(|(a, b)| if a.x <= b.x { (a, b) } else { (b, a) }).collect();
    edges.sort_unstable_by(|a, b| a.0.x.total_cmp(&b.0.x));
    let straddles = |(a, b): (DVec2, DVec2), (c, d): (DVec2, DVec2)| {
        (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) <= 0.0
    };
    let mut meetings = edges.iter().enumerate().flat_map(|(place, &(a, b))| {
        let beside = edges[place + 1..].iter().take_while(move |(c, _)| c.x <= b.x);
        beside.filter(move |&&(c, d)| {
            c.y.min(d.y) <= a.y.max(b.y)
                && a.y.min(b.y) <= c.y.max(d.y)
                && straddles((a, b), (c, d))
                && straddles((c, d), (a, b))
        })
    });
    meetings.nth(4 * edges.len()).is_some()
}

/// Takes the shorter diagonal, as Maya does, unless it lies outside the quad.
fn split_quad(a: DVec3, b: DVec3, c: DVec3, d: DVec3) -> &'static [[u32; 3]] {
    let folds = |from: DVec3, left: DVec3, to: DVec3, right: DVec3| {
        (left - from).cross(to - from).dot((to - from).cross(right - from)) <= 0.0
    };
    let from_first = if a.distance_squared(c) <= b.distance_squared(d) {
        !folds(a, b, c, d) || folds(b, c, d, a)
    } else {
        folds(b, c, d, a) && !folds(a, b, c, d)
    };
    if from_first { &[[0, 1, 2], [2, 3, 0]] } else { &[[1, 2, 3], [3, 0, 1]] }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Checks every rotation of the outline, in both directions and on a tilted plane.
    fn check(outline: &[[i32; 2]], area: f64) {
        let (u, v) = (DVec3::new(0.6, 0.0, 0.8), DVec3::Y);
        let mut outline: Vec<_> =
            outline.iter().map(|&[x, y]| u * f64::from(x) + v * f64::from(y)).collect();
        for front in [u.cross(v), v.cross(u)] {
            for _ in 0..outline.len() {
                let areas: Vec<f64> = (Triangulator::default().triangulate(&outline).iter())
                    .map(|triangle| triangle.map(|corner| outline[corner as usize]))
                    .map(|[a, b, c]| (b - a).cross(c - a).dot(front) / 2.0)
                    .collect();
                assert_eq!(areas.len(), outline.len() - 2);
                assert!(areas.iter().all(|&area| area > -1e-9), "a triangle faces backward");
                assert!((areas.iter().sum::<f64>() - area).abs() < 1e-9);
                outline.rotate_left(1);
            }
            outline.reverse();
        }
    }

    #[test]
    fn concave_quad_is_split_inside() {
        check(&[[0, 0], [1, -1], [0, 9], [-1, -1]], 9.0);
    }

    #[test]
    fn concave_polygon_keeps_its_area() {
        check(&[[0, 0], [2, 0], [2, 1], [1, 1], [1, 2], [0, 2]], 3.0);
    }

    #[test]
    fn straight_and_repeated_corners_are_kept() {
        check(&[[0, 0], [1, 0], [2, 0], [3, 0], [3, 3], [3, 3], [0, 3], [0, 2], [0, 1]], 9.0);
    }

    #[test]
    fn outline_may_reach_round_a_hole() {
        let ring = [[0, 0], [3, 0], [3, 3], [0, 3], [0, 0], [1, 1], [1, 2], [2, 2], [2, 1], [1, 1]];
        check(&ring, 8.0);
    }

    #[test]
    fn outline_may_touch_itself() {
        check(&[[0, 0], [1, 0], [1, 1], [2, 1], [2, 2], [1, 2], [1, 1], [0, 1]], 2.0);
    }

    #[test]
    fn polygon_without_area_becomes_a_fan() {
        check(&[[0, 0], [0, 1], [0, 2], [0, 3], [0, 4]], 0.0);
    }

    #[test]
    fn long_comb_is_no_tangle() {
        let teeth = (0..40)
            .flat_map(|tooth| [[0, 1], [0, 9], [1, 9], [1, 1]].map(|[x, y]| [2 * tooth + x, y]));
        check(&teeth.chain([[79, 0], [0, 0]]).rev().collect::<Vec<_>>(), 40.0 * 8.0 + 79.0);
    }

    #[test]
    fn long_tangle_becomes_a_fan() {
        let wound = |turn: i32| DVec2::from_angle(f64::from(turn) * 2.4).extend(0.0);
        let mut triangulator = Triangulator::default();
        let triangles = triangulator.triangulate(&(0..500).map(wound).collect::<Vec<_>>());
        assert_eq!(triangles, (2..500).map(|last| [0, last - 1, last]).collect::<Vec<_>>());
    }

    proptest! {
        #![proptest_config(spinney_strategies::seeded(48))]

        #[test]
        fn any_outline_gives_two_triangles_fewer_than_corners(
            corners in prop::collection::vec(prop::array::uniform3(-3..3), 3..60),
        ) {
            let outline: Vec<_> = corners.iter().map(|corner| corner.map(f64::from).into()).collect();
            prop_assert_eq!(Triangulator::default().triangulate(&outline).len(), outline.len() - 2);
        }
    }
}
