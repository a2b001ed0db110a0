//! What version 1 of each format stored still opens, whole. Never write `fixtures/v1` again.

use std::fs;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use spinney_pipeline::prefab::Prefab;
use spinney_pipeline::{Manifest, Report};

use crate::scratch::{Scratch, files};

fn version_1() -> Scratch {
    let scratch = Scratch::empty();
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/fixtures/v1");
    for part in ["", "out/.spinney/jobs"] {
        for (path, bytes) in files(&fixtures.join(part)) {
            scratch.write(Path::new(part).join(path), bytes);
        }
    }
    scratch.write(
        "out/.spinney/owner.json",
        fs::read(fixtures.join("out/.spinney/owner.json")).unwrap(),
    );
    scratch
}

/// Later releases may add keys.
fn holds(later: &Value, stored: &Value) -> bool {
    match (later, stored) {
        (_, Value::Object(keys)) => keys.iter().all(|(key, value)| holds(&later[key], value)),
        (Value::Array(later), Value::Array(stored)) => {
            later.len() == stored.len() && later.iter().zip(stored).all(|(a, b)| holds(a, b))
        }
        // Another platform's sines differ in their last digit.
        (Value::Number(later), Value::Number(stored)) if stored.is_f64() => {
            later.as_f64().zip(stored.as_f64()).is_some_and(|(a, b)| (a - b).abs() < 1e-14)
        }
        _ => later == stored,
    }
}

fn survives_as<T: Serialize + DeserializeOwned>(stored: &Value) -> bool {
    let text = serde_json::to_string(&T::deserialize(stored).unwrap()).unwrap();
    holds(&serde_json::from_str(&text).unwrap(), stored)
}

#[test]
fn the_prefab_and_the_manifest_are_read_and_the_settings_still_make_them() {
    let scratch = version_1();
    let [prefab, manifest] = ["prefab", "manifest"].map(|it| format!("wall.gltf.{it}.json"));
    assert!(survives_as::<Prefab>(&scratch.json(&format!("out/{prefab}"))));
    assert!(survives_as::<Manifest>(&scratch.json(&format!("out/{manifest}"))));
    scratch.succeed(&["build", "--strict", "-o", "new"]);
    for name in [prefab, manifest] {
        assert!(holds(
            &scratch.json(&format!("new/{name}")),
            &scratch.json(&format!("out/{name}"))
        ));
    }
}

#[test]
fn the_build_state_still_knows_its_products() {
    let scratch = version_1();
    assert_eq!(Report::stored(&scratch.path("out")).unwrap().sources[0].products.len(), 4);
    for ending in ["gltf", "gltf.toml"] {
        let [old, new] =
            ["wall", "fence"].map(|name| scratch.path(format!("content/{name}.{ending}")));
        fs::rename(old, new).unwrap();
    }
    assert!(scratch.succeed(&["build", "--strict"]).stderr.starts_with("1 built, 1 removed"));
    assert!(!scratch.path("out/wall.gltf.glb").exists());
}

#[test]
fn the_cache_is_shared_with_the_release_that_filled_it() {
    let scratch = version_1();
    let stored = files(&scratch.path("cache"));
    // Its entries are of other code, so they are never taken. They must stay for that release.
    let run = scratch.succeed(&["build", "--strict", "--cache-mode", "read-write", "-o", "new"]);
    assert!(run.stderr.starts_with("1 built"), "{}", run.stderr);
    let now = files(&scratch.path("cache"));
    assert!(stored.iter().all(|(path, bytes)| now.get(path) == Some(bytes)));
    let run = scratch.succeed(&["cache", "prune", "--cache", "cache", "--max-size", "0"]);
    assert!(run.stdout.starts_with("entries removed: 2 "), "{}", run.stdout);
}

#[test]
fn the_world_grows_the_same_plants() {
    let scratch = version_1();
    scratch.succeed(&["scatter", "world.toml", "-o", "new.json"]);
    assert!(holds(&scratch.json("new.json"), &scratch.json("plants.json")));
}
