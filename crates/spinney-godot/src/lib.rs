//! The node `SpinneyWorld`. The importers are GDScript, in `addon/`, and need none of this.
//!
//! # Invariants
//!
//! - Reads only through Godot's files and resources, so it works from an exported pack.
//! - Touches Godot on the main thread alone.
//! - Has no node for a plant, but for the bodies near a viewer.
//! - A missing or damaged file is one error in the log. What was loaded before stays.

mod bodies;
mod drawing;
mod files;
mod ground;
mod host_ground;
mod node;
mod planting;
mod space;
mod species;

use godot::prelude::*;

struct Spinney;

// SAFETY: Godot calls the entry point that this makes, as its GDExtension interface says.
#[gdextension]
unsafe impl ExtensionLibrary for Spinney {}
