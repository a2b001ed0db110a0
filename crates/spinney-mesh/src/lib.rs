//! Mesh algorithms over plain slices.
//!
//! # Invariants
//!
//! - Knows nothing of scenes or files.
//! - Checks its input, so that no index or number reaches meshopt or parry that they cannot take.
//! - Degenerate geometry is an expected input.
//! - Equal inputs give equal outputs.

mod error;

pub use error::Error;
