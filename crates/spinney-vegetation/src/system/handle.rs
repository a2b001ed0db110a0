use std::fmt;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread::Thread;

use arc_swap::{ArcSwap, ArcSwapOption};
use crossbeam::queue::SegQueue;
use glam::DVec3;

use crate::error::Error;
use crate::fill::snapshot::Snapshot;
use crate::math::Aabb;
use crate::system::coordinator::Waiter;
use crate::system::table::Table;
use crate::system::{Census, Instance, Stream};
use crate::world::settings::check_camera;
use crate::world::{Area, Settings};

/// Sends requests to a vegetation system and queries it, from any thread. Cloning is cheap.
///
/// Requests return at once and take effect in the order sent. One that names an unknown area is
/// harmless. While the areas do not fit together (blenders in a cycle, or spacing that reaches over
/// 8 sectors), the last ones that did stay in force and `settle` reports why.
///
/// Queries run on the caller's thread and are lock-free. They see each sector wholly old or wholly
/// new, and visit by sector row, then sector column, then grid point.
#[derive(Clone)]
pub struct Handle {
    pub(crate) shared: Arc<Shared>,
}

#[derive(Default)]
pub(crate) struct Shared {
    pub(crate) requests: SegQueue<Request>,
    /// Set once a request that does not wait for the interval is in the queue.
    pub(crate) is_urgent: AtomicBool,
    pub(crate) camera: ArcSwapOption<DVec3>,
    pub(crate) table: ArcSwap<Table>,
    pub(crate) coordinator: OnceLock<Thread>,
}

pub(crate) enum Request {
    Register(Arc<Area>),
    Unregister(String),
    Mute(String),
    Unmute(String),
    RefreshAll,
    ClearAll,
    Settings(Settings),
    SurfaceChanged(Aabb),
    SourceChanged(Aabb),
    Settle(Arc<Waiter>),
}

impl Handle {
    /// Centers the view on the camera, whose height is ignored. Nothing grows before the first
    /// call. Fails for a position that is not finite, or over 1e9 m from the origin in X or Z.
    pub fn set_camera(&self, position: DVec3) -> Result<(), Error> {
        check_camera(position)?;
        self.shared.camera.store(Some(Arc::new(position)));
        self.wake();
        Ok(())
    }

    /// Changes the settings. A new density, sector size or snap mode clears all areas.
    pub fn set_settings(&self, settings: Settings) -> Result<(), Error> {
        settings.validate()?;
        self.send(Request::Settings(settings));
        Ok(())
    }

    /// Adds an area, or replaces the one of the same name.
    pub fn register_area(&self, area: Area) -> Result<(), Error> {
        area.validate().map_err(|error| Error::area(&area.name, error))?;
        self.send(Request::Register(Arc::new(area)));
        Ok(())
    }

    /// Gives an area a new definition, and refills where it was and where it is. The same as
    /// [`Handle::register_area`].
    pub fn refresh_area(&self, area: Area) -> Result<(), Error> {
        self.register_area(area)
    }

    /// Removes an area. Later areas may take its points.
    pub fn unregister_area(&self, name: &str) {
        self.send(Request::Unregister(name.to_owned()));
    }

    /// Samples all surfaces again and refills everything. Unchanged instances keep their ids.
    pub fn refresh_all_areas(&self) {
        self.send(Request::RefreshAll);
    }

    /// Destroys every instance and cache, then refills with new ids. The areas stay.
    pub fn clear_all_areas(&self) {
        self.send(Request::ClearAll);
    }

    /// Takes away an area's own turn; a blender still runs it. May precede its registration.
    pub fn mute_area(&self, name: &str) {
        self.send(Request::Mute(name.to_owned()));
    }

    /// Gives the turn back, however often the area was muted.
    pub fn unmute_area(&self, name: &str) {
        self.send(Request::Unmute(name.to_owned()));
    }

