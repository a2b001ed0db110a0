//! The line of a file that an error is about, with a mark under the place.

use crate::Place;

/// The most characters of a line that are shown.
const WIDTH: usize = 100;
const CUT: &str = "...";

/// The line and the mark. `None` if the line is blank.
pub(crate) fn excerpt(text: &str, place: Place) -> Option<[String; 2]> {
    let line = text.split('\n').nth(place.line as usize - 1)?;
    let line: Vec<char> = line.strip_suffix('\r').unwrap_or(line).chars().collect();
    if line.iter().all(|&letter| letter == ' ' || letter == '\t') {
        return None;
    }
    let at = (place.column as usize - 1).min(line.len());
    let start = at.saturating_sub(WIDTH / 2).min(line.len().saturating_sub(WIDTH));
    let end = (start + WIDTH).min(line.len());
    let cut_if = |is_cut: bool| if is_cut { CUT } else { "" };
    let shown = |letters: &[char]| harmless(&String::from_iter(letters).replace('\t', "    "));

    let before = format!("{}{}", cut_if(start > 0), shown(&line[start..at]));
    let after = format!("{}{}", shown(&line[at..end]), cut_if(end < line.len()));
    let number = place.line.to_string();
    let (margin, indent) = (number.len(), unicode_width::UnicodeWidthStr::width(&*before));
    Some([format!(" {number} | {before}{after}"), format!(" {:margin$} | {:indent$}^", "", "")])
}

/// Replaces what would steer a terminal, break the line or reverse its direction.
pub(crate) fn harmless(text: &str) -> String {
    let steers = |letter: char| {
        letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.replace(steers, "\u{fffd}")
}
