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
//! - All work that a file can multiply is first claimed against its [limits](spinney_scene::Limits).
//! - The result does not depend on the number of threads.

mod animation;
mod channels;
mod content;
mod cost;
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

use spinney_fbx::{Document, ErrorKind, Graph};
use spinney_scene::{Budget, Limit};

use crate::cost::Meter;
pub use crate::error::Error;
pub use spinney_scene::{ImportOptions as Options, Imported};

/// Reads an FBX file of either encoding.
pub fn import(bytes: &[u8]) -> Result<Imported, Error> {
    import_with(bytes, &Options::default())
}

/// [`import`], with options.
pub fn import_with(bytes: &[u8], options: &Options) -> Result<Imported, Error> {
    let bytes = spinney_fbx::without_utf16(bytes);
    let budget = Budget::new(&options.limits, bytes.len());
    let document = parse(&bytes, options, &budget)?;
    let graph = Graph::new(&document);
    let meter = Meter::new(budget, bytes.len());
    let mut output = Imported::default();
    source::check_whole(&document, &graph, &mut output.warnings)?;
    output.scene.source = source::read(&document);

    meter.claim_links(&document, &graph)?;
    let models = models::read(&document, &graph, &meter)?;
    let space = space::Space::new(&document, &models, &mut output.warnings);
    let meshes = meshes::import(&document, &graph, &models, &space, options, &meter, &mut output)?;
    let takes = animation::read(&document, &graph, &meter)?;
    // A file without takes needs no index.
    let animated = if takes.is_empty() { &[] } else { &models[..] };
    let targets = animation::Targets::new(animated, &meshes.blend_channels);
    let uneven_scales = animation::uneven_scales(&takes, &models, &targets, &meter)?;
    let placed = nodes::add(&models, meshes.instances, &uneven_scales, &space, &mut output);
    skins::attach(&meshes.rigs, &placed, &space, &meter, &mut output.scene)?;
    meter.check_nodes(output.scene.node_count())?;

    let stage = animation::Stage {
        graph: &graph,
        space: &space,
        models: &models,
        placed: &placed,
        blend_channels: &meshes.blend_channels,
        targets: &targets,
        meter: &meter,
    };
    for take in &takes {
        output.scene.animations.extend(animation::bake(take, &stage, &mut output.warnings)?);
    }
    unsupported::report(&graph, &mut output.warnings);
    Ok(output)
}

fn parse<'a>(bytes: &'a [u8], options: &Options, budget: &Budget) -> Result<Document<'a>, Error> {
    let mut parsing = spinney_fbx::Options::default();
    parsing.nesting = options.limits.nesting.try_into().unwrap_or(usize::MAX);
    spinney_fbx::parse_with(bytes, &parsing).map_err(|error| {
        if let ErrorKind::TooDeep { limit } = error.kind
            && let Err(excess) = budget.check(Limit::Nesting, limit + 1)
        {
            return Error::Limit { place: Some(error.location.to_string()), excess };
        }
        error.into()
    })
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
