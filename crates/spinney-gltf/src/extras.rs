//! User properties as glTF's `extras`.

use gltf::json::Extras;
use serde_json::{Map, Value as Json};
use spinney_scene::{PropertyMap, Value};

/// A property's value as it stands in `extras`.
///
/// A choice gives its label. JSON has no infinity or NaN, so those become text.
pub fn value_to_json(value: &Value) -> Json {
    let number = |number: f64| {
        if number.is_finite() { Json::from(number) } else { Json::from(number.to_string()) }
    };
    match value {
        Value::String(text) | Value::Enum { label: text, .. } => text.as_str().into(),
        Value::Bool(switch) => (*switch).into(),
        Value::U32(integer) => (*integer).into(),
        Value::I64(integer) => (*integer).into(),
        // Through its shortest decimal, so that 0.1 does not become 0.10000000149.
        Value::F32(single) => number(single.to_string().parse().unwrap_or(f64::NAN)),
        Value::F64(double) => number(*double),
        Value::Vector(numbers) => numbers.iter().copied().map(number).collect(),
        Value::List(items) => items.iter().map(value_to_json).collect(),
        Value::Map(map) => properties_to_json(map).into(),
        _ => Json::Null,
    }
}

pub(crate) fn properties_to_json(properties: &PropertyMap) -> Map<String, Json> {
    properties.iter().map(|(key, value)| (key.to_owned(), value_to_json(value))).collect()
}

pub(crate) fn to_extras(keys: &Map<String, Json>) -> Extras {
    (!keys.is_empty()).then(|| serde_json::value::to_raw_value(keys).expect("it is JSON already"))
}
