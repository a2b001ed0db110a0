//! Runs the real `spinney` in scratch folders.

mod build;
mod scatter;
mod scratch;
