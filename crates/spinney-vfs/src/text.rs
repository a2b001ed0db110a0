use std::borrow::Cow;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// The text of a file as Windows tools save it: UTF-8 or UTF-16, with or without a byte order
/// mark, or else Windows-1252.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    let unmarked = match bytes {
        [1..=0x7F, 0, ..] => UTF_16LE,
        [0, 1..=0x7F, ..] => UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    };
    // A mark wins over the guess.
    unmarked.decode(bytes).0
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
        forms.iter().for_each(|bytes| assert_eq!(decode_text(bytes), text));
    }
}
