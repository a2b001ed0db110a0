//! Arithmetic on a block of points at once.
//!
//! Each loop is compiled for every instruction set, and the best is chosen at run time. A loop calls
//! the formula that a single point does, and Rust never fuses or reorders floating-point operations,
//! so every instruction set gives the same bits.

use std::ops::{Deref, DerefMut};

use fearless_simd::Level;
use glam::DVec3;

/// One for each bit of a [`Mask`].
pub(crate) const LANES: usize = 64;

/// A value for each point of a block. Those past its end mean nothing.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Lanes<T>([T; LANES]);

/// A bit for each point of a block.
pub(crate) type Mask = u64;

/// Up to [`LANES`] positions, each within [`Block::FARTHEST`] of the origin in X and Z.
#[derive(Clone)]
pub(crate) struct Block {
    pub(crate) simd: Level,
    pub(crate) len: usize,
    pub(crate) x: Lanes<f64>,
    pub(crate) y: Lanes<f64>,
    pub(crate) z: Lanes<f64>,
}

impl<T: Copy> Lanes<T> {
    #[inline(always)]
    pub(crate) fn splat(value: T) -> Self {
        Self([value; LANES])
    }
}

impl<T> Deref for Lanes<T> {
    type Target = [T; LANES];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> DerefMut for Lanes<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl Block {
    /// Room for a camera at its limit, its view and the modifiers' offsets.
    pub(crate) const FARTHEST: f64 = 4e9;

    pub(crate) fn new(simd: Level, len: usize) -> Self {
        Self { simd, len, x: Lanes::splat(0.0), y: Lanes::splat(0.0), z: Lanes::splat(0.0) }
    }

    #[inline(always)]
    pub(crate) fn position(&self, lane: usize) -> DVec3 {
        DVec3::new(self.x[lane], self.y[lane], self.z[lane])
    }

    /// The mask of every point.
    #[inline(always)]
    pub(crate) fn all(&self) -> Mask {
        Mask::MAX.unbounded_shr((LANES - self.len) as u32)
    }

    /// As [`map!`], for a value that branches or that a host gives: it is asked about no padding.
    #[inline]
    pub(crate) fn map_each<T: Copy + Default>(
        &self,
        mut value: impl FnMut(usize) -> T,
    ) -> Lanes<T> {
        let mut all = Lanes::splat(T::default());
        for (lane, slot) in all[..self.len].iter_mut().enumerate() {
            *slot = value(lane);
        }
        all
    }

    /// As [`mask!`], in the manner of [`Block::map_each`].
    #[inline]
    pub(crate) fn mask_each(&self, mut holds: impl FnMut(usize) -> bool) -> Mask {
        (0..self.len).fold(0, |mask, lane| mask | Mask::from(holds(lane)) << lane)
    }
}

/// Runs a statement for every lane. These are macros since a closure would not be compiled for each
/// instruction set unless the compiler chose to inline it.
macro_rules! for_lanes {
    ($block:expr, |$lane:ident| $body:expr) => {
        fearless_simd::dispatch!($block.simd, _ => {
            for $lane in 0..$crate::math::lanes::LANES {
                $body;
            }
        })
    };
}

/// The [`Lanes`] of a value.
macro_rules! map {
    ($block:expr, |$lane:ident| $value:expr) => {
        fearless_simd::dispatch!($block.simd, _ => {
            let mut all = $crate::math::lanes::Lanes::splat(Default::default());
            for $lane in 0..$crate::math::lanes::LANES {
                all[$lane] = $value;
            }
            all
        })
    };
}

/// The [`Mask`] of the points for which a condition holds.
macro_rules! mask {
    ($block:expr, |$lane:ident| $holds:expr) => {
        fearless_simd::dispatch!($block.simd, _ => {
            let mut bits = 0;
            for $lane in 0..$crate::math::lanes::LANES {
                bits |= $crate::math::lanes::BITS[$lane] & u64::from($holds).wrapping_neg();
            }
            bits & $block.all()
        })
    };
}

pub(crate) use {for_lanes, map, mask};

/// Each lane's bit. Not every vector unit can shift its lanes by different amounts.
pub(crate) static BITS: Lanes<Mask> = {
    let (mut bits, mut lane) = ([0; LANES], 0);
    while lane < LANES {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    Lanes(bits)
};

/// The lanes whose bits are set, lowest first.
#[inline]
pub(crate) fn lanes_of(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize % LANES)?;
        mask &= mask - 1;
        Some(lane)
    })
}

#[inline(always)]
pub(crate) fn has(mask: Mask, lane: usize) -> bool {
    mask >> lane & 1 != 0
}
