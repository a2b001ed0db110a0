//! Paths as people and other programs write them.

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};

/// [`Path::canonicalize`], less the prefix that it gives every path on Windows.
pub trait Resolve {
    /// The absolute path, with no link in it.
    ///
    /// # Errors
    ///
    /// If nothing is there.
    fn resolve(&self) -> io::Result<PathBuf>;
}

impl Resolve for Path {
    #[expect(clippy::disallowed_methods, reason = "this is what takes its place")]
    fn resolve(&self) -> io::Result<PathBuf> {
        Ok(plain(&self.canonicalize()?).into_owned())
    }
}

/// On Windows, `\\?\C:\a` as `C:\a`, and `\\?\UNC\server\a` as `\\server\a`. That goes for long paths
/// too, since the standard library puts the prefix back where it is needed.
pub fn plain(path: &Path) -> Cow<'_, Path> {
    let rest = path.to_str().filter(|_| cfg!(windows)).and_then(|it| it.strip_prefix(r"\\?\"));
    let Some(rest) = rest else { return path.into() };
    let plain = PathBuf::from(
        rest.strip_prefix(r"UNC\").map_or_else(|| rest.to_owned(), |it| format!(r"\\{it}")),
    );
    // Windows would read a name such as `nul` or `a.` as something else.
    let is_same = std::path::absolute(&plain).is_ok_and(|read| read == plain);
    if is_same { plain.into() } else { path.into() }
}

#[cfg(all(test, windows))]
mod tests {
    use super::*;

    #[test]
    fn only_a_prefix_that_changes_nothing_is_dropped() {
        let long = format!(r"C:\{0}\{0}", "a".repeat(200));
        for (path, expected) in [
            (r"\\?\C:\art\car.fbx", r"C:\art\car.fbx"),
            (r"\\?\UNC\server\art\car.fbx", r"\\server\art\car.fbx"),
            (&format!(r"\\?\{long}"), &long),
            (r"\\?\C:\art\nul", r"\\?\C:\art\nul"),
            (r"\\?\C:\art\car.", r"\\?\C:\art\car."),
            (r"\\?\Volume{0}\art", r"\\?\Volume{0}\art"),
        ] {
            assert_eq!(plain(Path::new(path)).to_str(), Some(expected));
        }
    }
}
