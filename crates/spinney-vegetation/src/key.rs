//! Names for plants that last beyond a run.
//!
//! From the top, a key has two set bits, 11 bits each of its sector's X and Z, and 40 that tell the
//! sector's plants apart. Games store keys, so none of this may change.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::error::Error;
use crate::math::hash::Hash;
use crate::sector::SectorId;

const SECTOR_BITS: u32 = 11;
const PLANT_BITS: u32 = 40;
const PLANT_MASK: u64 = (1 << PLANT_BITS) - 1;

/// Names a plant by its area and its point, alike in every run, view and release.
///
/// As text it is 16 hexadecimal digits. The first is a letter, so that no spreadsheet takes it for
/// a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub u64);

impl Key {
    /// The first of the keys of one area's grid points on one surface.
    pub(crate) fn of_grid_points(area: Hash, sector: SectorId, surface: u32) -> Self {
        let [x, z] = [sector.x, sector.z].map(|index| i64::from(index >> SECTOR_BITS));
        Self::of(sector, area.and_signed(x).and_signed(z).and(surface.into()))
    }

    /// Another of those. A row and a column are below 64, so no two points get the same.
    #[inline]
    pub(crate) fn at(self, row: u8, column: u8) -> Self {
        Self(self.0 ^ (u64::from(row) << 6 | u64::from(column)))
    }

    pub(crate) fn of(sector: SectorId, plant: Hash) -> Self {
        let [x, z] = [sector.x, sector.z].map(|index| index as u64 & ((1 << SECTOR_BITS) - 1));
        Self(((0b11 << SECTOR_BITS | x) << SECTOR_BITS | z) << PLANT_BITS | plant.0 & PLANT_MASK)
    }

    /// Holds the keys of the sector's plants, and those of a few sectors far away or in other grids.
    pub(crate) fn range_of(sector: SectorId) -> RangeInclusive<Self> {
        Self::of(sector, Hash(0))..=Self::of(sector, Hash(u64::MAX))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl FromStr for Key {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let is_whole = text.len() == 16 && text.bytes().all(|digit| digit.is_ascii_hexdigit());
        let bits = u64::from_str_radix(text, 16).ok().filter(|_| is_whole);
        bits.map(Self).ok_or_else(|| {
            Error::value("key", "16 hexadecimal digits", format_args!("{text:.40?}"))
        })
    }
}
