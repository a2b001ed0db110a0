//! All randomness is hashing, so no result depends on the order in which points are visited.

use glam::DVec3;

use crate::math::lanes::{Block, Lanes, map};
use crate::math::{floor, floor_small, real_small};

/// A running hash of words, mixed with SplitMix64's finalizer (Steele, Lea and Flood, 2014).
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hash(pub(crate) u64);

impl Hash {
    pub(crate) const fn of(word: u64) -> Self {
        Self(0).and(word)
    }

    pub(crate) const fn of_name(name: &str) -> Self {
        let (mut hash, mut index) = (Self(0), 0);
        while index < name.len() {
            hash = hash.and(name.as_bytes()[index] as u64);
            index += 1;
        }
        hash
    }

    #[inline(always)]
    pub(crate) const fn and(self, word: u64) -> Self {
        let mut h = self.0.wrapping_add(word).wrapping_add(0x9E37_79B9_7F4A_7C15);
        h = (h ^ (h >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        h = (h ^ (h >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        Self(h ^ (h >> 31))
    }

    #[inline(always)]
    pub(crate) const fn and_signed(self, word: i64) -> Self {
        self.and(word as u64)
    }

    /// Joins the 1/1024 m square of ground that the position is over.
    #[inline]
    pub(crate) fn at(self, position: DVec3) -> Self {
        self.and_signed(floor(square(position.x))).and_signed(floor(square(position.z)))
    }

    /// [`Hash::at`] for a point of a block.
    #[inline(always)]
    pub(crate) fn at_lane(self, block: &Block, lane: usize) -> Self {
        self.and_signed(floor_small(square(block.x[lane])))
            .and_signed(floor_small(square(block.z[lane])))
    }

    /// A value in 0..1.
    #[inline(always)]
    pub(crate) fn fraction(self) -> f64 {
        // The top 53 bits, in two parts that each convert exactly.
        let (high, low) = ((self.0 >> 32) as i64, (self.0 as u32 >> 11).into());
        (real_small(high) * f64::from(1 << 21) + real_small(low)) / (1u64 << 53) as f64
    }

    #[inline]
    pub(crate) fn random_at(self, position: DVec3) -> f64 {
        self.at(position).fraction()
    }

    pub(crate) fn randoms_at(self, block: &Block) -> Lanes<f64> {
        map!(block, |lane| self.at_lane(block, lane).fraction())
    }
}

#[inline(always)]
fn square(meters: f64) -> f64 {
    meters * 1024.0 + 0.5
}

/// A seed for noise that is the same for this name in every release.
pub fn seed_from_name(name: &str) -> u64 {
    Hash::of_name(name).0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hashes_never_change() {
        assert_eq!(Hash::of(7).and_signed(-1).and(2).0, 0x5609_A734_725E_1B05);
        assert_eq!(Hash::of_name("forest").0, 0xE338_C4DB_E08C_F8AB);
    }

    #[test]
    fn a_fraction_is_the_top_53_bits() {
        for bits in (0..999).map(|word| Hash::of(word).0).chain([0, u64::MAX]) {
            assert_eq!(Hash(bits).fraction(), (bits >> 11) as f64 / 2f64.powi(53));
        }
    }
}
