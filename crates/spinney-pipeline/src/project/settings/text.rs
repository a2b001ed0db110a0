//! The TOML of a settings file, and the lines of its faults.

use std::borrow::Cow;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use spinney_text::toml;

use crate::error::ErrorKind;

/// The latest version of both formats.
const VERSION: u32 = 1;

pub(super) struct Text<'a>(Cow<'a, str>);

impl<'a> Text<'a> {
    /// UTF-16 is plain to see. A code page is not, and a wrong guess would spoil rules in silence.
    pub(super) fn new(bytes: &'a [u8]) -> Result<Self, ErrorKind> {
        match str::from_utf8(bytes) {
            Err(error) if !spinney_text::is_utf16(bytes) => {
                let message = "the text is not UTF-8; save it in that encoding";
                Err(fault(bytes, error.valid_up_to(), message))
            }
            _ => Ok(Self(spinney_text::decode(bytes))),
        }
    }

    pub(super) fn fault(&self, offset: usize, message: impl Display) -> ErrorKind {
        fault(self.0.as_bytes(), offset, message)
    }

    pub(super) fn locate(
        &self,
        path: &str,
        offset: usize,
        folder: &Path,
    ) -> Result<PathBuf, ErrorKind> {
        toml::locate(path, folder).map_err(|message| self.fault(offset, message))
    }

    pub(super) fn parse<T: DeserializeOwned>(&self) -> Result<T, ErrorKind> {
        toml::parse(&self.0, 1..=VERSION).map_err(|it| self.fault(it.offset, it.message))
    }
}

fn fault(bytes: &[u8], offset: usize, message: impl Display) -> ErrorKind {
    let line = 1 + bytes.iter().take(offset).filter(|&&byte| byte == b'\n').count();
    ErrorKind::Settings { line, message: message.to_string() }
}
