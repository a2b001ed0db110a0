//! Mesh algorithms over plain slices: levels of detail, tangents, hulls and fitted shapes.
//!
//! ```
//! use glam::Vec3;
//!
//! let points = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z, Vec3::splat(0.1)];
//! let hull = spinney_mesh::convex_hull(&points, 255)?;
//! assert_eq!(hull.positions.len(), 4);
//! # Ok::<(), spinney_mesh::Error>(())
//! ```
//!
//! # Invariants
//!
//! - Knows nothing of scenes or files.
//! - Checks its input, so that no index or number reaches meshopt or parry that they cannot take.
//! - Degenerate geometry is an expected input.
//! - Equal inputs give equal outputs.

mod borders;
mod cards;
mod crowding;
mod decompose;
mod deviation;
mod error;
mod fit;
mod free_space;
mod hull;
mod islands;
mod reorder;
mod sets;
mod simplify;
mod solid;
mod tangents;
mod trunk;

pub use glam;

pub use borders::border_vertices;
pub use decompose::{Opening, blocked_opening, concave_islands, decompose, piece_hulls};
pub use error::Error;
pub use fit::{Fit, FittedShape, fit_box, fit_capsule, fit_sphere};
pub use hull::convex_hull;
pub use reorder::{Reindexed, compact, reorder, reorder_for_size};
pub use simplify::{Obstacle, Simplified, Surface, simplify};
pub use solid::Solid;
pub use tangents::{TangentPart, Tangents, tangents, tangents_of_parts};
pub use trunk::fit_trunk;
