use std::fmt;
use std::sync::Arc;

use glam::DVec2;

/// A sector's place in the grid: it starts at these coordinates times the sector size.
///
/// Sectors sort by `z`, then `x`, which is the order in which queries visit them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SectorId {
    /// The row.
    pub z: i32,
    /// The column.
    pub x: i32,
}

/// A sector of one of the world's grids.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct GridSector {
    /// The grid's name.
    pub grid: Arc<str>,
    /// The sector's place in it.
    pub sector: SectorId,
}

impl SectorId {
    pub(crate) fn as_point(self) -> DVec2 {
        DVec2::new(self.x.into(), self.z.into())
    }

    pub(crate) fn offset(self, x: i32, z: i32) -> Self {
        Self { x: self.x.saturating_add(x), z: self.z.saturating_add(z) }
    }

    /// The other sectors within `rings`.
    pub(crate) fn neighbors(self, rings: i32) -> impl Iterator<Item = Self> {
        SectorRect::around(self, rings).sectors().filter(move |&other| other != self)
    }

    /// The adjacent sectors that are drafted before this one. No two adjacent sectors share a
    /// phase, so of any pair exactly one sees the other.
    pub(crate) fn earlier_neighbors(self) -> impl Iterator<Item = Self> {
        self.neighbors(1).filter(move |other| other.phase() < self.phase())
    }

    pub(crate) fn phase(self) -> i32 {
        (self.x & 1) + 2 * (self.z & 1)
    }

    pub(crate) fn is_adjacent(self, other: Self) -> bool {
        self.x.abs_diff(other.x).max(self.z.abs_diff(other.z)) == 1
    }
}

impl fmt::Display for SectorId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.x, self.z)
    }
}

/// How far a chain of [`SectorId::earlier_neighbors`] leads, in X and in Z.
pub(crate) const DRAFT_REACH: (i32, i32) = (3, 1);

/// A rectangle of sectors, both corners included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SectorRect {
    pub(crate) min: SectorId,
    pub(crate) max: SectorId,
}

impl SectorRect {
    pub(crate) fn around(center: SectorId, rings: i32) -> Self {
        Self { min: center, max: center }.grown(rings, rings)
    }

    pub(crate) fn contains(self, sector: SectorId) -> bool {
        (self.min.x..=self.max.x).contains(&sector.x)
            && (self.min.z..=self.max.z).contains(&sector.z)
    }

    pub(crate) fn grown(self, x: i32, z: i32) -> Self {
        Self { min: self.min.offset(-x, -z), max: self.max.offset(x, z) }
    }

    pub(crate) fn sectors(self) -> impl Iterator<Item = SectorId> {
        (self.min.z..=self.max.z)
            .flat_map(move |z| (self.min.x..=self.max.x).map(move |x| SectorId { x, z }))
    }
}
