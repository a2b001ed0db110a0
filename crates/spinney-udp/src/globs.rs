//! Globs that match in a time that no pattern can make exponential.

use glob::Pattern;

use crate::Error;

/// `Pattern` recurses once for each `*`.
const MAX_BYTES: usize = 1024;

/// A glob for paths, in any letter case: `*` stays within one name, and `**` crosses `/`.
///
/// `Pattern` tries every way to share a name among its stars when a `/` ends the name, so it is
/// given one name at a time.
#[derive(Debug, Clone, PartialEq)]
pub struct PathGlob {
    /// `None` stands for any number of names.
    names: Vec<Option<Pattern>>,
}

impl PathGlob {
    /// Fails if the glob is malformed or too long.
    pub fn new(glob: &str) -> Result<Self, Error> {
        let whole = pattern(glob)?;
        let mut parts = split(whole.as_str());
        // A final `**` or `**/` needs something to be below.
        if parts.ends_with(&["**", ""]) {
            parts.pop();
        }
        if parts.ends_with(&["**"]) {
            parts.push("*");
        }
        let name = |part| (part != "**").then(|| pattern(part)).transpose();
        Ok(Self { names: parts.into_iter().map(name).collect::<Result<_, _>>()? })
    }

    /// Whether the whole path matches.
    pub fn matches(&self, path: &str) -> bool {
        let path = path.to_lowercase();
        let (mut globs, mut names) = (self.names.iter(), path.split('/'));
        // Only the last `**` ever needs to take more.
        let mut retry = None;
        loop {
            match globs.next() {
                Some(None) => retry = Some((globs.clone(), names.clone())),
                glob => match (glob.and_then(Option::as_ref), names.next()) {
                    (None, None) => return true,
                    (Some(glob), Some(name)) if glob.matches(name) => {}
                    _ => {
                        let Some((after, rest)) = &mut retry else { return false };
                        if rest.next().is_none() {
                            return false;
                        }
                        (globs, names) = (after.clone(), rest.clone());
                    }
                },
            }
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.names.iter().map(|name| 1 + name.as_ref().map_or(2, |it| it.as_str().len())).sum()
    }
}

/// A glob for text in lower case, in which `/` is nothing special.
pub(crate) fn pattern(glob: &str) -> Result<Pattern, Error> {
    if glob.len() > MAX_BYTES {
        let start = format!("{glob:.40}…");
        return Err(Error::Pattern { pattern: start, cause: "it is longer than 1024 bytes" });
    }
    Pattern::new(&glob.to_lowercase())
        .map_err(|error| Error::Pattern { pattern: glob.into(), cause: error.msg })
}

/// Splits a well-formed glob at each `/` that is not between brackets.
fn split(glob: &str) -> Vec<&str> {
    let (bytes, mut parts) = (glob.as_bytes(), Vec::new());
    let (mut start, mut at) = (0, 0);
    while let Some(byte) = bytes.get(at) {
        at += 1;
        if *byte == b'/' {
            parts.push(&glob[start..at - 1]);
            start = at;
        } else if *byte == b'[' {
            // The first member of a set may itself be `]`.
            at += 1 + usize::from(bytes.get(at) == Some(&b'!'));
            at += bytes.iter().skip(at).take_while(|&&it| it != b']').count();
        }
    }
    parts.push(&glob[start..]);
    parts
}

#[cfg(test)]
mod tests {
    use glob::MatchOptions;
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn many_stars_neither_hang_nor_overflow_the_stack() {
        let glob = PathGlob::new(&"*a".repeat(512)).unwrap();
        assert!(glob.matches(&"A".repeat(9999)) && !glob.matches(&("a".repeat(9999) + "/b")));
        assert!(PathGlob::new(&"*a".repeat(513)).is_err());
    }

    proptest! {
        #![proptest_config(spinney_strategies::seeded(2048))]
        #[test]
        fn it_agrees_with_a_whole_pattern(
            glob in r"(a|b|/|/|\*|\?|\*\*/|/\*\*|\[!/\]|\[\]a/\]){0,5}",
            path in "[ab]{1,2}(/[ab]{1,2}){0,3}",
        ) {
            let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
            let expected = Pattern::new(&glob).ok().map(|it| it.matches_with(&path, options));
            prop_assert_eq!(PathGlob::new(&glob).ok().map(|it| it.matches(&path)), expected);
        }
    }
}
