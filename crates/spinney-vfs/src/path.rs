use std::fmt;

use crate::{Error, ErrorKind};

/// A path relative to a mod's folder, with `/` between its parts and no `.` or `..`.
///
/// Comparison is exact; only look-ups ignore letter case.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AssetPath(String);

impl AssetPath {
    /// Reads a relative path written with either slash.
    ///
    /// # Errors
    ///
    /// If the path is empty or absolute, or climbs out of the mod's folder.
    pub fn new(text: &str) -> Result<Self, Error> {
        let fail = |kind| Err(Error { path: text.to_owned(), kind });
        if is_absolute(text) {
            return fail(ErrorKind::Absolute);
        }
        match split(text) {
            (1.., _) => fail(ErrorKind::Escapes),
            (_, parts) if parts.is_empty() => fail(ErrorKind::Empty),
            (_, parts) => Ok(Self(parts.join("/"))),
        }
    }

    /// The path as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The last part of the path.
    pub fn file_name(&self) -> &str {
        self.0.rsplit_once('/').map_or(&self.0, |(_, name)| name)
    }

    /// What follows the last dot of the file name, unless that dot starts the name.
    pub fn extension(&self) -> Option<&str> {
        let (stem, extension) = self.file_name().rsplit_once('.')?;
        (!stem.is_empty()).then_some(extension)
    }

    /// The whole path, less its extension and that extension's dot.
    pub fn without_extension(&self) -> &str {
        &self.0[..self.0.len() - self.extension().map_or(0, |extension| extension.len() + 1)]
    }

    /// Follows `relative` from the folder that holds this file.
    ///
    /// # Errors
    ///
    /// As for [`AssetPath::new`].
    pub fn sibling(&self, relative: &str) -> Result<Self, Error> {
        if is_absolute(relative) {
            return Self::new(relative);
        }
        Self::new(&format!("{}/../{relative}", self.0))
    }
}

impl fmt::Display for AssetPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

/// Whether a path is absolute on any system, not only on this one.
pub(crate) fn is_absolute(text: &str) -> bool {
    matches!(text.as_bytes(), [b'/' | b'\\', ..] | [b'a'..=b'z' | b'A'..=b'Z', b':', b'/' | b'\\', ..])
}

/// How many folders a path climbs, and the parts that it then descends.
pub(crate) fn split(text: &str) -> (usize, Vec<&str>) {
    let (mut climbs, mut parts) = (0, Vec::new());
    for part in text.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => climbs += usize::from(parts.pop().is_none()),
            _ => parts.push(part),
        }
    }
    (climbs, parts)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(text: &str) -> String {
        AssetPath::new(text).map_or_else(|error| error.kind.to_string(), |path| path.0)
    }

    #[test]
    fn slashes_and_dots_are_normalized() {
        assert_eq!(read(r".\materials\\old\..\Bark.vmat"), "materials/Bark.vmat");
    }

    #[test]
    fn a_path_outside_the_mod_is_refused() {
        assert_eq!(read("a/../../b"), "the path leaves the mod's folder");
        assert_eq!(read("./"), "the path is empty");
        for absolute in [r"D:\a.png", "/a.png", r"\\server\a.png"] {
            assert!(read(absolute).contains("absolute"));
        }
    }

    #[test]
    fn a_dot_in_a_folder_starts_no_extension() {
        assert_eq!(AssetPath::new("v1.2/bark").unwrap().without_extension(), "v1.2/bark");
        assert_eq!(AssetPath::new("v1.2/bark.a.png").unwrap().without_extension(), "v1.2/bark.a");
    }

    proptest! {
        #![proptest_config(spinney_strategies::seeded(256))]
        #[test]
        fn reading_a_path_twice_changes_nothing(text in r"[aé./\\]{0,12}") {
            if let Ok(path) = AssetPath::new(&text) {
                prop_assert!(path.as_str().split('/').all(|part| !["", ".", ".."].contains(&part)));
                prop_assert_eq!(AssetPath::new(path.as_str()).unwrap(), path);
            }
        }
    }
}
