//! Typed reading of TOML values that remember where they were written.
//!
//! Serde would lose the place inside tagged tables, and cannot suggest a key.

use std::fmt::Display;

use glam::{DVec2, DVec3};
use spinney_vegetation::{self as vegetation, Range, Tag};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::error::{ErrorKind, Fault, Result, nearest};

#[derive(Clone, Copy)]
pub(crate) struct Value<'a> {
    /// The key that it stands under.
    pub(crate) key: &'a str,
    raw: &'a Spanned<DeValue<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Table<'a> {
    offset: usize,
    entries: &'a DeTable<'a>,
}

/// A type that a value can be read as without knowing the rest of the file.
pub(crate) trait FromValue<'a>: Sized {
    fn from_value(value: Value<'a>) -> Result<Self>;
}

impl<'a> Value<'a> {
    pub(crate) fn read<T: FromValue<'a>>(self) -> Result<T> {
        T::from_value(self)
    }

    pub(crate) fn raw(self) -> &'a DeValue<'a> {
        self.raw.get_ref()
    }

    /// The items of a list. Any other value has none.
    pub(crate) fn items(self) -> impl Iterator<Item = Self> {
        self.raw().as_array().into_iter().flatten().map(move |raw| Self { raw, ..self })
    }

    /// About what the strings within take. The parser limits this recursion.
    pub(crate) fn text_bytes(self) -> usize {
        let entries = self.as_table().into_iter().flat_map(Table::entries).map(|(_, value)| value);
        let own = self.raw().as_str().map_or(0, |text| text.len().max(size_of::<Tag>()));
        own + self.items().chain(entries).map(Self::text_bytes).sum::<usize>()
    }

    pub(crate) fn as_table(self) -> Option<Table<'a>> {
        Some(Table { offset: self.raw.span().start, entries: self.raw().as_table()? })
    }

    pub(crate) fn fault(self, kind: ErrorKind) -> Fault {
        Fault::new(self.raw.span().start, kind)
    }

    pub(crate) fn invalid(self, message: impl Display) -> Fault {
        self.fault(ErrorKind::Invalid(message.to_string()))
    }

    pub(crate) fn must_be(self, expected: impl Display) -> Fault {
        let found = match self.raw() {
            DeValue::String(text) => format!("the string {text:?}"),
            DeValue::Integer(number) => number.to_string(),
            DeValue::Float(number) => number.to_string(),
            DeValue::Boolean(switch) => switch.to_string(),
            DeValue::Array(items) => format!("a list of {}", items.len()),
            other => format!("a {}", other.type_str()),
        };
        self.invalid(format_args!("`{}` must be {expected}, not {found}", self.key))
    }

    /// The fault for a string that is none of the `known` names of `what`.
    pub(crate) fn unknown<'k>(self, what: &str, known: impl IntoIterator<Item = &'k str>) -> Fault {
        Fault::unknown(self.raw.span().start, what, self.raw().as_str().unwrap_or(""), known)
    }

    pub(crate) fn choose<T: Copy>(self, choices: &[(&str, T)]) -> Result<T> {
        let name: &str = self.read()?;
        let found = choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1);
        found.ok_or_else(|| self.unknown(self.key, choices.iter().map(|choice| choice.0)))
    }

    fn integer(self) -> Option<i128> {
        let number = self.raw().as_integer()?;
        i128::from_str_radix(number.as_str(), number.radix()).ok()
    }
}

impl<'a> Table<'a> {
    pub(crate) fn root(entries: &'a DeTable<'a>) -> Self {
        Self { offset: 0, entries }
    }

    /// Refuses the first key that is in none of the groups. Call it before reading, so that a
    /// misspelled key is reported as such and not as missing.
    pub(crate) fn allow(self, groups: &[&[&str]]) -> Result<Self> {
        let known = || groups.iter().flat_map(|group| group.iter().copied());
        let strangers = self.entries.keys().filter(|key| !known().any(|one| one == key.get_ref()));
        match strangers.min_by_key(|key| key.span().start) {
            Some(key) => Err(Fault::unknown(key.span().start, "key", key.get_ref(), known())),
            None => Ok(self),
        }
    }

    /// Reads `kind`, and allows the keys that go with it beside the `common` ones.
    pub(crate) fn kind(
        self,
        kinds: &[(&'static str, &[&str])],
        common: &[&str],
    ) -> Result<&'static str> {
        if self.value("kind").is_none()
            && let Some(typo) =
                self.entries.keys().find(|key| nearest(key.get_ref(), &["kind"]).is_some())
        {
            return Err(Fault::unknown(typo.span().start, "key", typo.get_ref(), ["kind"]));
        }
        let choices: Vec<_> = kinds.iter().map(|&entry| (entry.0, entry)).collect();
        let (kind, keys) = self.required::<Value<'_>>("kind")?.choose(&choices)?;
        self.allow(&[&["kind"], keys, common])?;
        Ok(kind)
    }

    pub(crate) fn entries(self) -> impl Iterator<Item = (&'a str, Value<'a>)> {
        self.entries.iter().map(|(key, raw)| (&**key.get_ref(), Value { key: key.get_ref(), raw }))
    }

    pub(crate) fn value(self, key: &str) -> Option<Value<'a>> {
        self.entries.get_key_value(key).map(|(key, raw)| Value { key: key.get_ref(), raw })
    }

