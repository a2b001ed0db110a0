use std::collections::BTreeSet;
use std::fmt;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread::Thread;

use arc_swap::{ArcSwap, ArcSwapOption};
use crossbeam::queue::SegQueue;
use parking_lot::Mutex;

use crate::error::Error;
use crate::fill::registry::check_grid;
use crate::fill::snapshot::Snapshot;
use crate::key::Key;
use crate::math::Aabb;
use crate::system::coordinator::Waiter;
use crate::system::table::Table;
use crate::system::viewer::Viewers;
use crate::system::{Census, Instance, SectorStream, Stream};
use crate::world::{Area, Settings};

/// Sends requests to a vegetation system and queries it, from any thread. Cloning is cheap.
///
/// Requests return at once and take effect in the order sent. One that names an unknown area is
/// harmless. While the areas do not fit together (blenders in a cycle, or spacing that reaches over
/// 8 sectors), the last ones that did stay in force and `settle` reports why.
///
/// Queries run on the caller's thread and are lock-free. They see each sector wholly old or wholly
/// new, and visit by grid, then sector row, then sector column, then grid point.
#[derive(Clone)]
pub struct Handle {
    pub(crate) shared: Arc<Shared>,
}

#[derive(Default)]
pub(crate) struct Shared {
    pub(crate) requests: SegQueue<Request>,
    /// Set once a request that does not wait for the interval is in the queue.
    pub(crate) is_urgent: AtomicBool,
    pub(crate) viewers: Viewers,
    /// As the requests that were sent have left it. No query and no fill takes this lock.
    pub(crate) removed: Mutex<BTreeSet<Key>>,
    pub(crate) error: ArcSwapOption<Error>,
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
    Grid(String, Settings),
    ToggleRemoved(Vec<Key>),
    SurfaceChanged(Aabb),
    SourceChanged(Aabb),
    Settle(Arc<Waiter>),
}

impl Handle {
    /// Changes the default grid's settings. A new density, sector size or snap mode clears all areas.
    pub fn set_settings(&self, settings: Settings) -> Result<(), Error> {
        settings.validate()?;
        self.send(Request::Settings(settings));
        Ok(())
    }

    /// Adds a named grid, or changes its settings. A new grid or new points clear all areas.
    pub fn set_grid(&self, name: &str, settings: Settings) -> Result<(), Error> {
        check_grid(name, &settings)?;
        self.send(Request::Grid(name.to_owned(), settings));
        Ok(())
    }

    /// Takes a plant away until it is restored, wherever the views are. Nothing else changes: no
    /// neighbor moves, and nothing takes its point.
    pub fn remove(&self, key: Key) {
        // The lock is held while sending, so that requests arrive in the order of the changes.
        let mut removed = self.shared.removed.lock();
        if removed.insert(key) {
            self.send(Request::ToggleRemoved(vec![key]));
        }
    }

    /// Brings a removed plant back, with a new id.
    pub fn restore(&self, key: Key) {
        let mut removed = self.shared.removed.lock();
        if removed.remove(&key) {
            self.send(Request::ToggleRemoved(vec![key]));
        }
    }

    /// The keys to save with a game. A removal counts as soon as it is sent.
    pub fn removed_keys(&self) -> BTreeSet<Key> {
        self.shared.removed.lock().clone()
    }

    /// Removes these plants, and restores all others.
    pub fn set_removed_keys(&self, keys: BTreeSet<Key>) {
        let mut removed = self.shared.removed.lock();
        self.send(Request::ToggleRemoved(removed.symmetric_difference(&keys).copied().collect()));
        *removed = keys;
    }

    /// Why a fill has failed or the areas do not fit together, if that has happened since the last
    /// call. It does not block, as `settle` does.
    pub fn take_error(&self) -> Option<Error> {
        self.shared.error.swap(None).map(Arc::unwrap_or_clone)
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
        let sectors = table
            .0
            .iter()
            .flat_map(|grid| grid.overlapping(bounds, grid.settings.sector_search_padding));
        enumerate(sectors, Aabb::EVERYWHERE, visit);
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
        let table = self.shared.table.load();
        Census::of(table.0.iter().flat_map(|grid| grid.overlapping(bounds, 0)).map(Arc::as_ref))
    }

    /// The same for one grid.
    pub fn census_of_grid(&self, grid: &str, bounds: Aabb) -> Census {
        let table = self.shared.table.load();
        Census::of(
            table
                .grid(grid)
                .into_iter()
                .flat_map(|grid| grid.overlapping(bounds, 0))
                .map(Arc::as_ref),
        )
    }

    /// A new stream of creations and destructions, for a host that holds nothing yet.
    pub fn stream(&self) -> Stream {
        Stream::new(self.clone())
    }

    /// A new stream of whole sectors, for a host that draws batches and holds none yet.
    pub fn sector_stream(&self) -> SectorStream {
        SectorStream::new(self.clone())
    }

    pub(crate) fn send(&self, request: Request) {
        let is_urgent = matches!(
            request,
            Request::ClearAll
                | Request::Settings(_)
                | Request::Grid(..)
                | Request::ToggleRemoved(_)
                | Request::Settle(_)
        );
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
            .field(
                "sectors",
                &self.shared.table.load().0.iter().map(|grid| grid.len()).sum::<usize>(),
            )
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
