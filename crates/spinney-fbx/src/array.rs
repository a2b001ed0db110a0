//! Decodes arrays straight into the type that the caller needs.

use std::any::TypeId;
use std::cell::RefCell;

use bytemuck::Pod;
use zlib_rs::{Inflate, InflateFlush, Status};

use crate::ascii;
use crate::binary::{self, StoredArray};
use crate::{Encoding, Error, ErrorKind, Record, Value, number};

/// Deflate cannot expand further, so a larger claim is refused before anything is allocated.
const MOST_EXPANSION: usize = 1032;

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
            decode_stored(&array, encoding).map_err(|kind| (values, kind))
        } else {
            let not_a_number = |value| {
                (values, ErrorKind::unexpected("a number", format!("{value:?}").as_bytes()))
            };
            self.values().map(|value| convert(value).ok_or_else(|| not_a_number(value))).collect()
        };
        decoded.map_err(|(at, kind)| self.error_at(at, kind))
    }
}

pub(crate) fn convert<T: Element>(value: Value<'_>) -> Option<T> {
    match value {
        Value::Integer(integer) => Some(T::from_i64(integer)),
        Value::Real(real) => Some(T::from_f64(real)),
        _ => None,
    }
}

fn decode_stored<T: Element>(
    array: &StoredArray<'_>,
    encoding: Encoding,
) -> Result<Vec<T>, ErrorKind> {
    match array.type_code {
        b'd' => unpack(array, encoding, T::from_f64),
        b'f' => unpack(array, encoding, |single: f32| T::from_f64(single.into())),
        b'l' => unpack(array, encoding, T::from_i64),
        b'i' => unpack(array, encoding, |integer: i32| T::from_i64(integer.into())),
        _ => unpack(array, encoding, |byte: u8| T::from_i64(byte.into())),
    }
}

fn unpack<Stored: Pod, T: Pod>(
    array: &StoredArray<'_>,
    encoding: Encoding,
    convert: impl Fn(Stored) -> T,
) -> Result<Vec<T>, ErrorKind> {
    let declared = array.declared_len;
    let most_bytes = match array.compression {
        0 => array.data.len(),
        1 => array.data.len().saturating_mul(MOST_EXPANSION),
        encoding => return Err(ErrorKind::ArrayEncoding { encoding }),
    };
    if declared > most_bytes / size_of::<Stored>() {
        return Err(ErrorKind::ArrayLength { declared });
    }
    let mut stored: Vec<Stored> = bytemuck::zeroed_vec(declared);
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut stored);
    if array.compression == 0 {
        bytes.copy_from_slice(&array.data[..bytes.len()]);
    } else if declared > 0 && inflate(array.data, bytes)? != bytes.len() {
        return Err(ErrorKind::ArrayLength { declared });
    }
    if (encoding == Encoding::BinaryBigEndian) != cfg!(target_endian = "big") {
        bytes.chunks_exact_mut(size_of::<Stored>()).for_each(<[u8]>::reverse);
    }
    // Besides saving a pass, this keeps the exact bits that animation curves pack into floats.
    if TypeId::of::<Stored>() == TypeId::of::<T>() {
        return Ok(bytemuck::cast_vec(stored));
    }
    Ok(stored.into_iter().map(convert).collect())
}

/// Returns the number of bytes written.
fn inflate(compressed: &[u8], output: &mut [u8]) -> Result<usize, ErrorKind> {
    thread_local! {
        // Setting a decoder up costs more than inflating a small array.
        static DECODER: RefCell<Inflate> = RefCell::new(Inflate::new(true, 15));
    }
    DECODER.with_borrow_mut(|decoder| {
        decoder.reset(true);
        match decoder.decompress(compressed, output, InflateFlush::Finish) {
            Ok(Status::StreamEnd) => Ok(decoder.total_out() as usize),
            _ => Err(ErrorKind::Inflate),
        }
    })
}
