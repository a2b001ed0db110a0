//! Valve's KeyValues text, the format of `gameinfo.gi` and `.vmat`. Start at [`parse`].

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_until, take_while1};
use nom::character::complete::{char, none_of};
use nom::combinator::{not, recognize, verify};
use nom::multi::{many0_count, many1_count, separated_list1};
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

use crate::ErrorKind;

const MAX_DEPTH: usize = 64;

/// Conditions are judged as on the artists' machines, so that every machine builds alike.
const DEFINED: [&str; 3] = ["$WINDOWS", "$WIN32", "$WIN64"];

/// A key with its text or its block.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// As written. The engine ignores its letter case.
    pub key: String,
    /// `None` for a block. A backslash is no escape.
    pub text: Option<String>,
    /// The entries of a block, in order, repeated keys included.
    pub children: Vec<Entry>,
}

/// Reads a file's entries in order, less those whose condition is false on Windows.
///
/// # Errors
///
/// [`ErrorKind::Syntax`], if the text breaks the format.
pub fn parse(bytes: &[u8]) -> Result<Vec<Entry>, ErrorKind> {
    let text = spinney_text::decode(bytes);
    // Old editors end a file with a NUL or Ctrl-Z.
    let text = text.trim_end_matches(['\0', '\x1a']);
    let read = || match skip(text) {
        rest if rest.starts_with("<!--") => Err((rest, "this is KeyValues 3, which is not read")),
        rest => match entries(rest, 0)? {
            ("", entries) => Ok(entries),
            (rest, _) => Err((rest, "this `}` closes no block")),
        },
    };
    read().map_err(|(rest, message)| ErrorKind::Syntax {
        line: 1 + text[..text.len() - rest.len()].matches('\n').count(),
        message: message.to_owned(),
    })
}

/// The text from the fault onwards, and the cause.
type Fault<'a> = (&'a str, &'static str);

/// Reads up to a `}` or the end.
fn entries(mut rest: &str, depth: usize) -> Result<(&str, Vec<Entry>), Fault<'_>> {
    let mut kept = Vec::new();
    loop {
        let start = skip(rest);
        if start.is_empty() || start.starts_with('}') {
            return Ok((start, kept));
        }
        let (after_key, key) = token(start).map_err(|_| expected(start, "expected a key"))?;
        let (at_value, holds_before) = condition(after_key);
        let mut entry = Entry { key: key.to_owned(), ..Entry::default() };
        if let Some(inside) = at_value.strip_prefix('{') {
            if depth == MAX_DEPTH {
                return Err((at_value, "blocks are nested too deep"));
            }
            (rest, entry.children) = entries(inside, depth + 1)?;
            rest = rest.strip_prefix('}').ok_or((at_value, "this `{` is never closed"))?;
        } else {
            let fault = |_| match at_value.starts_with('"') || at_value.starts_with("/*") {
                true => expected(at_value, ""),
                false => (start, "this key has no value"),
            };
            let (after, text) = token(at_value).map_err(fault)?;
            (rest, entry.text) = (after, Some(text.to_owned()));
        }
        let (after, holds_after) = condition(rest);
        rest = after;
        kept.extend((holds_before && holds_after).then_some(entry));
    }
}

fn expected<'a>(rest: &'a str, message: &'static str) -> Fault<'a> {
    match rest.as_bytes() {
        [b'"', ..] => (rest, "this quote is never closed"),
        [b'/', b'*', ..] => (rest, "this comment is never closed"),
        _ => (rest, message),
    }
}

fn skip(text: &str) -> &str {
    let blank = take_while1(char::is_whitespace);
    let line = preceded(tag("//"), take_till(|it| it == '\n' || it == '\r'));
    let block = delimited(tag("/*"), take_until("*/"), tag("*/"));
    let skipped: IResult<_, _> = many0_count(alt((blank, line, block))).parse(text);
    skipped.map_or(text, |(rest, _)| rest)
}

fn token(text: &str) -> IResult<&str, &str> {
    let quoted = delimited(char('"'), take_till(|it| it == '"'), char('"'));
    let letter = verify(none_of("\"{}"), |it| !it.is_whitespace());
    let bare = recognize(many1_count(preceded(not(alt((tag("//"), tag("[$")))), letter)));
    // If an open comment passed for a word, each one would be searched to the end of the file.
    alt((quoted, recognize(bracketed), preceded(not(tag("/*")), bare))).parse(text)
}

fn bracketed(text: &str) -> IResult<&str, &str> {
    delimited(char('['), take_till(|it| matches!(it, '[' | ']' | '\n')), char(']')).parse(text)
}

