//! Names from files: comparing them, suggesting them and showing them.

use unicode_normalization::UnicodeNormalization;

/// Comparing takes quadratic time, and nobody mistypes a longer name.
const MOST_COMPARED_BYTES: usize = 200;

/// The form in which two spellings of one name are equal: in any letter case, and with accents
/// composed, as Windows stores them, or decomposed, as macOS may.
pub fn fold(name: &str) -> String {
    if name.is_ascii() {
        return name.to_ascii_lowercase();
    }
    // Both small sigmas have one capital.
    name.nfd().flat_map(char::to_lowercase).map(|it| if it == 'ς' { 'σ' } else { it }).collect()
}

/// The first of the `known` names that is most like `name`, if any is alike enough to suggest.
pub fn nearest<T: AsRef<str>>(name: &str, known: impl IntoIterator<Item = T>) -> Option<T> {
    if name.len() > MOST_COMPARED_BYTES {
        return None;
    }
    let name = fold(name);
    let mut best = (0.8, None);
    for candidate in known.into_iter().filter(|it| it.as_ref().len() <= MOST_COMPARED_BYTES) {
        let score = strsim::jaro_winkler(&name, &fold(candidate.as_ref()));
        if score > best.0 {
            best = (score, Some(candidate));
        }
    }
    best.1
}

/// The text with `\u{FFFD}` in place of each [terminal code](is_terminal_code).
pub fn printable(text: &str) -> String {
    text.replace(is_terminal_code, "\u{FFFD}")
}

/// Whether a character would steer a terminal, break a line or reverse its direction.
pub fn is_terminal_code(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}
