use std::borrow::Cow;
use std::fmt;

use crate::{Encoding, ascii, binary};

/// One value of a record. Writers choose types freely, so convert to what you need.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Value<'a> {
    /// An integer of any width, or the code of a letter such as the `T` of `Shading: T`.
    Integer(i64),
    /// A real number.
    Real(f64),
    /// A string.
    Text(Text<'a>),
    /// Raw bytes. ASCII files have base64 text instead; [`Record::bytes`](crate::Record::bytes)
    /// reads both.
    Bytes(&'a [u8]),
    /// An array, which [`Record::array`](crate::Record::array) decodes.
    Array {
        /// The number of elements that the file claims.
        declared_len: usize,
    },
}

impl<'a> Value<'a> {
    /// A number of either kind.
    pub fn as_f64(self) -> Option<f64> {
        match self {
            Self::Integer(integer) => Some(integer as f64),
            Self::Real(real) => Some(real),
            _ => None,
        }
    }

    /// A number of either kind, without any fraction.
    pub fn as_i64(self) -> Option<i64> {
        match self {
            Self::Integer(integer) => Some(integer),
            Self::Real(real) => Some(real as i64),
            _ => None,
        }
    }

    /// A string.
    pub fn as_text(self) -> Option<Text<'a>> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }
}

/// A string of the file. It is usually UTF-8, but need not be.
#[derive(Clone, Copy, Default)]
pub struct Text<'a> {
    raw: &'a [u8],
    escaped: bool,
}

/// All that an ASCII file escapes. `&` itself has no escape.
pub(crate) const ESCAPES: [(&[u8], u8); 3] =
    [(b"&quot;", b'"'), (b"&cr;", b'\r'), (b"&lf;", b'\n')];

impl<'a> Text<'a> {
    pub(crate) fn new(raw: &'a [u8], encoding: Encoding) -> Self {
        Self { raw, escaped: encoding == Encoding::Ascii }
    }

    /// The bytes as the file has them, escapes included.
    pub fn raw(self) -> &'a [u8] {
        self.raw
    }

    /// Whether there are no bytes.
    pub fn is_empty(self) -> bool {
        self.raw.is_empty()
    }

    /// The bytes, with escapes undone.
    pub fn to_bytes(self) -> Cow<'a, [u8]> {
        if !self.escaped || !self.raw.contains(&b'&') {
            return Cow::Borrowed(self.raw);
        }
        let mut bytes = Vec::with_capacity(self.raw.len());
        let mut rest = self.raw;
        while let [first, after @ ..] = rest {
            let escape =
                ESCAPES.iter().find_map(|(code, byte)| Some((*byte, rest.strip_prefix(*code)?)));
            let (byte, after) = escape.unwrap_or((*first, after));
            bytes.push(byte);
            rest = after;
        }
        Cow::Owned(bytes)
    }

    /// The text, with U+FFFD for whatever is not UTF-8.
    pub fn to_str(self) -> Cow<'a, str> {
        match self.to_bytes() {
            Cow::Borrowed(bytes) => String::from_utf8_lossy(bytes),
            Cow::Owned(bytes) => Cow::Owned(String::from_utf8_lossy(&bytes).into_owned()),
        }
    }

    /// The class and the name in an object's label, which is `Class::Name` in ASCII files and
    /// `Name\0\x01Class` in binary ones.
    pub fn split_label(self) -> Option<(Self, Self)> {
        let around = |separator: &[u8; 2]| {
            let at = self.raw.windows(2).position(|pair| pair == separator)?;
            Some((Self { raw: &self.raw[..at], ..self }, Self { raw: &self.raw[at + 2..], ..self }))
        };
        around(b"\0\x01").map(|(name, class)| (class, name)).or_else(|| around(b"::"))
    }
}

impl PartialEq for Text<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.to_bytes() == other.to_bytes()
    }
}

impl PartialEq<&str> for Text<'_> {
    fn eq(&self, other: &&str) -> bool {
        // Undoing escapes only shortens, so most comparisons end at the lengths.
        match self.raw.len().cmp(&other.len()) {
            std::cmp::Ordering::Less => false,
            _ => *self.to_bytes() == *other.as_bytes(),
        }
    }
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_str().fmt(f)
    }
}

impl fmt::Debug for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.to_str(), f)
    }
}

/// The values of a record, decoded as they are reached.
#[derive(Debug, Clone)]
pub struct Values<'a> {
    pub(crate) rest: &'a [u8],
    encoding: Encoding,
}

impl<'a> Values<'a> {
    pub(crate) fn new(rest: &'a [u8], encoding: Encoding) -> Self {
        Self { rest, encoding }
    }
}

impl<'a> Iterator for Values<'a> {
    type Item = Value<'a>;

    fn next(&mut self) -> Option<Value<'a>> {
        let (rest, value) = match self.encoding {
            Encoding::Ascii => ascii::value(self.rest),
            encoding => binary::value(self.rest, encoding).ok(),
        }?;
        self.rest = rest;
        Some(value)
    }
}
