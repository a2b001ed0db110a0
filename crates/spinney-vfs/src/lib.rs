//! Finds files by mod-relative path in a game's CONTENT and GAME folders and VPK archives.
//!
//! Start at [`Vfs`]. Look files up through a [`Recorder`] when the answer feeds a build.
//!
//! ```
//! use spinney_vfs::{AssetPath, RootKind, Vfs};
//!
//! let content = tempfile::tempdir()?;
//! std::fs::write(content.path().join("Bark.vmat"), "")?;
//! let vfs = Vfs::new().with_root(RootKind::Content, content.path());
//!
//! let files = vfs.recorder();
//! let found = files.find(RootKind::Content, &AssetPath::new("bark.VMAT")?);
//! assert_eq!(found.unwrap().path.as_str(), "Bark.vmat");
//! assert!(files.find(RootKind::Content, &AssetPath::new("leaf.vmat")?).is_none());
//! assert_eq!(files.into_probes().len(), 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Invariants
//!
//! - Knows nothing of what the files mean, beyond the `gameinfo.gi` that names its roots.
//! - An [`AssetPath`] cannot leave its root, nor a link in CONTENT all the roots.
//! - Letter case and the composition of accents are ignored on every system, and answers are
//!   spelled as on disk.
//! - Each folder is listed once, so a [`Vfs`] gives one answer for life. Make one per build.
//! - A [`Recorder`] keeps every probe, misses included.

mod error;
mod foreign;
mod gameinfo;
pub mod keyvalues;
mod listing;
mod mount;
mod path;
mod recorder;
mod roots;
mod vpk;

pub use error::{Error, ErrorKind};
pub use foreign::mod_relative;
pub use mount::Root;
pub use path::AssetPath;
pub use recorder::{Probe, Recorder};
pub use roots::{File, RootKind, Vfs, Walk};
