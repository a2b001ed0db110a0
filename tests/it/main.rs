//! Runs the real `spinney` in scratch folders.

mod build;
mod colliders;
mod convert;
mod gltf;
mod scatter;
mod scratch;
