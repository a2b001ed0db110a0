use std::path::Path;
use std::{array, fmt, fs, io};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A BLAKE3 hash: wide enough that equal fingerprints mean equal content.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fingerprint(blake3::Hash);

impl Fingerprint {
    /// The fingerprint of some bytes.
    pub fn of(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes))
    }

    /// The fingerprint of a file's bytes, which are not kept in memory.
    pub(crate) fn of_file(path: &Path) -> io::Result<Self> {
        Ok(Self(blake3::Hasher::new().update_reader(fs::File::open(path)?)?.finalize()))
    }

    /// A fingerprint that covers this one and then `bytes`.
    #[must_use]
    pub fn and(self, bytes: &[u8]) -> Self {
        Self(blake3::keyed_hash(self.0.as_bytes(), bytes))
    }

    pub(crate) fn as_bytes(&self) -> &[u8; 32] {
        self.0.as_bytes()
    }

    pub(crate) fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(bytes.into())
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl Serialize for Fingerprint {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Fingerprint {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Hexadecimal)
    }
}

/// An idle build reads several fingerprints for each source, so this neither allocates nor
/// branches on each digit.
struct Hexadecimal;

impl de::Visitor<'_> for Hexadecimal {
    type Value = Fingerprint;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("64 hexadecimal digits")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Fingerprint, E> {
        let digits = <&[u8; 64]>::try_from(text.as_bytes()).ok();
        let digits = digits
            .filter(|digits| digits.iter().fold(true, |all, it| all & it.is_ascii_hexdigit()))
            .ok_or_else(|| E::invalid_value(de::Unexpected::Str(text), &self))?;
        // Letters have bit 6 set, and count from 1 in their low bits.
        let value = |at: usize| (digits[at] & 0xF) + 9 * (digits[at] >> 6);
        Ok(Fingerprint::from_bytes(array::from_fn(|at| value(2 * at) << 4 | value(2 * at + 1))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_64_hexadecimal_digits_are_read() {
        let read = |text: &str| serde_json::from_value::<Fingerprint>(text.into()).ok();
        let text = "0123456789abcdef".repeat(4);
        assert_eq!(read(&text).unwrap().to_string(), text);
        assert_eq!(read(&text.to_uppercase()), read(&text));
        for bad in [&text[1..], &format!("{text}0"), &text.replace('f', "g")] {
            assert_eq!(read(bad), None);
        }
    }
}
