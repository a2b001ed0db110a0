//! The plugin in the real engine, on what the real `spinney` builds.

mod game;
#[cfg(feature = "render")]
mod pictures;
mod prefabs;
mod project;
mod worlds;
