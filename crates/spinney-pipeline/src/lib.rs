//! Builds source models into models, colliders and prefabs, redoing only what changed.
//!
//! Start at [`Build`]. A [`SceneBuilder`] adds a game's own steps to it.
//!
//! ```
//! use spinney_pipeline::{Build, Project, Status};
//!
//! let folder = tempfile::tempdir()?;
//! std::fs::write(folder.path().join("notes.fbx"), "not a model")?;
//! let project = Project::new(folder.path(), folder.path().join("out"));
//!
//! let report = Build::new(&project).run()?;
//! assert_eq!(report.sources[0].status, Status::Failed);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Invariants
//!
//! - `project` knows nothing of `compile`, nor `compile` of `build`.
//! - Knows nothing of terminals: all that it has to say is in the [`Report`].
//! - Every file that shapes a product is found through one recorder, so none goes untracked.
//! - Equal inputs give equal products, in any folder and on any number of threads.
//! - A source that fails keeps its last products and stops no other source.
//! - The built-in rules answer the same events as any other scene builder, and answer first.

mod build;
mod compile;
mod error;
mod lod0;
mod project;
#[cfg(feature = "schema")]
mod schema;
mod world_host;

pub use build::Build;
pub use build::cache::prune_cache;
pub use build::explain;
pub use build::farm::{Farm, Filled};
pub use build::graph::SourceDependencies;
pub use build::progress::Progress;
pub use build::report::{Report, SkipReason, Skipped, SourceReport, Status};
pub use build::single::Compiled;
pub use compile::builder::{BuilderError, Context, SceneBuilder};
pub use compile::findings::{
    Dependency, DependencyKind, MaterialReport, RepairReport, TextureReport,
};
pub use compile::links::linked_files;
pub use compile::script::Script;
pub use error::{Error, ErrorKind};
pub use lod0::{Lod0, load_lod0};
pub use project::{CacheMode, Project};
#[cfg(feature = "schema")]
pub use schema::schemas;
pub use spinney_deps::{Product, Pruned, STATE_FOLDER};
pub use spinney_prefab as prefab;
pub use spinney_scene::Limits;
pub use spinney_udp::{Conventions, Diagnostic, Manifest, Severity};
pub use world_host::WorldHost;
