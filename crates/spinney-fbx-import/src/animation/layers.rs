//! The layers of a take, and a property's value through all of them.

use glam::{DQuat, DVec3};
use rustc_hash::FxHashMap;

use super::curve::Curve;
use crate::pose::RotationOrder;

/// An object's place in the graph, and the name of one of its properties.
pub(crate) type Target<'a> = (usize, &'a [u8]);

/// What one layer says about one property. A single number is the first component.
#[derive(Debug, Clone, Default)]
pub(super) struct Driver {
    pub(super) curves: [Option<Curve>; 3],
    /// For the components that have no curve.
    pub(super) defaults: [Option<f64>; 3],
}

impl Driver {
    fn value(&self, tick: i64, otherwise: DVec3) -> DVec3 {
        DVec3::from_array([0, 1, 2].map(|axis| match &self.curves[axis] {
            Some(curve) => curve.value(tick),
            None => self.defaults[axis].unwrap_or(otherwise[axis]),
        }))
    }
}

#[derive(Debug, Default)]
pub(super) struct Layer<'a> {
    pub(super) drivers: FxHashMap<Target<'a>, Driver>,
    /// The base layer has none: it just sets values.
    pub(super) blending: Option<Blending>,
}

#[derive(Debug)]
pub(super) struct Blending {
    pub(super) mode: BlendMode,
    pub(super) weight_percent: Driver,
    pub(super) turns_by_quaternion: bool,
    pub(super) scales_by_product: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum BlendMode {
    Add,
    Override,
    /// Overrides, letting the layers below show as its weight falls.
    PassThrough,
}

/// How a property's values combine.
#[derive(Debug, Clone, Copy)]
pub(super) enum Quantity {
    Plain,
    Rotation(RotationOrder),
    Scale,
}

/// One property in one take.
pub(super) struct Animated<'t> {
    rest: DVec3,
    quantity: Quantity,
    layers: Vec<(Option<&'t Blending>, &'t Driver)>,
}

impl<'t> Animated<'t> {
    pub(super) fn new(
        layers: &'t [Layer<'t>],
        target: Target<'t>,
        rest: DVec3,
        quantity: Quantity,
    ) -> Self {
        let driven = layers
            .iter()
            .filter_map(|layer| Some((layer.blending.as_ref(), layer.drivers.get(&target)?)));
        Self { rest, quantity, layers: driven.collect() }
    }

    /// The curves that the value depends on, those of the layers' weights included.
    pub(super) fn curves(&self) -> impl Iterator<Item = &'t Curve> {
        let drivers = (self.layers.iter()).flat_map(|&(blending, driver)| {
            blending.map(|blending| &blending.weight_percent).into_iter().chain([driver])
        });
        drivers.flat_map(|driver| driver.curves.iter().flatten())
    }

    /// About how many curves are evaluated for one value.
    pub(super) fn effort(&self) -> usize {
        self.curves().count() + self.layers.len()
    }

    pub(super) fn has_keys(&self) -> bool {
        self.curves().next().is_some()
    }

    /// Whether the value is ever other than at rest. Keys have only single precision.
    pub(super) fn leaves_rest(&self) -> bool {
        let slack = 1e-6 * self.rest.abs().max_element().max(1.0);
        self.curves().any(|curve| !curve.is_constant())
            || !self.value(0).abs_diff_eq(self.rest, slack)
    }

    pub(super) fn value(&self, tick: i64) -> DVec3 {
        self.layers.iter().fold(self.rest, |below, (blending, driver)| {
            let value = driver.value(tick, self.rest);
            blending.map_or(value, |blending| blending.apply(self.quantity, below, value, tick))
        })
    }
}

impl Blending {
    fn apply(&self, quantity: Quantity, below: DVec3, value: DVec3, tick: i64) -> DVec3 {
        let weight =
            (self.weight_percent.value(tick, DVec3::splat(100.0)).x / 100.0).clamp(0.0, 1.0);
        let kept = match self.mode {
            BlendMode::Override => return value,
            BlendMode::Add => 1.0,
            BlendMode::PassThrough => 1.0 - weight,
        };
        match quantity {
            Quantity::Rotation(order) if self.turns_by_quaternion => {
                let (below, turn) = (order.to_quat(below), order.to_quat(value));
                order.to_degrees(match self.mode {
                    BlendMode::Add => below * DQuat::IDENTITY.slerp(turn, weight),
                    _ => below.slerp(turn, weight),
                })
            }
            Quantity::Scale if self.scales_by_product => {
                let power = |scale: DVec3, exponent: f64| {
                    if exponent == 0.0 {
                        DVec3::ONE
                    } else {
                        scale.abs().powf(exponent).copysign(scale)
                    }
                };
                power(below, kept) * power(value, weight)
            }
            _ => below * kept + value * weight,
        }
    }
}
