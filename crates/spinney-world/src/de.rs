//! Hands the document to serde without losing the place of an error.
//!
//! Serde's `tag`, `untagged` and `flatten` copy a table before they read it, and the copy has no
//! places. So the file's types use none of them, and this deserializer has three rules instead:
//!
//! - An enum whose name ends in `Kind` is a table, and takes its variant from the key `kind`.
//! - A struct's field `kind` or `rest` is flattened: it gets the keys that the struct does not have.
//! - An enum whose variants are all named in [`VALUE_TYPES`] takes the one that fits the value.

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Visitor};
use spinney_text::nearest;
use toml::de::DeValue;

use crate::error::{ErrorKind, Fault, Result};
use crate::node::Node;

const KIND: &str = "kind";
const REST: &str = "rest";
/// The only kind that may be left out.
pub(crate) const DEFAULT_KIND: &str = "spawner";
const VALUE_TYPES: [&str; 5] = ["string", "number", "table", "list", "other"];
/// Dotted keys within inline tables nest deeper than the stack could follow.
const DEEPEST_TABLE: usize = 128;

pub(crate) fn read<T: DeserializeOwned>(node: Node<'_>) -> Result<T> {
    Reader { node, taken: &[], depth: 0 }.read(std::marker::PhantomData)
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    node: Node<'a>,
    /// The keys of this table that an enclosing struct or enum has read.
    taken: &'a [&'a str],
    /// How many tables with a kind are open. Only those can contain themselves.
    depth: usize,
}

