#![doc = include_str!("../README.md")]
//!
//! # Invariants
//!
//! - Depends on serde alone, and opens no file.
//! - A prefab that [`Prefab::parse`] gives has every parent before its children.
//! - What a later release adds to this version of the format is skipped, never refused.

mod format;
mod product;
mod read;

pub use format::{Bounds, Collider, Component, Custom, Entity, Lod, Mesh, Prefab, Shape, Socket};
pub use product::ProductKind;
pub use read::Error;
