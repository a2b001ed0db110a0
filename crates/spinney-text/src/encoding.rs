use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// The text of a file as Windows tools save it: UTF-8 or UTF-16, with or without a byte order
/// mark, or else Windows-1252.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    // `Encoding::decode` lets a byte order mark overrule this.
    let encoding = match utf16_order(bytes) {
        Some(order) => order,
        None if str::from_utf8(bytes).is_ok() => UTF_8,
        None => WINDOWS_1252,
    };
    encoding.decode(bytes).0
}

/// Whether [`decode`] takes the bytes for UTF-16.
pub fn is_utf16(bytes: &[u8]) -> bool {
    utf16_order(bytes).is_some()
}

fn utf16_order(bytes: &[u8]) -> Option<&'static Encoding> {
    match bytes {
        [0xFF, 0xFE, ..] | [1..=0x7F, 0, ..] => Some(UTF_16LE),
        [0xFE, 0xFF, ..] | [0, 1..=0x7F, ..] => Some(UTF_16BE),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_that_notepad_saves_gives_the_same_text() {
        let text = "cœur’s é";
        let mut forms = vec![b"c\x9Cur\x92s \xE9".to_vec()];
        for text in [text.to_owned(), format!("\u{feff}{text}")] {
            forms.push(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
            forms.push(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
            forms.push(text.into_bytes());
        }
        forms.iter().for_each(|bytes| assert_eq!(decode(bytes), text));
    }
}
