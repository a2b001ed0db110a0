use crate::error::{Error, between, non_negative};
use crate::math::Range;
use crate::world::{Descriptor, Gradient, Overrides, Tag};

/// Varies where and how an instance stands. Each value is picked from its range at random, or by
/// the gradient given to [`Modifier::driven_by`].
#[derive(Clone, Debug)]
pub struct Modifier {
    pub(crate) effect: Effect,
    pub(crate) gradients: [Option<Gradient>; 3],
    /// `None` leaves it to the spawner.
    pub(crate) allows_overrides: Option<bool>,
}

#[derive(Clone, Debug)]
pub(crate) enum Effect {
    Position([Range; 3], Snap),
    Rotation([Range; 3]),
    Scale(Range),
    Alignment(Range),
}

impl Effect {
    pub(crate) fn ranges(&self) -> &[Range] {
        match self {
            Self::Position(ranges, _) | Self::Rotation(ranges) => ranges,
            Self::Scale(range) | Self::Alignment(range) => std::slice::from_ref(range),
        }
    }
}

/// Whether an instance that moves sideways is put back on the ground.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Snap {
    /// It keeps its height.
    Off,
    /// It takes the nearest surface that has one of these tags or one of its own; any surface,
    /// if there are no tags at all.
    ToSurface(Vec<Tag>),
}

impl Modifier {
    /// Moves the instance in X and Z, snaps it, then moves it in Y.
    pub fn position(offsets: [Range; 3], snap: Snap) -> Self {
        Self::new(Effect::Position(offsets, snap))
    }

    /// Sets the rotation, as in [`rotation_from_degrees`](crate::rotation_from_degrees).
    pub fn rotation(degrees: [Range; 3]) -> Self {
        Self::new(Effect::Rotation(degrees))
    }

    /// Multiplies the scale, which never falls below 0.01. Fails for negative factors.
    pub fn scale(factors: Range) -> Result<Self, Error> {
        Self::check_scale("range", factors)?;
        Ok(Self::new(Effect::Scale(factors)))
    }

    /// Leans the instance from upright (0) toward the ground's normal (1).
    pub fn slope_alignment(amounts: Range) -> Result<Self, Error> {
        Self::check_alignment("range", amounts)?;
        Ok(Self::new(Effect::Alignment(amounts)))
    }

    /// Picks every value with this gradient.
    pub fn driven_by(self, gradient: Gradient) -> Self {
        self.driven_per_axis(std::array::from_fn(|_| Some(gradient.clone())))
    }

    /// Picks X, Y and Z each with its own gradient, or at random. A modifier that has one value
    /// uses the first.
    pub fn driven_per_axis(self, gradients: [Option<Gradient>; 3]) -> Self {
        Self { gradients, ..self }
    }

    /// Lets a descriptor's [`Overrides`](crate::Overrides) replace the modifier's ranges, whatever
    /// the spawner's default.
    pub fn allowing_overrides(self) -> Self {
        Self { allows_overrides: Some(true), ..self }
    }

    /// Keeps its own ranges for every descriptor.
    pub fn ignoring_overrides(self) -> Self {
        Self { allows_overrides: Some(false), ..self }
    }

    /// One of each kind that changes nothing, for descriptors' own values to replace.
    pub(crate) fn neutral() -> [Self; 4] {
        let [zero, one] = [0.0, 1.0].map(|value| Range { low: value, high: value });
        let effects = [
            Effect::Position([zero; 3], Snap::ToSurface(Vec::new())),
            Effect::Rotation([zero; 3]),
            Effect::Scale(one),
            Effect::Alignment(zero),
        ];
        effects.map(Self::new)
    }

    pub(crate) fn has_counterpart_in(&self, own: &Overrides) -> bool {
        match self.effect {
            Effect::Position(..) => own.position.is_some(),
            Effect::Rotation(_) => own.rotation.is_some(),
            Effect::Scale(_) => own.scale.is_some(),
            Effect::Alignment(_) => own.slope_alignment.is_some(),
        }
    }

    pub(crate) fn check_scale(key: &'static str, factors: Range) -> Result<(), Error> {
        non_negative(key, factors.low)
    }

    pub(crate) fn check_alignment(key: &'static str, amounts: Range) -> Result<(), Error> {
        between(key, amounts.low, 0.0, 1.0)?;
        between(key, amounts.high, 0.0, 1.0)
    }

    pub(crate) fn moves(&self) -> bool {
        matches!(self.effect, Effect::Position(..))
    }

    /// The farthest that this moves the descriptor's instances in X or Z.
    pub(crate) fn largest_offset(&self, descriptor: &Descriptor) -> f64 {
        let Effect::Position(offsets, _) = self.effect else { return 0.0 };
        let [x, _, z] = self.choose(descriptor.overrides.position, offsets);
        x.magnitude().max(z.magnitude())
    }

    /// The most that this enlarges the descriptor's instances: 1 or more.
    pub(crate) fn largest_scale(&self, descriptor: &Descriptor) -> f64 {
        let Effect::Scale(factors) = self.effect else { return 1.0 };
        self.choose(descriptor.overrides.scale, factors).high.max(1.0)
    }

    pub(crate) fn choose<T>(&self, own: Option<T>, shared: T) -> T {
        own.filter(|_| self.allows_overrides == Some(true)).unwrap_or(shared)
    }

    fn new(effect: Effect) -> Self {
        Self { effect, gradients: [None, None, None], allows_overrides: None }
    }
}
