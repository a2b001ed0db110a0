//! Describing a world: its ground, its areas, and the rules that they apply to one point.

mod area;
mod descriptor;
pub(crate) mod filter;
mod gradient;
pub(crate) mod ground;
pub(crate) mod heightmap;
mod host;
mod listed;
mod mesh;
pub(crate) mod modifier;
pub(crate) mod nearby;
mod polyline;
mod raster;
pub(crate) mod settings;
mod shape;
mod surface;
pub(crate) mod tag;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

pub use self::area::{Area, AreaKind, Blender, MeshBlocker, Order, Spawner};
pub use self::descriptor::{Descriptor, Overrides, Radius, Selector, Sort, TagOverride};
pub use self::filter::{Filter, Stage, TagRule};
pub use self::gradient::{Band, CellValue, DitherPattern, Gradient, MixOp, Ramp};
pub use self::host::{AreaSource, FilterSource, GradientSource, HostArea, Point, Verdict};
pub use self::listed::{Placed, Placement, Row};
pub use self::mesh::Mesh;
pub use self::modifier::{Modifier, Snap};
pub use self::polyline::Polyline;
pub use self::raster::{Raster, Sampling, Wrap};
pub use self::settings::{Settings, SnapMode};
pub use self::shape::Shape;
pub use self::surface::{Surface, SurfaceHit, SurfaceModifier, SurfaceSource};
pub use self::tag::Tag;
use crate::key::Key;

/// Everything that decides what grows where.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct World {
    /// Varies every random value and all noise.
    pub seed: u64,
    /// The default grid, and its view.
    pub settings: Settings,
    /// Further grids, by name, each with its own points and view. Their
    /// `thread_processing_interval` is not used.
    pub grids: BTreeMap<String, Settings>,
    /// The plants that stay away.
    pub removed: BTreeSet<Key>,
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

impl World {
    /// The name of the grid that [`World::settings`] describes.
    pub const DEFAULT_GRID: &str = "default";

    /// Every grid, in the order of their turns: larger sectors first, and then the default grid
    /// and the others by name.
    pub fn grids_in_order(&self) -> Vec<(&str, Settings)> {
        grids_in_order(self.settings, &self.grids)
    }
}

pub(crate) fn grids_in_order(
    default: Settings,
    named: &BTreeMap<String, Settings>,
) -> Vec<(&str, Settings)> {
    let mut grids = vec![(World::DEFAULT_GRID, default)];
    grids.extend(named.iter().map(|(name, settings)| (name.as_str(), *settings)));
    grids.sort_by_key(|(_, settings)| Reverse(settings.sector_size_in_meters));
    grids
}
