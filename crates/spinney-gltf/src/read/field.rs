//! JSON values that are checked as they are used, and know their path when they fail.

use serde_json::Value as Json;
use spinney_scene::LimitExceeded;

use super::{ReadError, ReadErrorKind, Result};

#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    root: &'a Json,
    pub(super) json: &'a Json,
}

impl<'a> Field<'a> {
    pub(super) fn root(json: &'a Json) -> Self {
        Self { root: json, json }
    }

    /// Some exporters write `null` for what they should omit.
    pub(super) fn get(self, key: &str) -> Option<Self> {
        self.json.get(key).filter(|json| !json.is_null()).map(|json| Self { json, ..self })
    }

    pub(super) fn need(self, key: &'static str) -> Result<Self> {
        self.object()?.get(key).ok_or_else(|| self.error(ReadErrorKind::Missing { key }))
    }

    pub(super) fn optional<T>(
        self,
        key: &str,
        read: impl FnOnce(Self) -> Result<T>,
    ) -> Result<Option<T>> {
        self.object()?.get(key).map(read).transpose()
    }

    pub(super) fn or<T>(self, key: &str, read: fn(Self) -> Result<T>, default: T) -> Result<T> {
        Ok(self.optional(key, read)?.unwrap_or(default))
    }

    pub(super) fn extension(self, name: &str) -> Option<Self> {
        self.get("extensions")?.get(name)
    }

    /// Tells this value from every other one of the document, equal or not.
    pub(super) fn address(self) -> usize {
        std::ptr::from_ref(self.json).addr()
    }

    pub(super) fn extras(self) -> Option<&'a Json> {
        self.get("extras").map(|extras| extras.json)
    }

    pub(super) fn name(self) -> Result<&'a str> {
        self.or("name", Self::text, "")
    }

    /// The items of an array that may be absent.
    pub(super) fn list(self, key: &str) -> Result<impl ExactSizeIterator<Item = Self> + use<'a>> {
        let items = self.or(key, Self::array, &[])?;
        Ok(items.iter().map(move |json| Self { json, ..self }))
    }

    pub(super) fn keys(self) -> impl Iterator<Item = &'a str> {
        self.json.as_object().into_iter().flat_map(|keys| keys.keys().map(String::as_str))
    }

    /// This value as a place in a list of `count` entries.
    pub(super) fn index(self, count: usize, list: &'static str) -> Result<usize> {
        let index = self.count()?;
        if index < count {
            Ok(index)
        } else {
            Err(self.error(ReadErrorKind::Index { index, count, list }))
        }
    }

    /// The entry of `items` that this value is the index of.
    pub(super) fn pick<'i, T>(self, items: &'i [T], list: &'static str) -> Result<&'i T> {
        Ok(&items[self.index(items.len(), list)?])
    }

    /// The entry of a top-level list that this value is the index of.
    pub(super) fn follow(self, list: &'static str) -> Result<Self> {
        self.follow_in(Self::root(self.root), list)
    }

    pub(super) fn follow_in(self, owner: Self, list: &'static str) -> Result<Self> {
        Self { json: self.pick(owner.or(list, Self::array, &[])?, list)?, ..self }.object()
    }

    pub(super) fn object(self) -> Result<Self> {
        if self.json.is_object() { Ok(self) } else { Err(self.expected("an object")) }
    }

    fn array(self) -> Result<&'a [Json]> {
        self.json.as_array().map(Vec::as_slice).ok_or_else(|| self.expected("an array"))
    }

    pub(super) fn text(self) -> Result<&'a str> {
        self.json.as_str().ok_or_else(|| self.expected("a string"))
    }

    pub(super) fn switch(self) -> Result<bool> {
        self.json.as_bool().ok_or_else(|| self.expected("true or false"))
    }

    /// glTF lets an integer be written as `3.0`.
    pub(super) fn count(self) -> Result<usize> {
        let is_count = |it: &f64| it.fract() == 0.0 && (0.0..=f64::from(u32::MAX)).contains(it);
        let count = self.json.as_f64().filter(is_count).map(|count| count as usize);
        count.ok_or_else(|| self.expected("a whole number from 0 to 4294967295"))
    }

    pub(super) fn double(self) -> Result<f64> {
        let number = self.json.as_f64().filter(|&number| (number as f32).is_finite());
        number.ok_or_else(|| self.expected("a number that fits 32 bits"))
    }

    pub(super) fn single(self) -> Result<f32> {
        Ok(self.double()? as f32)
    }

    pub(super) fn doubles<const N: usize>(self) -> Result<[f64; N]> {
        let items: &[Json; N] =
            self.array()?.try_into().map_err(|_| self.expected(&format!("{N} numbers")))?;
        let mut numbers = [0.0; N];
        for (number, json) in numbers.iter_mut().zip(items) {
            *number = Self { json, ..self }.double()?;
        }
        Ok(numbers)
    }

    pub(super) fn singles<const N: usize>(self) -> Result<[f32; N]> {
        Ok(self.doubles()?.map(|number| number as f32))
    }

    pub(super) fn expected(self, expected: &str) -> ReadError {
        let found = match self.json {
            Json::Array(items) => format!("an array of {}", items.len()),
            Json::Object(_) => "an object".to_owned(),
            Json::String(text) => format!("{:?}", text.chars().take(40).collect::<String>()),
            other => other.to_string(),
        };
        self.error(ReadErrorKind::unexpected(expected, found))
    }

    /// How many arrays and objects deep the value goes. The JSON parser limits this recursion.
    pub(super) fn depth(self) -> usize {
        let below = |json| Self { json, ..self }.depth();
        match self.json {
            Json::Array(items) => 1 + items.iter().map(below).max().unwrap_or(0),
            Json::Object(keys) => 1 + keys.values().map(below).max().unwrap_or(0),
            _ => 0,
        }
    }

    /// Blames this value for a limit that was passed.
    pub(super) fn within(self, verdict: Result<(), LimitExceeded>) -> Result<()> {
        verdict.map_err(|excess| self.error(ReadErrorKind::Limit(excess)))
    }

    /// Searches the document for the path, so that sound files never pay for one.
    pub(super) fn error(self, kind: ReadErrorKind) -> ReadError {
        let path = path_to(self.json, self.root).unwrap_or_default();
        ReadError { place: path.strip_prefix('.').unwrap_or("top level").to_owned(), kind }
    }
}

/// The JSON parser limits nesting, and so this recursion.
fn path_to(wanted: &Json, from: &Json) -> Option<String> {
    match from {
        _ if std::ptr::eq(wanted, from) => Some(String::new()),
        Json::Array(items) => (items.iter().enumerate())
            .find_map(|(index, item)| path_to(wanted, item).map(|rest| format!("[{index}]{rest}"))),
        Json::Object(keys) => keys.iter().find_map(|(key, item)| {
            path_to(wanted, item).map(|rest| format!(".{}{rest}", key.escape_debug()))
        }),
        _ => None,
    }
}
