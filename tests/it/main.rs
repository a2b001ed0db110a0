//! Runs the real `spinney` in scratch folders.

mod build;
mod convert;
mod gltf;
mod scatter;
mod scratch;
