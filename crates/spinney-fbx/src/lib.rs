//! Reads and writes FBX files, ASCII and binary.
//!
//! [`parse`] gives a [`Document`], the tree of records that both encodings hold. A [`Graph`] over
//! it shows the file's objects, their properties and the links between them.
//!
//! ```
//! let text = br#"; FBX 7.4.0 project file
//! Objects: {
//!     Geometry: 1, "Geometry::Line", "Mesh" { Vertices: *6 { a: 0,0,0,0,2.5,0 } }
//! }"#;
//! let document = spinney_fbx::parse(text)?;
//! let graph = spinney_fbx::Graph::new(&document);
//! let line = graph.objects().next().unwrap();
//! assert_eq!(line.name(), "Line");
//! let points: Vec<f32> = line.record().child("Vertices").unwrap().array()?;
//! assert_eq!(points[4], 2.5);
//! # Ok::<(), spinney_fbx::Error>(())
//! ```
//!
//! # Invariants
//!
//! - Knows nothing of files or scenes: it takes bytes, and does not interpret geometry.
//! - Borrows from its input. Parsing finds where records lie; values are decoded when asked for,
//!   and arrays only by [`Record::array`] and [`Record::tuples`], which any number of threads may
//!   call at once.
//! - No input panics, recurses, or allocates more than its size can justify.
//! - Every error has a place in the file and the path of its record.

mod array;
mod ascii;
mod binary;
mod document;
mod error;
mod graph;
mod number;
mod property;
mod stored;
mod text;
mod value;
mod write;

pub use array::Element;
pub use document::{Document, Encoding, Record};
pub use error::{Error, ErrorKind, Location};
pub use graph::{Graph, Link, Object};
pub use property::{Properties, Property};
pub use text::{Text, without_utf16};
pub use value::{Value, Values};
pub use write::{Format, OwnedRecord, OwnedValue, WriteError, write};

/// How to parse a file.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// How deep records may nest: 256 by default. Real files nest fewer than ten deep.
    pub nesting: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { nesting: 256 }
    }
}

/// Finds the records of an FBX file, in either encoding and of any version.
///
/// The result borrows from `bytes`, so text in UTF-16 must pass through [`without_utf16`] first.
pub fn parse(bytes: &[u8]) -> Result<Document<'_>, Error> {
    parse_with(bytes, &Options::default())
}

/// [`parse`], with options.
pub fn parse_with<'a>(bytes: &'a [u8], options: &Options) -> Result<Document<'a>, Error> {
    let parse = if binary::is_binary(bytes) { binary::parse } else { ascii::parse };
    parse(bytes, options.nesting)
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
