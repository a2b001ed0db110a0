use crate::{Encoding, Text, ascii, binary};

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

/// The values of a record, decoded as they are reached.
#[derive(Debug, Clone)]
pub struct Values<'a> {
    rest: &'a [u8],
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
