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
//! - Knows nothing of terminals: all that it has to say is in the [`Report`].
//! - Every file that shapes a product is found through one recorder, so none goes untracked.
//! - Equal inputs give equal products, in any folder and on any number of threads.
//! - A source that fails keeps its last products and stops no other source.
//! - The built-in rules answer the same events as any other scene builder, and answer first.

mod allowance;
mod arrivals;
mod build;
mod builder;
mod builtin;
mod cache;
mod compile;
mod depfile;
mod error;
pub mod explain;
mod farm;
mod finest;
mod graph;
mod inputs;
mod levels;
mod materials;
mod model;
mod namesakes;
mod opened;
mod paths;
mod physics;
mod placement;
pub mod prefab;
mod progress;
mod project;
mod rebuilt;
mod report;
#[cfg(feature = "schema")]
mod schema;
mod script;
mod settings;
mod single;
mod stage;
mod textures;
mod vertices;

pub use build::Build;
pub use builder::{BuilderError, Context, SceneBuilder};
pub use cache::{CacheMode, prune_cache};
pub use error::{Error, ErrorKind};
pub use farm::{Farm, Filled};
pub use finest::{FinestLevel, finest_level, finest_level_with};
pub use graph::SourceDependencies;
pub use progress::Progress;
pub use project::Project;
pub use report::{
    Dependency, DependencyKind, MaterialReport, Report, SkipReason, Skipped, SourceReport, Status,
};
#[cfg(feature = "schema")]
pub use schema::schemas;
pub use script::Script;
pub use single::Compiled;
pub use spinney_deps::{Product, Pruned, STATE_FOLDER};
pub use spinney_scene::Limits;
pub use spinney_udp::{Conventions, Diagnostic, Manifest, Severity};
pub use textures::linked_files;
