use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use parking_lot::Mutex;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A BLAKE3 hash: wide enough that equal fingerprints mean equal content.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fingerprint(blake3::Hash);

impl Fingerprint {
    /// The fingerprint of some bytes.
    pub fn of(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes))
    }

    /// The fingerprint of a file's bytes, which are not kept in memory.
    ///
    /// # Errors
    ///
    /// If the file cannot be read.
    pub fn of_file(path: &Path) -> io::Result<Self> {
        Ok(Self(blake3::Hasher::new().update_reader(fs::File::open(path)?)?.finalize()))
    }

    /// A fingerprint that covers this one and then `bytes`.
    #[must_use]
    pub fn and(self, bytes: &[u8]) -> Self {
        Self(blake3::keyed_hash(self.0.as_bytes(), bytes))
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
        String::deserialize(deserializer)?.parse().map(Self).map_err(serde::de::Error::custom)
    }
}

/// The fingerprints of the files seen in one build, so that a shared file is hashed once.
#[derive(Debug, Default)]
pub struct FileHashes(Mutex<HashMap<PathBuf, Fingerprint>>);

impl FileHashes {
    /// Does as [`Fingerprint::of_file`] the first time, and then repeats that answer.
    ///
    /// # Errors
    ///
    /// If the file cannot be read.
    pub fn of(&self, path: &Path) -> io::Result<Fingerprint> {
        if let Some(known) = self.0.lock().get(path) {
            return Ok(*known);
        }
        let fingerprint = Fingerprint::of_file(path)?;
        Ok(*self.0.lock().entry(path.to_owned()).or_insert(fingerprint))
    }
}
