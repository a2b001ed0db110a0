//! Chooses when to sample a value, so that it is met at every frame and its steps stay steps.

use spinney_scene::Interpolation;

use super::curve::Curve;
use super::reduce::{self, Sampled};
use super::takes::Take;
use crate::Error;
use crate::cost::Meter;

/// Between keys that are further apart, frames are sampled only where the value curves. So a
/// take that spans years costs what its keys cost.
const MOST_FRAMES_UNCHECKED: i64 = 64;

/// Uneven, so that nothing periodic can hide between them.
const PROBES: [f64; 7] = [0.031, 0.173, 0.331, 0.5, 0.641, 0.809, 0.977];

/// How many samples one track may have beyond those that its keys pay for.
const SPARE_SAMPLES: usize = 1 << 17;
const SAMPLES_PER_KEY: usize = 512;

/// Threads share the meter, so samples are paid for this many at a time.
const BATCH: usize = 1024;

/// How many samples of the limit one counts as, if it takes `effort` evaluations of curves.
pub(super) fn weight(effort: usize) -> usize {
    (effort / 4).max(1)
}

/// Samples of a value, ready for a channel.
pub(super) struct Keys<T> {
    pub(super) interpolation: Interpolation,
    pub(super) times_seconds: Vec<f32>,
    pub(super) values: Vec<T>,
    /// Whether the limit on samples was reached.
    pub(super) is_coarse: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Frame,
    Key,
    /// The last instant before a key, and the first after it.
    Before,
    After,
}

/// What a value depends on.
pub(super) struct Inputs<'t> {
    pub(super) take: &'t Take<'t>,
    pub(super) curves: Vec<&'t Curve>,
    /// Those of the curves that are angles.
    pub(super) angles: Vec<&'t Curve>,
    /// About how many curves are evaluated, or numbers made, for one sample.
    pub(super) effort: usize,
}

struct Sampler<'s, T> {
    inputs: &'s Inputs<'s>,
    value: &'s dyn Fn(i64) -> T,
    samples: Vec<(i64, Role, T)>,
    limit: usize,
    meter: &'s Meter,
    /// How many of the samples have been claimed.
    paid: usize,
}

impl Inputs<'_> {
    pub(super) fn sample<T: Sampled>(
        &self,
        meter: &Meter,
        value: &dyn Fn(i64) -> T,
    ) -> Result<Keys<T>, Error> {
        let [start, stop] = self.take.span;
        let moving = || self.curves.iter().filter(|curve| !curve.is_constant());
        let key_count: usize = moving().map(|curve| curve.keys().len()).sum();
        let limit = SPARE_SAMPLES.saturating_add(SAMPLES_PER_KEY.saturating_mul(key_count));
        let mut corners = vec![(start, false), (stop, false)];
        // Keys outside the take are passed over too, and a corner is far cheaper than a sample.
        meter.claim_samples(key_count / 16)?;
        for corner in moving().flat_map(|curve| curve.corners(start, stop)).take(limit) {
            corners.push(corner);
            if corners.len().is_multiple_of(BATCH) {
                meter.claim_samples(BATCH / 2)?;
            }
        }
        let has_all_corners = corners.len() < limit;
        corners.sort_unstable_by_key(|&(tick, jumps)| (tick, !jumps));
        corners.dedup_by_key(|&mut (tick, _)| tick);

        let is_moving = moving().next().is_some();
        let mut sampler =
            Sampler { inputs: self, value, samples: Vec::new(), limit, meter, paid: 0 };
        for (index, &(tick, jumps)) in corners.iter().enumerate() {
            let next = corners.get(index + 1).map(|&(next, _)| next);
            sampler.pay(BATCH)?;
            sampler.add_corner(tick, jumps && index > 0, jumps && next.is_some());
            if let Some(next) = next.filter(|_| is_moving) {
                sampler.add_between(tick + 1, next - 1)?;
            }
        }
        let is_coarse = !has_all_corners || sampler.samples.len() >= limit;
        sampler.pay(0)?;
        Ok(sampler.finish(is_coarse))
    }
}

