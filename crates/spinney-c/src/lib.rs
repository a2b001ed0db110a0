//! The C interface. Its comments become the header's, so they speak to a C programmer.
//!
//! # Invariants
//!
//! - No panic crosses it, and a null pointer is an error: every function runs in [`status::guard`].
//! - Opens no file: all comes through the host's callback.
//! - What it hands out stays in place until its handle is freed.

mod arena;
pub mod files;
pub mod prefab;
pub mod status;
pub mod stream;
pub mod world;

/// The version of this header. Later ones add functions, and change no struct.
pub const SPINNEY_VERSION: u32 = 1;

/// The library's `SPINNEY_VERSION`, which must be at least the header's.
#[unsafe(no_mangle)]
pub extern "C" fn spinney_version() -> u32 {
    SPINNEY_VERSION
}
