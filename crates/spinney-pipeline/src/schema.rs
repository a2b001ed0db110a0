use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};
use serde_json::Value;

use crate::Manifest;
use crate::project::settings::{ProjectFile, SidecarFile};
use spinney_prefab::Prefab;

/// The JSON Schema of each format, by name: `prefab`, `manifest`, `project` and `sidecar`.
pub fn schemas() -> impl Iterator<Item = (&'static str, Value)> {
    [
        ("prefab", schema::<Prefab>("A spinney prefab")),
        ("manifest", schema::<Manifest>("A spinney manifest")),
        ("project", schema::<ProjectFile>("spinney.toml")),
        ("sidecar", schema::<SidecarFile>("A spinney sidecar")),
    ]
    .into_iter()
}

/// Draft 7 is the latest that most editors of TOML read.
fn schema<T: JsonSchema>(title: &str) -> Value {
    let mut schema: Schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<T>();
    schema.insert("title".into(), title.into());
    let mut schema = schema.to_value();
    // Another crate of the build may have switched on `serde_json`'s `preserve_order`.
    schema.sort_all_objects();
    schema
}
