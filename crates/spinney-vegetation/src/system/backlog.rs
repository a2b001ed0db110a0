//! The sectors in which a host holds something other than what is published.

use std::sync::Arc;

use glam::Vec3Swizzles;
use rustc_hash::FxHashMap;

use crate::fill::snapshot::Snapshot;
use crate::math::bvh;
use crate::sector::GridSector;
use crate::system::Handle;
use crate::system::table::Table;

pub(crate) struct Backlog {
    handle: Handle,
    /// What the host holds.
    delivered: FxHashMap<GridSector, Arc<Snapshot>>,
    /// The table that `changed` was worked out from.
    pub(crate) table: Arc<Table>,
    /// The most urgent last.
    changed: Vec<GridSector>,
}

impl Backlog {
    pub(crate) fn new(handle: Handle) -> Self {
        Self { handle, delivered: FxHashMap::default(), table: Arc::default(), changed: Vec::new() }
    }

    /// Looks at what is published now.
    pub(crate) fn catch_up(&mut self) {
        let table = self.handle.shared.table.load_full();
        if Arc::ptr_eq(&table, &self.table) {
            return;
        }
        let mut changed = std::mem::take(&mut self.changed);
        changed.extend(table.missing_from(&self.table));
        changed.extend(self.table.missing_from(&table));
        self.table = table;
        changed.retain(|place| self.differs(place));

        let viewers = self.handle.shared.viewers.positions();
        let distance = |place: &GridSector| match self
            .table
            .grid(&place.grid)
            .filter(|it| it.get(place.sector).is_some())
        {
            Some(grid) => {
                let rect = grid.settings.sector_bounds(place.sector);
                viewers
                    .iter()
                    .map(|it| bvh::distance_squared(rect, it.xz()))
                    .fold(f64::INFINITY, f64::min)
            }
            // Sectors that have left go first, to make room.
            None => -1.0,
        };
        let mut ranked: Vec<_> =
            changed.into_iter().map(|place| (distance(&place), place)).collect();
        ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then_with(|| b.1.cmp(&a.1)));
        self.changed = ranked.into_iter().map(|(_, place)| place).collect();
        self.changed.dedup();
    }

    /// The most urgent sector that differs.
    pub(crate) fn next(&mut self) -> Option<GridSector> {
        while !self.differs(self.changed.last()?) {
            self.changed.pop();
        }
        self.changed.last().cloned()
    }

    pub(crate) fn differs(&self, place: &GridSector) -> bool {
        self.held(place).map(Arc::as_ptr) != self.table.get(place).map(Arc::as_ptr)
    }

    pub(crate) fn held(&self, place: &GridSector) -> Option<&Arc<Snapshot>> {
        self.delivered.get(place)
    }

    pub(crate) fn mark_delivered(&mut self, place: &GridSector) {
        match self.table.get(place) {
            Some(snapshot) => self.delivered.insert(place.clone(), Arc::clone(snapshot)),
            None => self.delivered.remove(place),
        };
    }
}
