//! The scene builders that every build has.

pub(crate) mod products;
pub(crate) mod rules;

pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");
