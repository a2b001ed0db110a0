//! Text as people save and type it, treated alike by every one of spinney's formats.
//!
//! ```
//! assert_eq!(spinney_text::decode(b"caf\xE9"), "café");
//! assert_eq!(spinney_text::nearest("heigth", ["height", "slope"]), Some("height"));
//! ```
//!
//! # Invariants
//!
//! - Knows none of the formats, and reads no file.
//! - No answer depends on the machine's locale.

mod encoding;
#[cfg(feature = "glob")]
mod glob;
mod names;
#[cfg(feature = "toml")]
pub mod toml;

pub use encoding::{decode, is_utf16};
#[cfg(feature = "glob")]
pub use glob::Glob;
pub use names::{fold, is_terminal_code, nearest, printable};
