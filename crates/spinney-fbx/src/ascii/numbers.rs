//! Decodes the numbers of an ASCII record, which are an array or a plain run of values.

use super::{array, is_word, skip_blank};
use crate::array::{Fault, convert};
use crate::{Element, ErrorKind, Value, number};

pub(crate) fn decode<T: Element>(values: &[u8]) -> Result<Vec<T>, Fault<'_>> {
    #[cfg(feature = "parallel")]
    if let Some(numbers) = pieces::decode(values) {
        return Ok(numbers);
    }
    let body = array(skip_blank(values)).map_or(values, |(_, body)| body);
    // The count that an array declares is only a hint, and counting commas is a better one.
    let mut numbers = Vec::with_capacity(commas(body) + 1);
    let mut rest = skip_blank(body);
    while !rest.is_empty() {
        let (number, after) =
            first(rest).ok_or_else(|| (rest, ErrorKind::unexpected("a number", rest)))?;
        numbers.push(number);
        rest = skip_blank(after);
    }
    Ok(numbers)
}

fn commas(text: &[u8]) -> usize {
    memchr::memchr_iter(b',', text).count()
}

/// The number that `text` starts with, and the rest.
#[inline(always)]
fn first<T: Element>(text: &[u8]) -> Option<(T, &[u8])> {
    if let Some((number, len)) = T::prefix(text) {
        match &text[len..] {
            [b',', after @ ..] => return Some((number, after)),
            [next, ..] if is_word(*next) => {}
            after => return Some((number, after)),
        }
    }
    oddly_spelled(text)
}

#[cold]
fn oddly_spelled<T: Element>(text: &[u8]) -> Option<(T, &[u8])> {
    let (word, after) = text.split_at(text.iter().take_while(|&&byte| is_word(byte)).count());
    // A bare word is a letter's code elsewhere, but among numbers it is damage.
    let is_number = |value: &Value<'_>| word.len() == 1 || matches!(value, Value::Real(_));
    Some((convert(number::value(word).filter(is_number)?)?, after))
}

/// Threads decode a long list in pieces, each straight into its place. Commas tell the places.
#[cfg(feature = "parallel")]
mod pieces {
    use rayon::prelude::*;

    use super::{commas, first, skip_blank};
    use crate::Element;
    use crate::ascii::array_opening;

    /// Small enough to stay in the processor's cache from one look to the next.
    const PIECE_BYTES: usize = 1 << 17;
    const WORTH_THREADS: usize = 1 << 20;

    /// `None` unless the values are a long, sound list with one comma between each two numbers.
    pub(super) fn decode<T: Element>(values: &[u8]) -> Option<Vec<T>> {
        if values.len() < WORTH_THREADS {
            return None;
        }
        let body = match array_opening(skip_blank(values)) {
            Ok((rest, ())) => rest.strip_suffix(b"}")?,
            Err(_) => values,
        };
        let pieces = cut(body);
        let count = |piece: &&[u8]| {
            // A comma in a comment, or after the array's end, parts no numbers.
            memchr::memchr2(b';', b'}', piece).is_none().then(|| commas(piece) + 1)
        };
        let counts: Vec<usize> = pieces.par_iter().map(count).collect::<Option<_>>()?;
        let mut numbers = bytemuck::zeroed_vec(counts.iter().sum());
        let mut unfilled = &mut numbers[..];
        let places: Vec<&mut [T]> =
            counts.iter().map(|&count| unfilled.split_off_mut(..count)).collect::<Option<_>>()?;
        places.into_par_iter().zip(pieces).try_for_each(|(place, piece)| fill(place, piece))?;
        Some(numbers)
    }

    /// Leaves out the commas that it cuts at, and those before and after the list.
    fn cut(body: &[u8]) -> Vec<&[u8]> {
        let (mut pieces, mut rest) = (Vec::new(), skip_blank(body));
        while let [before @ .., b',' | 0..=b' '] = rest {
            rest = before;
        }
        while let Some(at) = rest.get(PIECE_BYTES..).and_then(|tail| memchr::memchr(b',', tail)) {
            let (piece, after) = rest.split_at(PIECE_BYTES + at);
            pieces.push(piece);
            rest = &after[1..];
        }
        pieces.push(rest);
        pieces
    }

    fn fill<T: Element>(place: &mut [T], mut text: &[u8]) -> Option<()> {
        for number in place {
            (*number, text) = first(skip_blank(text))?;
        }
        skip_blank(text).is_empty().then_some(())
    }
}
