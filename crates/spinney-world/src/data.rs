//! The files of data that a world names. Each reader takes bytes, and knows nothing of worlds.

pub(crate) mod geojson;
pub(crate) mod list;
pub(crate) mod picture;
pub(crate) mod triangles;

use std::path::Path;

/// In any letter case.
pub(crate) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|it| own.eq_ignore_ascii_case(it)))
}
