//! The published sectors.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3Swizzles;

use crate::fill::snapshot::Snapshot;
use crate::math::{Aabb, EPSILON};
use crate::sector::{SectorId, SectorRect};
use crate::world::Settings;

type Row = BTreeMap<i32, Arc<Snapshot>>;

/// Rows are shared between versions, so publishing a sector copies one row and not the view.
#[derive(Clone, Default)]
pub(crate) struct Table {
    pub(crate) settings: Settings,
    rows: BTreeMap<i32, Arc<Row>>,
    len: usize,
    /// The farthest that any instance has strayed from its sector.
    overhang: f64,
}

impl Table {
    pub(crate) fn new(settings: Settings) -> Self {
        Self { settings, ..Self::default() }
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn get(&self, sector: SectorId) -> Option<&Arc<Snapshot>> {
        self.rows.get(&sector.z)?.get(&sector.x)
    }

    pub(crate) fn insert(&mut self, snapshot: Arc<Snapshot>) {
        let (sector, bounds) = (snapshot.draft.sector, snapshot.bounds);
        let [min, max] = self.settings.sector_bounds(sector);
        let stray = (min - bounds.min.xz()).max(bounds.max.xz() - max).max_element();
        self.overhang = self.overhang.max(stray + EPSILON);
        let row = Arc::make_mut(self.rows.entry(sector.z).or_default());
        self.len += usize::from(row.insert(sector.x, snapshot).is_none());
    }

    pub(crate) fn remove(&mut self, sector: SectorId) {
        let Some(row) = self.rows.get_mut(&sector.z) else { return };
        self.len -= usize::from(Arc::make_mut(row).remove(&sector.x).is_some());
        if row.is_empty() {
            self.rows.remove(&sector.z);
        }
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Arc<Snapshot>> {
        self.rows.values().flat_map(|row| row.values())
    }

    /// The sectors that the box overlaps, and `padding` rings around them.
    pub(crate) fn overlapping(
        &self,
        bounds: Aabb,
        padding: u32,
    ) -> impl Iterator<Item = &Arc<Snapshot>> {
        let padding = padding as i32;
        self.within(self.settings.sectors_covering(bounds).map(|rect| rect.grown(padding, padding)))
    }

    /// The sectors that may have an instance in the box, wherever they lie themselves.
    pub(crate) fn reaching_into(&self, bounds: Aabb) -> impl Iterator<Item = &Arc<Snapshot>> {
        let rect = self.settings.sectors_covering(bounds.grown(self.overhang));
        self.within(rect).filter(move |snapshot| !snapshot.bounds.intersection(bounds).is_empty())
    }

    fn within(&self, rect: Option<SectorRect>) -> impl Iterator<Item = &Arc<Snapshot>> {
        rect.into_iter().flat_map(|SectorRect { min, max }| {
            let rows = self.rows.range(min.z..=max.z);
            rows.flat_map(move |(_, row)| row.range(min.x..=max.x).map(|(_, snapshot)| snapshot))
        })
    }
}
