//! The scene builders that every build has.

mod products;
mod rules;

pub(crate) use self::products::DefaultProducts;
pub(crate) use self::rules::{AssetInfo, DefaultRules};

pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");

pub(crate) const MODEL_ENDING: &str = "glb";
pub(crate) const PHYSICS_ENDING: &str = "physics.glb";
pub(crate) const MANIFEST_ENDING: &str = "manifest.json";
pub(crate) const PREFAB_ENDING: &str = "prefab.json";