impl<'a> Reader<'a> {
    /// Serde's own errors have no place, and get this one.
    fn read<'de, S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        seed.deserialize(self).map_err(|fault| fault.or_at(self.node.offset, self.node.key))
    }

    fn child(self, node: Node<'a>) -> Self {
        Self { node, taken: &[], ..self }
    }

    /// The keys of a table, with their offsets.
    fn keys(self) -> Result<impl Iterator<Item = (usize, &'a str)>> {
        let table = self.node.value.and_then(DeValue::as_table);
        let keys = table.ok_or_else(|| self.node.must_be("a table"))?.keys();
        Ok(keys.map(|key| (key.span().start, &**key.get_ref())))
    }

    fn whole_number(self) -> Option<i128> {
        let number = self.node.value?.as_integer()?;
        i128::from_str_radix(number.as_str(), number.radix()).ok()
    }

    fn integer<T: TryFrom<i128> + std::fmt::Display>(self, least: T, most: T) -> Result<T> {
        let integer = self.whole_number().ok_or_else(|| self.node.must_be("an integer"))?;
        T::try_from(integer).map_err(|_| match integer {
            ..0 => self.node.must_be(format_args!("{least} or more")),
            0.. => self.node.must_be(format_args!("at most {most}")),
        })
    }

    fn variant_by_type(self, variants: &[&'static str]) -> Result<&'static str> {
        let name = match self.node.value {
            Some(DeValue::String(_)) => "string",
            Some(DeValue::Integer(_) | DeValue::Float(_)) => "number",
            Some(DeValue::Table(_)) => "table",
            Some(DeValue::Array(_)) => "list",
            _ => "other",
        };
        let found = variants.iter().copied().find(|&it| it == name || it == "other");
        found.ok_or_else(|| self.node.must_be(format_args!("a {}", variants.join(" or a "))))
    }

    fn variant_by_kind(self, variants: &[&'static str]) -> Result<&'static str> {
        if self.depth > DEEPEST_TABLE {
            return Err(self
                .node
                .invalid(format_args!("tables nest more than {DEEPEST_TABLE} deep")));
        }
        let mut keys = self.keys()?;
        if self.node.has(KIND) {
            return choose(self.node.get(KIND), variants);
        }
        if variants.contains(&DEFAULT_KIND) {
            return Ok(DEFAULT_KIND);
        }
        Err(match keys.find(|(_, key)| nearest(key, [KIND]).is_some()) {
            Some((offset, typo)) => Fault::unknown(offset, "key", typo, [KIND]),
            None => self.node.missing(KIND),
        })
    }
}

fn choose(node: Node<'_>, known: &[&'static str]) -> Result<&'static str> {
    let name = node.as_str().ok_or_else(|| node.must_be("a string"))?;
    let found = known.iter().copied().find(|&it| it == name);
    found.ok_or_else(|| Fault::unknown(node.offset, node.key, name, known.iter().copied()))
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = Fault;

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i128 u8 u16 u128 f32 char str string bytes byte_buf unit unit_struct
        tuple_struct identifier ignored_any
    }

    /// Of the types above, the file has only strings.
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_str(self.node.as_str().ok_or_else(|| self.node.must_be("a string"))?)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let switch = self.node.value.and_then(DeValue::as_bool);
        visitor.visit_bool(switch.ok_or_else(|| self.node.must_be("true or false"))?)
    }

    fn deserialize_u32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_u32(self.integer(0, u32::MAX)?)
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_u64(self.integer(0, u64::MAX)?)
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_i64(self.integer(i64::MIN, i64::MAX)?)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let number = match self.node.value {
            Some(DeValue::Float(number)) => number.as_str().parse().ok(),
            _ => self.whole_number().map(|integer| integer as f64),
        };
        let finite = number.filter(|number| number.is_finite());
        visitor.visit_f64(finite.ok_or_else(|| self.node.must_be("a finite number"))?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.node.value {
            Some(DeValue::Array(_)) => {
                visitor.visit_seq(Items(self.node.items().map(|it| self.child(it))))
            }
            Some(DeValue::Table(_)) => {
                Err(self.node.must_be("a list of tables (headed in double brackets)"))
            }
            _ => Err(self.node.must_be("a list")),
        }
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value> {
        if self.node.items().count() != length {
            return Err(self.node.must_be(format_args!("a list of {length}")));
        }
        self.deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let rest = self.keys()?.map(|(_, key)| (key, self.child(self.node.get(key))));
        visitor.visit_map(Entries { rest, value: self })
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        // Unknown keys come first, so that a misspelled key is not reported as missing. Only
        // the innermost of flattened structs knows all keys.
        let flattened = fields.iter().copied().find(|it| [KIND, REST].contains(it));
        let known: Vec<&str> =
            fields.iter().chain(self.taken).copied().filter(|&it| it != REST).collect();
        let unknown = self.keys()?.filter(|(_, key)| !known.contains(key)).min();
        if let Some((offset, key)) = unknown
            && flattened.is_none()
        {
            return Err(Fault::unknown(offset, "key", key, known));
        }
        let reader: Reader<'_> = self;
        let inner = flattened.map(|field| (field, Reader { taken: &known, ..reader }));
        let own = reader
            .node
            .entries()
            .filter(|it| Some(it.key) != flattened && fields.contains(&it.key));
        let rest = inner.into_iter().chain(own.map(|it| (it.key, reader.child(it))));
        visitor.visit_map(Entries { rest, value: reader })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        mut self,
        name: &str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        let variant = if variants.iter().all(|it| VALUE_TYPES.contains(it)) {
            self.variant_by_type(variants)?
        } else if name.ends_with("Kind") {
            if self.taken.is_empty() {
                self.taken = &[KIND];
            }
            self.depth += 1;
            self.variant_by_kind(variants)?
        } else {
            choose(self.node, variants)?
        };
        visitor.visit_enum(Variant(variant, self))
    }
}

struct Variant<'a>(&'static str, Reader<'a>);

impl<'de> de::EnumAccess<'de> for Variant<'_> {
    type Error = Fault;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self)> {
        Ok((seed.deserialize(StrDeserializer::<Fault>::new(self.0))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_> {
    type Error = Fault;

    fn unit_variant(self) -> Result<()> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        self.1.read(seed)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value> {
        self.1.deserialize_tuple(length, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        self.1.deserialize_struct(self.0, fields, visitor)
    }
}

struct Items<I>(I);

impl<'a, 'de, I: Iterator<Item = Reader<'a>>> de::SeqAccess<'de> for Items<I> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.0.next().map(|item| item.read(seed)).transpose()
    }
}

struct Entries<'a, I> {
    rest: I,
    /// That of the last key given.
    value: Reader<'a>,
}

impl<'a, 'de, I: Iterator<Item = (&'a str, Reader<'a>)>> de::MapAccess<'de> for Entries<'a, I> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some((key, value)) = self.rest.next() else { return Ok(None) };
        self.value = value;
        seed.deserialize(StrDeserializer::new(key)).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        self.value.read(seed)
    }
}

impl de::Error for Fault {
    fn custom<T: std::fmt::Display>(message: T) -> Self {
        Self::unplaced(ErrorKind::Invalid(message.to_string()))
    }

    fn missing_field(key: &'static str) -> Self {
        Self::unplaced(ErrorKind::MissingKey(key.to_owned()))
    }
}
