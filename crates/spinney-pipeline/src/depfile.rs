//! The Make-style list of what a product depends on, as Make and Ninja read it.

use std::fmt::Write;
use std::path::Path;

/// Each prerequisite also gets an empty rule, so that Make goes on when one is deleted.
pub(crate) fn text<'a>(target: &Path, prerequisites: impl Iterator<Item = &'a Path>) -> String {
    let names: Vec<String> = prerequisites.map(escape).collect();
    let mut text = format!("{}:", escape(target));
    names.iter().for_each(|name| _ = write!(text, " \\\n  {name}"));
    text.push('\n');
    names.iter().for_each(|name| _ = writeln!(text, "{name}:"));
    text
}

/// What Make would act on and the two cannot escape alike becomes `?`. Make matches that to the
/// file; Ninja finds no such file, and so builds every time.
fn escape(path: &Path) -> String {
    let name = path.to_string_lossy();
    let name = if cfg!(windows) {
        name.trim_start_matches(r"\\?\").replace('\\', "/").into()
    } else {
        name
    };
    let mut escaped = String::new();
    for (at, letter) in name.char_indices() {
        let is_last = at + letter.len_utf8() == name.len();
        match letter {
            ':' if cfg!(windows) => escaped.push(':'),
            ' ' | '#' | ':' => escaped.extend(['\\', letter]),
            '$' => escaped.push_str("$$"),
            // `a(b)` is a member of an archive, and `a&:` a group of targets.
            ')' | '&' if is_last => escaped.push('?'),
            ';' | '=' | '|' | '*' | '\\' | char::REPLACEMENT_CHARACTER => escaped.push('?'),
            _ if letter.is_control() => escaped.push('?'),
            _ => escaped.push(letter),
        }
    }
    escaped
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_one_name() {
        for (name, expected) in [
            ("café/a b (1).png", r"café/a\ b\ (1).png"),
            ("#1: $(shell x).png", r"\#1\:\ $$(shell\ x).png"),
            ("a;touch x", r"a?touch\ x"),
            ("a=b|c\\\n\td", "a?b?c???d"),
            ("lib(member)", "lib(member?"),
        ] {
            assert_eq!(escape(Path::new(name)), expected);
        }
    }
}
