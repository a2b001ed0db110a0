use std::fmt;

use globset::{GlobBuilder, GlobMatcher};

use crate::fold;

const MOST_BYTES: usize = 1024;

/// A pattern of `*`, `**` and `?` that matches in any letter case, in linear time.
///
/// Brackets and braces are plain characters, since the names of asset packs are full of them.
#[derive(Clone)]
pub struct Glob(GlobMatcher);

impl Glob {
    /// A glob for paths: `*` stays within one name, and `**` crosses `/`.
    ///
    /// # Errors
    ///
    /// The cause, if the glob is too long.
    pub fn for_paths(glob: &str) -> Result<Self, String> {
        Self::new(glob, true)
    }

    /// A glob for text, in which `/` is nothing special.
    ///
    /// # Errors
    ///
    /// As for [`Glob::for_paths`].
    pub fn for_text(glob: &str) -> Result<Self, String> {
        Self::new(glob, false)
    }

    /// Whether the whole text matches.
    pub fn matches(&self, text: &str) -> bool {
        self.0.is_match(fold(text))
    }

    /// The length of the pattern.
    pub fn bytes(&self) -> usize {
        self.0.glob().glob().len()
    }

    fn new(glob: &str, is_for_paths: bool) -> Result<Self, String> {
        if glob.len() > MOST_BYTES {
            return Err(format!("`{glob:.40}…` is not a pattern: it is over {MOST_BYTES} bytes"));
        }
        let mut escaped = String::new();
        for letter in fold(glob).chars() {
            if "[]{}\\".contains(letter) {
                escaped.push('\\');
            }
            escaped.push(letter);
        }
        let built = GlobBuilder::new(&escaped)
            .literal_separator(is_for_paths)
            .backslash_escape(true)
            .build()
            .map_err(|cause| format!("`{glob}` is not a pattern: {}", cause.kind()))?;
        Ok(Self(built.compile_matcher()))
    }
}

/// Shows only the pattern, since builds fingerprint their settings by this.
impl fmt::Debug for Glob {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.glob().glob().fmt(formatter)
    }
}

impl PartialEq for Glob {
    fn eq(&self, other: &Self) -> bool {
        self.0.glob() == other.0.glob()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_stars_and_question_marks_are_special() {
        for (glob, path, expected) in [
            ("*.fbx", "A.FBX", true),
            ("*.fbx", "a/b.fbx", false),
            ("**/b.fb?", "b.fbx", true),
            ("a/**", "a/b/c", true),
            ("a/**", "a", false),
            ("Kit [HD] {2}/*", "kit [hd] {2}/a", true),
            ("[ab]", "a", false),
            ("CAFÉ", "cafe\u{301}", true),
        ] {
            assert_eq!(Glob::for_paths(glob).unwrap().matches(path), expected, "{glob} {path}");
        }
    }

    #[test]
    fn many_stars_neither_hang_nor_overflow_the_stack() {
        let glob = Glob::for_paths(&"*a".repeat(512)).unwrap();
        assert!(glob.matches(&"A".repeat(999)) && !glob.matches(&("a".repeat(999) + "/b")));
        assert!(Glob::for_paths(&"*a".repeat(513)).is_err());
    }
}
