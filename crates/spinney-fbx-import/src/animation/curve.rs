//! One number over time.

use spinney_fbx::Record;

#[derive(Debug, Clone, Copy)]
pub(super) struct Key {
    pub(super) tick: i64,
    pub(super) value: f32,
    /// The way to the next key.
    pub(super) segment: Segment,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Segment {
    Hold,
    /// Jumps to the next key's value at once.
    HoldNext,
    Linear,
    /// A Bézier curve. Each end has a rise, which is its slope times the segment's length, and a
    /// weight, which is how far along the segment its handle reaches.
    Cubic {
        rises: [f32; 2],
        weights: [f32; 2],
    },
}

pub(super) const USUAL_WEIGHT: f32 = 1.0 / 3.0;

#[derive(Debug, Clone)]
pub(super) struct Curve {
    /// At least one, in the order of time.
    keys: Vec<Key>,
    /// Before the first key, and after the last.
    ends: [Extrapolation; 2],
    is_constant: bool,
}

#[derive(Debug, Clone, Copy)]
struct Extrapolation {
    mode: Mode,
    repetitions: i128,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Mode {
    Hold,
    KeepSlope,
    Repeat,
    Mirror,
    /// Repeats, each time from where the last cycle ended.
    Accumulate,
}

impl Extrapolation {
    fn read(record: Option<Record<'_>>) -> Self {
        let field = |name: &str| record?.child(name)?.integer();
        let mode = match field("Type").and_then(|code| u8::try_from(code).ok()) {
            Some(b'K') => Mode::KeepSlope,
            Some(b'R') => Mode::Repeat,
            Some(b'M') => Mode::Mirror,
            Some(b'A') => Mode::Accumulate,
            _ => Mode::Hold,
        };
        match field("Repetition").unwrap_or(-1) {
            0 if mode != Mode::KeepSlope => Self { mode: Mode::Hold, repetitions: 0 },
            count => {
                Self { mode, repetitions: if count < 0 { u64::MAX.into() } else { count.into() } }
            }
        }
    }

    fn cycles(self) -> i128 {
        if matches!(self.mode, Mode::Hold | Mode::KeepSlope) { 0 } else { self.repetitions }
    }
}

impl Curve {
    /// The curve of these keys, with the extrapolation that `holder` states.
    pub(super) fn new(mut keys: Vec<Key>, holder: Record<'_>) -> Option<Self> {
        keys.retain(|key| key.value.is_finite());
        keys.sort_by_key(|key| key.tick);
        let ends = ["Pre-Extrapolation", "Post-Extrapolation"]
            .map(|name| Extrapolation::read(holder.child(name)));
        let is_constant = keys.windows(2).all(|pair| {
            let is_flat =
                !matches!(pair[0].segment, Segment::Cubic { rises, .. } if rises != [0.0; 2]);
            is_flat && pair[0].value == pair[1].value
        });
        (!keys.is_empty()).then_some(Self { keys, ends, is_constant })
    }

    pub(super) fn keys(&self) -> &[Key] {
        &self.keys
    }

    /// The ticks of the first key and of the last.
    pub(super) fn span(&self) -> [i64; 2] {
        [self.keys[0].tick, self.keys[self.keys.len() - 1].tick]
    }

    pub(super) fn is_constant(&self) -> bool {
        self.is_constant
    }

    pub(super) fn value(&self, tick: i64) -> f64 {
        let [first, last] = self.span();
        if (first..=last).contains(&tick) || first == last {
            return self.value_within(tick.clamp(first, last));
        }
        let is_after = tick > last;
        let (near, far, sign) = if is_after { (last, first, 1) } else { (first, last, -1) };
        let Extrapolation { mode, repetitions } = self.ends[usize::from(is_after)];
        // In whole ticks, or a frame on a seam would fall on the wrong side of it.
        let (length, beyond) = (i128::from(last.abs_diff(first)), i128::from(tick.abs_diff(near)));
        let (cycle, into) = match mode {
            Mode::Hold => return self.value_within(near),
            Mode::KeepSlope => {
                return self.value_within(near) + self.end_slope(is_after) * (sign * beyond) as f64;
            }
            _ if beyond / length >= repetitions => (repetitions - 1, length),
            _ => (beyond / length, beyond % length),
        };
        let within = if mode == Mode::Mirror && cycle % 2 == 0 {
            i128::from(near) - sign * into
        } else {
            i128::from(far) + sign * into
        };
        let gain = if mode == Mode::Accumulate {
            self.value_within(near) - self.value_within(far)
        } else {
            0.0
        };
        self.value_within(within as i64) + gain * (cycle + 1) as f64
    }

