//! The names that engines give to compiled materials in GAME.

use crate::query::strip_ending;

/// O3DE changes the extension; Source 2 appends to it.
pub(crate) fn compiled_name(source: &str) -> String {
    strip_ending(source, ".material")
        .map_or_else(|| format!("{source}_c"), |stem| format!("{stem}.azmaterial"))
}

/// The source that a compiled file stands for: `a.vmat` for `a.vmat_c`. Any other path stays as it is.
pub fn source_name(path: &str) -> String {
    match strip_ending(path, ".azmaterial") {
        Some(stem) => format!("{stem}.material"),
        None => strip_ending(path, "_c").unwrap_or(path).to_owned(),
    }
}
