//! What a buffer's or an image's `uri` stands for.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::ReadErrorKind;

pub(super) enum Uri {
    Data(Vec<u8>),
    Path(String),
}

pub(super) fn parse(uri: &str) -> Result<Uri, ReadErrorKind> {
    let Some(rest) = without_scheme(uri, "data:") else {
        let path = without_scheme(uri, "file://").unwrap_or(uri);
        let decoded = String::from_utf8(percent_decoded(path));
        return Ok(Uri::Path(decoded.unwrap_or_else(|_| path.to_owned())));
    };
    let (media_type, payload) = rest.split_once(',').ok_or(ReadErrorKind::DataUri)?;
    let mut bytes = percent_decoded(payload);
    if !media_type.to_ascii_lowercase().ends_with("base64") {
        return Ok(Uri::Data(bytes));
    }
    bytes.retain(|&byte| byte != b'=' && !byte.is_ascii_whitespace());
    STANDARD_NO_PAD.decode(bytes).map(Uri::Data).map_err(|_| ReadErrorKind::DataUri)
}

fn without_scheme<'a>(uri: &'a str, scheme: &str) -> Option<&'a str> {
    let (start, rest) = uri.split_at_checked(scheme.len())?;
    start.eq_ignore_ascii_case(scheme).then_some(rest)
}

/// A `%` that starts no escape stays, since many exporters write file names as they are.
fn percent_decoded(text: &str) -> Vec<u8> {
    let mut pieces = text.split('%').map(str::as_bytes);
    let mut bytes = pieces.next().unwrap_or_default().to_vec();
    for piece in pieces {
        let digit = |place: usize| char::from(*piece.get(place)?).to_digit(16);
        let (byte, rest) = match digit(0).zip(digit(1)) {
            Some((high, low)) => ((high * 16 + low) as u8, &piece[2..]),
            None => (b'%', piece),
        };
        bytes.push(byte);
        bytes.extend(rest);
    }
    bytes
}
