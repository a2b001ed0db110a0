//! The pieces of JSON Schema that the world's is made of.

use serde_json::{Map, Value, json};

#[derive(Clone)]
pub(super) struct Key {
    name: &'static str,
    schema: Value,
    is_required: bool,
}

pub(super) fn optional(name: &'static str, value: Value, about: &str) -> Key {
    // Draft 7 ignores whatever stands beside a reference.
    let value = if value.get("$ref").is_some() { json!({ "allOf": [value] }) } else { value };
    Key { name, schema: with(value, json!({ "description": about })), is_required: false }
}

pub(super) fn required(name: &'static str, value: Value, about: &str) -> Key {
    Key { is_required: true, ..optional(name, value, about) }
}

/// A key with a default.
pub(super) fn or(name: &'static str, value: Value, default: impl Into<Value>, about: &str) -> Key {
    let mut key = optional(name, value, about);
    key.schema["default"] = default.into();
    key
}

pub(super) fn table(keys: &[Key]) -> Value {
    let properties: Map<_, _> =
        keys.iter().map(|key| (key.name.to_owned(), key.schema.clone())).collect();
    let mut table =
        json!({ "type": "object", "additionalProperties": false, "properties": properties });
    if keys.iter().any(|key| key.is_required) {
        table["required"] = keys.iter().filter(|key| key.is_required).map(|key| key.name).collect();
    }
    table
}

/// Tables that `kind` tells apart. Each is given by its kind, its description and its own keys.
pub(super) fn kinds<const N: usize>(common: &[Key], kinds: [(&str, &str, Vec<Key>); N]) -> Value {
    let tables = kinds.into_iter().map(|(kind, about, own)| {
        let kind = required("kind", json!({ "const": kind }), about);
        table(&[&[kind], common, &own].concat())
    });
    json!({ "oneOf": tables.collect::<Value>() })
}

pub(super) fn with(mut schema: Value, more: Value) -> Value {
    for (keyword, value) in more.as_object().into_iter().flatten() {
        schema[keyword] = value.clone();
    }
    schema
}

pub(super) fn named(definition: &str) -> Value {
    json!({ "$ref": format!("#/definitions/{definition}") })
}

pub(super) fn choice(choices: &[&str]) -> Value {
    json!({ "enum": choices })
}

pub(super) fn list(items: Value) -> Value {
    json!({ "type": "array", "items": items })
}

pub(super) fn filled(items: Value) -> Value {
    with(list(items), json!({ "minItems": 1 }))
}

pub(super) fn tuple(items: Value, length: usize) -> Value {
    with(list(items), json!({ "minItems": length, "maxItems": length }))
}

pub(super) fn integer(least: u32, most: u32) -> Value {
    json!({ "type": "integer", "minimum": least, "maximum": most })
}

pub(super) fn between(least: f64, most: f64) -> Value {
    json!({ "type": "number", "minimum": least, "maximum": most })
}

pub(super) fn count() -> Value {
    json!({ "type": "integer", "minimum": 0 })
}

pub(super) fn number() -> Value {
    json!({ "type": "number" })
}

pub(super) fn size() -> Value {
    json!({ "type": "number", "minimum": 0 })
}

pub(super) fn positive() -> Value {
    json!({ "type": "number", "exclusiveMinimum": 0 })
}

pub(super) fn boolean() -> Value {
    json!({ "type": "boolean" })
}

pub(super) fn string() -> Value {
    json!({ "type": "string" })
}

pub(super) fn strings() -> Value {
    list(string())
}

pub(super) fn range() -> Value {
    tuple(number(), 2)
}

pub(super) fn vector() -> Value {
    tuple(number(), 3)
}
