//! Walks the schema, and asks the reader about every table and choice in it.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};
use spinney_world::ErrorKind;

use crate::{parse, write_png};

/// Makes a whole world around one value.
type Around<'a> = &'a dyn Fn(Value) -> Value;

struct Walk<'a> {
    root: &'a Value,
    folder: &'a Path,
    visited: BTreeSet<String>,
    tables: usize,
}

#[test]
fn the_schema_has_the_readers_keys_kinds_choices_limits_and_defaults() {
    let folder = tempfile::tempdir().unwrap();
    write_png(&folder.path().join("hills.png"), png::BitDepth::Sixteen, &[0; 8]);
    let root = &spinney_world::schema();
    let mut walk = Walk { root, folder: folder.path(), visited: BTreeSet::new(), tables: 0 };
    walk.visit(root, &|world| world);
    assert_eq!(walk.visited.len(), root["definitions"].as_object().unwrap().len());
    assert_eq!(walk.tables, root.to_string().matches(r#""properties":"#).count());
}

impl Walk<'_> {
    fn visit(&mut self, schema: &Value, around: Around<'_>) {
        if let Some(target) = schema["$ref"].as_str()
            && self.visited.insert(target.to_owned())
        {
            self.visit(self.root.pointer(&target[1..]).unwrap(), around);
        }
        for branch in ["oneOf", "anyOf", "allOf"].iter().flat_map(|&key| items(&schema[key])) {
            self.visit(branch, around);
        }
        if schema["oneOf"].is_array() {
            let kinds = items(&schema["oneOf"]).map(|it| &it["properties"]["kind"]["const"]);
            self.check_known(around(json!({ "kind": "?" })), kinds.filter_map(Value::as_str));
        }
        if schema["enum"][0].is_string() {
            self.check_known(around(json!("?")), items(&schema["enum"]).filter_map(Value::as_str));
        }
        // An editor must not underline what the reader takes.
        for (bound, step) in [("minimum", -1.0), ("maximum", 1.0), ("exclusiveMinimum", 0.0)] {
            if let Some(limit) = schema[bound].as_f64() {
                let past = match schema["type"] == "integer" {
                    true => json!((limit + step) as i64),
                    false => json!(limit + step / 1000.0),
                };
                let world = around(past);
                assert!(self.read(&world).is_err(), "{world}");
            }
        }
        if schema["items"].is_object() {
            let length = schema["minItems"].as_u64().unwrap_or(1) as usize;
            self.visit(&schema["items"], &|item| around(vec![item; length].into()));
        }
        if schema["additionalProperties"].is_object() {
            self.visit(&schema["additionalProperties"], &|it| around(json!({ "a": it })));
        }
        if schema["properties"].is_object() {
            self.visit_table(schema, around);
        }
    }

    fn visit_table(&mut self, schema: &Value, around: Around<'_>) {
        self.tables += 1;
        let (keys, mut least) = (schema["properties"].as_object().unwrap(), self.least(schema));
        if keys.contains_key("ramp") {
            // The band's keys need it.
            least["ramp"] = json!("smoothstep");
        }
        let with = |key: &str, value: Value| {
            let mut table = least.clone();
            table[key] = value;
            around(table)
        };
        self.check_known(with("?", json!(1)), keys.keys().map(String::as_str));
        for key in items(&schema["required"]).filter_map(Value::as_str).filter(|&it| it != "kind") {
            let mut table = least.clone();
            table.as_object_mut().unwrap().remove(key);
            let refusal = self.read(&around(table)).unwrap_err();
            assert!(matches!(&refusal, ErrorKind::MissingKey(it) if it == key), "{refusal}");
        }
        let loaded =
            |walk: &Self, world| walk.read(&world).unwrap_or_else(|it| panic!("{world}: {it}"));
        let plain = loaded(self, around(least.clone()));
        for (key, value) in keys {
            assert!(value["description"].is_string(), "{key}");
            if let Some(default) = value.get("default").filter(|_| least.get(key).is_none()) {
                assert_eq!(loaded(self, with(key, default.clone())), plain, "{key}");
            }
            self.visit(value, &|value| with(key, value));
        }
    }

    /// The smallest value that the schema allows.
    fn least(&self, schema: &Value) -> Value {
        if let Some(given) = schema.get("const").or(schema["examples"].get(0)) {
            return given.clone();
        }
        let target = schema["$ref"].as_str().and_then(|it| self.root.pointer(&it[1..]));
        let branch = ["oneOf", "anyOf", "allOf"].iter().find_map(|&key| schema[key].get(0));
        if let Some(inner) = target.or(branch) {
            return self.least(inner);
        }
        match schema["type"].as_str().unwrap() {
            "object" => (items(&schema["required"]).filter_map(Value::as_str))
                .map(|key| (key, self.least(&schema["properties"][key])))
                .collect(),
            "array" => (0..schema["minItems"].as_u64().unwrap_or(0))
                .map(|_| self.least(&schema["items"]))
                .collect(),
            "string" => json!("a"),
            _ => json!(1),
        }
    }

    fn check_known<'k>(&self, world: Value, expected: impl Iterator<Item = &'k str>) {
        let Err(ErrorKind::Unknown { known, name, .. }) = self.read(&world) else {
            panic!("{world}: {:?}", self.read(&world));
        };
        let known: BTreeSet<&str> = known.iter().map(String::as_str).collect();
        assert_eq!((&*name, known), ("?", expected.collect()), "{world}");
    }

    fn read(&self, world: &Value) -> Result<String, ErrorKind> {
        let mut world = world.clone();
        // It looks for an area of an earlier grid.
        if world.to_string().contains("proximity") {
            let text = world.to_string().replace(r#""areas":["a"]"#, r#""areas":["trees"]"#);
            world = serde_json::from_str(&text).unwrap();
            world["grid"] = json!({ "far": { "sector_size_in_meters": 32 } });
            let trees = json!({ "name": "trees", "grid": "far" });
            world["area"] = items(&world["area"]).chain([&trees]).cloned().collect();
        }
        let file = parse(self.folder, &entries(&world).join("\n")).map_err(|error| error.kind)?;
        Ok(format!("{:?}", file.world))
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn entries(table: &Value) -> Vec<String> {
    let entries = table.as_object().unwrap().iter();
    entries.map(|(key, value)| format!("{key:?} = {}", to_toml(value))).collect()
}

fn to_toml(value: &Value) -> String {
    match value {
        Value::Object(_) => format!("{{ {} }}", entries(value).join(", ")),
        Value::Array(_) => {
            format!("[{}]", items(value).map(to_toml).collect::<Vec<_>>().join(", "))
        }
        _ => value.to_string(),
    }
}
