use std::fmt;
use std::path::Path;

use serde::de::DeserializeOwned;

use crate::record::Record;
use crate::{FileHashes, Fingerprint, Input};

/// Whether a job has to run.
#[derive(Debug, PartialEq)]
pub enum Status<T> {
    /// Nothing that it read or wrote has changed.
    Fresh(Finished<T>),
    /// It has to run.
    Stale(Reason),
}

/// What a job left when it last ran.
#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub struct Finished<T> {
    /// The paths of its products, in order.
    pub products: Vec<String>,
    /// What the caller stored with it.
    pub summary: T,
}

/// The first thing found that makes a job stale.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// There is no usable record of the job.
    NeverBuilt,
    /// The last run stopped while writing its products.
    Interrupted,
    /// This input has other content.
    Changed(String),
    /// This input was missing, and now exists.
    Appeared(String),
    /// This input existed, and is now missing.
    Disappeared(String),
    /// This product cannot be read.
    ProductMissing(String),
    /// This product is not as the job wrote it.
    ProductChanged(String),
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NeverBuilt => write!(formatter, "not built before"),
            Self::Interrupted => write!(formatter, "the last build was interrupted"),
            Self::Changed(name) => write!(formatter, "{name} changed"),
            Self::Appeared(name) => write!(formatter, "{name} appeared"),
            Self::Disappeared(name) => write!(formatter, "{name} disappeared"),
            Self::ProductMissing(path) => write!(formatter, "the product {path} was missing"),
            Self::ProductChanged(path) => write!(formatter, "the product {path} was altered"),
        }
    }
}

pub(crate) fn verify<T: DeserializeOwned>(
    record: &Record,
    out: &Path,
    hashes: &FileHashes,
    observe: &dyn Fn(&Input) -> Option<Fingerprint>,
) -> Result<Finished<T>, Reason> {
    if !record.finished {
        return Err(Reason::Interrupted);
    }
    for input in &record.inputs {
        let reason = match (input.fingerprint, observe(input)) {
            (then, now) if then == now => continue,
            (None, _) => Reason::Appeared,
            (_, None) => Reason::Disappeared,
            _ => Reason::Changed,
        };
        return Err(reason(input.name.clone()));
    }
    for (path, written) in &record.products {
        match hashes.current(&out.join(path)) {
            Ok(found) if found == *written => {}
            Ok(_) => return Err(Reason::ProductChanged(path.clone())),
            Err(_) => return Err(Reason::ProductMissing(path.clone())),
        }
    }
    let summary = serde_json::from_str(&record.summary).map_err(|_| Reason::NeverBuilt)?;
    Ok(Finished { products: record.products.keys().cloned().collect(), summary })
}
