//! Places in the TOML document, which errors point at.

use std::fmt::Display;

use spinney_vegetation as vegetation;
use toml::Spanned;
use toml::de::DeValue;

use crate::error::{ErrorKind, Fault, Result};

/// A value of the document. One that was left out has the place of the table that lacks it.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    /// The key that it, or its list, stands under.
    pub(crate) key: &'a str,
    pub(crate) offset: usize,
    pub(crate) value: Option<&'a DeValue<'a>>,
}

/// One step of the way from the document to a value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Step {
    Key(String),
    Index(usize),
}

impl<'a> Node<'a> {
    pub(crate) fn root(document: &'a DeValue<'a>) -> Self {
        Self { key: "", offset: 0, value: Some(document) }
    }

    pub(crate) fn get(self, key: &'a str) -> Self {
        self.child(key, self.value.and_then(|table| table.get(key)))
    }

    pub(crate) fn item(self, index: usize) -> Self {
        self.child(self.key, self.value.and_then(|list| list.get(index)))
    }

    /// Pairs what was read from a list with the places of its items.
    pub(crate) fn each<T>(self, list: &[T]) -> impl Iterator<Item = (&T, Self)> {
        list.iter().enumerate().map(move |(index, it)| (it, self.item(index)))
    }

    /// The items of a list. Any other value has none.
    pub(crate) fn items(self) -> impl Iterator<Item = Self> {
        let items = self.value.and_then(DeValue::as_array).into_iter().flatten();
        items.map(move |item| self.child(self.key, Some(item)))
    }

    /// The values of a table. Any other value has none.
    pub(crate) fn entries(self) -> impl Iterator<Item = Self> {
        let entries = self.value.and_then(DeValue::as_table).into_iter().flatten();
        entries.map(move |(key, value)| self.child(key.get_ref(), Some(value)))
    }

    /// Gives `visit` the document and each table in it, with the way there. The tables that hold the
    /// user's own names are left out, since those may look like keys.
    pub(crate) fn visit_tables(self, visit: &mut impl FnMut(&[Step], Self)) {
        self.visit_below(&mut Vec::new(), visit);
    }

    /// Reading the file has limited this recursion.
    fn visit_below(self, path: &mut Vec<Step>, visit: &mut impl FnMut(&[Step], Self)) {
        let has_names = path.len() == 1 && matches!(self.key, "gradient" | "list" | "grid");
        if self.value.is_some_and(DeValue::is_table) && !has_names {
            visit(path, self);
        }
        let holds_tables = |node: &Self| {
            let is_table = |it: Self| it.value.is_some_and(DeValue::is_table);
            is_table(*node) || node.items().any(is_table)
        };
        let entries =
            self.entries().filter(holds_tables).map(|it| (Step::Key(it.key.to_owned()), it));
        let items = self.items().enumerate().map(|(index, it)| (Step::Index(index), it));
        for (step, child) in entries.chain(items) {
            path.push(step);
            child.visit_below(path, visit);
            path.pop();
        }
    }

    pub(crate) fn has(self, key: &'a str) -> bool {
        self.get(key).value.is_some()
    }

    pub(crate) fn as_str(self) -> Option<&'a str> {
        self.value?.as_str()
    }

    pub(crate) fn fault(self, kind: ErrorKind) -> Fault {
        Fault::new(self.offset, kind)
    }

    pub(crate) fn invalid(self, message: impl Display) -> Fault {
        self.fault(ErrorKind::Invalid(message.to_string()))
    }

    pub(crate) fn must_be(self, expected: impl Display) -> Fault {
        let found = match self.value {
            None => "absent".to_owned(),
            Some(DeValue::String(text)) => format!("the string {text:?}"),
            Some(DeValue::Integer(number)) => number.to_string(),
            Some(DeValue::Float(number)) => number.to_string(),
            Some(DeValue::Boolean(switch)) => switch.to_string(),
            Some(DeValue::Array(items)) => format!("a list of {}", items.len()),
            Some(other) => format!("a {}", other.type_str()),
        };
        self.invalid(format_args!("`{}` must be {expected}, not {found}", self.key))
    }

    pub(crate) fn missing(self, key: &str) -> Fault {
        self.fault(ErrorKind::MissingKey(key.to_owned()))
    }

    /// Refuses `other` if `key` is there too.
    pub(crate) fn exclusive(self, key: &'a str, other: &'a str) -> Result<()> {
        if self.has(key) && self.has(other) {
            let message = format_args!("give `{key}` or `{other}`, not both");
            return Err(self.get(other).invalid(message));
        }
        Ok(())
    }

    /// Places a refusal at the key that it names, if this table has it.
    pub(crate) fn check<T>(self, result: Result<T, vegetation::Error>) -> Result<T> {
        result.map_err(|error| {
            let at = match error {
                vegetation::Error::Value { key, .. } => self.get(key),
                _ => self,
            };
            at.fault(ErrorKind::Refused(error))
        })
    }

    fn child(self, key: &'a str, found: Option<&'a Spanned<DeValue<'a>>>) -> Self {
        let offset = found.map_or(self.offset, |value| value.span().start);
        Self { key, offset, value: found.map(Spanned::get_ref) }
    }
}
