//! Prints a warning that many sources share once.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use spinney_pipeline::Diagnostic;

/// With more wordings than this, warnings that differ only in names and numbers share one line.
const MOST_WORDINGS: usize = 3;
/// How many sources or names a line lists.
const EXAMPLES: usize = 3;

/// A warning, and its source.
type Entry<'a> = (&'a str, &'a Diagnostic);

/// The lines to print, in order of each kind's first warning.
pub(super) fn lines(warnings: &[Entry<'_>]) -> Vec<String> {
    let mut lines = Vec::new();
    for kind in grouped(warnings, |(_, it)| template(&it.message).0) {
        let wordings = grouped(&kind, |(_, it)| &it.message);
        if wordings.len() <= MOST_WORDINGS {
            lines.extend(wordings.iter().map(|same| repeated(same)));
            continue;
        }
        let (source, first) = kind[0];
        let names = wordings.iter().filter_map(|same| template(&same[0].1.message).1);
        let names = examples(names.filter(|name| Some(*name) != template(&first.message).1));
        let of = if names.is_empty() { names } else { format!(", of {names}") };
        lines.push(format!(
            "{source}: {first} (and {} like it{of}; --json lists them all)",
            kind.len() - 1
        ));
    }
    lines
}

fn repeated(same: &[Entry<'_>]) -> String {
    let sources = || same.iter().map(|&(source, _)| source);
    let (source, first) = same[0];
    match (sources().collect::<HashSet<_>>().len(), same.len() - 1) {
        (_, 0) => format!("{source}: {first}"),
        (1, more) => format!("{source}: {first} (and {more} more in this source)"),
        (count, _) => format!("{count} sources: {} ({})", first.message, examples(sources())),
    }
}

/// The first few that differ.
fn examples<'a>(items: impl Iterator<Item = &'a str>) -> String {
    let mut seen = HashSet::new();
    let mut first: Vec<&str> = items.filter(|it| seen.insert(*it)).take(EXAMPLES + 1).collect();
    if let Some(more) = first.get_mut(EXAMPLES) {
        *more = "...";
    }
    first.join(", ")
}

/// A message without what it quotes and without digits, and the first name that it quotes.
fn template(message: &str) -> (String, Option<&str>) {
    let name = message.split('"').nth(1);
    let unquoted: String = message.split('"').step_by(2).collect();
    // The advice after a semicolon varies, and so does the list of what a material lost.
    let statement = unquoted.split("; ").next().unwrap_or_default();
    let statement = statement.split_inclusive(": left out ").next().unwrap_or_default();
    (statement.replace(|it: char| it.is_ascii_digit(), ""), name)
}

fn grouped<'a, K: Eq + Hash>(
    entries: &[Entry<'a>],
    key: impl Fn(Entry<'a>) -> K,
) -> Vec<Vec<Entry<'a>>> {
    let (mut groups, mut places) = (Vec::<Vec<_>>::new(), HashMap::new());
    for &entry in entries {
        let place = *places.entry(key(entry)).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(entry);
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(missing: &[&str]) -> Vec<String> {
        let warning = |name| Diagnostic::warning(format!("texture {name:?} was not found"));
        let warnings: Vec<_> = missing.iter().map(warning).collect();
        lines(&["a", "b", "c", "d", "e"].into_iter().zip(&warnings).collect::<Vec<_>>())
    }

    #[test]
    fn equal_warnings_are_one_line_with_a_count() {
        let lines = printed(&["x", "x", "y", "x", "x"]);
        assert_eq!(
            lines,
            [
                r#"4 sources: texture "x" was not found (a, b, d, ...)"#,
                r#"c: texture "y" was not found"#
            ]
        );
    }

    #[test]
    fn many_of_one_kind_are_one_line_with_their_names() {
        let line = r#"a: texture "v" was not found (and 4 like it, of w, x, y, ...; --json lists them all)"#;
        assert_eq!(printed(&["v", "w", "x", "y", "z"]), [line]);
    }
}
