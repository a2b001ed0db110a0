//! 3ds Max exports its "User Defined" text box as one string.

use spinney_scene::Value;

use crate::value::unquote;

/// The property that holds the text.
pub(crate) const TEXT_KEY: &str = "UDP3DSMAX";

/// The key and the value's text of each line. A lone word is a switch that is on.
pub(crate) fn split(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split(['\r', '\n']).map(str::trim).filter_map(|line| {
        let word = || (!line.contains(char::is_whitespace)).then_some((line, "true"));
        let (key, value) = line.split_once('=').or_else(|| line.split_once(':')).or_else(word)?;
        Some((key.trim(), value.trim())).filter(|(key, _)| !key.is_empty())
    })
}

/// The text has no types, so a value is what it looks like, unless it is quoted.
pub(crate) fn guess_type(text: &str) -> Value {
    let float = || text.parse().ok().filter(|number: &f64| number.is_finite()).map(Value::F64);
    (unquote(text).map(Value::from))
        .or_else(|| text.to_lowercase().parse().ok().map(Value::Bool))
        .or_else(|| text.parse().ok().map(Value::I64))
        .or_else(float)
        .unwrap_or_else(|| text.into())
}
