/// Merges the corners of polygons into shared vertices.
///
/// Only corners at the same point can merge, so the candidates are chained on the point's
/// number, and no attribute is ever hashed.
#[derive(Debug, Default)]
pub(super) struct Welder {
    newest_at_point: Vec<u32>,
    links: Vec<Link>,
    corners: Vec<u32>,
}

#[derive(Debug)]
struct Link {
    point: u32,
    older: u32,
}

const NONE: u32 = u32::MAX;

/// The tip of a cone has a different normal in every face. Without a bound it would take
/// quadratic time; with one, a few equal vertices may stay apart, which is harmless.
const MOST_CANDIDATES: usize = 64;

impl Welder {
    /// A welder for corners at points `0..point_count`.
    pub(super) fn new(point_count: usize) -> Self {
        Self { newest_at_point: vec![NONE; point_count], ..Self::default() }
    }

    /// The vertex for `corner`: that of an earlier corner at `point` which `matches`, or a new one.
    ///
    /// # Panics
    ///
    /// If `point` is out of range.
    #[inline]
    pub(super) fn vertex(&mut self, corner: u32, point: u32, matches: impl Fn(u32) -> bool) -> u32 {
        let newest = self.newest_at_point[point as usize];
        let mut candidate = newest;
        for _ in 0..MOST_CANDIDATES {
            if candidate == NONE {
                break;
            }
            if matches(self.corners[candidate as usize]) {
                return candidate;
            }
            candidate = self.links[candidate as usize].older;
        }
        let vertex = self.corners.len() as u32;
        self.corners.push(corner);
        self.links.push(Link { point, older: newest });
        self.newest_at_point[point as usize] = vertex;
        vertex
    }

    /// The first corner of each vertex. The welder is then ready for another primitive.
    pub(super) fn finish(&mut self) -> Vec<u32> {
        for link in self.links.drain(..) {
            self.newest_at_point[link.point as usize] = NONE;
        }
        std::mem::take(&mut self.corners)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn corners_merge_when_point_and_attributes_agree() {
        let corners = [(0, 'a'), (1, 'a'), (0, 'b'), (0, 'a'), (1, 'a')];
        let mut welder = Welder::new(2);
        for _primitive in 0..2 {
            let vertices: Vec<_> = (0..)
                .zip(corners)
                .map(|(corner, (point, uv))| {
                    welder.vertex(corner, point, |other| corners[other as usize].1 == uv)
                })
                .collect();
            assert_eq!(vertices, [0, 1, 2, 0, 1]);
            assert_eq!(welder.finish(), [0, 1, 2]);
        }
    }
}
