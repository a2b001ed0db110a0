//! Runs the real `spinney` in scratch folders.

mod build;
mod colliders;
mod convert;
mod deps;
mod explain;
mod gltf;
mod levels;
mod materials;
mod rules;
mod scatter;
mod scratch;
mod watch;
