#![doc = include_str!("../README.md")]
//!
//! Give [`Batches`] a [`Renderer`] and [`Colliders`] a [`Physics`], and update both each frame.
//!
//! # Invariants
//!
//! - Knows no engine and opens no file.
//! - Once it has caught up, each part of each plant is in one run, at a level no coarser than its own.
//! - A frame costs what has changed, and one look at each sector.

mod batches;
mod colliders;
mod ground;
mod levels;
mod runs;

pub use crate::batches::{Batches, NearPlant, Renderer};
pub use crate::colliders::{Colliders, Physics};
pub use crate::ground::{Ground, GroundMesh, Lattice, Tile, is_water};
pub use crate::levels::{Eye, Level, Part, is_model, prefab_of};
pub use crate::runs::Run;
