//! The Make-style list of what a product depends on, as Make and Ninja read it.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use spinney_deps::Fingerprint;

/// In the folder that the build system runs in.
const ALIAS_FOLDER: &str = ".spinney-links";

/// The text, and the files that it could name only by a pattern, which Ninja never finds.
///
/// Each prerequisite also gets an empty rule, so that Make goes on when one is deleted.
pub(crate) fn text<'a>(target: &Path, prerequisites: &[&'a Path]) -> (String, Vec<&'a Path>) {
    let (mut names, mut unnamed) = (Vec::new(), Vec::new());
    for &path in prerequisites {
        let (name, is_exact) = escape(path);
        if is_exact {
            names.push(name);
        } else if let Ok(link) = alias(path) {
            names.push(escape(&link).0);
        } else {
            names.push(name);
            unnamed.push(path);
        }
    }
    let mut text = format!("{}:", escape_target(target));
    names.iter().for_each(|name| _ = write!(text, " \\\n  {name}"));
    text.push('\n');
    names.iter().for_each(|name| _ = writeln!(text, "{name}:"));
    (text, unnamed)
}

/// A symbolic link with a plain name. Both programs take the time of the file that it leads to.
fn alias(path: &Path) -> io::Result<PathBuf> {
    let name = Fingerprint::of(path.as_os_str().as_encoded_bytes()).to_string();
    let (link, target) = (Path::new(ALIAS_FOLDER).join(&name[..32]), Path::new("..").join(path));
    fs::create_dir_all(ALIAS_FOLDER)?;
    #[cfg(unix)]
    let made = std::os::unix::fs::symlink(&target, &link);
    #[cfg(windows)]
    let made = if path.is_dir() {
        std::os::windows::fs::symlink_dir(&target, &link)
    } else {
        std::os::windows::fs::symlink_file(&target, &link)
    };
    if fs::read_link(&link).is_ok_and(|it| it == target) { Ok(link) } else { made.map(|()| link) }
}

/// The name, and whether both programs read it as just that file. If not, it is a pattern.
fn escape(path: &Path) -> (String, bool) {
    let (name, mut escaped, mut is_exact) = (spelling(path), String::new(), true);
    for (at, letter) in name.char_indices() {
        // `a(b)` is a member of an archive, and `~a` is a home folder.
        let is_syntax = (letter == ')' && at + 1 == name.len()) || (letter == '~' && at == 0);
        let is_plain = letter.is_ascii_alphanumeric() || " #$:+,/_.~(){}@!-".contains(letter);
        if is_syntax || !(is_plain || is_wide(letter)) {
            escaped.push('?');
            is_exact = false;
        } else {
            push_escaped(&mut escaped, letter);
        }
    }
    (escaped, is_exact)
}

/// Spelled for Make, as Ninja knows its own target.
fn escape_target(path: &Path) -> String {
    let mut escaped = String::new();
    for letter in spelling(path).chars() {
        match letter {
            '%' => escaped.push_str(r"\%"),
            ';' | '=' | '|' | '\\' | char::REPLACEMENT_CHARACTER => escaped.push('?'),
            _ if letter.is_control() => escaped.push('?'),
            _ => push_escaped(&mut escaped, letter),
        }
    }
    escaped
}

fn push_escaped(text: &mut String, letter: char) {
    match letter {
        ':' if cfg!(windows) => text.push(':'),
        ' ' | '#' | ':' => text.extend(['\\', letter]),
        '$' => text.push_str("$$"),
        _ => text.push(letter),
    }
}

fn is_wide(letter: char) -> bool {
    !letter.is_ascii() && !letter.is_control() && letter != char::REPLACEMENT_CHARACTER
}

fn spelling(path: &Path) -> String {
    let name = spinney_disk::plain(path).to_string_lossy().into_owned();
    if cfg!(windows) { name.replace('\\', "/") } else { name }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(windows)]
    #[test]
    fn a_share_is_named_by_its_server() {
        assert_eq!(
            escape(Path::new(r"\\?\UNC\server\art\a b.png")),
            (r"//server/art/a\ b.png".to_owned(), true)
        );
    }

    #[cfg(unix)]
    #[test]
    fn a_name_stays_one_name() {
        for (name, expected, is_exact) in [
            ("café/a b (1).png", r"café/a\ b\ (1).png", true),
            ("#1: $(shell x).png", r"\#1\:\ $$(shell\ x).png", true),
            ("a;touch x", r"a?touch\ x", false),
            ("a=b|c\\\n\td", "a?b?c???d", false),
            ("a[1]^50%.png", "a?1??50?.png", false),
            ("lib(member)", "lib(member?", false),
        ] {
            assert_eq!(escape(Path::new(name)), (expected.to_owned(), is_exact));
        }
    }
}
