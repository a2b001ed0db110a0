//! Decodes arrays straight into the type that the caller needs.

use crate::{Encoding, Error, ErrorKind, Record, Value, ascii, binary, number, stored};

/// A type that arrays can be read as: `f64`, `f32`, `i64` or `i32`.
pub trait Element: sealed::Convert {}

mod sealed {
    pub trait Convert: bytemuck::Pod + Send {
        fn from_f64(real: f64) -> Self;
        fn from_i64(integer: i64) -> Self;
        /// The plainly spelled number that `text` starts with, and its length.
        fn prefix(text: &[u8]) -> Option<(Self, usize)>;
    }
}

macro_rules! elements {
    ($($element:ty: $from_i64:expr, $prefix:expr;)*) => {$(
        impl Element for $element {}
        impl sealed::Convert for $element {
            #[inline]
            fn from_f64(real: f64) -> Self {
                real as Self
            }
            #[inline]
            fn from_i64(integer: i64) -> Self {
                $from_i64(integer)
            }
            #[inline]
            fn prefix(text: &[u8]) -> Option<(Self, usize)> {
                $prefix(text)
            }
        }
    )*};
}

elements! {
    f64: |integer| integer as f64, |text| fast_float2::parse_partial(text).ok();
    f32: |integer| integer as f32, |text| fast_float2::parse_partial(text).ok();
    i64: |integer| integer, number::integer_prefix;
    i32: narrow, |text| number::integer_prefix(text).map(|(wide, len)| (narrow(wide), len));
}

/// Flags are written signed or unsigned, so 32 bits keep their pattern. More than that saturates,
/// so that a wild index cannot wrap into range.
#[inline]
fn narrow(integer: i64) -> i32 {
    u32::try_from(integer)
        .map_or(integer.clamp(i32::MIN.into(), i32::MAX.into()) as i32, u32::cast_signed)
}

/// A fault and the part of the input that has it.
pub(crate) type Fault<'a> = (&'a [u8], ErrorKind);

impl Record<'_> {
    /// The record's numbers, converted to `T`.
    ///
    /// They may be an array, compressed or not, or a plain run of values, as before version 7000.
    pub fn array<T: Element>(self) -> Result<Vec<T>, Error> {
        let (values, encoding) = (self.raw_values(), self.document.encoding);
        let decoded = if encoding == Encoding::Ascii {
            ascii::numbers::decode(values)
        } else if let Ok((_, array)) = binary::array(values, encoding) {
            stored::decode(&array, encoding).map_err(|kind| (values, kind))
        } else {
            let not_a_number = |value| {
                (values, ErrorKind::unexpected("a number", format!("{value:?}").as_bytes()))
            };
            self.values().map(|value| convert(value).ok_or_else(|| not_a_number(value))).collect()
        };
        decoded.map_err(|(at, kind)| self.error_at(at, kind))
    }

    /// The numbers of [`array`](Self::array), taken `WIDTH` at a time and converted. Any that are
    /// left over are dropped.
    ///
    /// A long compressed array is converted as it is inflated, and is never whole in memory.
    pub fn tuples<T: Element, const WIDTH: usize, U>(
        self,
        mut convert: impl FnMut([T; WIDTH]) -> U,
    ) -> Result<Vec<U>, Error> {
        let (values, encoding) = (self.raw_values(), self.document.encoding);
        match binary::array(values, encoding) {
            Ok((_, array)) if stored::is_worth_streaming::<T>(&array, encoding) => {
                stored::stream(&array, convert).map_err(|kind| self.error_at(values, kind))
            }
            _ => Ok(self.array()?.as_chunks().0.iter().map(|&tuple| convert(tuple)).collect()),
        }
    }
}

pub(crate) fn convert<T: Element>(value: Value<'_>) -> Option<T> {
    match value {
        Value::Integer(integer) => Some(T::from_i64(integer)),
        Value::Real(real) => Some(T::from_f64(real)),
        _ => None,
    }
}
