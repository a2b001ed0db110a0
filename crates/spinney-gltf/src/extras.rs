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

/// The properties in an `extras`, less the keys that glTF's own conventions have `reserved`.
pub(crate) fn from_extras(extras: Option<&Json>, reserved: &[&str]) -> PropertyMap {
    let keys = match extras {
        None => return PropertyMap::default(),
        Some(Json::Object(keys)) => keys,
        Some(other) => return PropertyMap::from_iter([("extras", value_from_json(other))]),
    };
    // FBX2glTF writes `fromFBX.userProperties.KEY = { type, value }`, beside notes of its own.
    let mut flat = keys.clone();
    let notes = flat.get_mut("fromFBX").and_then(Json::as_object_mut);
    let nested = notes.filter(|notes| notes.get("userProperties").is_some_and(Json::is_object));
    let nested = nested.and_then(|notes| notes.remove("userProperties"));
    if nested.is_some() && flat["fromFBX"].as_object().is_some_and(Map::is_empty) {
        flat.remove("fromFBX");
    }
    let nested = (nested.iter().filter_map(Json::as_object).flatten())
        .map(|(key, typed)| (key, typed.get("value").unwrap_or(typed)));
    (nested.chain(&flat))
        .filter(|(key, _)| !reserved.contains(&key.as_str()))
        .map(|(key, value)| (key, value_from_json(value)))
        .collect()
}

/// The JSON parser limits nesting, and so this recursion.
fn value_from_json(json: &Json) -> Value {
    match json {
        Json::Null => Value::Null,
        Json::Bool(switch) => Value::Bool(*switch),
        Json::Number(number) => (number.as_i64().map(Value::I64))
            .or_else(|| number.as_f64().map(Value::F64))
            .unwrap_or(Value::Null),
        Json::String(text) => Value::String(text.clone()),
        Json::Array(items) => {
            let numbers: Option<Vec<f64>> = items.iter().map(Json::as_f64).collect();
            (numbers.filter(|numbers| !numbers.is_empty()).map(Value::Vector))
                .unwrap_or_else(|| Value::List(items.iter().map(value_from_json).collect()))
        }
        Json::Object(keys) => {
            Value::Map(keys.iter().map(|(key, item)| (key, value_from_json(item))).collect())
        }
    }
}
