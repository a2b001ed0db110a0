//! The JSON Schema of a world file, from the types that read it.

use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::{Value, json};

use crate::de::DEFAULT_KIND;

/// The JSON Schema (draft 7) of a world file, for editors.
///
/// It cannot see what spans values: names, cycles, inverted ranges and the files named.
pub fn schema() -> Value {
    let mut settings = SchemaSettings::draft07();
    settings.transforms.insert(0, Box::new(RecursiveTransform(without_null)));
    settings.transforms.insert(0, Box::new(RecursiveTransform(whole_kinds)));
    let mut schema = settings.into_generator().into_root_schema_for::<crate::file::World>();
    schema.insert("title".into(), "A spinney world".into());
    let mut schema = schema.to_value();
    // Another crate of the build may have switched on `serde_json`'s `preserve_order`.
    schema.sort_all_objects();
    schema
}

/// Copies the keys that all kinds share into each, so that each can refuse every other key.
fn whole_kinds(schema: &mut Schema) {
    if schema.get("oneOf").is_none() {
        return;
    }
    schema.remove("unevaluatedProperties");
    let [keys, required] =
        ["properties", "required"].map(|it| schema.remove(it).unwrap_or_default());
    for table in schema.get_mut("oneOf").and_then(Value::as_array_mut).into_iter().flatten() {
        for (key, value) in keys.as_object().into_iter().flatten() {
            table["properties"][key] = value.clone();
        }
        // An editor shows this beside the kind that it offers.
        table["properties"]["kind"]["description"] = table["description"].clone();
        let mut all: Vec<Value> = [&table["required"], &required]
            .into_iter()
            .filter_map(Value::as_array)
            .flatten()
            .cloned()
            .collect();
        if table["properties"]["kind"]["const"] == DEFAULT_KIND {
            table["properties"]["kind"]["default"] = DEFAULT_KIND.into();
            all.retain(|key| key != "kind");
        }
        table["required"] = all.into();
        table["additionalProperties"] = false.into();
    }
}

/// TOML has no null: an optional key is left out.
fn without_null(schema: &mut Schema) {
    if let Some(Value::Array(types)) = schema.get("type") {
        schema.insert("type".into(), types[0].clone());
    }
    if let Some(Value::Array(choices)) = schema.get_mut("anyOf") {
        choices.retain(|choice| choice["type"] != "null");
    }
}

pub(crate) fn file_or_vertices(mesh: &mut Schema) {
    let triangle =
        json!({ "vertices": [[0, 0, 0], [0, 0, 1], [1, 0, 0]], "triangles": [[0, 1, 2]] });
    for (keyword, value) in [
        ("anyOf", json!([{ "required": ["file"] }, { "required": ["vertices"] }])),
        ("not", json!({ "required": ["file", "vertices"] })),
        ("dependencies", json!({ "vertices": ["triangles"], "triangles": ["vertices"] })),
        ("examples", json!([triangle])),
    ] {
        mesh.insert(keyword.into(), value);
    }
}
