//! The named properties of an object.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::{Encoding, Record, Text, Value, Values};

/// Properties by name, such as the defaults that a file gives for one kind of object.
pub(crate) type Template<'a> = FxHashMap<&'a [u8], Property<'a>>;

/// Up to this many, a search is quicker than making an index.
const MOST_UNINDEXED: usize = 512;

/// An object's own properties, with its template's behind them.
#[derive(Debug, Clone, Default)]
pub struct Properties<'a> {
    own: Vec<Property<'a>>,
    own_by_name: Option<Box<Template<'a>>>,
    template: Option<Arc<Template<'a>>>,
}

impl<'a> Properties<'a> {
    /// The properties of any record, such as `GlobalSettings`, with no template.
    pub fn of(record: Record<'a>) -> Self {
        Self::with_template(record, None)
    }

    pub(crate) fn with_template(record: Record<'a>, template: Option<Arc<Template<'a>>>) -> Self {
        let lists =
            record.children().filter(|list| list.is("Properties70") || list.is("Properties60"));
        let mut own: Vec<_> = lists.flat_map(Record::children).filter_map(Property::new).collect();
        if record.document().version() < 6000 {
            own.extend(record.children().map(Property::plain));
        }
        let index = || Box::new(own.iter().map(|&it| (it.name.raw(), it)).collect());
        Self { own_by_name: (own.len() > MOST_UNINDEXED).then(index), own, template }
    }

    /// The object's own properties in file order, repeats included.
    pub fn iter(&self) -> impl Iterator<Item = Property<'a>> {
        self.own.iter().copied()
    }

    /// The object's own property of this name, the last one if it repeats.
    pub fn own(&self, name: &str) -> Option<Property<'a>> {
        match &self.own_by_name {
            Some(index) => index.get(name.as_bytes()).copied(),
            None => self.own.iter().rfind(|it| it.name.raw() == name.as_bytes()).copied(),
        }
    }

    /// The object's property of this name, or else its template's.
    pub fn get(&self, name: &str) -> Option<Property<'a>> {
        self.own(name).or_else(|| self.template.as_ref()?.get(name.as_bytes()).copied())
    }

    /// The first number of a property.
    pub fn number(&self, name: &str) -> Option<f64> {
        self.get(name)?.values().next()?.as_f64()
    }

    /// The first number of a property, without any fraction.
    pub fn integer(&self, name: &str) -> Option<i64> {
        self.get(name)?.values().next()?.as_i64()
    }

    /// The first three numbers of a property.
    pub fn vector(&self, name: &str) -> Option<[f64; 3]> {
        let mut numbers = self.get(name)?.values().map_while(Value::as_f64);
        Some([numbers.next()?, numbers.next()?, numbers.next()?])
    }

    /// The first string of a property.
    pub fn text(&self, name: &str) -> Option<Text<'a>> {
        self.get(name)?.values().find_map(Value::as_text)
    }
}

/// `P: name, type, subtype, flags, values...`, or before version 7000 the same without a subtype.
#[derive(Debug, Clone, Copy)]
pub struct Property<'a> {
    name: Text<'a>,
    record: Record<'a>,
    /// How many of the record's values describe the property. The flags are the last of them.
    header_len: usize,
}

impl<'a> Property<'a> {
    fn new(record: Record<'a>) -> Option<Self> {
        Some(Self { name: record.text()?, record, header_len: if record.is("P") { 4 } else { 3 } })
    }

    /// Before version 6000, a setting is an ordinary record.
    fn plain(record: Record<'a>) -> Self {
        Self { name: Text::new(record.name(), Encoding::Binary), record, header_len: 0 }
    }

    /// The whole name, with any `|` that marks nesting.
    pub fn name(self) -> Text<'a> {
        self.name
    }

    /// The type, such as `Number`, `Bool` or `KString`. Writers spell these freely.
    pub fn type_name(self) -> Text<'a> {
        self.text_at(1)
    }

    /// Whether the property has the flag `U`. Tools put it on their own bookkeeping too.
    pub fn is_user_defined(self) -> bool {
        self.text_at(self.header_len.saturating_sub(1)).raw().contains(&b'U')
    }

    /// What follows the flags. A user's number is often followed by its least and greatest value.
    pub fn values(self) -> Values<'a> {
        let mut values = self.record.values();
        values.by_ref().take(self.header_len).for_each(drop);
        values
    }

    /// The record that holds the property.
    pub fn record(self) -> Record<'a> {
        self.record
    }

    fn text_at(self, index: usize) -> Text<'a> {
        self.record
            .values()
            .take(self.header_len)
            .nth(index)
            .and_then(Value::as_text)
            .unwrap_or_default()
    }
}
