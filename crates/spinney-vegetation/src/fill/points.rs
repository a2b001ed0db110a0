//! Some of a grid's points, laid out as a block.

use std::cell::OnceCell;

use glam::DVec3;

use crate::fill::samples::{Sample, Samples};
use crate::math::lanes::{Block, LANES, Lanes, Mask};
use crate::world::ground::Ground;
use crate::world::{Point, Tag};

pub(super) struct Points<'a> {
    pub(super) at: Block,
    /// Each lane's place among the samples.
    pub(super) indices: &'a [u32],
    samples: &'a Samples,
    terrain_normals: OnceCell<Box<Lanes<DVec3>>>,
}

impl<'a> Points<'a> {
    pub(super) fn blocks(
        ground: &Ground,
        samples: &'a Samples,
        indices: &'a [u32],
    ) -> impl Iterator<Item = Self> {
        indices.chunks(LANES).map(move |indices| {
            let mut at = Block::new(ground.simd, indices.len());
            for (lane, &index) in (0..LANES).zip(indices) {
                let position = samples.position(&samples.points[index as usize]);
                (at.x[lane], at.y[lane], at.z[lane]) = position.into();
            }
            Self { at, indices, samples, terrain_normals: OnceCell::new() }
        })
    }

    #[inline]
    pub(super) fn sample(&self, lane: usize) -> &'a Sample {
        &self.samples.points[self.indices[lane] as usize]
    }

    #[inline]
    pub(super) fn point(&self, lane: usize) -> Point<'a> {
        let sample = self.sample(lane);
        let normal =
            self.samples.stored_normal(sample).unwrap_or_else(|| self.terrain_normals()[lane]);
        Point { position: self.at.position(lane), normal, tags: self.samples.tags.get(sample.tags) }
    }

    /// The points whose tags pass a test. It runs once for a run of points with the same tags.
    pub(super) fn mask_by_tags(&self, passes: impl Fn(&[(Tag, f64)]) -> bool) -> Mask {
        let (mut last, mut answer) = (None, false);
        self.at.mask_each(|lane| {
            let tags = self.sample(lane).tags;
            if last.replace(tags) != Some(tags) {
                answer = passes(self.samples.tags.get(tags));
            }
            answer
        })
    }

    #[inline]
    fn terrain_normals(&self) -> &Lanes<DVec3> {
        self.terrain_normals.get_or_init(|| {
            let terrain =
                self.samples.terrain.as_ref().expect("only a terrain's normals are not stored");
            Box::new(terrain.normals(&self.at))
        })
    }
}
