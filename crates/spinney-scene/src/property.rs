use std::collections::BTreeMap;
use std::fmt;

/// The value of a user property.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// Text.
    String(String),
    /// A switch.
    Bool(bool),
    /// An unsigned integer.
    U32(u32),
    /// A signed integer.
    I64(i64),
    /// A single-precision number.
    F32(f32),
    /// A double-precision number.
    F64(f64),
    /// A vector or a color, as the artist typed it: axes and units are not converted.
    Vector(Vec<f64>),
    /// A choice from a list.
    Enum {
        /// The choice's place in the list.
        index: i64,
        /// The choice's name.
        label: String,
    },
    /// A list that is not all numbers.
    List(Vec<Value>),
    /// Nested properties.
    Map(PropertyMap),
    /// A key with no value.
    Null,
}

impl Value {
    /// The text of a string.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    /// The value of a number of any type.
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::U32(number) => Some(number.into()),
            Self::I64(number) => Some(number as f64),
            Self::F32(number) => Some(number.into()),
            Self::F64(number) => Some(number),
            _ => None,
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(text.to_owned())
    }
}

/// Shows the value as a message would quote it, with control characters escaped.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn join(items: impl Iterator<Item = String>) -> String {
            items.collect::<Vec<_>>().join(", ")
        }
        match self {
            Self::String(text) | Self::Enum { label: text, .. } => write!(f, "{text:?}"),
            Self::Bool(switch) => write!(f, "{switch}"),
            Self::U32(number) => write!(f, "{number}"),
            Self::I64(number) => write!(f, "{number}"),
            Self::F32(number) => write!(f, "{number:?}"),
            Self::F64(number) => write!(f, "{number:?}"),
            Self::Vector(numbers) => write!(f, "{numbers:?}"),
            Self::List(items) => write!(f, "[{}]", join(items.iter().map(Self::to_string))),
            Self::Map(map) => {
                write!(f, "{{{}}}", join(map.iter().map(|(key, item)| format!("{key:?}: {item}"))))
            }
            Self::Null => f.write_str("null"),
        }
    }
}

/// The user properties of a node, a mesh or a material: read-only, and sorted by key.
///
/// Collect one from pairs. Of a repeated key, the last value wins.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct PropertyMap(BTreeMap<String, Value>);

impl PropertyMap {
    /// The value under exactly this key.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.get(key)
    }

    /// Every key and value, in the byte order of the keys.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Value)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value))
    }

    /// The number of keys.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no keys.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<K: Into<String>> FromIterator<(K, Value)> for PropertyMap {
    fn from_iter<I: IntoIterator<Item = (K, Value)>>(pairs: I) -> Self {
        let mut map = BTreeMap::new();
        map.extend(pairs.into_iter().map(|(key, value)| (key.into(), value)));
        Self(map)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn last_value_of_a_repeated_key_wins() {
        let map = PropertyMap::from_iter([
            ("b", Value::U32(1)),
            ("a", Value::Bool(true)),
            ("b", Value::U32(2)),
        ]);
        assert_eq!(Value::Map(map).to_string(), r#"{"a": true, "b": 2}"#);
    }
}
