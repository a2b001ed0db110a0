//! The world file as plain data: each key once, with its default and its text for the schema.
//!
//! Nothing here holds a place or opens a file. [`crate::de`] says how tables with a `kind` are read.

/// Gives each type what all of the file's types derive.
macro_rules! tables {
    ($($item:item)*) => {$(
        #[derive(serde::Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(deny_unknown_fields, rename_all = "snake_case")]
        $item
    )*};
}

mod area;
mod gradient;
mod ground;
mod rule;
mod value;

use std::collections::BTreeMap;

pub(crate) use self::area::*;
pub(crate) use self::gradient::*;
pub(crate) use self::ground::*;
pub(crate) use self::rule::*;
pub(crate) use self::value::*;
use crate::FORMAT_VERSION;
use crate::de;
use crate::error::{ErrorKind, Result};
use crate::node::Node;

tables!(
    /// What grows where. Space is right-handed with Y up, in meters and degrees.
    #[derive(Default)]
    #[serde(default)]
    pub(crate) struct World {
        /// The version of this format.
        #[cfg_attr(feature = "schema", schemars(range(min = 1, max = FORMAT_VERSION), extend("default" = FORMAT_VERSION)))]
        pub(crate) version: Option<u32>,
        /// Varies every random value and all noise.
        pub(crate) seed: u64,
        /// The default grid of points, and its view.
        pub(crate) settings: Settings,
        /// Further grids, which areas name. Those with larger sectors are planted first.
        pub(crate) grid: BTreeMap<String, Grid>,
        /// A list whose `key` column names the plants that stay away.
        pub(crate) removed: Option<FileName>,
        /// Tags that the game's own surfaces give.
        pub(crate) host_tags: Vec<String>,
        /// How much the world may ask for.
        pub(crate) limits: Limits,
        /// The ground.
        pub(crate) surface: Vec<Surface>,
        /// These add tags to the ground.
        pub(crate) surface_modifier: Vec<SurfaceModifier>,
        /// Gradients that others can name.
        pub(crate) gradient: BTreeMap<String, Gradient>,
        /// Descriptors that others can name.
        pub(crate) list: BTreeMap<String, List>,
        /// These take turns to claim points.
        pub(crate) area: Vec<Area>,
    }

    #[serde(default)]
    pub(crate) struct Settings {
        #[cfg_attr(feature = "schema", schemars(flatten))]
        pub(crate) rest: Grid,
        /// Time between pick-ups of requests.
        #[cfg_attr(feature = "schema", schemars(range(max = 5000)))]
        pub(crate) thread_processing_interval_ms: u64,
    }

    #[serde(default)]
    pub(crate) struct Grid {
        /// Sectors along a side of the view.
        #[cfg_attr(feature = "schema", schemars(range(min = 1, max = 128)))]
        pub(crate) view_area_grid_size: u32,
        /// Points along a side of a sector.
        #[cfg_attr(feature = "schema", schemars(range(min = 1, max = 64)))]
        pub(crate) sector_point_density: u32,
        /// The side of a sector.
        #[cfg_attr(feature = "schema", schemars(range(min = 1, max = 1024)))]
        pub(crate) sector_size_in_meters: u32,
        /// Extra rings in a query by sector.
        #[cfg_attr(feature = "schema", schemars(range(max = 2)))]
        pub(crate) sector_search_padding: u32,
        /// Where a point lies in its cell.
        pub(crate) sector_point_snap_mode: SnapMode,
        /// A sector that leaves the view stays until the viewer has gone this much farther.
        #[cfg_attr(feature = "schema", schemars(range(min = 0, max = 1024)))]
        pub(crate) view_slack_in_meters: f64,
    }

    #[serde(default)]
    pub(crate) struct Limits {
        /// The most descriptors, filters and modifiers handed on by lists and blenders.
        pub(crate) rules: u64,
        /// The most triangles in the models that it reads.
        pub(crate) triangles: u64,
        /// The most pixels in its pictures, and as many again for each 256 KiB of them.
        pub(crate) pixels: u64,
        /// The most points of paths and rows, listed plants and removed keys.
        pub(crate) items: u64,
        /// The most points of ground in a grid's view.
        pub(crate) points: u64,
        /// The most steps of work for a grid point, at worst.
        pub(crate) steps: u64,
    }
);

impl World {
    pub(crate) fn read(root: Node<'_>) -> Result<Self> {
        // Before the keys: a later version's new keys are not what is wrong with it.
        if root.has("version") {
            let at = root.get("version");
            match de::read(at)? {
                0 => return Err(at.must_be("1 or more")),
                later if later > FORMAT_VERSION => return Err(at.fault(ErrorKind::Version(later))),
                _ => {}
            }
        }
        de::read(root)
    }

    /// Whether any filter or area may ask for the mesh radius of any descriptor.
    pub(crate) fn measures_all_assets(&self) -> bool {
        let is_mesh = |radius: &Option<Radius>| matches!(radius, Some(Radius::String(_)));
        self.area.iter().any(|area| {
matches!(&area.kind, AreaKind::Placed { radius, .. } if is_mesh(radius))
|| area.filters.iter().any(|filter| {
matches!(filter, FilterKind::DistanceBetween { radius, other_radius, .. } if is_mesh(radius) || is_mesh(other_radius))
})
})
    }
}

impl Default for Settings {
    fn default() -> Self {
        let interval = spinney_vegetation::Settings::default().thread_processing_interval;
        Self { rest: Grid::default(), thread_processing_interval_ms: interval.as_millis() as u64 }
    }
}

impl Default for Grid {
    fn default() -> Self {
        let usual = spinney_vegetation::Settings::default();
        Self {
            view_area_grid_size: usual.view_area_grid_size,
            sector_point_density: usual.sector_point_density,
            sector_size_in_meters: usual.sector_size_in_meters,
            view_slack_in_meters: usual.view_slack_in_meters,
            sector_search_padding: usual.sector_search_padding,
            sector_point_snap_mode: SnapMode::default(),
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            rules: 250_000,
            triangles: 20_000_000,
            pixels: 1 << 26,
            items: 1 << 22,
            points: 1 << 23,
            steps: 200_000,
        }
    }
}
