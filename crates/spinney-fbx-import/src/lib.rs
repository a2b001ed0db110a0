//! Turns an FBX file into a scene graph.
//!
//! ```
//! let text = br#"; FBX 7.4.0 project file
//! Objects: {
//!     Model: 1, "Model::Lamp", "Null" {
//!         Properties70: { P: "Lcl Translation", "Lcl Translation", "", "A",0,250,0 }
//!     }
//! }
//! Connections: { C: "OO",1,0 }"#;
//! let scene = spinney_fbx_import::import(text)?.scene;
//! let lamp = scene.find("Lamp").unwrap();
//! assert_eq!(scene[lamp].transform.translation.y, 2.5);
//! # Ok::<(), spinney_fbx_import::Error>(())
//! ```
//!
//! # Invariants
//!
//! - Knows nothing of rules or glTF, and opens no file: a linked image has paths and no bytes.
//! - Every model becomes one node, with its name and its place in the world.
//! - Axes and units are baked into points and translations, so no node carries a conversion.
//! - A flaw that can be worked around is a warning, and so is whatever is left out.
//! - The result does not depend on the number of threads.

mod animation;
mod channels;
mod content;
mod deform;
mod error;
mod geometry;
mod inherit;
mod material;
mod meshes;
mod models;
mod nodes;
mod parallel;
mod pose;
mod skins;
mod source;
mod space;
mod unsupported;
mod user_properties;

use std::collections::HashMap;

use spinney_fbx::Graph;
use spinney_scene::{MeshId, Scene, Warning};

pub use error::Error;

/// A scene, and what had to be repaired or left out to get it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Imported {
    /// The file's contents.
    pub scene: Scene,
    /// The flaws.
    pub warnings: Vec<Warning>,
    /// The number of triangles in each mesh that [`Options::skip_vertices`] left empty.
    pub skipped_triangles: HashMap<MeshId, usize>,
}

/// How to read a file.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// Leaves meshes without primitives and only counts their triangles, which is several times
    /// as quick. Flaws in their vertices go unseen. A mesh with a skin or shapes is still read.
    pub skip_vertices: bool,
}

/// Reads an FBX file of either encoding.
pub fn import(bytes: &[u8]) -> Result<Imported, Error> {
    import_with(bytes, &Options::default())
}

/// [`import`], with options.
pub fn import_with(bytes: &[u8], options: &Options) -> Result<Imported, Error> {
    let document = spinney_fbx::parse(bytes)?;
    let graph = Graph::new(&document);
    let mut output = Imported {
        scene: Scene::default(),
        warnings: Vec::new(),
        skipped_triangles: HashMap::new(),
    };
    source::check_whole(&document, &graph, &mut output.warnings)?;
    output.scene.source = source::read(&document);

    let models = models::read(&graph)?;
    let space = space::Space::new(&document, &models, &mut output.warnings);
    let meshes = meshes::import(&document, &graph, &models, &space, options, &mut output)?;
    let takes = animation::read(&document, &graph)?;
    let uneven_scales = animation::uneven_scales(&takes, &models);
    let placed = nodes::add(&models, meshes.instances, &uneven_scales, &space, &mut output);
    skins::attach(&meshes.rigs, &placed, &space, &mut output.scene);

    let stage = animation::Stage {
        graph: &graph,
        space: &space,
        models: &models,
        placed: &placed,
        blend_channels: &meshes.blend_channels,
    };
    let clips = takes.iter().filter_map(|take| animation::bake(take, &stage, &mut output.warnings));
    output.scene.animations = clips.collect();
    unsupported::report(&graph, &mut output.warnings);
    Ok(output)
}
