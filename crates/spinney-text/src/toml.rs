//! TOML files that people type, with advice for their usual mistakes.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

use crate::nearest;

/// What text that was pasted from a document has in place of spaces and quotes.
const LOOKALIKES: [char; 5] = ['\u{A0}', '“', '”', '‘', '’'];
const QUOTE_ADVICE: &str = r"; put a path that has `\` in single quotes";

/// What is wrong with a text, and where.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    /// In bytes, from the start of the text.
    pub offset: usize,
    /// The cause, and any advice.
    pub message: String,
}

impl Fault {
    /// A fault from its parts.
    pub fn new(offset: usize, message: impl Display) -> Self {
        Self { offset, message: message.to_string() }
    }

    /// The parser's error about `text`, with advice.
    pub fn of(error: &toml::de::Error, text: &str) -> Self {
        let (offset, message) = (error.span().map_or(0, |at| at.start), error.message());
        let (before, after) = text.split_at(text.floor_char_boundary(offset));
        let is_escape =
            before.ends_with('\\') || message.contains("escape") || message.contains("unicode");
        let message = if let Some(suggestion) = suggestion(message) {
            suggestion
        } else if is_escape {
            format!("{message}{QUOTE_ADVICE}")
        } else if after.lines().next().is_some_and(|line| line.contains(LOOKALIKES)) {
            format!("{message}; retype the line's no-break spaces and curly quotes")
        } else {
            message.to_owned()
        };
        Self { offset, message }
    }
}

/// Reads a file whose optional `version` must be among `versions`. That is judged first, since a
/// later format's new keys are no typing errors.
///
/// # Errors
///
/// If the text is not TOML, or does not fit `T`.
pub fn parse<T: DeserializeOwned>(text: &str, versions: RangeInclusive<u32>) -> Result<T, Fault> {
    #[derive(Deserialize)]
    struct Versioned {
        version: Option<Spanned<u32>>,
    }
    let Versioned { version } = toml::from_str(text).map_err(|it| Fault::of(&it, text))?;
    if let Some(version) = version.filter(|it| !versions.contains(it.get_ref())) {
        let (found, latest) = (version.get_ref(), versions.end());
        let message =
            format!("version {found} is unknown to this release, which reads up to {latest}");
        return Err(Fault::new(version.span().start, message));
    }
    toml::from_str(text).map_err(|it| Fault::of(&it, text))
}

/// Follows a path that was typed with either slash from `folder`.
///
/// # Errors
///
/// If it has a control character: in double quotes, the `\t` of `art\textures` is a tab.
pub fn locate(path: &str, folder: &Path) -> Result<PathBuf, String> {
    if path.contains(char::is_control) {
        return Err(format!("{path:?} has a control character{QUOTE_ADVICE}"));
    }
    Ok(folder.join(path.replace('\\', "/")).components().collect())
}

/// Shortens serde's "unknown field `a`, expected one of `b`, `c`" to the likeliest of those.
fn suggestion(message: &str) -> Option<String> {
    let (unknown, expected) = message.rsplit_once("`, expected ")?;
    let (_, name) = unknown.strip_prefix("unknown ")?.split_once('`')?;
    let likeliest = nearest(name, expected.split('`').skip(1).step_by(2))?;
    Some(format!("{unknown}`; did you mean `{likeliest}`?"))
}
