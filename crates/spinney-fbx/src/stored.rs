//! The arrays of binary files, which may be compressed.

use std::any::TypeId;
use std::cell::RefCell;

use bytemuck::Pod;
use zlib_rs::{Inflate, InflateFlush, Status};

use crate::binary::StoredArray;
use crate::{Element, Encoding, ErrorKind};

/// Deflate cannot expand further, so a larger claim is refused before anything is allocated.
const MOST_EXPANSION: usize = 1032;

/// How much is inflated at a time: it stays in the processor's cache until it is converted.
const RUN_BYTES: usize = 256 << 10;

pub(crate) fn decode<T: Element>(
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
    let declared = checked_len::<Stored>(array)?;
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

fn checked_len<Stored>(array: &StoredArray<'_>) -> Result<usize, ErrorKind> {
    let declared = array.declared_len;
    let most_bytes = match array.compression {
        0 => array.data.len(),
        1 => array.data.len().saturating_mul(MOST_EXPANSION),
        encoding => return Err(ErrorKind::ArrayEncoding { encoding }),
    };
    if declared > most_bytes / size_of::<Stored>() {
        return Err(ErrorKind::ArrayLength { declared });
    }
    Ok(declared)
}

/// Whether the array is long, compressed, and inflates to `T` with no conversion.
pub(crate) fn is_worth_streaming<T: Element>(array: &StoredArray<'_>, encoding: Encoding) -> bool {
    let is_of_type = match array.type_code {
        b'd' => TypeId::of::<T>() == TypeId::of::<f64>(),
        b'i' => TypeId::of::<T>() == TypeId::of::<i32>(),
        _ => false,
    };
    is_of_type
        && encoding == Encoding::Binary
        && cfg!(target_endian = "little")
        && array.compression == 1
        && array.declared_len > 2 * RUN_BYTES / size_of::<T>()
}

pub(crate) fn stream<T: Element, const WIDTH: usize, U>(
    array: &StoredArray<'_>,
    mut convert: impl FnMut([T; WIDTH]) -> U,
) -> Result<Vec<U>, ErrorKind> {
    let declared = checked_len::<T>(array)?;
    let mut converted = Vec::with_capacity(declared / WIDTH);
    let mut buffer: Vec<T> =
        bytemuck::zeroed_vec((RUN_BYTES / size_of::<T>()).next_multiple_of(WIDTH));
    // Not the thread's own decoder, as `convert` may read another array.
    let mut decoder = Inflate::new(true, 15);
    let mut left = declared;
    while left > 0 {
        let len = left.min(buffer.len());
        left -= len;
        let run = &mut buffer[..len];
        let input = &array.data[decoder.total_in() as usize..];
        let status =
            decoder.decompress(input, bytemuck::cast_slice_mut(run), InflateFlush::NoFlush);
        let is_full = decoder.total_out() == ((declared - left) * size_of::<T>()) as u64;
        match status {
            Ok(Status::StreamEnd) if !is_full || left > 0 => {
                return Err(ErrorKind::ArrayLength { declared });
            }
            Ok(Status::StreamEnd) => {}
            Ok(_) if is_full && left > 0 => {}
            _ => return Err(ErrorKind::Inflate),
        }
        converted.extend(run.as_chunks().0.iter().map(|&tuple| convert(tuple)));
    }
    Ok(converted)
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
