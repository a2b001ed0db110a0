//! Remembers what each job of a build read and wrote, and says which jobs are stale and why.
//!
//! Start at [`Store`]. A job is any named piece of work, and an input is anything that can be
//! fingerprinted: a file, a setting, or a file that was looked for and not found.
//! `examples/shout.rs` is a whole build in thirty lines. A [`Cache`] shares finished jobs between
//! machines.
//!
//! ```
//! use spinney_deps::{Fingerprint, Input, Product, Status, Store};
//!
//! let out = tempfile::tempdir()?;
//! let store = Store::open(out.path())?;
//! let read = Input::new("file", "hello.txt", Some(Fingerprint::of(b"hello")));
//! store.commit("shout", vec![read], &[Product::new("hello.loud", b"HELLO".to_vec())], &())?;
//!
//! let status = store.status::<()>("shout", &|_| Some(Fingerprint::of(b"hello")));
//! assert!(matches!(status, Status::Fresh(_)));
//! let Status::Stale(reason) = store.status::<()>("shout", &|_| None) else { panic!() };
//! assert_eq!(reason.to_string(), "hello.txt disappeared");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Invariants
//!
//! - Knows nothing of scenes, or of where inputs live: the caller observes them.
//! - Content decides. Metadata only saves hashing a file again, and only where that is safe.
//! - Products are verified as well as inputs.
//! - A product appears whole, by rename, and a job is recorded as done only after its products.
//! - A file is in the flushed journal before it is written, and no other file is ever deleted.
//! - What a power cut may have lost is not trusted after the machine starts again.
//! - State holds no absolute path. Losing it costs a rebuild, never a wrong product.

mod cache;
mod draft;
mod error;
mod files;
mod fingerprint;
mod hashes;
mod index;
mod journal;
mod lock;
mod record;
mod retry;
mod sealed;
mod state;
mod status;
mod store;

pub use cache::{Cache, Entry, Pruned, Storage, Stored};
pub use draft::Draft;
pub use error::{Error, ErrorKind};
pub use files::{write_file, write_products};
pub use fingerprint::Fingerprint;
pub use hashes::FileHashes;
pub use record::{Input, Product, STATE_FOLDER};
pub use status::{Finished, Reason, Status};
pub use store::Store;
