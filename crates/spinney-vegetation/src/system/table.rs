//! The published sectors.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3Swizzles;

use crate::fill::snapshot::Snapshot;
use crate::math::{Aabb, EPSILON};
use crate::sector::{GridSector, SectorId, SectorRect};
use crate::world::Settings;

type Row = BTreeMap<i32, Arc<Snapshot>>;

/// By grid, in the order of their turns.
#[derive(Clone, Default)]
pub(crate) struct Table(pub(crate) Vec<Arc<GridTable>>);

/// Rows are shared between versions, so publishing a sector copies one row and not the view.
#[derive(Clone, Default)]
pub(crate) struct GridTable {
    pub(crate) name: Arc<str>,
    pub(crate) settings: Settings,
    rows: BTreeMap<i32, Arc<Row>>,
    len: usize,
    /// The farthest that any instance has strayed from its sector.
    overhang: f64,
}

impl Table {
    pub(crate) fn grid(&self, name: &str) -> Option<&GridTable> {
        self.0.iter().find(|grid| *grid.name == *name).map(Arc::as_ref)
    }

    pub(crate) fn get(&self, place: &GridSector) -> Option<&Arc<Snapshot>> {
        self.grid(&place.grid)?.get(place.sector)
    }

    /// Its sectors that `other` lacks, or has in another state.
    pub(crate) fn missing_from(&self, other: &Self) -> Vec<GridSector> {
        let mut missing = Vec::new();
        for grid in &self.0 {
            let twin = other.grid(&grid.name);
            for (&z, row) in &grid.rows {
                let twin = twin.and_then(|twin| twin.rows.get(&z));
                if twin.is_some_and(|twin| Arc::ptr_eq(twin, row)) {
                    continue;
                }
                for (&x, snapshot) in row.iter() {
                    if !twin
                        .and_then(|twin| twin.get(&x))
                        .is_some_and(|it| Arc::ptr_eq(it, snapshot))
                    {
                        missing.push(GridSector {
                            grid: Arc::clone(&grid.name),
                            sector: SectorId { x, z },
                        });
                    }
                }
            }
        }
        missing
    }

    pub(crate) fn reaching_into(&self, bounds: Aabb) -> impl Iterator<Item = &Arc<Snapshot>> {
        self.0.iter().flat_map(move |grid| grid.reaching_into(bounds))
    }
}

impl GridTable {
    pub(crate) fn new(name: Arc<str>, settings: Settings) -> Self {
        Self { name, settings, ..Self::default() }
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
