//! Runs the real `spinney` in scratch folders.

mod build;
mod scratch;
