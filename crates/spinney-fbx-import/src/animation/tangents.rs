//! Works out the slopes that a file leaves to its reader.

use super::curve::{Key, Segment, USUAL_WEIGHT};

/// The bits of `KeyAttrFlags`.
pub(super) mod flag {
    pub(crate) const CONSTANT: u32 = 0x2;
    pub(crate) const LINEAR: u32 = 0x4;
    pub(crate) const CUBIC: u32 = 0x8;
    /// On a constant key. On a cubic one the same bit means automatic slopes.
    pub(crate) const NEXT_VALUE: u32 = 0x100;
    pub(crate) const TCB: u32 = 0x200;
    pub(crate) const USER: u32 = 0x400;
    pub(crate) const CLAMP: u32 = 0x1000;
    pub(crate) const TIME_INDEPENDENT: u32 = 0x2000;
    pub(crate) const PROGRESSIVE_CLAMP: u32 = 0x4000;
    pub(crate) const WEIGHTED_RIGHT: u32 = 0x100_0000;
    pub(crate) const WEIGHTED_NEXT_LEFT: u32 = 0x200_0000;
}

/// A key as the file has it. All but its time and value describe the segment that leaves it.
#[derive(Debug, Clone, Copy)]
pub(super) struct StoredKey {
    pub(super) tick: i64,
    pub(super) value: f32,
    pub(super) flags: u32,
    /// The right slope and the next key's left slope, or tension, continuity and bias.
    pub(super) data: [f32; 3],
    /// On the right of this key, and on the left of the next.
    pub(super) weights: [f32; 2],
}

impl StoredKey {
    fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    fn is_cubic(&self) -> bool {
        self.has(flag::CUBIC) && !self.has(flag::CONSTANT)
    }
}

pub(super) fn resolve(stored: &[StoredKey], ticks_per_second: f64) -> Vec<Key> {
    let resolve_one = |(index, key): (usize, &StoredKey)| {
        let segment = match stored.get(index + 1) {
            Some(next) if key.is_cubic() => {
                let seconds = next.tick.abs_diff(key.tick) as f64 / ticks_per_second;
                let slopes = [
                    Around::new(stored, index, ticks_per_second).slope(Side::Right),
                    Around::new(stored, index + 1, ticks_per_second).slope(Side::Left),
                ];
                let rises = slopes.map(|slope| (slope * seconds) as f32);
                Segment::Cubic {
                    rises: rises.map(|rise| if rise.is_finite() { rise } else { 0.0 }),
                    weights: key.weights.map(|weight| {
                        if weight.is_nan() { USUAL_WEIGHT } else { weight.clamp(0.0, 1.0) }
                    }),
                }
            }
            _ if !key.has(flag::CONSTANT) => Segment::Linear,
            _ if key.has(flag::NEXT_VALUE) => Segment::HoldNext,
            _ => Segment::Hold,
        };
        Key { tick: key.tick, value: key.value, segment }
    };
    stored.iter().enumerate().map(resolve_one).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Left,
    Right,
}

/// A key with its neighbors.
struct Around<'a> {
    key: &'a StoredKey,
    earlier: Option<&'a StoredKey>,
    /// Into the key, and out of it.
    chords: [Option<Chord>; 2],
}

#[derive(Clone, Copy)]
struct Chord {
    seconds: f64,
    rise: f64,
}

impl Chord {
    fn slope(self) -> f64 {
        self.rise / self.seconds
    }
}

impl<'a> Around<'a> {
    fn new(keys: &'a [StoredKey], index: usize, ticks_per_second: f64) -> Self {
        let (key, earlier) = (&keys[index], index.checked_sub(1).map(|earlier| &keys[earlier]));
        let chord = |(from, to): (&StoredKey, &StoredKey)| {
            let seconds = to.tick.abs_diff(from.tick) as f64 / ticks_per_second;
            (seconds > 0.0)
                .then(|| Chord { seconds, rise: f64::from(to.value) - f64::from(from.value) })
        };
        let pairs = [earlier.zip(Some(key)), Some(key).zip(keys.get(index + 1))];
        Self { key, earlier, chords: pairs.map(|pair| pair.and_then(chord)) }
    }

    /// Per second.
    fn slope(&self, side: Side) -> f64 {
        let stored = match side {
            Side::Right => self.key.data[0],
            Side::Left => self.earlier.map_or(0.0, |earlier| earlier.data[1]),
        };
        if !self.key.is_cubic() || (self.key.has(flag::USER) && !self.key.has(flag::TCB)) {
            stored.into()
        } else if self.key.has(flag::TCB) {
            self.kochanek_bartels(side)
        } else {
            self.automatic(f64::from(if side == Side::Left { -stored } else { stored }) / 100.0)
        }
    }

    fn kochanek_bartels(&self, side: Side) -> f64 {
        let [tension, continuity, bias] = self.key.data.map(f64::from);
        let continuity = if side == Side::Left { -continuity } else { continuity };
        let [into, out] = self.chords.map(|chord| chord.map_or(0.0, Chord::slope));
        let share = if self.chords.iter().all(Option::is_some) { 0.5 } else { 1.0 };
        share
            * (1.0 - tension)
            * ((1.0 + bias) * (1.0 + continuity) * into + (1.0 - bias) * (1.0 - continuity) * out)
    }

    fn automatic(&self, bias: f64) -> f64 {
        let key = self.key;
        if key.has(flag::CLAMP) && self.chords.iter().flatten().any(|chord| chord.rise == 0.0) {
            return 0.0;
        }
        let [Some(into), Some(out)] = self.chords else {
            let only =
                self.chords[0].or(self.chords[1]).filter(|_| !key.has(flag::PROGRESSIVE_CLAMP));
            return only.map_or(0.0, Chord::slope);
        };
        let seconds = into.seconds + out.seconds;
        let mut slope = (into.rise + out.rise) / seconds;
        if !key.has(flag::TIME_INDEPENDENT) {
            let fraction = into.seconds / seconds;
            slope = (slope + (1.0 - fraction) * into.slope() + fraction * out.slope()) / 2.0;
            let toward = if bias > 0.0 { out.slope() } else { into.slope() };
            let direction = if (toward - slope).abs() > 1e-9 { toward - slope } else { bias };
            slope += (toward - slope) * bias.abs();
            // Beyond 500%, MotionBuilder's bias grows without regard to the keys.
            slope += (40.0 * (bias.abs() - 5.0).max(0.0).powi(2)).copysign(direction);
        }
        if key.has(flag::PROGRESSIVE_CLAMP) {
            let left_weight = self.earlier.map_or(USUAL_WEIGHT, |earlier| earlier.weights[1]);
            // No handle may reach past a neighbor's value, so a peak or a trough is flat.
            let room = |chord: Chord, weight: f32| {
                (chord.slope() * slope.signum() / f64::from(weight)).max(0.0)
            };
            slope = slope
                .abs()
                .min(room(into, left_weight))
                .min(room(out, key.weights[0]))
                .copysign(slope);
        }
        slope
    }
}
