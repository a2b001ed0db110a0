//! The ASCII encoding.
//!
//! Commas and line ends are both mere white space: writers put commas before a list, after it,
//! or leave them out between rows. A record ends where the next `name:` or `}` starts.

pub(crate) mod numbers;

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_while, take_while1};
use nom::character::complete::{char, digit0, u32 as decimal};
use nom::combinator::opt;
use nom::sequence::preceded;
use nom::{IResult, Parser};

use crate::document::Builder;
use crate::{Document, Encoding, Error, ErrorKind, Text, Value, number};

/// The caller knows what it was reading, so a failure carries nothing.
type Parsed<'a, T> = IResult<&'a [u8], T, ()>;

/// What a file that states no version is taken to be.
const ASSUMED_VERSION: u32 = 7400;

#[derive(Clone, Copy)]
enum Token<'a> {
    Name(&'a [u8]),
    Word(&'a [u8]),
    String(&'a [u8]),
    Array,
    Open,
    Close,
}

pub(crate) fn parse(bytes: &[u8], deepest: usize) -> Result<Document<'_>, Error> {
    let text = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
    let commented = commented_version(text).ok().map(|(_, version)| version);
    let mut builder = Builder::new(text, ASSUMED_VERSION, Encoding::Ascii, deepest);
    if let Some(kind) = refusal(text, commented.is_some()) {
        return Err(builder.error_at(text, kind));
    }
    let mut rest = skip_blank(text);
    while !rest.is_empty() {
        rest = match token(rest) {
            Ok((after, Token::Name(name))) => record(&mut builder, name, after)?,
            Ok((after, Token::Close)) if builder.depth() > 0 => {
                builder.close();
                after
            }
            _ => return Err(fault(&builder, rest, "a record's name")),
        };
        rest = skip_blank(rest);
    }
    if builder.depth() > 0 {
        return Err(builder.error_at(rest, ErrorKind::Truncated));
    }
    let mut document = builder.document;
    let stated = (document.record("FBXHeaderExtension"))
        .and_then(|header| u32::try_from(header.child("FBXVersion")?.integer()?).ok());
    document.version = stated.or(commented).unwrap_or(ASSUMED_VERSION);
    Ok(document)
}

/// Much other text is `name: value` too, so a file must start as an FBX file does.
fn refusal(text: &[u8], has_version: bool) -> Option<ErrorKind> {
    const FIRST_RECORDS: [&[u8]; 9] = [
        b"FBXHeaderExtension",
        b"FileId",
        b"CreationTime",
        b"Creator",
        b"GlobalSettings",
        b"Documents",
        b"Document",
        b"Definitions",
        b"Objects",
    ];
    match (text, token(skip_blank(text))) {
        ([], _) => Some(ErrorKind::Empty),
        _ if spinney_text::is_utf16(text) => Some(ErrorKind::Utf16),
        _ if has_version => None,
        (_, Ok((_, Token::Name(name)))) if FIRST_RECORDS.contains(&name) => None,
        _ => Some(ErrorKind::NotFbx),
    }
}

/// `; FBX 7.4.0 project file`.
fn commented_version(text: &[u8]) -> Parsed<'_, u32> {
    let spaces = || take_while(|byte: u8| byte.is_ascii_whitespace());
    let part = || preceded(char('.'), decimal);
    preceded((spaces(), char(';'), spaces(), tag("FBX"), spaces()), (decimal, part(), opt(part())))
        .map(|(major, minor, patch)| {
            major % 100 * 1000 + minor % 10 * 100 + patch.unwrap_or(0) % 10 * 10
        })
        .parse(text)
}

/// Adds the record whose name was just read, and returns what follows its values. It stays open
/// if it has braces.
fn record<'a>(
    builder: &mut Builder<'a>,
    name: &'a [u8],
    values: &'a [u8],
) -> Result<&'a [u8], Error> {
    builder.open(name)?;
    let mut rest = values;
    loop {
        let next = skip_blank(rest);
        let after = match token(next) {
            Ok((_, Token::Word(word))) if !number::is_sound(word) => {
                return Err(fault(builder, next, "a number"));
            }
            Ok((after, Token::Word(_) | Token::String(_) | Token::Array)) => {
                rest = after;
                continue;
            }
            Ok((after, Token::Open)) => Some(after),
            Ok((_, Token::Name(_) | Token::Close)) => None,
            Err(_) if next.is_empty() => None,
            Err(_) => return Err(fault(builder, next, "a value")),
        };
        builder.set_values(&values[..values.len() - rest.len()]);
        if after.is_none() {
            builder.close();
        }
        return Ok(after.unwrap_or(next));
    }
}

