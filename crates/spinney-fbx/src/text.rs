//! Strings, and the character sets that files are saved in.

use std::borrow::Cow;
use std::fmt;

use encoding_rs::WINDOWS_1252;

use crate::Encoding;

/// The same file in UTF-8 if it is text in UTF-16, as Notepad may save it, and else as it is.
pub fn without_utf16(bytes: &[u8]) -> Cow<'_, [u8]> {
    if spinney_text::is_utf16(bytes) {
        Cow::Owned(spinney_text::decode(bytes).into_owned().into_bytes())
    } else {
        Cow::Borrowed(bytes)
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

    /// The text, in which whatever is not UTF-8 is read as Windows-1252.
    pub fn to_str(self) -> Cow<'a, str> {
        match self.to_bytes() {
            Cow::Borrowed(bytes) => decode(bytes),
            Cow::Owned(bytes) => Cow::Owned(decode(&bytes).into_owned()),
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
        // An escape is at most six bytes for one, so most comparisons end at the lengths.
        (other.len()..=6 * other.len()).contains(&self.raw.len())
            && *self.to_bytes() == *other.as_bytes()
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

/// Goes byte by byte, since a path may be put together from parts in both character sets.
fn decode(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return Cow::Borrowed(text);
    }
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        text += &WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0;
    }
    Cow::Owned(text)
}
