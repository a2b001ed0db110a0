//! Takes, baked into clips.

mod bake;
mod clock;
mod curve;
mod keys;
mod layers;
mod old_keys;
mod reduce;
mod takes;
mod tangents;
mod targets;
mod timeline;

pub(crate) use bake::{Stage, bake, uneven_scales};
pub(crate) use takes::read;
pub(crate) use targets::Targets;