    /// Every tick from `start` to `stop` where the curve may bend or jump, and whether it may jump.
    pub(super) fn corners(&self, start: i64, stop: i64) -> impl Iterator<Item = (i64, bool)> {
        let [first, last] = self.span().map(i128::from);
        let length = last - first;
        let cycle_of = |tick: i64| match length {
            0 => 0,
            _ => (i128::from(tick) - first)
                .div_euclid(length)
                .clamp(-self.ends[0].cycles(), self.ends[1].cycles()),
        };
        let steps = |key: &Key| matches!(key.segment, Segment::Hold | Segment::HoldNext);
        let repeats = self.ends.iter().any(|end| end.mode == Mode::Repeat);
        let in_cycle = move |cycle: i128| {
            let is_mirrored =
                cycle % 2 != 0 && self.ends[usize::from(cycle > 0)].mode == Mode::Mirror;
            self.keys.iter().enumerate().map(move |(index, key)| {
                let tick = i128::from(key.tick);
                let earlier = index.checked_sub(1).map(|earlier| &self.keys[earlier]);
                let jumps = steps(key)
                    || earlier.is_some_and(|earlier| steps(earlier) || earlier.tick == key.tick)
                    || (repeats && (tick == first || tick == last));
                (cycle * length + if is_mirrored { first + last - tick } else { tick }, jumps)
            })
        };
        (cycle_of(start)..=cycle_of(stop))
            .flat_map(in_cycle)
            .filter(move |&(tick, _)| (i128::from(start)..=i128::from(stop)).contains(&tick))
            .map(|(tick, jumps)| (tick as i64, jumps))
    }

    /// The slope per tick that leaves the last key or reaches the first.
    fn end_slope(&self, is_last: bool) -> f64 {
        let index = if is_last { self.keys.len() - 2 } else { 0 };
        let (from, to) = (self.keys[index], self.keys[index + 1]);
        let rise = match from.segment {
            Segment::Hold | Segment::HoldNext => 0.0,
            Segment::Linear => to.value - from.value,
            Segment::Cubic { rises, .. } => rises[usize::from(is_last)],
        };
        f64::from(rise) / to.tick.abs_diff(from.tick).max(1) as f64
    }

    fn value_within(&self, tick: i64) -> f64 {
        let next = self.keys.partition_point(|key| key.tick <= tick);
        let from = self.keys[next.saturating_sub(1)];
        let Some(to) = self.keys.get(next).filter(|_| from.tick < tick) else {
            return from.value.into();
        };
        let (v0, v1) = (f64::from(from.value), f64::from(to.value));
        let fraction = tick.abs_diff(from.tick) as f64 / to.tick.abs_diff(from.tick) as f64;
        match from.segment {
            Segment::Hold => v0,
            Segment::HoldNext => v1,
            Segment::Linear => v0 + (v1 - v0) * fraction,
            Segment::Cubic { rises, weights } => {
                let ([r0, r1], [w0, w1]) = (rises.map(f64::from), weights.map(f64::from));
                let along = if weights == [USUAL_WEIGHT; 2] {
                    fraction
                } else {
                    solve([0.0, w0, 1.0 - w1, 1.0], fraction)
                };
                bezier([v0, v0 + w0 * r0, v1 - w1 * r1, v1], along)
            }
        }
    }
}

fn bezier([a, b, c, d]: [f64; 4], t: f64) -> f64 {
    let u = 1.0 - t;
    u * u * (u * a + 3.0 * t * b) + t * t * (3.0 * u * c + t * d)
}

/// Where a rising Bézier curve reaches `target`. Bisection, since its slope may be zero.
fn solve(points: [f64; 4], target: f64) -> f64 {
    let (mut middle, mut step) = (0.5, 0.25);
    for _ in 0..40 {
        middle += if bezier(points, middle) < target { step } else { -step };
        step /= 2.0;
    }
    middle
}
