//! The points that the ground offers in one sector.

use glam::DVec3;

use crate::math::bvh::Rect;
use crate::sector::SectorId;
use crate::world::ground::Ground;
use crate::world::tag::{StoredTags, TagStore};
use crate::world::{Point, Settings, SurfaceHit};

/// A sector's points, in the order in which areas are offered them.
pub(crate) struct Samples {
    pub(crate) points: Vec<Sample>,
    pub(crate) tags: TagStore,
    xs: Vec<f64>,
    zs: Vec<f64>,
}

pub(crate) struct Sample {
    height: f64,
    pub(crate) normal: DVec3,
    pub(crate) row: u8,
    pub(crate) column: u8,
    pub(crate) surface: u32,
    pub(crate) tags: StoredTags,
}

impl Samples {
    pub(crate) fn new(ground: &Ground, settings: &Settings, sector: SectorId) -> Self {
        let axis = |index: i32| -> Vec<f64> {
            (0..settings.sector_point_density)
                .map(|i| settings.point_coordinate(index, i))
                .collect()
        };
        Self::at(ground, axis(sector.x), axis(sector.z))
    }

    /// Those of the sector's points that lie in a rectangle. Rows and columns count from its corner.
    pub(crate) fn within(
        ground: &Ground,
        settings: &Settings,
        sector: SectorId,
        [min, max]: Rect,
    ) -> Self {
        let axis = |index: i32, low: f64, high: f64| -> Vec<f64> {
            let all =
                (0..settings.sector_point_density).map(|i| settings.point_coordinate(index, i));
            all.filter(|at| (low..=high).contains(at)).collect()
        };
        Self::at(ground, axis(sector.x, min.x, max.x), axis(sector.z, min.y, max.y))
    }

    fn at(ground: &Ground, xs: Vec<f64>, zs: Vec<f64>) -> Self {
        let (mut points, mut tags) = (Vec::with_capacity(xs.len() * zs.len()), TagStore::default());
        if let Some((surface, weights)) = ground.uniform() {
            let tags = tags.store(weights);
            surface.hit_grid(&xs, &zs, |row, column, SurfaceHit { height, normal }| {
                points.push(Sample { height, normal, row, column, surface: 0, tags });
            });
        } else {
            for (&z, row) in zs.iter().zip(0..) {
                for (&x, column) in xs.iter().zip(0..) {
                    points.extend(ground.column(x, z).iter().map(|hit| Sample {
                        height: hit.height,
                        normal: hit.normal,
                        row,
                        column,
                        surface: hit.surface,
                        tags: tags.store(&hit.tags),
                    }));
                }
            }
        }
        points.shrink_to_fit();
        Self { points, tags, xs, zs }
    }

    #[inline]
    pub(crate) fn point(&self, sample: &Sample) -> Point<'_> {
        let (x, z) = (self.xs[usize::from(sample.column)], self.zs[usize::from(sample.row)]);
        let position = DVec3::new(x, sample.height, z);
        Point { position, normal: sample.normal, tags: self.tags.get(sample.tags) }
    }
}
