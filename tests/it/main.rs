//! Runs the real `spinney` in scratch folders.

mod scratch;
