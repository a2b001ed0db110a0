use std::fmt::{Debug, Display};

use crate::sector::SectorId;

/// Why a world, a request or a fill was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value is outside what its parameter allows.
    #[error("`{key}` must be {requirement}, not {found}")]
    #[non_exhaustive]
    Value {
        /// The parameter, spelled as in a world file.
        key: &'static str,
        /// What it allows.
        requirement: String,
        /// What it was given.
        found: String,
    },
    /// Areas that are each valid do not fit together, or one holds a bad value.
    #[error("area `{area}`: {problem}")]
    #[non_exhaustive]
    Area {
        /// The name of the area at fault.
        area: String,
        /// What is wrong with it.
        problem: String,
    },
    /// A host's code panicked during a fill. The sector keeps what it held, and is tried again
    /// with the next request or move of the view.
    #[error("filling sector {sector} panicked: {message}")]
    #[non_exhaustive]
    Panicked {
        /// The sector that was being filled.
        sector: SectorId,
        /// The panic's message.
        message: String,
    },
    /// The operating system refused a thread.
    #[error("cannot start a vegetation thread: {0}")]
    Thread(String),
}

impl Error {
    pub(crate) fn value(key: &'static str, requirement: impl Display, found: impl Display) -> Self {
        Self::Value { key, requirement: requirement.to_string(), found: found.to_string() }
    }

    pub(crate) fn area(area: &str, problem: impl Display) -> Self {
        Self::Area { area: area.to_owned(), problem: problem.to_string() }
    }
}

pub(crate) fn require(
    holds: bool,
    key: &'static str,
    requirement: &str,
    found: impl Display,
) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::value(key, requirement, found)) }
}

pub(crate) fn finite(key: &'static str, value: f64) -> Result<(), Error> {
    require(value.is_finite(), key, "finite", value)
}

pub(crate) fn non_negative(key: &'static str, value: f64) -> Result<(), Error> {
    require(value.is_finite() && value >= 0.0, key, "0 or more", value)
}

pub(crate) fn positive(key: &'static str, value: f64) -> Result<(), Error> {
    require(value.is_finite() && value > 0.0, key, "more than 0", value)
}

pub(crate) fn between<T: PartialOrd + Debug>(
    key: &'static str,
    value: T,
    low: T,
    high: T,
) -> Result<(), Error> {
    if low <= value && value <= high {
        return Ok(());
    }
    Err(Error::value(key, format_args!("from {low:?} to {high:?}"), format_args!("{value:?}")))
}
