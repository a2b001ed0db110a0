//! The gradients, filters and areas that a host writes itself.
//!
//! All but their main method is read once, on the host's own thread, so that their code runs
//! nowhere else but inside jobs, where a panic is caught.

use std::fmt;
use std::sync::Arc;

use glam::DVec3;

use crate::error::{Error, non_negative};
use crate::math::Aabb;
use crate::world::{Descriptor, Tag};

/// A gradient that a host supplies, such as its own map of moisture. See
/// [`Gradient::new`](crate::Gradient::new).
///
/// Equal questions must get equal answers, until the host calls
/// [`Handle::source_changed`](crate::Handle::source_changed).
pub trait GradientSource: Send + Sync {
    /// The value at a position. It is clamped to 0..1, and NaN counts as 0.
    fn value(&self, position: DVec3) -> f64;

    /// How far from the position, in X or Z, it looks at things that may change. Read once.
    fn reach_meters(&self) -> f64 {
        0.0
    }
}

/// A filter that a host supplies. See [`Filter::new`](crate::Filter::new).
///
/// Equal questions must get equal answers, until the host calls
/// [`Handle::source_changed`](crate::Handle::source_changed).
pub trait FilterSource: Send + Sync {
    /// Whether the point may be claimed.
    fn passes(&self, point: &Point<'_>) -> bool;

    /// How far from the point, in X or Z, it looks at things that may change. Read once.
    fn reach_meters(&self) -> f64 {
        0.0
    }
}

/// An area whose host decides each point. See [`HostArea::new`].
///
/// Equal questions must get equal answers, until the host calls
/// [`Handle::source_changed`](crate::Handle::source_changed).
pub trait AreaSource: Send + Sync {
    /// Decides a free point that is inside the area's shapes and bounds. `descriptors` are those
    /// that the area inherits, then its own.
    fn claim(&self, point: &Point<'_>, descriptors: &[Descriptor]) -> Verdict;

    /// The closed box outside which it is offered no point. Read once: to move the area, register
    /// it again.
    fn bounds(&self) -> Aabb {
        Aabb::EVERYWHERE
    }

    /// How far from the point, in X or Z, it looks at things that may change. Read once.
    fn reach_meters(&self) -> f64 {
        0.0
    }
}

/// What a filter or an area sees of a point.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Point<'a> {
    /// Where it is. A filter at [`Stage::Post`](crate::Stage::Post) gets the final position.
    pub position: DVec3,
    /// The unit normal of the ground there.
    pub normal: DVec3,
    /// The tags of the ground there, with their weights.
    pub tags: &'a [(Tag, f64)],
}

/// What a host's area does with a point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// Leaves it to later areas.
    Leave,
    /// Claims it and plants nothing.
    Block,
    /// Tries the descriptors as a spawner would: selectors, filters, modifiers and spacing apply.
    Spawn,
    /// As `Spawn`, with only the descriptor at this index. If there is none, the point stays free.
    Plant(usize),
}

/// The options of an area that a host's code runs: [`AreaKind::Host`](crate::AreaKind::Host).
#[derive(Clone, Debug)]
pub struct HostArea {
    pub(crate) rule: HostCallback<dyn AreaSource>,
    pub(crate) bounds: Aabb,
}

impl HostArea {
    /// Fails if the reach is negative or not finite, or the bounds are inverted or have a NaN.
    pub fn new(source: impl AreaSource + 'static) -> Result<Self, Error> {
        let bounds = source.bounds();
        bounds.validate()?;
        Ok(Self {
            rule: HostCallback::<dyn AreaSource>::new(source.reach_meters(), Arc::new(source))?,
            bounds,
        })
    }
}

impl<F: Fn(DVec3) -> f64 + Send + Sync> GradientSource for F {
    fn value(&self, position: DVec3) -> f64 {
        self(position)
    }
}

impl<F: Fn(&Point<'_>) -> bool + Send + Sync> FilterSource for F {
    fn passes(&self, point: &Point<'_>) -> bool {
        self(point)
    }
}

impl<F: Fn(&Point<'_>) -> Verdict + Send + Sync> AreaSource for F {
    fn claim(&self, point: &Point<'_>, _: &[Descriptor]) -> Verdict {
        self(point)
    }
}

/// A host's code, with the reach that it declared.
pub(crate) struct HostCallback<S: ?Sized> {
    pub(crate) source: Arc<S>,
    pub(crate) reach: f64,
}

impl<S: ?Sized> HostCallback<S> {
    pub(crate) fn new(reach: f64, source: Arc<S>) -> Result<Self, Error> {
        non_negative("reach_meters", reach)?;
        Ok(Self { source, reach })
    }
}

impl<S: ?Sized> Clone for HostCallback<S> {
    fn clone(&self) -> Self {
        Self { source: Arc::clone(&self.source), reach: self.reach }
    }
}

impl<S: ?Sized> fmt::Debug for HostCallback<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HostCallback").field("reach", &self.reach).finish_non_exhaustive()
    }
}
