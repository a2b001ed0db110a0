//! The spellings of numbers in ASCII files.

use crate::Value;

/// Whether [`value`] will accept a word, without converting it in the usual case.
#[inline]
pub(crate) fn is_sound(word: &[u8]) -> bool {
    let unsigned = word.strip_prefix(b"-").unwrap_or(word);
    let whole = unsigned.iter().take_while(|byte| byte.is_ascii_digit()).count();
    match &unsigned[whole..] {
        [] if whole > 0 => true,
        [b'.', fraction @ ..] if whole > 0 && fraction.iter().all(u8::is_ascii_digit) => true,
        _ => value(word).is_some(),
    }
}

/// A number, or the code of a bare word's first letter, which is what a binary file would hold.
#[inline]
pub(crate) fn value(word: &[u8]) -> Option<Value<'static>> {
    match integer_prefix(word) {
        Some((0, _)) if word[0] == b'-' && word.len() == 2 => return Some(Value::Real(-0.0)),
        Some((integer, len)) if len == word.len() => return Some(Value::Integer(integer)),
        _ => {}
    }
    match (real(word), word) {
        (Some(real), _) => Some(Value::Real(real)),
        (None, [letter, ..]) if letter.is_ascii_alphabetic() => {
            Some(Value::Integer((*letter).into()))
        }
        _ => None,
    }
}

/// The integer that `text` starts with, and its length, unless it overflows.
#[inline]
pub(crate) fn integer_prefix(text: &[u8]) -> Option<(i64, usize)> {
    let sign_len = usize::from(matches!(text.first(), Some(b'-' | b'+')));
    let (mut magnitude, mut len) = (0_u64, sign_len);
    while let Some(digit @ 0..=9) = text.get(len).map(|byte| byte.wrapping_sub(b'0')) {
        magnitude = magnitude.checked_mul(10)?.checked_add(digit.into())?;
        len += 1;
    }
    let integer = match text.first()? {
        b'-' => 0_i64.checked_sub_unsigned(magnitude)?,
        _ => i64::try_from(magnitude).ok()?,
    };
    (len > sign_len).then_some((integer, len))
}

fn real(word: &[u8]) -> Option<f64> {
    fast_float2::parse(word).ok().or_else(|| non_finite(word))
}

/// What C libraries print besides `inf` and `nan`: `nan(ind)`, `1.#INF00`, `-1.#IND`, `1.#QNAN`.
fn non_finite(word: &[u8]) -> Option<f64> {
    let word = word.to_ascii_lowercase();
    let (sign, unsigned) = match &word[..] {
        [b'-', rest @ ..] => (-1.0, rest),
        [b'+', rest @ ..] | rest => (1.0, rest),
    };
    match unsigned {
        [b'0'..=b'9', b'.', b'#', b'i', b'n', b'f', ..] => Some(sign * f64::INFINITY),
        [b'0'..=b'9', b'.', b'#', ..] | [b'n', b'a', b'n', b'(', .., b')'] => Some(f64::NAN),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_has_its_value() {
        let cases = [
            ("12", "Some(Integer(12))"),
            ("+12", "Some(Integer(12))"),
            ("-9223372036854775808", "Some(Integer(-9223372036854775808))"),
            ("9007199254740993", "Some(Integer(9007199254740993))"),
            ("100000000000000000000", "Some(Real(1e20))"),
            ("-0", "Some(Real(-0.0))"),
            (".5", "Some(Real(0.5))"),
            ("1.5e-003", "Some(Real(0.0015))"),
            ("-Infinity", "Some(Real(-inf))"),
            ("-1.#INF00", "Some(Real(-inf))"),
            ("-1.#IND", "Some(Real(NaN))"),
            ("nan(ind)", "Some(Real(NaN))"),
            ("T", "Some(Integer(84))"),
            ("n", "Some(Integer(110))"),
            ("1.2.3", "None"),
            ("1e", "None"),
            ("-", "None"),
        ];
        for (word, expected) in cases {
            assert_eq!(format!("{:?}", value(word.as_bytes())), expected, "{word}");
            assert_eq!(is_sound(word.as_bytes()), expected != "None", "{word}");
        }
    }
}
