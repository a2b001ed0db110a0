//! Writes a tree of records in either encoding.

mod ascii;
mod binary;

use crate::Encoding;

/// Arrays are runs of plain values before this version.
const ARRAY_VERSION: u32 = 7000;

/// A record to be written.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct OwnedRecord {
    /// At most 255 bytes.
    pub name: String,
    /// An array must be a record's only value.
    pub values: Vec<OwnedValue>,
    /// The records below.
    pub children: Vec<OwnedRecord>,
}

impl OwnedRecord {
    /// A record without children.
    pub fn new(name: impl Into<String>, values: impl IntoIterator<Item = OwnedValue>) -> Self {
        Self { name: name.into(), values: values.into_iter().collect(), children: Vec::new() }
    }

    /// The same record with more children.
    #[must_use]
    pub fn with_children(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.children.extend(children);
        self
    }
}

/// A value to be written, with the type that a binary file gives it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the variants are named for their types")]
pub enum OwnedValue {
    /// A letter such as the `T` of `Shading: T`, or any other byte.
    Char(u8),
    I16(i16),
    I32(i32),
    I64(i64),
    F32(f32),
    F64(f64),
    Text(String),
    /// An object's label, which the two encodings spell differently.
    Label {
        class: String,
        name: String,
    },
    Bytes(Vec<u8>),
    I32Array(Vec<i32>),
    I64Array(Vec<i64>),
    F32Array(Vec<f32>),
    F64Array(Vec<f64>),
}

impl From<&str> for OwnedValue {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

/// How to store a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Format {
    /// Such as 7400. It decides the width of offsets and the form of arrays.
    pub version: u32,
    /// Text or binary.
    pub encoding: Encoding,
    /// Whether a binary file's arrays are compressed.
    pub compress_arrays: bool,
}

impl Format {
    /// This version and encoding, with compressed arrays.
    pub fn new(version: u32, encoding: Encoding) -> Self {
        Self { version, encoding, compress_arrays: true }
    }
}

/// Why a tree cannot be stored in a format.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say what each variant and field is")]
pub enum WriteError {
    #[error("record {record:?}: its name or its data is too long for this version")]
    TooLong { record: String },
    #[error("record {record:?}: an ASCII file has no way to spell {text:?}")]
    Unspellable { record: String, text: String },
}

/// The bytes of a file that holds exactly these records.
pub fn write(records: &[OwnedRecord], format: Format) -> Result<Vec<u8>, WriteError> {
    match format.encoding {
        Encoding::Ascii => ascii::write(records, format),
        _ => binary::write(records, format),
    }
}
