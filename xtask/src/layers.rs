//! Holds the crates to the layers of `docs/architecture.md`.

use std::collections::BTreeSet;

use anyhow::ensure;
use serde_json::Value;

use crate::cargo;

/// From the bottom up. A crate may depend only on crates in earlier rows.
const LAYERS: [&[&str]; 7] = [
    &["spinney-disk", "spinney-text"],
    &[
        "spinney-basis",
        "spinney-fbx",
        "spinney-mesh",
        "spinney-prefab",
        "spinney-scene",
        "spinney-vegetation",
        "spinney-vfs",
    ],
    &[
        "spinney-deps",
        "spinney-draw",
        "spinney-fbx-import",
        "spinney-gltf",
        "spinney-material",
        "spinney-texture",
        "spinney-udp",
        "spinney-world",
    ],
    &["spinney-import", "spinney-impostor", "spinney-s3"],
    &["spinney-pipeline"],
    &["spinney"],
    &["spinney-benches", "spinney-conformance"],
];

/// What a game links.
const RUN_TIME: [&str; 5] =
    ["spinney-draw", "spinney-prefab", "spinney-text", "spinney-vegetation", "spinney-world"];
/// Besides spinney's own build-time crates: geometry tools, and the ways to compile C and C++.
const BUILD_TIME: [&str; 6] = ["parry3d", "meshopt", "cc", "cmake", "bindgen", "pkg-config"];

/// It may depend on any crate, and serves only tests.
const STRATEGIES: &str = "spinney-strategies";

pub(crate) fn check() -> anyhow::Result<()> {
    let packages = cargo::members()?;
    let mut faults: Vec<String> = packages.iter().flat_map(faults).collect();
    for name in RUN_TIME {
        let mut tree =
            cargo::command(&["tree", "--all-features", "--edges=normal,build", "--prefix=none"]);
        let tree = cargo::succeed(tree.args(["--package", name]))?;
        faults.extend(
            build_time_crates(&tree)
                .map(|tool| format!("{name} is for games, and must not reach {tool}")),
        );
    }
    ensure!(faults.is_empty(), "the layers are broken:\n  {}", faults.join("\n  "));
    eprintln!("{} crates keep to their layers", packages.len());
    Ok(())
}

/// `tree` has a line for each crate that one reaches, however indirectly.
fn build_time_crates(tree: &str) -> impl Iterator<Item = &str> {
    let names: BTreeSet<&str> = tree.lines().filter_map(|line| line.split(' ').next()).collect();
    names.into_iter().filter(|name| {
        BUILD_TIME.contains(name) || (name.starts_with("spinney") && !RUN_TIME.contains(name))
    })
}

fn faults(package: &Value) -> Vec<String> {
    let name = package["name"].as_str().unwrap_or_default();
    let layer = |name: &str| LAYERS.iter().position(|row| row.contains(&name));
    let own = match (name, layer(name)) {
        (STRATEGIES, _) => LAYERS.len(),
        ("xtask", _) => 0,
        (_, Some(own)) => own,
        (_, None) => return vec![format!("{name} has no layer; give it one in {}", file!())],
    };
    let dependencies = package["dependencies"].as_array().into_iter().flatten();
    (dependencies.filter(|dependency| dependency["path"].is_string()))
        .filter_map(|dependency| {
            let other = dependency["name"].as_str()?;
            let is_allowed = layer(other).is_some_and(|layer| layer < own)
                || (other == STRATEGIES && dependency["kind"] == "dev");
            (!is_allowed).then(|| format!("{name} must not depend on {other}"))
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn fault_count(name: &str, other: &str, kind: Option<&str>) -> usize {
        faults(&json!({ "name": name, "dependencies": [{ "name": other, "kind": kind, "path": "." }] })).len()
    }

    #[test]
    fn only_edges_that_point_down_pass() {
        assert_eq!(fault_count("spinney-gltf", "spinney-scene", None), 0);
        assert_eq!(fault_count("spinney-gltf", "spinney-udp", None), 1);
        assert_eq!(fault_count("spinney-scene", "spinney-gltf", Some("dev")), 1);
        assert_eq!(fault_count("xtask", "spinney-scene", None), 1);
        assert_eq!(fault_count("spinney-new", "spinney-scene", None), 1);
    }

    #[test]
    fn a_game_may_reach_no_importer_and_no_c_compiler() {
        let tree = "spinney-world v0.1.0 (/a)\nglam v0.33.1\ncc v1.2.0\nspinney-gltf v0.1.0\ncc v1.2.0 (*)";
        assert_eq!(build_time_crates(tree).collect::<Vec<_>>(), ["cc", "spinney-gltf"]);
    }

    #[test]
    fn strategies_serve_only_tests() {
        assert_eq!(fault_count("spinney-scene", STRATEGIES, Some("dev")), 0);
        assert_eq!(fault_count("spinney", STRATEGIES, None), 1);
    }
}
