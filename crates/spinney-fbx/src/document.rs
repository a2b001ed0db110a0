use std::borrow::Cow;
use std::fmt;
use std::iter::successors;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use crate::{Error, ErrorKind, Location, Text, Value, Values};

/// The tree of records in an FBX file.
pub struct Document<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) version: u32,
    pub(crate) encoding: Encoding,
    /// Depth first, so a record's descendants directly follow it.
    entries: Vec<Entry<'a>>,
}

/// How a file is stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encoding {
    /// As text.
    Ascii,
    /// As binary records, the low byte first.
    Binary,
    /// As binary records, the high byte first.
    BinaryBigEndian,
}

#[derive(Clone, Copy)]
struct Entry<'a> {
    name: &'a [u8],
    /// Known to hold whole values and nothing else.
    values: &'a [u8],
    /// The entry after the last descendant.
    end: usize,
}

impl<'a> Document<'a> {
    /// The format's version, such as 7400.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// How the file is stored.
    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// The records at the top level.
    pub fn records(&self) -> impl Iterator<Item = Record<'_>> + Clone {
        self.siblings(0, self.entries.len())
    }

    /// The first record of this name at the top level.
    pub fn record(&self, name: &str) -> Option<Record<'_>> {
        self.records().find(|record| record.is(name))
    }

    fn siblings(&self, first: usize, end: usize) -> impl Iterator<Item = Record<'_>> + Clone {
        let within = move |index: usize| (index < end).then_some(index);
        successors(within(first), move |&index| within(self.entries[index].end))
            .map(|index| Record { document: self, index })
    }

    /// The place of a slice of the input.
    fn locate(&self, part: &[u8]) -> Location {
        let offset = part.as_ptr().addr().saturating_sub(self.bytes.as_ptr().addr());
        match self.encoding {
            Encoding::Ascii => Location::in_text(self.bytes, offset),
            _ => Location::Byte(offset),
        }
    }

    fn path(&self, indices: impl Iterator<Item = usize>) -> String {
        let step = |index: usize| {
            let record = Record { document: self, index };
            let name = String::from_utf8_lossy(record.name()).escape_debug().to_string();
            // The label of an object tells which of a file's many meshes is meant.
            let label = record.values().take(2).find_map(|value| value.as_text());
            match label.and_then(Text::split_label) {
                Some((_, label)) if !label.is_empty() => format!("{name} {label:?}"),
                _ => name,
            }
        };
        indices.map(step).collect::<Vec<_>>().join("/")
    }
}

impl fmt::Debug for Document<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.records()).finish()
    }
}

/// A name, a list of values and a list of child records.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub(crate) document: &'a Document<'a>,
    index: usize,
}

impl<'a> Record<'a> {
    /// The document that holds the record.
    pub fn document(self) -> &'a Document<'a> {
        self.document
    }

