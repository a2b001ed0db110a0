//! From a file's bytes to its JSON and its binary chunk.

use serde_json::Value as Json;

use super::{ReadError, ReadErrorKind, Result};

const MAGIC: &[u8] = b"glTF";
const HEADER_BYTES: usize = 12;

pub(super) struct Container<'a> {
    pub(super) json: Json,
    pub(super) binary: Option<&'a [u8]>,
    pub(super) is_binary: bool,
}

/// Whether the bytes start as a GLB file or a JSON object does.
pub fn is_gltf(bytes: &[u8]) -> bool {
    // The zeros are those of UTF-16.
    let is_filler = |byte: u8| byte == 0 || byte.is_ascii_whitespace();
    let marks: [&[u8]; 3] = [b"\xEF\xBB\xBF", b"\xFF\xFE", b"\xFE\xFF"];
    let text = marks.iter().find_map(|mark| bytes.strip_prefix(*mark)).unwrap_or(bytes);
    bytes.starts_with(MAGIC) || text.iter().find(|&&byte| !is_filler(byte)) == Some(&b'{')
}

pub(super) fn open(bytes: &[u8]) -> Result<Container<'_>> {
    if !bytes.starts_with(MAGIC) {
        return Ok(Container { json: parse(bytes)?, binary: None, is_binary: false });
    }
    let at = |offset: usize, kind| ReadError { place: format!("byte {offset}"), kind };
    let cut = || at(bytes.len(), ReadErrorKind::Truncated);
    let word = |offset: usize| {
        let word = bytes.get(offset..).and_then(<[u8]>::first_chunk).ok_or_else(cut)?;
        Ok::<_, ReadError>(u32::from_le_bytes(*word) as usize)
    };
    let (version, length) = (word(4)?, word(8)?);
    if version != 2 {
        return Err(at(4, ReadErrorKind::Version { found: version.to_string() }));
    }
    if length <= HEADER_BYTES {
        return Err(at(8, ReadErrorKind::unexpected("the file's length", length)));
    }
    let (mut json, mut binary, mut offset) = (None, None, HEADER_BYTES);
    while offset < length && (json.is_none() || binary.is_none()) {
        let (size, start) = (word(offset)?, offset + 8);
        let data = bytes.get(start..).and_then(|rest| rest.get(..size)).ok_or_else(cut)?;
        match &bytes[offset + 4..start] {
            b"JSON" => json = json.or(Some(data)),
            b"BIN\0" => binary = binary.or(Some(data)),
            _ => {}
        }
        offset = start + size;
    }
    let json =
        json.ok_or_else(|| at(HEADER_BYTES, ReadErrorKind::unexpected("a JSON chunk", "none")))?;
    // Some exporters pad with zeros where the format wants spaces.
    let end = json.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    Ok(Container { json: parse(&json[..end])?, binary, is_binary: true })
}

fn parse(text: &[u8]) -> Result<Json> {
    let parsed = serde_json::from_str(&spinney_text::decode(text));
    parsed.map_err(|error| {
        let whole = error.to_string();
        let message = whole.split(" at line ").next().unwrap_or_default();
        let kind = if error.is_eof() {
            ReadErrorKind::Truncated
        } else {
            ReadErrorKind::Json { message: message.to_owned() }
        };
        ReadError { place: format!("line {}, column {}", error.line(), error.column()), kind }
    })
}
