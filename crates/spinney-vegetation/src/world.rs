//! Describing a world: its ground, its areas, and the rules that they apply to one point.

mod area;
mod descriptor;
pub(crate) mod filter;
mod gradient;
pub(crate) mod ground;
mod heightmap;
mod host;
mod mesh;
pub(crate) mod modifier;
mod raster;
pub(crate) mod settings;
mod shape;
mod surface;
pub(crate) mod tag;

pub use self::area::{Area, AreaKind, Blender, MeshBlocker, Spawner};
pub use self::descriptor::{Descriptor, Overrides, Radius, Selector, Sort, TagOverride};
pub use self::filter::{Filter, Stage, TagRule};
pub use self::gradient::{Band, DitherPattern, Gradient, MixOp, Ramp};
pub use self::host::{AreaSource, FilterSource, GradientSource, HostArea, Point, Verdict};
pub use self::mesh::Mesh;
pub use self::modifier::{Modifier, Snap};
pub use self::raster::{Raster, Sampling, Wrap};
pub use self::settings::{Settings, SnapMode};
pub use self::shape::Shape;
pub use self::surface::{Surface, SurfaceHit, SurfaceModifier, SurfaceSource};
pub use self::tag::Tag;

/// Everything that decides what grows where.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct World {
    /// Varies every random value and all noise.
    pub seed: u64,
    /// The view and its grid.
    pub settings: Settings,
    /// What there is to plant on. Where surfaces are stacked, each offers a point.
    pub surfaces: Vec<Surface>,
    /// What paints tags on them, in order.
    pub surface_modifiers: Vec<SurfaceModifier>,
    /// The areas, each with its own name, in any order.
    pub areas: Vec<Area>,
    /// The names of the areas that get no turn of their own.
    pub muted: Vec<String>,
    /// Forgets a sector's samples of the ground once it is filled. That saves 48 bytes a point,
    /// and makes every refill sample again. What grows is the same.
    pub discards_samples: bool,
}