    /// The record's name.
    pub fn name(self) -> &'a [u8] {
        self.document.entries[self.index].name
    }

    /// Whether the record has this name.
    pub fn is(self, name: &str) -> bool {
        self.name() == name.as_bytes()
    }

    /// The values, decoded one by one.
    pub fn values(self) -> Values<'a> {
        Values::new(self.raw_values(), self.document.encoding)
    }

    /// The first value, if it is a number.
    pub fn number(self) -> Option<f64> {
        self.values().next()?.as_f64()
    }

    /// The first value, if it is a number, without any fraction.
    pub fn integer(self) -> Option<i64> {
        self.values().next()?.as_i64()
    }

    /// The first value, if it is a string.
    pub fn text(self) -> Option<Text<'a>> {
        self.values().next()?.as_text()
    }

    /// The values as embedded data: raw bytes or base64, in any number of pieces.
    pub fn bytes(self) -> Result<Cow<'a, [u8]>, Error> {
        const BASE64: GeneralPurpose = GeneralPurpose::new(
            &base64::alphabet::STANDARD,
            GeneralPurposeConfig::new()
                .with_decode_padding_mode(DecodePaddingMode::Indifferent)
                .with_decode_allow_trailing_bits(true),
        );
        let mut joined = Cow::Borrowed(&[][..]);
        for value in self.values() {
            let piece = match value {
                Value::Bytes(piece) => piece,
                Value::Text(text) => text.raw(),
                _ => continue,
            };
            if self.document.encoding == Encoding::Ascii {
                // Each piece has its own padding.
                let decoded = BASE64.decode_vec(piece, joined.to_mut());
                decoded.map_err(|_| self.error_at(piece, ErrorKind::Base64))?;
            } else if joined.is_empty() {
                joined = Cow::Borrowed(piece);
            } else {
                joined.to_mut().extend_from_slice(piece);
            }
        }
        Ok(joined)
    }

    /// The records directly below.
    pub fn children(self) -> impl Iterator<Item = Record<'a>> + Clone {
        self.document.siblings(self.index + 1, self.document.entries[self.index].end)
    }

    /// The records at any depth below, in file order.
    pub fn descendants(self) -> impl ExactSizeIterator<Item = Record<'a>> + Clone {
        let below = self.index + 1..self.document.entries[self.index].end;
        below.map(move |index| Record { index, ..self })
    }

    /// The children of this name.
    pub fn children_named(self, name: &str) -> impl Iterator<Item = Record<'a>> + Clone {
        self.children().filter(move |child| child.is(name))
    }

    /// The first child of this name.
    pub fn child(self, name: &str) -> Option<Record<'a>> {
        self.children_named(name).next()
    }

    /// The values as they lie in the file, to compare records or to judge what decoding costs.
    pub fn raw_values(self) -> &'a [u8] {
        self.document.entries[self.index].values
    }

    /// Where the record's name stands.
    pub fn location(self) -> Location {
        self.document.locate(self.name())
    }

    /// The names of the records from the top level down to this one, joined by `/`.
    pub fn path(self) -> String {
        let entries = &self.document.entries;
        self.document.path((0..=self.index).filter(|&above| entries[above].end > self.index))
    }

    pub(crate) fn error_at(self, part: &[u8], kind: ErrorKind) -> Error {
        Error { location: self.document.locate(part), path: self.path(), kind }
    }
}

impl fmt::Debug for Record<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", String::from_utf8_lossy(self.name()))?;
        f.debug_list().entries(self.values()).entries(self.children()).finish()
    }
}

/// Collects the records that a parser finds.
pub(crate) struct Builder<'a> {
    pub(crate) document: Document<'a>,
    open: Vec<usize>,
    deepest: usize,
}

impl<'a> Builder<'a> {
    pub(crate) fn new(bytes: &'a [u8], version: u32, encoding: Encoding, deepest: usize) -> Self {
        let document = Document { bytes, version, encoding, entries: Vec::new() };
        Self { document, open: Vec::new(), deepest }
    }

    pub(crate) fn depth(&self) -> usize {
        self.open.len()
    }

    pub(crate) fn open(&mut self, name: &'a [u8]) -> Result<(), Error> {
        if self.depth() == self.deepest {
            let mut error = self.error_at(name, ErrorKind::TooDeep { limit: self.deepest });
            error.path = self.document.path(self.open.iter().copied().take(4));
            return Err(error);
        }
        self.open.push(self.document.entries.len());
        self.document.entries.push(Entry { name, values: &name[name.len()..], end: 0 });
        Ok(())
    }

    pub(crate) fn set_values(&mut self, values: &'a [u8]) {
        if let Some(entry) = self.document.entries.last_mut() {
            entry.values = values;
        }
    }

    pub(crate) fn close(&mut self) {
        if let Some(index) = self.open.pop() {
            self.document.entries[index].end = self.document.entries.len();
        }
    }

    #[cold]
    pub(crate) fn error_at(&self, part: &[u8], kind: ErrorKind) -> Error {
        let path = self.document.path(self.open.iter().copied());
        Error { location: self.document.locate(part), path, kind }
    }
}
