//! Finds the engine material that a model's material stands for.
//!
//! Start at [`resolve`]. It tries the explicit path, the material's name, its texture names,
//! and those names without `_color` or `_normal`, in that order. [`references`] then lists the
//! files that the answer refers to.
//!
//! ```
//! use spinney_material::{Options, Query, Step, resolve};
//! use spinney_vfs::{RootKind, Vfs};
//!
//! let game = tempfile::tempdir()?;
//! std::fs::write(game.path().join("bark.vmat_c"), "")?;
//! let vfs = Vfs::new().with_root(RootKind::Game, game.path());
//!
//! let query = Query::new("lambert1").with_texture("bark_color.tga");
//! let answer = resolve(&query, &Options::default(), &vfs.recorder()).answer.unwrap();
//! assert_eq!((answer.path.as_str(), answer.step), ("bark.vmat", Step::TextureStem));
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! # Invariants
//!
//! - Knows nothing of FBX or scenes: a query is a name, an optional path and texture names.
//! - Sees files only through the roots it is given.
//! - Reports every path it tried, misses included: creating one of them must cause a rebuild.

mod compiled;
mod formats;
mod query;
mod references;
mod resolution;
mod steps;
mod suggest;

pub use compiled::source_name;
pub use query::{Options, Query};
pub use references::{Reference, ReferenceKind, References, references};
pub use resolution::{Answer, Attempt, Resolution, Step, Warning};
pub use steps::{Resolver, resolve};
pub use suggest::Catalog;

/// The material property that holds an explicit path.
pub const PATH_PROPERTY: &str = "FBX_vmatPath";