    /// Samples the ground again where a host's surface was and where it now is. Fails for a box
    /// that is inverted or has a NaN.
    pub fn surface_changed(&self, old: Aabb, new: Aabb) -> Result<(), Error> {
        old.validate()?;
        new.validate()?;
        self.send(Request::SurfaceChanged(old));
        self.send(Request::SurfaceChanged(new));
        Ok(())
    }

    /// Refills what may depend on a box in which the data of a host's gradient, filter or area has
    /// changed. Their reach is added here. Fails for a box that is inverted or has a NaN.
    pub fn source_changed(&self, bounds: Aabb) -> Result<(), Error> {
        bounds.validate()?;
        self.send(Request::SourceChanged(bounds));
        Ok(())
    }

    /// Visits every instance of the sectors that the box overlaps in X and Z, and of the search
    /// padding around them, until `visit` breaks.
    pub fn enumerate_instances_in_overlapping_sectors(
        &self,
        bounds: Aabb,
        visit: impl FnMut(&Instance) -> ControlFlow<()>,
    ) {
        let table = self.shared.table.load();
        enumerate(
            table.overlapping(bounds, table.settings.sector_search_padding),
            Aabb::EVERYWHERE,
            visit,
        );
    }

    /// Visits the instances whose position is in the box, until `visit` breaks.
    pub fn enumerate_instances_in_aabb(
        &self,
        bounds: Aabb,
        visit: impl FnMut(&Instance) -> ControlFlow<()>,
    ) {
        if !bounds.is_empty() {
            enumerate(self.shared.table.load().reaching_into(bounds), bounds, visit);
        }
    }

    /// The number of instances whose position is in the box.
    pub fn instance_count_in_aabb(&self, bounds: Aabb) -> usize {
        let count = |snapshot: &Arc<Snapshot>| {
            if bounds.contains(snapshot.bounds.min) && bounds.contains(snapshot.bounds.max) {
                return snapshot.len();
            }
            (0..snapshot.len()).filter(|&i| bounds.contains(snapshot.plant(i).position)).count()
        };
        self.shared.table.load().reaching_into(bounds).map(count).sum()
    }

    /// The instances whose position is in the box.
    pub fn instances_in_aabb(&self, bounds: Aabb) -> Vec<Instance> {
        let mut instances = Vec::new();
        self.enumerate_instances_in_aabb(bounds, |instance| {
            instances.push(instance.clone());
            ControlFlow::Continue(())
        });
        instances
    }

    /// What each area did with the points of the published sectors that the box touches in X and
    /// Z. Sectors count whole, and the search padding plays no part.
    pub fn census(&self, bounds: Aabb) -> Census {
        Census::of(self.shared.table.load().overlapping(bounds, 0).map(Arc::as_ref))
    }

    /// A new stream of creations and destructions, for a host that holds nothing yet.
    pub fn stream(&self) -> Stream {
        Stream::new(self.clone())
    }

    pub(crate) fn send(&self, request: Request) {
        let is_urgent =
            matches!(request, Request::ClearAll | Request::Settings(_) | Request::Settle(_));
        self.shared.requests.push(request);
        if is_urgent {
            self.shared.is_urgent.store(true, Ordering::Release);
        }
        self.wake();
    }

    pub(crate) fn wake(&self) {
        if let Some(thread) = self.shared.coordinator.get() {
            thread.unpark();
        }
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handle")
            .field("sectors", &self.shared.table.load().len())
            .finish_non_exhaustive()
    }
}

fn enumerate<'a>(
    snapshots: impl Iterator<Item = &'a Arc<Snapshot>>,
    bounds: Aabb,
    mut visit: impl FnMut(&Instance) -> ControlFlow<()>,
) {
    for snapshot in snapshots {
        let mut instance = Instance { snapshot: Arc::clone(snapshot), index: 0 };
        for index in 0..snapshot.len() {
            instance.index = index;
            if bounds.contains(snapshot.plant(index).position) && visit(&instance).is_break() {
                return;
            }
        }
    }
}
