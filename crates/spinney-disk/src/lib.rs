//! What differs between the file systems of Unix and Windows, behind one interface.
//!
//! ```
//! use spinney_disk::{Resolve, Stamp};
//!
//! let here = std::path::Path::new(".").resolve()?;
//! assert_eq!(Stamp::of(&here)?.id, Stamp::of(".".as_ref())?.id);
//! assert!(spinney_disk::windows_objection("props/aux.fbx").is_some());
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! # Invariants
//!
//! - Only reads, and never a file's content.
//! - A path keeps the prefix `\\?\` only if it would name another file without.

mod names;
mod paths;
mod stamp;

pub use names::windows_objection;
pub use paths::{Resolve, plain};
pub use stamp::Stamp;
