//! Sampling every surface at once, along one vertical line.

use std::sync::Arc;

use fearless_simd::Level;
use glam::{DVec2, DVec3};
use smallvec::SmallVec;

use crate::math::Aabb;
use crate::math::bvh::{Bvh, Rect, footprint};
use crate::math::hash::Hash;
use crate::world::nearby::Nearby;
use crate::world::tag::{self, Weights};
use crate::world::{Settings, Shape, Surface, SurfaceModifier, Tag};

/// Hits this close, in height and in each component of the normal, are one point.
const MERGE_DISTANCE: f64 = 0.001;

/// Hits on the common edge of two tiles are one point if they are this close in height.
pub(crate) const SEAM_STEP_METERS: f64 = 0.1;

/// More surfaces than this in one place are mostly tiles, which few of its points hit.
const MOST_LAYERS: usize = 4;

/// Steps of about a millimeter to all sides, along no axis or diagonal that a seam is likely to follow.
const SEAM_PROBES: [[f64; 2]; 4] = [[9e-4, 4e-4], [-4e-4, 9e-4], [-9e-4, -4e-4], [4e-4, -9e-4]];

/// What gradients, filters and modifiers may look at. Cloning is cheap.
#[derive(Clone)]
pub(crate) struct Ground {
    /// The hash of the world's seed, with which every random value starts.
    pub(crate) seed: Hash,
    /// Those of the grid that is being planted.
    pub(crate) points_per_meter: f64,
    /// The instructions that blocks of points are worked with.
    pub(crate) simd: Level,
    /// Empty, but in the copy that fills a sector.
    pub(crate) nearby: Arc<Nearby>,
    surfaces: Arc<[Surface]>,
    pub(crate) modifiers: Arc<[SurfaceModifier]>,
    surface_index: Arc<Bvh>,
    modifier_index: Arc<Bvh>,
    /// The tags of every hit, if there is one surface and nothing paints it.
    uniform_tags: Option<Weights>,
}

pub(crate) struct Hit {
    pub(crate) height: f64,
    pub(crate) normal: DVec3,
    pub(crate) surface: u32,
    pub(crate) tags: Weights,
}

/// The hits of one vertical line, highest first.
pub(crate) type Column = SmallVec<[Hit; 2]>;

impl Ground {
    pub(crate) fn new(seed: u64, surfaces: Vec<Surface>, modifiers: Vec<SurfaceModifier>) -> Self {
        let uniform_tags =
            (surfaces.len() == 1 && modifiers.is_empty()).then(|| surfaces[0].weights());

        let surface_index = Bvh::new(surfaces.iter().map(|surface| footprint(surface.bounds())));
        let modifier_index = Bvh::new(modifiers.iter().map(|modifier| {
            footprint(modifier.shape.as_ref().map_or(Aabb::EVERYWHERE, Shape::outer_bounds))
        }));
        Self {
            seed: Hash::of(seed),
            points_per_meter: 1.0,
            simd: Level::new(),
            nearby: Arc::default(),
            surfaces: surfaces.into(),
            modifiers: modifiers.into(),
            surface_index: Arc::new(surface_index),
            modifier_index: Arc::new(modifier_index),
            uniform_tags,
        }
    }

    pub(crate) fn for_grid(&self, settings: &Settings) -> Self {
        let points_per_meter = f64::from(settings.sector_point_density) / settings.sector_size();
        Self { points_per_meter, ..self.clone() }
    }

    /// The only surface and the tags of all its hits, where there is no [`Column`] to merge, sort
    /// or paint.
    pub(crate) fn uniform(&self) -> Option<(&Surface, &[(Tag, f64)])> {
        self.uniform_tags.as_deref().map(|tags| (&self.surfaces[0], tags))
    }

    /// The surfaces that reach into a rectangle, each with its number, if they are few and nothing
    /// paints there. Each can then be sampled by itself, but for hits within [`SEAM_STEP_METERS`].
    pub(crate) fn layers(&self, rect: Rect) -> Option<Vec<(u32, &Surface)>> {
        if !self.modifier_index.overlapping(rect).is_empty() {
            return None;
        }
        let numbers = self.surface_index.overlapping(rect);
        let numbered = |number: u32| (number, &self.surfaces[number as usize]);
        (numbers.len() <= MOST_LAYERS).then(|| numbers.into_iter().map(numbered).collect())
    }

    /// The hits at (x, z), with the surfaces' own tags only.
    pub(crate) fn unpainted_column(&self, x: f64, z: f64) -> Column {
        let mut column = Column::new();
        for index in self.surface_index.at(DVec2::new(x, z)) {
            let surface = &self.surfaces[index as usize];
            let Some(found) = surface.hit(x, z) else { continue };
            let twin = column.iter().position(|hit| {
                (hit.height - found.height).abs() <= MERGE_DISTANCE
                    && hit.normal.abs_diff_eq(found.normal, MERGE_DISTANCE)
            });
            // Each tile has its own normal on a seam, which is still one place.
            let twin = twin.or_else(|| {
                column.iter().position(|hit| {
                    (hit.height - found.height).abs() <= SEAM_STEP_METERS
                        && only_touch(&self.surfaces[hit.surface as usize], surface, x, z)
                })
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
        for index in self.modifier_index.at(DVec2::new(x, z)) {
            let modifier = &self.modifiers[index as usize];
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
}

/// Whether two surfaces that both have (x, z) overlap nowhere around it.
fn only_touch(a: &Surface, b: &Surface, x: f64, z: f64) -> bool {
    !SEAM_PROBES
        .iter()
        .any(|[dx, dz]| a.hit(x + dx, z + dz).is_some() && b.hit(x + dx, z + dz).is_some())
}
