//! The binary encoding.

use nom::bytes::complete::{tag, take};
use nom::combinator::fail;
use nom::multi::length_data;
use nom::number::Endianness;
use nom::number::complete as number;
use nom::{IResult, Parser};

use crate::document::Builder;
use crate::{Document, Encoding, Error, ErrorKind, Location, Text, Value};

pub(crate) const MAGIC: &[u8] = b"Kaydara FBX Binary  \0\x1a";

/// From this version on, a record's three lengths have 64 bits.
pub(crate) const WIDE_VERSION: u32 = 7500;

/// The caller knows what it was reading, so a failure carries nothing.
type Parsed<'a, T> = IResult<&'a [u8], T, ()>;

pub(crate) fn is_binary(bytes: &[u8]) -> bool {
    bytes.starts_with(b"Kaydara")
}

pub(crate) fn parse(bytes: &[u8], deepest: usize) -> Result<Document<'_>, Error> {
    let (mut rest, (encoding, version)) = file_header(bytes).map_err(|_| {
        let is_cut = MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]);
        let kind = if is_cut { ErrorKind::Truncated } else { ErrorKind::NotFbx };
        Error { location: Location::Byte(bytes.len()), path: String::new(), kind }
    })?;
    let mut builder = Builder::new(bytes, version, encoding, deepest);
    let mut ends: Vec<u64> = Vec::new();
    let file_end = &bytes[bytes.len()..];
    loop {
        let offset = (bytes.len() - rest.len()) as u64;
        if let Some(end) = ends.pop_if(|end| *end <= offset) {
            rest = &bytes[end as usize..];
            builder.close();
            continue;
        }
        let header =
            record_header(rest, encoding, version).ok().filter(|(_, header)| header.end != 0);
        let Some((after, header)) = header else {
            let is_null = record_header(rest, encoding, version).is_ok();
            match ends.last() {
                // The length is trusted over whatever follows the last child.
                Some(&end) if end <= bytes.len() as u64 => rest = &bytes[end as usize..],
                // Some writers leave out the last null record. The links come last of what
                // matters, so a file that has them all is taken as whole.
                None if is_null || is_complete(&builder.document, rest) => {
                    return Ok(builder.document);
                }
                _ => return Err(builder.error_at(file_end, ErrorKind::Truncated)),
            }
            continue;
        };
        let values_end = ((bytes.len() - after.len()) as u64).saturating_add(header.values_len);
        let fits = values_end <= header.end && ends.last().is_none_or(|&end| header.end <= end);
        if ends.is_empty()
            && !(fits && header.end <= bytes.len() as u64)
            && is_footer(&builder.document, rest)
        {
            return Ok(builder.document);
        }
        builder.open(header.name)?;
        if !fits {
            return Err(builder.error_at(rest, ErrorKind::RecordLength { end: header.end }));
        }
        // A record that runs past the end of the file is entered all the same, so that the error
        // can name the innermost one.
        let Some((values, children)) = after.split_at_checked(header.values_len as usize) else {
            return Err(builder.error_at(file_end, ErrorKind::Truncated));
        };
        let used = check_values(values, header.value_count, encoding)
            .map_err(|(at, kind)| builder.error_at(at, kind))?;
        builder.set_values(used);
        ends.push(header.end);
        rest = children;
    }
}

fn is_complete(document: &Document<'_>, rest: &[u8]) -> bool {
    document.record("Connections").is_some()
        && (rest.iter().all(|&byte| byte == 0) || is_footer(document, rest))
}

/// A footer has 120 zeros near its start, which no record's header and name leave room for.
fn is_footer(document: &Document<'_>, rest: &[u8]) -> bool {
    document.record("Connections").is_some()
        && rest.get(48..144).is_some_and(|padding| padding.iter().all(|&byte| byte == 0))
}

fn file_header(input: &[u8]) -> Parsed<'_, (Encoding, u32)> {
    let (input, (_, byte_order)) = (tag(MAGIC), number::u8).parse(input)?;
    let encoding = if byte_order == 0 { Encoding::Binary } else { Encoding::BinaryBigEndian };
    number::u32(endianness(encoding)).map(|version| (encoding, version)).parse(input)
}

struct RecordHeader<'a> {
    end: u64,
    value_count: u64,
    values_len: u64,
    name: &'a [u8],
}

fn record_header(input: &[u8], encoding: Encoding, version: u32) -> Parsed<'_, RecordHeader<'_>> {
    let order = endianness(encoding);
    let length = |input| {
        if version >= WIDE_VERSION {
            number::u64(order).parse(input)
        } else {
            number::u32(order).map(u64::from).parse(input)
        }
    };
    (length, length, length, length_data(number::u8))
        .map(|(end, value_count, values_len, name)| RecordHeader {
            end,
            value_count,
            values_len,
            name,
        })
        .parse(input)
}

/// The part of `values` that holds `count` whole values.
fn check_values(
    values: &[u8],
    count: u64,
    encoding: Encoding,
) -> Result<&[u8], (&[u8], ErrorKind)> {
    let mut rest = values;
    for _ in 0..count {
        (rest, _) = value(rest, encoding).map_err(|_| match rest.first() {
            Some(&code) if !b"CBZYILFDSRfdilbc".contains(&code) => {
                (rest, ErrorKind::ValueType { code })
            }
            _ => (rest, ErrorKind::ValueLength),
        })?;
    }
    Ok(&values[..values.len() - rest.len()])
}

#[inline]
pub(crate) fn value(start: &[u8], encoding: Encoding) -> Parsed<'_, Value<'_>> {
    let order = endianness(encoding);
    let (input, code) = number::u8(start)?;
    match code {
        b'C' | b'B' | b'Z' => number::u8.map(|byte| Value::Integer(byte.into())).parse(input),
        b'Y' => number::i16(order).map(|short| Value::Integer(short.into())).parse(input),
        b'I' => number::i32(order).map(|int| Value::Integer(int.into())).parse(input),
        b'L' => number::i64(order).map(Value::Integer).parse(input),
        b'F' => number::f32(order).map(|single| Value::Real(single.into())).parse(input),
        b'D' => number::f64(order).map(Value::Real).parse(input),
        b'S' => length_data(number::u32(order))
            .map(|raw| Value::Text(Text::new(raw, encoding)))
            .parse(input),
        b'R' => length_data(number::u32(order)).map(Value::Bytes).parse(input),
        _ => {
            let (rest, array) = array(start, encoding)?;
            Ok((rest, Value::Array { declared_len: array.declared_len }))
        }
    }
}

/// An array as it lies in the file.
pub(crate) struct StoredArray<'a> {
    pub(crate) type_code: u8,
    pub(crate) declared_len: usize,
    pub(crate) compression: u32,
    pub(crate) data: &'a [u8],
}

pub(crate) fn array(input: &[u8], encoding: Encoding) -> Parsed<'_, StoredArray<'_>> {
    let word = || number::u32(endianness(encoding));
    let (input, type_code) = number::u8(input)?;
    if !b"fdilbc".contains(&type_code) {
        return fail().parse(input);
    }
    let (input, (len, compression, stored_len)) = (word(), word(), word()).parse(input)?;
    take(stored_len)
        .map(|data| StoredArray { type_code, declared_len: len as usize, compression, data })
        .parse(input)
}

fn endianness(encoding: Encoding) -> Endianness {
    if encoding == Encoding::BinaryBigEndian { Endianness::Big } else { Endianness::Little }
}
