//! Says beforehand what the rules will cost, as instances and deep paths multiply a small file.

use std::collections::HashMap;

use spinney_scene::{Content, LodThresholds, NodeId, PropertyMap, Scene, Value};

use crate::{Options, UserRule, max};

/// How often a manifest may repeat a mesh's path: for its part, its levels and its rules.
const PATHS_OF_A_MESH: u64 = 8;
/// The cost of a step from a node to its parent, besides the name.
const STEP: u64 = 4;
/// The cost of a property, or of an item in one, besides its text.
const ENTRY: u64 = 128;
/// The cost of asking a rule about a node, besides what it compares.
const RULE: u64 = 4;
const VERTICES_TO_A_BYTE: u64 = 8;

/// About the bytes that [`evaluate`](crate::evaluate) and each node's
/// [`game_properties`](crate::game_properties) come to, with work that takes no memory counted as
/// well. This call itself takes time in proportion to the scene.
pub fn workload(scene: &Scene, options: &Options) -> usize {
    let comparisons = options.rules.iter().map(UserRule::comparisons);
    let [of_paths, of_properties] =
        comparisons.fold([0, 0], |[a, b], [c, d]| [a + c as u64, b + d as u64]);
    let measures_parts = scene.nodes().any(|node| {
        matches!(&scene[node].content, Content::LodGroup(group)
            if matches!(group.thresholds, Some(LodThresholds::DistanceMeters(_))))
    });
    let meshes: HashMap<_, _> = (scene.meshes())
        .map(|(id, mesh)| {
            let sizes = mesh.primitives.iter().map(|it| it.vertices().positions.len() as u64);
            (id, (size_of_map(&mesh.properties), sizes.sum::<u64>()))
        })
        .collect();

    let (mut paths, mut total) = (HashMap::<NodeId, u64>::new(), 0_u128);
    let mut add = |size: u64, times: u64| total += u128::from(size) * u128::from(times);
    for node in scene.nodes() {
        let above = scene.parent(node).map_or(0, |parent| paths[&parent]);
        let path = above + STEP + scene[node].name.len() as u64;
        paths.insert(node, path);
        let mesh = scene[node].mesh().map(|instance| meshes[&instance.mesh]);
        let (on_mesh, vertices) = mesh.unwrap_or_default();
        add(path, of_paths + mesh.map_or(1, |_| PATHS_OF_A_MESH));
        add(on_mesh + size_of_map(&scene[node].properties), 1 + of_properties);
        add(RULE, options.rules.len() as u64);
        add(vertices / VERTICES_TO_A_BYTE, measures_parts.into());
    }
    // Any node may name any other as its origin.
    add(paths.values().copied().max().unwrap_or(0), paths.len() as u64);
    total.try_into().unwrap_or(usize::MAX)
}

fn size_of_map(map: &PropertyMap) -> u64 {
    let text = map.get(max::TEXT_KEY).and_then(Value::as_str).unwrap_or_default();
    // A nested key is spelled out in full for each of its values.
    let entry = |(key, value): (&str, &Value)| {
        let size = size_of_value(value);
        size.saturating_add((size / ENTRY).saturating_mul(key.len() as u64))
    };
    let lines = ENTRY * max::split(text).count() as u64;
    map.iter().map(entry).fold(lines, u64::saturating_add).min(u32::MAX.into())
}

fn size_of_value(value: &Value) -> u64 {
    ENTRY
        + match value {
            Value::String(text) | Value::Enum { label: text, .. } => text.len() as u64,
            Value::Vector(numbers) => ENTRY / 4 * numbers.len() as u64,
            Value::List(items) => items.iter().map(size_of_value).sum(),
            Value::Map(map) => size_of_map(map),
            _ => 0,
        }
}
