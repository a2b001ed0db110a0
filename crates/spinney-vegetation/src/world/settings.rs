use std::time::Duration;

use glam::{DVec2, DVec3};

use crate::error::{Error, between, require};
use crate::math::Aabb;
use crate::sector::{SectorId, SectorRect};

/// How far from the origin a camera may be, which keeps sector and grid indices exact.
const CAMERA_LIMIT_METERS: f64 = 1e9;

/// The size of the view and of its grid of points.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Sectors along a side of the view: 1 to 128, by default 13.
    pub view_area_grid_size: u32,
    /// Grid points along a side of a sector: 1 to 64, by default 20.
    pub sector_point_density: u32,
    /// The side of a sector: 1 to 1024, by default 16.
    pub sector_size_in_meters: u32,
    /// The least time between two pick-ups of queued requests: up to 5 s, by default 500 ms.
    pub thread_processing_interval: Duration,
    /// Extra rings of sectors in a query by sector: 0 (the default) to 2.
    pub sector_search_padding: u32,
    /// Where a point lies in its grid cell.
    pub sector_point_snap_mode: SnapMode,
    /// How far a viewer may go past the place where a sector leaves its view before that sector is
    /// dropped: 0 (the default) to 1024.
    pub view_slack_in_meters: f64,
}

/// Where a point lies in its grid cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SnapMode {
    /// At the corner with the lowest X and Z.
    #[default]
    Corner,
    /// In the middle.
    Center,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            view_area_grid_size: 13,
            sector_point_density: 20,
            sector_size_in_meters: 16,
            thread_processing_interval: Duration::from_millis(500),
            sector_search_padding: 0,
            sector_point_snap_mode: SnapMode::Corner,
            view_slack_in_meters: 0.0,
        }
    }
}

impl Settings {
    /// Checks each setting's range, and that there are at most 1448 points along the view and 16
    /// to the meter.
    pub fn validate(&self) -> Result<(), Error> {
        let (view, density) = (self.view_area_grid_size, self.sector_point_density);
        between("view_area_grid_size", view, 1, 128)?;
        between("sector_point_density", density, 1, 64)?;
        between("sector_size_in_meters", self.sector_size_in_meters, 1, 1024)?;
        let interval = self.thread_processing_interval.as_millis();
        between("thread_processing_interval_ms", interval, 0, 5000)?;
        between("sector_search_padding", self.sector_search_padding, 0, 2)?;
        between("view_slack_in_meters", self.view_slack_in_meters, 0.0, 1024.0)?;
        let widest = 1448 / density;
        let fits = format!("at most {widest} with a `sector_point_density` of {density}");
        require(view <= widest, "view_area_grid_size", &fits, view)?;
        let densest = 16 * self.sector_size_in_meters;
        let fits = format!("at most {densest}, which is 16 points to the meter");
        require(density <= densest, "sector_point_density", &fits, density)
    }

    /// The lowest and highest (x, z) of the sectors that a camera keeps planted.
    pub fn view_bounds(&self, camera: DVec3) -> Result<[DVec2; 2], Error> {
        self.validate()?;
        check_camera(camera)?;
        let view = self.view(self.sector_at(camera));
        let [min, _] = self.sector_bounds(view.min);
        let [_, max] = self.sector_bounds(view.max);
        Ok([min, max])
    }

    pub(crate) fn sector_size(&self) -> f64 {
        f64::from(self.sector_size_in_meters)
    }

    pub(crate) fn sector_at(&self, position: DVec3) -> SectorId {
        // The cast saturates, which is what an infinite box needs.
        let index = |meters: f64| (meters / self.sector_size()).floor() as i32;
        SectorId { x: index(position.x), z: index(position.z) }
    }

    pub(crate) fn sectors_covering(&self, bounds: Aabb) -> Option<SectorRect> {
        (!bounds.is_empty()).then(|| SectorRect {
            min: self.sector_at(bounds.min),
            max: self.sector_at(bounds.max),
        })
    }

    pub(crate) fn sector_bounds(&self, sector: SectorId) -> [DVec2; 2] {
        let min = DVec2::new(sector.x.into(), sector.z.into()) * self.sector_size();
        [min, min + self.sector_size()]
    }

    pub(crate) fn view(&self, center: SectorId) -> SectorRect {
        let side = self.view_area_grid_size as i32;
        let min = center.offset(-(side / 2), -(side / 2));
        SectorRect { min, max: min.offset(side - 1, side - 1) }
    }

    /// The sectors that a viewer keeps if they are planted already.
    pub(crate) fn view_with_slack(&self, viewer: DVec3) -> SectorRect {
        let [low, high] = [-1.0, 1.0]
            .map(|sign| self.view(self.sector_at(viewer + sign * self.view_slack_in_meters)));
        SectorRect { min: low.min, max: high.max }
    }

    /// All that is above and below the sectors.
    pub(crate) fn space_of(&self, sectors: SectorRect) -> Aabb {
        Aabb::column([self.sector_bounds(sectors.min)[0], self.sector_bounds(sectors.max)[1]])
    }

    /// The coordinates of a sector's points along X or Z.
    pub(crate) fn axis(&self, sector_index: i32) -> impl Iterator<Item = f64> {
        (0..self.sector_point_density).map(move |index| self.point_coordinate(sector_index, index))
    }

    /// One division of exact integers, so that no error builds up far from the origin.
    pub(crate) fn point_coordinate(&self, sector_index: i32, point_index: u32) -> f64 {
        let density = i64::from(self.sector_point_density);
        let grid_index = i64::from(sector_index) * density + i64::from(point_index);
        let half_cells =
            2 * grid_index + i64::from(self.sector_point_snap_mode == SnapMode::Center);
        (half_cells * i64::from(self.sector_size_in_meters)) as f64 / (2 * density) as f64
    }

    pub(crate) fn has_same_points(&self, other: &Self) -> bool {
        self.sector_point_density == other.sector_point_density
            && self.sector_size_in_meters == other.sector_size_in_meters
            && self.sector_point_snap_mode == other.sector_point_snap_mode
    }
}

pub(crate) fn check_camera(camera: DVec3) -> Result<(), Error> {
    check_place("camera", camera)
}

pub(crate) fn check_place(key: &'static str, place: DVec3) -> Result<(), Error> {
    let near = place.is_finite() && place.x.abs().max(place.z.abs()) <= CAMERA_LIMIT_METERS;
    let found = format_args!("({:?}, {:?}, {:?})", place.x, place.y, place.z);
    require(near, key, "finite and within 1e9 m of the origin in X and Z", found)
}
