//! Reads a value in whichever type a modelling tool gave it.

use std::ops::RangeInclusive;

use spinney_scene::Value;

pub(crate) fn unquote(text: &str) -> Option<&str> {
    ['"', '\''].iter().find_map(|&quote| text.strip_prefix(quote)?.strip_suffix(quote))
}

pub(crate) fn text(value: &Value) -> Option<&str> {
    let (Value::String(text) | Value::Enum { label: text, .. }) = value else { return None };
    Some(unquote(text.trim()).unwrap_or(text).trim()).filter(|text| !text.is_empty())
}

pub(crate) fn number(value: &Value) -> Option<f64> {
    let number = match value {
        // Through its shortest decimal, so that Houdini's 0.1 is not 0.10000000149.
        Value::F32(single) => single.to_string().parse().ok(),
        _ => value.as_f64().or_else(|| text(value)?.parse().ok()),
    };
    number.filter(|number: &f64| number.is_finite())
}

pub(crate) fn count(value: &Value, range: RangeInclusive<u16>) -> Option<u16> {
    let number = number(value)?;
    Some(number as u16).filter(|&whole| f64::from(whole) == number && range.contains(&whole))
}

pub(crate) fn switch(value: &Value) -> Option<bool> {
    match (value, number(value)) {
        (Value::Bool(switch), _) => Some(*switch),
        (_, Some(0.0)) => Some(false),
        (_, Some(1.0)) => Some(true),
        _ => match text(value)?.to_lowercase().as_str() {
            "true" | "on" | "yes" => Some(true),
            "false" | "off" | "no" => Some(false),
            _ => None,
        },
    }
}

pub(crate) fn vector(value: &Value) -> Option<[f64; 3]> {
    let numbers: Vec<f64> = match value {
        Value::Vector(numbers) => numbers.clone(),
        Value::List(items) => items.iter().map(number).collect::<Option<_>>()?,
        _ => {
            let list = unbracket(text(value)?);
            // One kind of separator only, so that the decimal comma of `1,5 2` is an error.
            let items: Vec<&str> = if list.contains(',') {
                list.split(',').collect()
            } else {
                list.split_whitespace().collect()
            };
            items.iter().map(|item| item.trim().parse().ok()).collect::<Option<_>>()?
        }
    };
    <[f64; 3]>::try_from(numbers).ok().filter(|numbers| numbers.iter().all(|it| it.is_finite()))
}

/// Whether a value would be numbers, but for being typed where `1,25` means 1.25.
pub(crate) fn has_decimal_comma(value: &Value) -> bool {
    let Some(text) = text(value).filter(|text| text.contains(',')) else { return false };
    let mut items = unbracket(text).split([' ', ';']).filter(|item| !item.is_empty());
    items.all(|item| !item.ends_with(',') && item.replace(',', ".").parse::<f64>().is_ok())
}

/// Python writes `(…)` or `[…]`, MAXScript `[…]` or `#(…)`, MEL `<<…>>` and VEX `{…}`.
fn unbracket(text: &str) -> &str {
    const PAIRS: [(&str, &str); 5] =
        [("(", ")"), ("[", "]"), ("#(", ")"), ("<<", ">>"), ("{", "}")];
    let inside =
        PAIRS.iter().find_map(|(open, close)| text.strip_prefix(open)?.strip_suffix(close));
    inside.unwrap_or(text)
}
