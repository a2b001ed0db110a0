//! Textures that are spread over several tiles, of which glTF takes one.

use crate::search::file_name;

/// What stands for a tile's number in the paths of Mari, Maya, Houdini and Blender, and the first.
const PATTERNS: [(&str, &str); 3] =
    [("<udim>", "1001"), ("%(udim)d", "1001"), ("<uvtile>", "u1_v1")];

/// The path of the first tile, if this path is a pattern.
pub(crate) fn first_tile(path: &str) -> Option<String> {
    let lower = path.to_ascii_lowercase();
    PATTERNS.iter().find_map(|(pattern, first)| {
        let at = lower.rfind(pattern)?;
        Some(format!("{}{first}{}", &path[..at], &path[at + pattern.len()..]))
    })
}

/// The path of another tile, if this path is named as a first tile is.
pub(crate) fn with_tile(path: &str, tile: &str) -> Option<String> {
    let (before, extension) = path.rsplit_once("1001.")?;
    let is_tile = before.ends_with(['.', '_']) && file_name(extension) == extension;
    is_tile.then(|| format!("{before}{tile}.{extension}"))
}