/// Passes a condition such as `[!$OSX && $WIN64]`, if there is one, and says whether it holds.
fn condition(text: &str) -> (&str, bool) {
    let text = skip(text);
    match verify(bracketed, |inside: &str| inside.contains('$')).parse(text) {
        Ok((rest, inside)) => (skip(rest), any_holds(inside, 0).is_ok_and(|(_, holds)| holds)),
        Err(_) => (text, true),
    }
}

fn any_holds(text: &str, depth: usize) -> IResult<&str, bool> {
    let all = separated_list1(tag("&&"), |text| term_holds(text, depth))
        .map(|terms| !terms.contains(&false));
    separated_list1(tag("||"), all).map(|terms| terms.contains(&true)).parse(text)
}

fn term_holds(text: &str, depth: usize) -> IResult<&str, bool> {
    let text = text.trim_start();
    let (rest, holds) = match text.split_at_checked(1).filter(|_| depth < MAX_DEPTH) {
        Some(("!", rest)) => term_holds(rest, depth + 1).map(|(rest, holds)| (rest, !holds))?,
        Some(("(", _)) => {
            delimited(char('('), |text| any_holds(text, depth + 1), char(')')).parse(text)?
        }
        _ => take_while1(|it: char| it.is_alphanumeric() || it == '$' || it == '_')
            .map(|name| DEFINED.iter().any(|defined| defined.eq_ignore_ascii_case(name)))
            .parse(text)?,
    };
    Ok((rest.trim_start(), holds))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn show(entries: &[Entry]) -> String {
        let one = |it: &Entry| match &it.text {
            Some(text) => format!("{}={text};", it.key),
            None => format!("{}({})", it.key, show(&it.children)),
        };
        entries.iter().map(one).collect()
    }

    fn read(bytes: impl AsRef<[u8]>) -> String {
        parse(bytes.as_ref()).map_or_else(|error| error.to_string(), |it| show(&it))
    }

    #[test]
    fn order_and_repeated_keys_are_kept() {
        let text = "a { z 1// one\r\n \"b c\" \"d\\\" /* } */ z x/* v [1 0] }";
        assert_eq!(read(text), r"a(z=1;b c=d\;z=x/*;v=[1 0];)");
    }

    #[test]
    fn conditions_are_judged_as_on_windows() {
        let text =
            "a 1 [ $LINUX || $OSX ] b 2[$win64] c [!$WINDOWS] { } d 4 [!($OSX || $X) && $WIN32]";
        assert_eq!(read(text), "b=2;d=4;");
    }

    #[test]
    fn every_windows_encoding_reads_alike() {
        let wide = |unit: fn(u16) -> [u8; 2]| "\u{feff}k é".encode_utf16().flat_map(unit).collect();
        let (little, big): (Vec<u8>, Vec<u8>) = (wide(u16::to_le_bytes), wide(u16::to_be_bytes));
        for bytes in [&little, &little[2..], &big, "\u{feff}k é".as_bytes(), b"k \xe9"] {
            assert_eq!(read(bytes), "k=é;");
        }
    }

    #[test]
    fn a_fault_gives_its_line_and_cause() {
        assert_eq!(read("a\n{\nb c"), "line 2: this `{` is never closed");
        assert_eq!(read("a {\nb\n}"), "line 2: this key has no value");
        assert_eq!(read("a\n\"b"), "line 2: this quote is never closed");
        assert_eq!(read("/* ".repeat(300_000)), "line 1: this comment is never closed");
        assert_eq!(read("a\n/* b"), "line 2: this comment is never closed");
        assert_eq!(read("a b\n}"), "line 2: this `}` closes no block");
        assert_eq!(read("a{".repeat(9999)), "line 1: blocks are nested too deep");
    }

    proptest! {
        #![proptest_config(spinney_strategies::seeded(256))]
        #[test]
        fn damage_gives_entries_or_a_line_of_the_file(
            edits: [(prop::sample::Index, u8); 3],
            end: prop::sample::Index,
        ) {
            let mut bytes = b"A\n{ // c\n\"k\" \"v\" [$X || !($Y)] /* d */\nB { v [1 0] }\n}".to_vec();
            edits.iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = *byte);
            for bytes in [&bytes[..], &bytes[..end.index(bytes.len())]] {
                let is_placed = |error| matches!(error, ErrorKind::Syntax { line: 1..=8, .. });
                prop_assert!(parse(bytes).err().is_none_or(is_placed));
            }
        }

        #[test]
        fn line_endings_change_nothing_outside_quotes(text in r"[aé{}\[\]$!(/* \n]{0,24}") {
            prop_assert_eq!(read(&text), read(text.replace('\n', "\r\n")));
        }
    }
}
