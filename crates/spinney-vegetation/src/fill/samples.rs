//! The points that the ground offers in one sector, or around it.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use crate::math::bvh::Rect;
use crate::sector::SectorId;
use crate::world::ground::{Ground, SEAM_STEP_METERS};
use crate::world::heightmap::Heightmap;
use crate::world::tag::{StoredTags, TagStore};
use crate::world::{Settings, Surface};

/// Stands for the place of a normal that is left to the terrain.
const UNSTORED: u32 = u32::MAX;

/// A grid's points, row by row, and on each vertical line from the top.
pub(crate) struct Samples {
    pub(crate) points: Vec<Sample>,
    pub(crate) tags: TagStore,
    /// A heightmap whose normals are worked out on demand, since most points are refused first.
    pub(crate) terrain: Option<Arc<Heightmap>>,
    normals: Vec<DVec3>,
    xs: Vec<f64>,
    zs: Vec<f64>,
}

#[derive(Clone, Copy)]
pub(crate) struct Sample {
    height: f64,
    normal: u32,
    pub(crate) row: u8,
    pub(crate) column: u8,
    pub(crate) surface: u32,
    pub(crate) tags: StoredTags,
}

impl Samples {
    pub(crate) fn new(ground: &Ground, settings: &Settings, sector: SectorId) -> Self {
        Self::at(ground, settings.axis(sector.x).collect(), settings.axis(sector.z).collect())
    }

    /// The points within `halo` of the sector that belong to its later neighbors.
    pub(crate) fn around(
        ground: &Ground,
        settings: &Settings,
        sector: SectorId,
        halo: f64,
    ) -> Vec<Self> {
        let [min, max] = settings.sector_bounds(sector);
        let near = |axis: usize, index: i32, steps: &[i32]| -> Vec<f64> {
            let all = steps.iter().flat_map(|step| settings.axis(index + step));
            all.filter(|at| (min[axis] - halo..=max[axis] + halo).contains(at)).collect()
        };
        let is_later = |x: i32, z: i32| sector.offset(x, z).phase() > sector.phase();
        let mut all = Vec::new();
        // The rows before and after are later from corner to corner, or not at all.
        if is_later(0, 1) {
            all.push(Self::at(ground, near(0, sector.x, &[-1, 0, 1]), near(1, sector.z, &[-1, 1])));
        }
        if is_later(1, 0) {
            all.push(Self::at(ground, near(0, sector.x, &[-1, 1]), near(1, sector.z, &[0])));
        }
        all
    }

    /// Whether they come from a lone heightmap, which gives them faster than new memory does.
    pub(crate) fn are_cheap(&self) -> bool {
        self.terrain.is_some() && self.normals.is_empty()
    }

    #[inline]
    pub(crate) fn position(&self, sample: &Sample) -> DVec3 {
        DVec3::new(
            self.xs[usize::from(sample.column)],
            sample.height,
            self.zs[usize::from(sample.row)],
        )
    }

    /// `None` if it is left to the terrain.
    #[inline]
    pub(crate) fn stored_normal(&self, sample: &Sample) -> Option<DVec3> {
        self.normals.get(sample.normal as usize).copied()
    }

    fn at(ground: &Ground, xs: Vec<f64>, zs: Vec<f64>) -> Self {
        let mut samples = Self {
            points: Vec::new(),
            tags: TagStore::default(),
            terrain: None,
            normals: Vec::new(),
            xs,
            zs,
        };
        let Some(rect) = samples.rect() else { return samples };
        match ground.layers(rect).as_deref() {
            Some(&[only]) => samples.points = samples.layer(only),
            Some(surfaces) => samples.add_layers(ground, surfaces),
            None => {
                for row in 0..samples.zs.len() as u8 {
                    (0..samples.xs.len() as u8)
                        .for_each(|column| samples.add_column(ground, row, column));
                }
            }
        }
        samples.points.shrink_to_fit();
        samples.normals.shrink_to_fit();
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
        if let Some(heightmap) = source.as_heightmap().filter(|_| self.terrain.is_none()) {
            self.terrain = Some(Arc::clone(heightmap));
            let heights = heightmap.height_grid(&self.xs, &self.zs);
            for (row, heights) in heights.chunks(self.xs.len()).enumerate() {
                layer.extend(heights.iter().enumerate().map(|(column, &height)| Sample {
                    height,
                    normal: UNSTORED,
                    row: row as u8,
                    column: column as u8,
                    surface,
                    tags,
                }));
            }
            // This is rare, and a filter in the loop above would slow it.
            if !heights.iter().fold(true, |all, height| all & height.is_finite()) {
                layer.retain(|sample| sample.height.is_finite());
            }
            return layer;
        }
        for (&z, row) in self.zs.iter().zip(0..) {
            for (&x, column) in self.xs.iter().zip(0..) {
                if let Some(hit) = source.hit(x, z) {
                    let normal = store_normal(&mut self.normals, hit.normal);
                    layer.push(Sample { height: hit.height, normal, row, column, surface, tags });
                }
            }
        }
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
            let (normal, tags) =
                (store_normal(&mut self.normals, hit.normal), self.tags.store(&hit.tags));
            self.points.push(Sample {
                height: hit.height,
                normal,
                row,
                column,
                surface: hit.surface,
                tags,
            });
        }
    }
}

/// Returns its place. Consecutive points that agree, as on a plane, share one.
fn store_normal(normals: &mut Vec<DVec3>, normal: DVec3) -> u32 {
    let bits = |normal: &DVec3| normal.to_array().map(f64::to_bits);
    if normals.last().map(bits) != Some(bits(&normal)) {
        normals.push(normal);
    }
    normals.len() as u32 - 1
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fill::points::Points;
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
        let mut found = Vec::new();
        let all: Vec<u32> = (0..samples.points.len() as u32).collect();
        for points in Points::blocks(&ground, &samples, &all) {
            found.extend((0..points.at.len).map(|lane| {
                let point = points.point(lane);
                (point.position, point.normal, point.tags.to_vec(), points.sample(lane).surface)
            }));
        }
        assert_eq!(found, expected);
        assert_eq!(expected.len(), 20 * 20 + 15 * 15);
    }
}
