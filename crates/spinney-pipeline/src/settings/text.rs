//! The TOML of a settings file, and the lines of its faults.

use std::borrow::Cow;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use spinney_vfs::decode_text;
use toml::Spanned;

use crate::ErrorKind;

/// The latest version of both formats.
const VERSION: u32 = 1;

/// What text that was pasted from a document has in place of spaces and quotes.
const LOOKALIKES: [char; 5] = ['\u{A0}', '“', '”', '‘', '’'];

const QUOTES: &str = r"; put a path that has `\` in single quotes";

#[derive(Deserialize)]
struct Versioned {
    version: Option<Spanned<u32>>,
}

pub(super) struct Text<'a>(Cow<'a, str>);

impl<'a> Text<'a> {
    /// UTF-16 is plain to see. A code page is not, and a wrong guess would spoil rules in silence.
    pub(super) fn new(bytes: &'a [u8]) -> Result<Self, ErrorKind> {
        match str::from_utf8(bytes) {
            Err(error) if !matches!(bytes, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) => {
                let message = "the text is not UTF-8; save it in that encoding";
                Err(fault(bytes, error.valid_up_to(), message))
            }
            _ => Ok(Self(decode_text(bytes))),
        }
    }

    pub(super) fn fault(&self, offset: usize, message: impl Display) -> ErrorKind {
        fault(self.0.as_bytes(), offset, message)
    }

    /// In double quotes, the `\t` of `art\textures` is a tab.
    pub(super) fn locate(
        &self,
        path: &str,
        offset: usize,
        folder: &Path,
    ) -> Result<PathBuf, ErrorKind> {
        if path.contains(char::is_control) {
            return Err(
                self.fault(offset, format_args!("{path:?} has a control character{QUOTES}"))
            );
        }
        Ok(folder.join(path.replace('\\', "/")).components().collect())
    }

    /// The version is judged first: a later format's new keys are no typing errors.
    pub(super) fn parse<T: DeserializeOwned>(&self) -> Result<T, ErrorKind> {
        let malformed = |error: toml::de::Error| {
            let offset = error.span().map_or(0, |at| at.start);
            let is_escape = self.0.get(..offset).is_some_and(|before| before.ends_with('\\'))
                || error.message().contains("escape")
                || error.message().contains("unicode");
            let line = self.0.get(offset..).and_then(|rest| rest.lines().next()).unwrap_or("");
            let hint = if is_escape {
                QUOTES
            } else if line.contains(LOOKALIKES) {
                "; retype the line's no-break spaces and curly quotes"
            } else {
                ""
            };
            self.fault(offset, format_args!("{}{hint}", error.message()))
        };
        match toml::from_str::<Versioned>(&self.0).map_err(malformed)?.version {
            Some(version) if !(1..=VERSION).contains(version.get_ref()) => {
                let found = version.get_ref();
                let message = format!(
                    "version {found} is unknown to this release, which reads up to {VERSION}"
                );
                Err(self.fault(version.span().start, message))
            }
            _ => toml::from_str(&self.0).map_err(malformed),
        }
    }
}

fn fault(bytes: &[u8], offset: usize, message: impl Display) -> ErrorKind {
    let line = 1 + bytes.iter().take(offset).filter(|&&byte| byte == b'\n').count();
    ErrorKind::Settings { line, message: message.to_string() }
}
