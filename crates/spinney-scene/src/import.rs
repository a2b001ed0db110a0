//! What every importer takes and gives.

use std::collections::HashMap;

use crate::{Limits, MeshId, Scene, Warning};

/// How to load a model.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct ImportOptions {
    /// Allows meshes to be left without primitives, with only their triangles counted. That is
    /// several times as quick for FBX, and flaws in those meshes' vertices go unseen.
    pub skip_vertices: bool,
    /// How much the file may ask for.
    pub limits: Limits,
}

/// A scene, and what had to be repaired or left out to get it.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Imported {
    /// The file's contents.
    pub scene: Scene,
    /// The flaws.
    pub warnings: Vec<Warning>,
    /// The number of triangles in each mesh that [`ImportOptions::skip_vertices`] left empty.
    pub skipped_triangles: HashMap<MeshId, usize>,
}
