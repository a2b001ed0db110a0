//! Perlin's improved noise (2002) and Worley's cells (1996), in two dimensions.

use std::cell::Cell;

use glam::DVec2;

use crate::math::hash::Hash;
use crate::math::{floor, floor_small, lerp, real_small};

const MEMO_SLOTS: usize = 32;

/// A noise's hash, and the lowest corner of a square of its lattice.
type Square = (u64, i64, i64);
/// Each corner's hash, row by row.
type Corners = [u64; 4];

thread_local! {
    /// The corners of the square that each noise was last asked about, as the next point usually
    /// falls in it too. It saves time and changes no value.
    static MEMO: [Cell<Option<(Square, Corners)>>; MEMO_SLOTS] =
        const { [const { Cell::new(None) }; MEMO_SLOTS] };
}

/// From -1 to 1.
#[inline]
pub(crate) fn noise_at(hash: Hash, x: f64, z: f64) -> f64 {
    let (i, j) = (floor(x), floor(z));
    let corners = MEMO.with(|memo| {
        let (square, slot) = ((hash.0, i, j), &memo[hash.0 as usize % MEMO_SLOTS]);
        match slot.get() {
            Some((known, corners)) if known == square => corners,
            _ => {
                let corners = hash_corners(hash, i, j);
                slot.set(Some((square, corners)));
                corners
            }
        }
    });
    blend(corners, x - i as f64, z - j as f64)
}

/// [`noise_at`] with no branch, for coordinates that [`floor_small`] takes.
#[inline(always)]
pub(crate) fn noise_at_small(hash: Hash, x: f64, z: f64) -> f64 {
    let (i, j) = (floor_small(x), floor_small(z));
    blend(hash_corners(hash, i, j), x - real_small(i), z - real_small(j))
}

#[inline(always)]
fn hash_corners(hash: Hash, i: i64, j: i64) -> Corners {
    let (left, right) = (hash.and_signed(i), hash.and_signed(i.wrapping_add(1)));
    let below = j.wrapping_add(1);
    [
        left.and_signed(j).0,
        right.and_signed(j).0,
        left.and_signed(below).0,
        right.and_signed(below).0,
    ]
}

#[inline(always)]
fn blend([a, b, c, d]: Corners, u: f64, v: f64) -> f64 {
    let near = lerp(rise(a, u, v), rise(b, u - 1.0, v), fade(u));
    let far = lerp(rise(c, u, v - 1.0), rise(d, u - 1.0, v - 1.0), fade(u));
    lerp(near, far, fade(v))
}

/// A corner's low three bits pick its slope: four diagonals, then ±X, then ±Z.
#[inline(always)]
fn rise(corner: u64, u: f64, v: f64) -> f64 {
    let [first, second] = [sign(corner), sign(corner >> 1)];
    let (is_diagonal, is_along_z) = (corner & 4 == 0, corner & 6 == 6);
    let along_x = if is_along_z { 0.0 } else { first };
    let on_axis = if is_along_z { first } else { 0.0 };
    let along_z = if is_diagonal { second } else { on_axis };
    along_x * u + along_z * v
}

/// -1 if the lowest bit is set, else 1.
#[inline(always)]
fn sign(bits: u64) -> f64 {
    f64::from_bits(1f64.to_bits() | bits << 63)
}

#[inline(always)]
fn fade(t: f64) -> f64 {
    t * t * t * (t * (6.0 * t - 15.0) + 10.0)
}

/// The hash of the Voronoi cell that holds the point, and the distance to that cell's center.
/// There is one center in each unit square.
pub(crate) fn cell_at(hash: Hash, point: DVec2) -> (Hash, f64) {
    // With centers this far from their squares' edges, the nearest is among 3 by 3 squares.
    const INSET: f64 = 0.2;
    let (i, j) = (floor(point.x), floor(point.y));
    let within = point - DVec2::new(i as f64, j as f64);
    let (mut nearest, mut least) = (hash, f64::INFINITY);
    for right in -1..=1 {
        let column = hash.and_signed(i.wrapping_add(right));
        for down in -1..=1 {
            let cell = column.and_signed(j.wrapping_add(down));
            let jitter =
                DVec2::new(f64::from(cell.0 as u16), f64::from((cell.0 >> 16) as u16)) / 65536.0;
            let center =
                DVec2::new(right as f64, down as f64) + INSET + (1.0 - 2.0 * INSET) * jitter;
            let distance = center.distance_squared(within);
            if distance < least {
                (nearest, least) = (cell, distance);
            }
        }
    }
    (nearest, least.sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn noise_does_not_depend_on_what_was_asked_before() {
        let questions =
            [(0, 0.3, 0.6), (MEMO_SLOTS as u64, 0.3, 0.6), (0, 1.3, 0.6), (0, 0.3, 1.6)];
        let ask = |(hash, x, z)| noise_at(Hash(hash), x, z);
        for question in questions {
            let on_a_new_thread = std::thread::spawn(move || ask(question)).join().unwrap();
            for earlier in questions {
                ask(earlier);
                assert_eq!(ask(question), on_a_new_thread);
            }
        }
    }
}
