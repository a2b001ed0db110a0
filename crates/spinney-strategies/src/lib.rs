//! Proptest generators for spinney's data, for its own tests and for those of its users.
//!
//! ```
//! use proptest::prelude::*;
//!
//! proptest!(spinney_strategies::seeded(16), |(scene in spinney_strategies::scene())| {
//!     prop_assert_eq!(scene.nodes().count(), scene.node_count());
//! });
//! ```
//!
//! # Invariants
//!
//! - Every value is valid, and small enough for a test to run many.
//! - No product crate depends on this one, except for its tests.

mod fbx;
mod scene;
mod world;

use proptest::test_runner::{Config, RngSeed};

pub use fbx::{fbx_format, fbx_records};
pub use scene::{mesh, property_map, property_value, scene, transform};
pub use world::{area, camera_walk, gradient, open_world, shape, world};

/// A configuration that runs the same `cases` cases every time.
///
/// Set `PROPTEST_RNG_SEED` to try others.
pub fn seeded(cases: u32) -> Config {
    let config = Config::with_cases(cases);
    match config.rng_seed {
        RngSeed::Random => Config { rng_seed: RngSeed::Fixed(0x5917_7E75), ..config },
        RngSeed::Fixed(_) => config,
    }
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