/// Tells a file that stops in mid-token from one that holds something else there.
fn fault(builder: &Builder<'_>, at: &[u8], expected: &'static str) -> Error {
    let is_cut = match at {
        [b'"', rest @ ..] => !rest.contains(&b'"'),
        [b'*', rest @ ..] => array_body(rest).is_err(),
        _ => at.iter().all(|&byte| is_word(byte)),
    };
    let kind = if is_cut { ErrorKind::Truncated } else { ErrorKind::unexpected(expected, at) };
    builder.error_at(at, kind)
}

/// The first of some values that [`parse`] has accepted, and the rest.
#[inline]
pub(crate) fn value(input: &[u8]) -> Option<(&[u8], Value<'_>)> {
    // An array's body is passed over only when what follows it is asked for, as it may be long.
    let input = match skip_blank(input) {
        [b'{', body @ ..] => skip_blank(array_body(body).ok()?.0),
        input => input,
    };
    if let Ok((rest, declared_len)) = declared_len(input) {
        return Some((rest, Value::Array { declared_len }));
    }
    let (rest, token) = token(input).ok()?;
    let value = match token {
        Token::Word(word) => number::value(word)?,
        Token::String(raw) => Value::Text(Text::new(raw, Encoding::Ascii)),
        _ => return None,
    };
    Some((rest, value))
}

#[inline]
fn token(input: &[u8]) -> Parsed<'_, Token<'_>> {
    let (rest, token) = match input {
        [b'{', rest @ ..] => return Ok((rest, Token::Open)),
        [b'}', rest @ ..] => return Ok((rest, Token::Close)),
        [b'*', ..] => return array.map(|_| Token::Array).parse(input),
        [b'"', ..] => string.map(Token::String).parse(input)?,
        _ => take_while1(is_word).map(Token::Word).parse(input)?,
    };
    let colon: Parsed<'_, _> = (take_while(|byte| byte == b' '), char(':')).parse(rest);
    Ok(match (colon, token) {
        (Ok((rest, _)), Token::Word(name) | Token::String(name)) => (rest, Token::Name(name)),
        _ => (rest, token),
    })
}

/// A backslash is an ordinary character, so a string runs to the very next quote.
fn string(input: &[u8]) -> Parsed<'_, &[u8]> {
    let (body, _) = char('"').parse(input)?;
    let end = memchr::memchr(b'"', body).ok_or(nom::Err::Error(()))?;
    Ok((&body[end + 1..], &body[..end]))
}

/// `*24 { a: 1,2,... }`, of which it gives the numbers' text.
fn array(input: &[u8]) -> Parsed<'_, &[u8]> {
    preceded(array_opening, array_body).parse(input)
}

fn array_opening(input: &[u8]) -> Parsed<'_, ()> {
    let blank = |input| Ok((skip_blank(input), ()));
    let label = opt((tag("a"), blank, char(':')));
    (declared_len, blank, char('{'), blank, label).map(|_| ()).parse(input)
}

#[inline]
fn declared_len(input: &[u8]) -> Parsed<'_, usize> {
    let (rest, digits) = preceded(char('*'), digit0).parse(input)?;
    let len = digits.iter().fold(0_usize, |len, digit| {
        len.saturating_mul(10).saturating_add(usize::from(digit - b'0'))
    });
    Ok((rest, len))
}

/// Finds the closing brace without looking at a single number.
fn array_body(input: &[u8]) -> Parsed<'_, &[u8]> {
    let mut rest = input;
    loop {
        let at = memchr::memchr2(b'}', b';', rest).ok_or(nom::Err::Error(()))?;
        let (after, is_end) =
            alt((tag("}").map(|_| true), comment.map(|()| false))).parse(&rest[at..])?;
        if is_end {
            return Ok((after, &input[..input.len() - after.len() - 1]));
        }
        rest = after;
    }
}

fn comment(input: &[u8]) -> Parsed<'_, ()> {
    (char(';'), take_till(|byte| byte == b'\n' || byte == b'\r')).map(|_| ()).parse(input)
}

/// Skips white space, commas and comments.
#[inline]
fn skip_blank(mut input: &[u8]) -> &[u8] {
    loop {
        input = match input {
            [b',' | 0..=b' ', rest @ ..] => rest,
            [b';', ..] => comment(input).map_or(input, |(rest, ())| rest),
            _ => return input,
        };
    }
}

#[inline]
fn is_word(byte: u8) -> bool {
    !matches!(byte, 0..=b' ' | b',' | b';' | b':' | b'{' | b'}' | b'"')
}
