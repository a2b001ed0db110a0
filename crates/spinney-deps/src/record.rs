use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Fingerprint;

/// The folder, inside the output folder, that holds the build's state.
pub const STATE_FOLDER: &str = ".spinney";

/// The format of a [`Record`] on disk.
pub(crate) const VERSION: u32 = 1;

/// Something that a job looked at, and what it saw.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Input {
    /// Tells the caller how to look again. The store gives it no meaning.
    pub scope: String,
    /// The input's name within its scope, as a [`Reason`](crate::Reason) shows it.
    pub name: String,
    /// What was there, or `None` if it was looked for and not found.
    pub fingerprint: Option<Fingerprint>,
}

impl Input {
    /// An input from its parts.
    pub fn new(
        scope: impl Into<String>,
        name: impl Into<String>,
        fingerprint: Option<Fingerprint>,
    ) -> Self {
        Self { scope: scope.into(), name: name.into(), fingerprint }
    }
}

/// A file that a job made.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Product {
    /// Its path in the output folder, with `/`.
    pub path: String,
    /// Its content.
    pub bytes: Vec<u8>,
}

impl Product {
    /// A product from its parts.
    pub fn new(path: impl Into<String>, bytes: Vec<u8>) -> Self {
        Self { path: path.into(), bytes }
    }
}

/// By the names of their jobs.
pub(crate) type Records = BTreeMap<String, Arc<Record>>;

/// What is stored about one job.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Record {
    pub(crate) version: u32,
    pub(crate) job: String,
    /// False if products were being replaced, when `products` has the old and the new.
    pub(crate) finished: bool,
    pub(crate) inputs: Vec<Input>,
    pub(crate) products: BTreeMap<String, Fingerprint>,
    #[serde(with = "json_text")]
    pub(crate) summary: Box<str>,
}

impl Record {
    pub(crate) fn unfinished(job: &str, products: BTreeMap<String, Fingerprint>) -> Self {
        let (job, inputs, summary) = (job.to_owned(), Vec::new(), "null".into());
        Self { version: VERSION, job, finished: false, inputs, products, summary }
    }

    pub(crate) fn parse(bytes: &[u8]) -> Option<Self> {
        // Checking the whole text at once is faster than string by string.
        serde_json::from_str(str::from_utf8(bytes).ok()?).ok().filter(Self::is_usable)
    }

    pub(crate) fn is_usable(&self) -> bool {
        self.version == VERSION && self.products.keys().all(|path| is_product_path(path))
    }
}

/// JSON that is kept as text: as it is within JSON, and as a string in the index.
mod json_text {
    use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};
    use serde_json::value::RawValue;

    pub(super) fn serialize<S: Serializer>(text: &str, to: S) -> Result<S::Ok, S::Error> {
        if !to.is_human_readable() {
            return to.serialize_str(text);
        }
        serde_json::from_str::<&RawValue>(text).map_err(ser::Error::custom)?.serialize(to)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Box<str>, D::Error> {
        if from.is_human_readable() {
            Box::<RawValue>::deserialize(from).map(Box::from)
        } else {
            Box::deserialize(from)
        }
    }
}

pub(crate) fn is_product_path(path: &str) -> bool {
    let is_separator = |byte: u8| byte == b'\\' || (cfg!(windows) && byte == b':');
    let is_name =
        |part: &[u8]| !matches!(part, b"" | b"." | b"..") && part != STATE_FOLDER.as_bytes();
    !path.bytes().any(is_separator) && path.as_bytes().split(|&byte| byte == b'/').all(is_name)
}
