use std::fmt;
use std::sync::Arc;

use glam::{DVec2, DVec3};

use crate::error::{Error, finite, require};
use crate::math::bvh::{footprint, holds};
use crate::math::lanes::{Block, Lanes};
use crate::math::{Aabb, EPSILON, Range};
use crate::world::heightmap::Heightmap;
use crate::world::tag::{self, Weights};
use crate::world::{Gradient, Mesh, Raster, Shape, Tag};

/// Ground that a host supplies, such as its own terrain.
///
/// Equal questions must get equal answers, until the host calls
/// [`Handle::surface_changed`](crate::Handle::surface_changed).
pub trait SurfaceSource: Send + Sync {
    /// The highest point of the surface on the vertical line through (x, z).
    fn hit(&self, x: f64, z: f64) -> Option<SurfaceHit>;
}

impl<F: Fn(f64, f64) -> Option<SurfaceHit> + Send + Sync> SurfaceSource for F {
    fn hit(&self, x: f64, z: f64) -> Option<SurfaceHit> {
        self(x, z)
    }
}

/// Where a vertical line meets a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SurfaceHit {
    /// The Y of the point.
    pub height: f64,
    /// The unit normal there.
    pub normal: DVec3,
}

impl SurfaceHit {
    /// A hit whose normal may have any length; one with no direction counts as straight up.
    #[inline(always)]
    pub fn new(height: f64, normal: DVec3) -> Self {
        Self { height, normal: normal.normalize_or(DVec3::Y) }
    }
}

/// Something to plant on, with the tags of its points.
#[derive(Clone)]
pub struct Surface {
    source: Source,
    bounds: Aabb,
    pub(crate) tags: Vec<Tag>,
}

#[derive(Clone)]
enum Source {
    /// Set apart, because many of its points together cost less than each alone.
    Heightmap(Arc<Heightmap>),
    Other(Arc<dyn SurfaceSource>),
}

impl Surface {
    /// A host's own surface.
    pub fn new(source: impl SurfaceSource + 'static) -> Self {
        Self { source: Source::Other(Arc::new(source)), bounds: Aabb::EVERYWHERE, tags: Vec::new() }
    }

    /// The unbounded plane y = `height` + `slope` · (x, z).
    pub fn plane(height: f64, slope: DVec2) -> Result<Self, Error> {
        finite("height", height)?;
        require(slope.is_finite(), "slope", "finite", slope)?;
        let normal = DVec3::new(-slope.x, 1.0, -slope.y).normalize_or(DVec3::Y);
        Ok(Self::new(move |x: f64, z: f64| {
            Some(SurfaceHit { height: height + slope.x * x + slope.y * z, normal })
        }))
    }

    /// The top of a shape, with a normal that is always +Y. Fails for a tube, path, compound, or a
    /// shape that is turned about any axis but Y.
    pub fn shape(shape: Shape) -> Result<Self, Error> {
        shape.check_has_top()?;
        let bounds = shape.outer_bounds();
        let top =
            move |x: f64, z: f64| Some(SurfaceHit { height: shape.top(x, z)?, normal: DVec3::Y });
        Ok(Self { bounds, ..Self::new(top) })
    }

    /// Bilinear terrain whose first and last pixels lie on the corners of the raster's rectangle.
    /// Integers from 0 to 65535 span `heights`, as do floats from 0 to 1. So floats in meters take
    /// [`Range::UNIT`].
    pub fn heightmap(raster: Raster, heights: Range) -> Result<Self, Error> {
        let [low, high] = raster.extremes().map(|value| heights.at(value));
        let min = DVec3::new(raster.min.x, low, raster.min.y);
        let max = DVec3::new(raster.max.x, high, raster.max.y);
        let bounds = Aabb::new(min, max).grown(4.0 * EPSILON);
        let source = Source::Heightmap(Arc::new(Heightmap::new(raster, heights)?));
        Ok(Self { source, bounds, tags: Vec::new() })
    }

