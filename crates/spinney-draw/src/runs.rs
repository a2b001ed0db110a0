//! Cuts a sector's batch into runs of neighboring plants that share a level.

use std::ops::Range;

use glam::{DVec3, Vec3};
use spinney_vegetation::{Aabb, Batch, Key, PackedTransform};

use crate::levels::{Eye, Part};

/// Halves of fewer plants are not worth sorting.
const FEWEST_SORTED: usize = 4;

/// Plants of one batch that are drawn together.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Run {
    /// The batch's place in its sector.
    pub batch: usize,
    /// The part's place in its model.
    pub part: usize,
    /// The level's place in its part.
    pub level: usize,
    /// The plants' places in the batch.
    pub plants: Range<usize>,
    /// The box around their translations.
    pub bounds: Aabb,
}

/// Collects the runs of one sector.
pub(crate) struct Cutter<'a> {
    eyes: &'a [Eye],
    origin: DVec3,
    pub(crate) runs: Vec<Run>,
    /// How far the eyes may move before any run could change.
    pub(crate) slack: f64,
}

/// Orders the plants as the leaves of a k-d tree, so that each half of each half is compact.
pub(crate) fn sort(batch: &mut Batch) {
    let mut plants: Vec<_> =
        batch.transforms.iter().copied().zip(batch.keys.iter().copied()).collect();
    halve(&mut plants, (batch.bounds.max - batch.bounds.min).as_vec3());
    (batch.transforms, batch.keys) = plants.into_iter().unzip();
}

fn halve(plants: &mut [(PackedTransform, Key)], mut extent: Vec3) {
    if plants.len() <= FEWEST_SORTED {
        return;
    }
    let (axis, middle) = (extent.max_position(), plants.len() / 2);
    plants.select_nth_unstable_by(middle, |a, b| {
        a.0.translation[axis].total_cmp(&b.0.translation[axis])
    });
    extent[axis] /= 2.0;
    let (low, high) = plants.split_at_mut(middle);
    halve(low, extent);
    halve(high, extent);
}

impl<'a> Cutter<'a> {
    pub(crate) fn new(eyes: &'a [Eye], origin: DVec3) -> Self {
        Self { eyes, origin, runs: Vec::new(), slack: f64::INFINITY }
    }

    pub(crate) fn add(&mut self, number: usize, batch: &Batch, parts: &[Part]) {
        for (place, part) in parts.iter().enumerate() {
            let plants = 0..batch.transforms.len();
            self.cut(
                Run { batch: number, part: place, level: 0, plants, bounds: batch.bounds },
                batch,
                part,
            );
        }
    }

    fn cut(&mut self, run: Run, batch: &Batch, part: &Part) {
        let Some(level) = self.level(part, f64::from(batch.largest_scale), run.bounds) else {
            return;
        };
        let Range { start, end } = run.plants;
        if end - start <= part.levels[level].most_copies.max(1) {
            return self.runs.push(Run { level, ..run });
        }
        let middle = start + (end - start) / 2;
        for plants in [start..middle, middle..end] {
            let places = batch.transforms[plants.clone()]
                .iter()
                .map(|it| Vec3::from(it.translation).as_dvec3());
            self.cut(Run { plants, bounds: Aabb::around(places), ..run }, batch, part);
        }
    }

    /// That of the largest plant, were it at the nearest point of the box.
    fn level(&mut self, part: &Part, scale: f64, bounds: Aabb) -> Option<usize> {
        let (size, mut most) = (part.size * scale, None::<f64>);
        for eye in self.eyes {
            let place = eye.position - self.origin;
            let distance = place.distance(place.clamp(bounds.min, bounds.max));
            most = Some(most.unwrap_or(0.0).max(eye.coverage(size, distance)));
            for level in &part.levels {
                self.slack = self.slack.min(eye.slack(size, distance, level.screen_coverage));
            }
        }
        part.level(most?)
    }
}
