//! Runs the real `spinney` in scratch folders.

mod build;
mod convert;
mod scatter;
mod scratch;