    pub(crate) fn optional<T: FromValue<'a>>(self, key: &str) -> Result<Option<T>> {
        self.value(key).map(Value::read).transpose()
    }

    pub(crate) fn required<T: FromValue<'a>>(self, key: &str) -> Result<T> {
        self.optional(key)?
            .ok_or_else(|| Fault::new(self.offset, ErrorKind::MissingKey(key.to_owned())))
    }

    pub(crate) fn or<T: FromValue<'a>>(self, key: &str, default: T) -> Result<T> {
        Ok(self.optional(key)?.unwrap_or(default))
    }

    pub(crate) fn list<T: FromValue<'a>>(self, key: &str) -> Result<Vec<T>> {
        self.or(key, Vec::new())
    }

    pub(crate) fn range_or(self, key: &str, low: f64, high: f64) -> Result<Range> {
        self.or(key, self.check(Range::new(low, high))?)
    }

    /// The first choice is the default.
    pub(crate) fn choose<T: Copy>(self, key: &str, choices: &[(&str, T)]) -> Result<T> {
        self.value(key).map_or(Ok(choices[0].1), |value| value.choose(choices))
    }

    /// Refuses `other` if `key` is there too.
    pub(crate) fn exclusive(self, key: &str, other: &str) -> Result<()> {
        match self.value(key).and(self.value(other)) {
            Some(value) => Err(value.invalid(format_args!("give `{key}` or `{other}`, not both"))),
            None => Ok(()),
        }
    }

    /// Places a refusal at the key that it names, if this table has it.
    pub(crate) fn check<T>(self, result: Result<T, vegetation::Error>) -> Result<T> {
        result.map_err(|error| {
            let value = match &error {
                vegetation::Error::Value { key, .. } => self.value(key),
                _ => None,
            };
            Fault::new(
                value.map_or(self.offset, |value| value.raw.span().start),
                ErrorKind::Refused(error),
            )
        })
    }
}

impl<'a> FromValue<'a> for Value<'a> {
    fn from_value(value: Value<'a>) -> Result<Self> {
        Ok(value)
    }
}

impl<'a> FromValue<'a> for Table<'a> {
    fn from_value(value: Value<'a>) -> Result<Self> {
        value.as_table().ok_or_else(|| value.must_be("a table"))
    }
}

impl<'a> FromValue<'a> for &'a str {
    fn from_value(value: Value<'a>) -> Result<Self> {
        value.raw().as_str().ok_or_else(|| value.must_be("a string"))
    }
}

impl FromValue<'_> for bool {
    fn from_value(value: Value<'_>) -> Result<Self> {
        value.raw().as_bool().ok_or_else(|| value.must_be("true or false"))
    }
}

impl FromValue<'_> for f64 {
    fn from_value(value: Value<'_>) -> Result<Self> {
        let float = value.raw().as_float().and_then(|number| number.as_str().parse().ok());
        let number = float.or_else(|| value.integer().map(|integer| integer as f64));
        number.filter(|number| number.is_finite()).ok_or_else(|| value.must_be("a finite number"))
    }
}

macro_rules! integer_from_value {
    ($($type:ty),*) => {$(
        impl FromValue<'_> for $type {
            fn from_value(value: Value<'_>) -> Result<Self> {
                let integer = value.integer().ok_or_else(|| value.must_be("an integer"))?;
                integer.try_into().map_err(|_| match integer {
                    ..0 => value.must_be(format_args!("{} or more", Self::MIN)),
                    0.. => value.must_be(format_args!("at most {}", Self::MAX)),
                })
            }
        }
    )*};
}
integer_from_value!(u32, u64, i64);

impl<'a, T: FromValue<'a>> FromValue<'a> for Vec<T> {
    fn from_value(value: Value<'a>) -> Result<Self> {
        let items = value.raw().as_array().ok_or_else(|| match value.raw() {
            DeValue::Table(_) => value.must_be("a list of tables (headed in double brackets)"),
            _ => value.must_be("a list"),
        })?;
        items.iter().map(|raw| Value { raw, ..value }.read()).collect()
    }
}

impl<'a, T: FromValue<'a>, const N: usize> FromValue<'a> for [T; N] {
    fn from_value(value: Value<'a>) -> Result<Self> {
        let items = if value.raw().is_array() { value.read()? } else { Vec::<T>::new() };
        items.try_into().map_err(|_| value.must_be(format_args!("a list of {N}")))
    }
}

impl FromValue<'_> for DVec2 {
    fn from_value(value: Value<'_>) -> Result<Self> {
        value.read().map(Self::from_array)
    }
}

impl FromValue<'_> for DVec3 {
    fn from_value(value: Value<'_>) -> Result<Self> {
        value.read().map(Self::from_array)
    }
}

impl FromValue<'_> for Range {
    fn from_value(value: Value<'_>) -> Result<Self> {
        let [low, high]: [f64; 2] = value.read()?;
        Self::new(low, high).map_err(|_| {
            value.invalid(format_args!(
                "`{}` must have its low end first, not [{low}, {high}]",
                value.key
            ))
        })
    }
}

impl FromValue<'_> for Tag {
    fn from_value(value: Value<'_>) -> Result<Self> {
        value.read().map(Self::new)
    }
}
