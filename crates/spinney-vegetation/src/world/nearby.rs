//! The plants of earlier grids around one sector, for `proximity` gradients.

use glam::DVec2;

use crate::math::bvh::Bvh;
use crate::math::hash::Hash;

#[derive(Default)]
pub(crate) struct Nearby {
    /// By the hash of an area's name.
    areas: Vec<(u64, Vec<DVec2>, Bvh)>,
}

impl Nearby {
    pub(crate) fn add(&mut self, area: &str, points: Vec<DVec2>) {
        if !points.is_empty() {
            let index = Bvh::new(points.iter().map(|&point| [point; 2]));
            self.areas.push((Hash::of_name(area).0, points, index));
        }
    }

    /// The distance to the nearest plant of the areas with these hashes, or infinity if that is
    /// `limit` or more.
    pub(crate) fn distance(&self, areas: &[u64], point: DVec2, limit: f64) -> f64 {
        let mut least = limit * limit;
        for (_, points, index) in self.areas.iter().filter(|area| areas.contains(&area.0)) {
            least =
                index.nearest(point, least, &|item| points[item as usize].distance_squared(point));
        }
        if least < limit * limit { least.sqrt() } else { f64::INFINITY }
    }
}
