//! Batches and ground meshes, without an engine.

mod batches;
mod ground;