    /// The highest triangle of either facing, with its face normal turned upward.
    pub fn mesh(mesh: Mesh) -> Self {
        // A ray may pass a triangle's edge by a share of the triangle's size.
        let Aabb { min, max } = mesh.bounds();
        let bounds = mesh.bounds().grown(EPSILON * (1.0 + (max - min).max_element()));
        Self { bounds, ..Self::new(move |x: f64, z: f64| mesh.highest_hit(x, z)) }
    }

    /// Cuts the surface to the X and Z of a box, edges included. It is asked about no point
    /// outside, so a host's terrain of many tiles costs no more than one surface.
    pub fn within(self, bounds: Aabb) -> Self {
        let (tags, rect) = (self.tags.clone(), footprint(bounds));
        let bounds = bounds.intersection(self.bounds);
        let cut = move |x: f64, z: f64| holds(rect, DVec2::new(x, z)).then(|| self.hit(x, z))?;
        Self { bounds, tags, ..Self::new(cut) }
    }

    /// A box outside whose X and Z the surface has no point.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// The tags that every point of the surface carries.
    pub fn tags(&self) -> &[Tag] {
        &self.tags
    }

    /// Adds tags that every point of the surface carries with weight 1.
    pub fn tagged(mut self, tags: impl IntoIterator<Item = Tag>) -> Self {
        self.tags.extend(tags);
        self
    }

    /// The highest point of the surface on the vertical line through (x, z).
    #[inline]
    pub fn hit(&self, x: f64, z: f64) -> Option<SurfaceHit> {
        let hit = match &self.source {
            Source::Heightmap(heightmap) => heightmap.hit(x, z),
            Source::Other(source) => source.hit(x, z),
        };
        hit.filter(|hit| hit.height.is_finite())
    }

    pub(crate) fn weights(&self) -> Weights {
        let mut weights = Weights::new();
        tag::add_all(&mut weights, &self.tags, 1.0);
        weights
    }

    pub(crate) fn as_heightmap(&self) -> Option<&Arc<Heightmap>> {
        let Source::Heightmap(heightmap) = &self.source else { return None };
        Some(heightmap)
    }

    /// The height of each point's hit. Where there is none, it is not finite.
    pub(crate) fn heights(&self, at: &Block) -> Lanes<f64> {
        match &self.source {
            Source::Heightmap(heightmap) => heightmap.heights(at),
            Source::Other(source) => at.map_each(|lane| {
                source.hit(at.x[lane], at.z[lane]).map_or(f64::NAN, |hit| hit.height)
            }),
        }
    }
}

impl fmt::Debug for Surface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Surface").field("tags", &self.tags).finish_non_exhaustive()
    }
}

/// Paints tags on the points of every surface.
#[derive(Clone, Debug)]
pub struct SurfaceModifier {
    pub(crate) tags: Vec<Tag>,
    pub(crate) weight: Gradient,
    pub(crate) range: Range,
    pub(crate) shape: Option<Shape>,
}

impl SurfaceModifier {
    /// Adds `tags`, weighted by the gradient, wherever that is in `range`. Fails if the gradient
    /// reads tags or plants, since it would then depend on itself.
    pub fn new(tags: Vec<Tag>, weight: Gradient, range: Range) -> Result<Self, Error> {
        let found = "one that depends on a `surface_mask`";
        require(!weight.reads_tags(), "gradient", "independent of tags here", found)?;
        let mut reads_plants = false;
        weight.visit_watched_areas(&mut |_| reads_plants = true);
        let found = "one that depends on a `proximity`";
        require(!reads_plants, "gradient", "independent of plants here", found)?;
        Ok(Self { tags, weight, range, shape: None })
    }

    /// Paints only inside the shape.
    pub fn within(self, shape: Shape) -> Self {
        Self { shape: Some(shape), ..self }
    }
}
