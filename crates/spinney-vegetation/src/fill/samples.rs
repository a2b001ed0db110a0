//! The points that the ground offers in one sector.

use glam::{DVec2, DVec3};

use crate::math::bvh::Rect;
use crate::sector::SectorId;
use crate::world::ground::{Ground, SEAM_STEP_METERS};
use crate::world::tag::{StoredTags, TagStore};
use crate::world::{Point, Settings, Surface, SurfaceHit};

/// More surfaces than this in one sector are mostly tiles, which few of its points hit.
const MOST_LAYERS: usize = 4;

/// A sector's points, in the order in which areas are offered them.
pub(crate) struct Samples {
    pub(crate) points: Vec<Sample>,
    pub(crate) tags: TagStore,
    xs: Vec<f64>,
    zs: Vec<f64>,
}

#[derive(Clone, Copy)]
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
        let mut samples = Self { points: Vec::new(), tags: TagStore::default(), xs, zs };
        let Some(rect) = samples.rect() else { return samples };
        match ground.unpainted_surfaces(rect).as_deref() {
            Some(&[only]) => samples.points = samples.layer(only),
            Some(surfaces) if surfaces.len() <= MOST_LAYERS => samples.add_layers(ground, surfaces),
            _ => {
                for row in 0..samples.zs.len() as u8 {
                    (0..samples.xs.len() as u8)
                        .for_each(|column| samples.add_column(ground, row, column));
                }
            }
        }
        samples.points.shrink_to_fit();
        samples
    }

    fn rect(&self) -> Option<Rect> {
        Some([
            DVec2::new(*self.xs.first()?, *self.zs.first()?),
            DVec2::new(*self.xs.last()?, *self.zs.last()?),
        ])
    }

    fn layer(&mut self, (surface, source): (u32, &Surface)) -> Vec<Sample> {
        let tags = self.tags.store(&source.weights());
        let mut layer = Vec::with_capacity(self.xs.len() * self.zs.len());
        source.hit_grid(&self.xs, &self.zs, |row, column, SurfaceHit { height, normal }| {
            layer.push(Sample { height, normal, row, column, surface, tags });
        });
        layer
    }

    /// Samples each surface as a whole, and then stacks the hits of each vertical line.
    fn add_layers(&mut self, ground: &Ground, surfaces: &[(u32, &Surface)]) {
        let layers: Vec<Vec<Sample>> = surfaces.iter().map(|&it| self.layer(it)).collect();
        self.points.reserve_exact(layers.iter().map(Vec::len).sum());
        let mut rests: Vec<&[Sample]> = layers.iter().map(Vec::as_slice).collect();
        for row in 0..self.zs.len() as u8 {
            for column in 0..self.xs.len() as u8 {
                let first = self.points.len();
                for rest in &mut rests {
                    if let [hit, later @ ..] = rest
                        && (hit.row, hit.column) == (row, column)
                    {
                        self.points.push(*hit);
                        *rest = later;
                    }
                }
                let stack = &mut self.points[first..];
                stack.sort_unstable_by(|a, b| b.height.total_cmp(&a.height));
                // Hits this close may be one point.
                if stack.windows(2).any(|pair| pair[0].height - pair[1].height <= SEAM_STEP_METERS)
                {
                    self.points.truncate(first);
                    self.add_column(ground, row, column);
                }
            }
        }
    }

    fn add_column(&mut self, ground: &Ground, row: u8, column: u8) {
        for hit in &ground.column(self.xs[usize::from(column)], self.zs[usize::from(row)]) {
            let (height, normal, tags) = (hit.height, hit.normal, self.tags.store(&hit.tags));
            self.points.push(Sample { height, normal, row, column, surface: hit.surface, tags });
        }
    }

    #[inline]
    pub(crate) fn point(&self, sample: &Sample) -> Point<'_> {
        let (x, z) = (self.xs[usize::from(sample.column)], self.zs[usize::from(sample.row)]);
        let position = DVec3::new(x, sample.height, z);
        Point { position, normal: sample.normal, tags: self.tags.get(sample.tags) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{Aabb, Range};
    use crate::world::{Raster, Tag};

    #[test]
    fn layers_give_what_each_column_gives() {
        let raster = Raster::new(vec![0, 65535, 20000, 40000], 2, DVec2::ZERO, DVec2::splat(12.0));
        let hill = Surface::heightmap(raster.unwrap(), Range { low: -1.0, high: 1.0 }).unwrap();
        let sea = Surface::plane(0.0, DVec2::ZERO).unwrap();
        let ice = sea.clone().within(Aabb::column([DVec2::splat(4.0), DVec2::splat(9.0)]));
        let surfaces = [(hill, "soil"), (sea, "water"), (ice, "ice")]
            .map(|(surface, tag)| surface.tagged([Tag::new(tag)]));
        let ground = Ground::new(0, surfaces.into(), Vec::new());
        let samples = Samples::new(&ground, &Settings::default(), SectorId { x: 0, z: 0 });

        let mut expected = Vec::new();
        for &z in &samples.zs {
            for &x in &samples.xs {
                expected.extend(ground.column(x, z).into_iter().map(|hit| {
                    (DVec3::new(x, hit.height, z), hit.normal, hit.tags.to_vec(), hit.surface)
                }));
            }
        }
        let found = samples.points.iter().map(|sample| {
            let point = samples.point(sample);
            (point.position, point.normal, point.tags.to_vec(), sample.surface)
        });
        assert_eq!(found.collect::<Vec<_>>(), expected);
        assert_eq!(expected.len(), 20 * 20 + 15 * 15);
    }
}