impl<T: Sampled> Sampler<'_, T> {
    /// Claims the samples taken since the last time, if they are worth `least` or more.
    fn pay(&mut self, least: usize) -> Result<(), Error> {
        let owed = (self.samples.len() - self.paid).saturating_mul(weight(self.inputs.effort));
        if owed < least {
            return Ok(());
        }
        self.paid = self.samples.len();
        self.meter.claim_samples(owed)
    }

    fn add_corner(&mut self, tick: i64, may_jump_in: bool, may_jump_out: bool) {
        let value = (self.value)(tick);
        let beside = |may_jump: bool, tick: i64| {
            may_jump.then(|| (self.value)(tick)).filter(|other| !reduce::is_same(other, &value))
        };
        let (before, after) = (beside(may_jump_in, tick - 1), beside(may_jump_out, tick + 1));
        self.samples.extend(before.map(|before| (tick, Role::Before, before)));
        self.samples.push((tick, Role::Key, value));
        self.samples.extend(after.map(|after| (tick, Role::After, after)));
    }

    /// Adds what is needed of the frames from `from` to `to`, between which no curve has a key.
    fn add_between(&mut self, from: i64, to: i64) -> Result<(), Error> {
        self.pay(BATCH)?;
        let Take { clock, span: [start, _], .. } = *self.inputs.take;
        let tick_of = |frame: i64| start + (frame as f64 * clock.ticks_per_frame).round() as i64;
        // A frame that all but coincides with a key is that key.
        let first = ((from - start) as f64 / clock.ticks_per_frame + 1e-4).ceil() as i64;
        let last = ((to - start) as f64 / clock.ticks_per_frame - 1e-4).floor() as i64;
        if self.samples.len() >= self.limit {
            return Ok(());
        }
        if last - first < MOST_FRAMES_UNCHECKED {
            let mut earlier = from;
            for tick in (first..=last).map(tick_of) {
                self.add_turns(earlier, tick);
                self.samples.push((tick, Role::Frame, (self.value)(tick)));
                earlier = tick;
            }
            self.add_turns(earlier, to);
            return Ok(());
        }
        let ends = [from, to].map(self.value);
        let is_straight = PROBES.iter().all(|&fraction| {
            let probe = (self.value)(from + ((to - from) as f64 * fraction) as i64);
            probe.lies_between(&ends[0], &ends[1], fraction)
        });
        if !is_straight {
            let middle = tick_of(first.midpoint(last));
            self.add_between(from, middle)?;
            self.samples.push((middle, Role::Frame, (self.value)(middle)));
            self.add_between(middle, to)?;
        }
        Ok(())
    }

    /// A player takes the shortest way round, so a fast wheel needs samples between frames.
    fn add_turns(&mut self, from: i64, to: i64) {
        let degrees: f64 = self
            .inputs
            .angles
            .iter()
            .map(|angle| (angle.value(to) - angle.value(from)).abs())
            .sum();
        let parts = ((degrees / 120.0).ceil() as i64).min(16);
        for tick in (1..parts).map(|part| from + (to - from) / parts * part) {
            self.samples.push((tick, Role::Frame, (self.value)(tick)));
        }
    }

    fn finish(self, is_coarse: bool) -> Keys<T> {
        let Take { clock, span: [start, _], .. } = *self.inputs.take;
        let (mut times, mut roles, mut values): (Vec<f32>, Vec<Role>, Vec<T>) = Default::default();
        for (tick, role, value) in self.samples {
            let exact = ((tick - start) as f64 / clock.ticks_per_second) as f32;
            let mut time = if role == Role::Before { exact.next_down().max(0.0) } else { exact };
            // Late in a long take, neighbors share a single-precision time. Frames give way, and
            // keys queue up.
            while role != Role::Frame
                && roles.last() == Some(&Role::Frame)
                && times.last() >= Some(&time)
            {
                (_, _, _) = (times.pop(), roles.pop(), values.pop());
            }
            match times.last() {
                Some(&last) if last >= time && role == Role::Frame => continue,
                Some(&last) if last >= time => time = last.next_up().max(f32::MIN_POSITIVE),
                _ => {}
            }
            times.push(time);
            roles.push(role);
            values.push(value);
        }

        let changes = || {
            (1..values.len()).filter(|&index| !reduce::is_same(&values[index], &values[index - 1]))
        };
        let is_jump =
            |index: usize| roles[index - 1] == Role::Before || roles[index] == Role::After;
        let stepped = reduce::steps(&values);
        // A slow drift has no change from one sample to the next, but still is no step.
        let only_jumps = changes().next().is_some()
            && changes().all(is_jump)
            && stepped.windows(2).all(|pair| {
                is_jump(pair[1]) || reduce::is_same(&values[pair[0]], &values[pair[1]])
            });
        let (interpolation, kept) = if only_jumps {
            (Interpolation::Step, stepped)
        } else {
            (Interpolation::Linear, reduce::lines(&times, &values))
        };
        Keys {
            interpolation,
            times_seconds: kept.iter().map(|&index| times[index]).collect(),
            values: kept.iter().map(|&index| values[index].clone()).collect(),
            is_coarse,
        }
    }
}
