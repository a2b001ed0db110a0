//! The points that the ground offers in one sector.

use glam::DVec3;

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
    pub(crate) key: PointKey,
    pub(crate) tags: StoredTags,
}

/// Names a point within its sector, whatever other points come and go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PointKey {
    pub(crate) row: u8,
    pub(crate) column: u8,
    surface: u32,
}

impl Samples {
    pub(crate) fn new(ground: &Ground, settings: &Settings, sector: SectorId) -> Self {
        let axis = |index: i32| -> Vec<f64> {
            (0..settings.sector_point_density)
                .map(|i| settings.point_coordinate(index, i))
                .collect()
        };
        let (xs, zs) = (axis(sector.x), axis(sector.z));
        let (mut points, mut tags) = (Vec::with_capacity(xs.len() * zs.len()), TagStore::default());
        if let Some((surface, weights)) = ground.uniform() {
            let tags = tags.store(weights);
            surface.hit_grid(&xs, &zs, |row, column, SurfaceHit { height, normal }| {
                points.push(Sample {
                    height,
                    normal,
                    key: PointKey { row, column, surface: 0 },
                    tags,
                });
            });
        } else {
            for (&z, row) in zs.iter().zip(0..) {
                for (&x, column) in xs.iter().zip(0..) {
                    points.extend(ground.column(x, z).iter().map(|hit| Sample {
                        height: hit.height,
                        normal: hit.normal,
                        key: PointKey { row, column, surface: hit.surface },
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
        let (x, z) =
            (self.xs[usize::from(sample.key.column)], self.zs[usize::from(sample.key.row)]);
        let position = DVec3::new(x, sample.height, z);
        Point { position, normal: sample.normal, tags: self.tags.get(sample.tags) }
    }
}
