//! Keeps a [`Cache`](spinney_deps::Cache) in an S3 bucket.
//!
//! ```no_run
//! let bucket = spinney_s3::Bucket::from_env("s3://studio-cache/game")?;
//! let cache = spinney_deps::Cache::remote(bucket);
//! println!("{} entries", cache.prune(u64::MAX)?.kept);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Invariants
//!
//! - No error quotes the server or a variable's value, since either may hold a credential.
//! - Every request has a deadline.
//! - Calls block. Any number of threads may make them at once, but no asynchronous task.

mod bucket;
mod faults;
mod settings;

pub use bucket::Bucket;
