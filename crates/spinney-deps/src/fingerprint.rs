use std::path::Path;
use std::{fmt, fs, io};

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
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            serializer.serialize_bytes(self.as_bytes())
        }
    }
}

impl<'de> Deserialize<'de> for Fingerprint {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            let bytes = <&[u8]>::deserialize(deserializer)?;
            return blake3::Hash::from_slice(bytes).map(Self).map_err(de::Error::custom);
        }
        let digits = String::deserialize(deserializer)?;
        digits.parse().map(Self).map_err(de::Error::custom)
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
