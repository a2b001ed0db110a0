//! Sampling every surface at once: along one vertical line, or over a sector's grid.

use glam::DVec3;
use smallvec::SmallVec;

use crate::hash::Hash;
use crate::tag::{self, StoredTags, TagStore, Weights};
use crate::{SectorId, Settings, Surface, SurfaceModifier};

/// Hits this close, in height and in each component of the normal, are one point.
const MERGE_DISTANCE: f64 = 0.001;

/// What gradients, filters and modifiers may look at.
pub(crate) struct Ground {
    /// The hash of the world's seed, with which every random value starts.
    pub(crate) seed: Hash,
    pub(crate) points_per_meter: f64,
    pub(crate) surfaces: Vec<Surface>,
    pub(crate) modifiers: Vec<SurfaceModifier>,
}

pub(crate) struct Hit {
    pub(crate) height: f64,
    pub(crate) normal: DVec3,
    surface: u32,
    pub(crate) tags: Weights,
}

/// The hits of one vertical line, highest first.
pub(crate) type Column = SmallVec<[Hit; 2]>;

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

impl Ground {
    /// The hits at (x, z), with the surfaces' own tags only.
    pub(crate) fn unpainted_column(&self, x: f64, z: f64) -> Column {
        let mut column = Column::new();
        for (surface, index) in self.surfaces.iter().zip(0..) {
            let Some(found) = surface.hit(x, z) else { continue };
            let twin = column.iter().position(|hit| {
                (hit.height - found.height).abs() <= MERGE_DISTANCE
                    && hit.normal.abs_diff_eq(found.normal, MERGE_DISTANCE)
            });
            let slot = twin.unwrap_or(column.len());
            if twin.is_none() {
                let (height, normal) = (found.height, found.normal);
                column.push(Hit { height, normal, surface: index, tags: Weights::new() });
            }
            tag::add_all(&mut column[slot].tags, &surface.tags, 1.0);
        }
        if column.len() > 1 {
            column.sort_by(|a, b| b.height.total_cmp(&a.height));
        }
        column
    }

    pub(crate) fn column(&self, x: f64, z: f64) -> Column {
        let mut column = self.unpainted_column(x, z);
        for modifier in &self.modifiers {
            for hit in &mut column {
                let position = DVec3::new(x, hit.height, z);
                if modifier.shape.as_ref().is_none_or(|shape| shape.contains(position)) {
                    let weight = modifier.weight.value(self, position);
                    if modifier.range.holds(weight) {
                        tag::add_all(&mut hit.tags, &modifier.tags, weight);
                    }
                }
            }
        }
        column
    }

    pub(crate) fn sample(&self, settings: &Settings, sector: SectorId) -> Samples {
        let axis = |index: i32| -> Vec<f64> {
            (0..settings.sector_point_density)
                .map(|i| settings.point_coordinate(index, i))
                .collect()
        };
        let (xs, zs) = (axis(sector.x), axis(sector.z));
        let (mut points, mut tags) = (Vec::with_capacity(xs.len() * zs.len()), TagStore::default());
        for (&z, row) in zs.iter().zip(0..) {
            for (&x, column) in xs.iter().zip(0..) {
                for hit in &self.column(x, z) {
                    points.push(Sample {
                        height: hit.height,
                        normal: hit.normal,
                        key: PointKey { row, column, surface: hit.surface },
                        tags: tags.store(&hit.tags),
                    });
                }
            }
        }
        points.shrink_to_fit();
        Samples { points, tags, xs, zs }
    }
}

impl Samples {
    pub(crate) fn position(&self, sample: &Sample) -> DVec3 {
        let PointKey { row, column, .. } = sample.key;
        DVec3::new(self.xs[usize::from(column)], sample.height, self.zs[usize::from(row)])
    }
}
