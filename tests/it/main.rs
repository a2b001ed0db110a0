//! Runs the real `spinney` in scratch folders.

mod build;
mod colliders;
mod convert;
mod gltf;
mod levels;
mod scatter;
mod scratch;
