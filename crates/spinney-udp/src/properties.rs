use std::borrow::Cow;

use spinney_scene::{NodeId, PropertyMap, Scene, Value};

use crate::{key, max};

/// Properties that modelling tools flag as the user's, though no artist wrote them.
const BOOKKEEPING: [&str; 5] =
    ["fbx_type", "currentUVSet", "MaxHandle", "lockInfluenceWeights", "filmboxTypeID"];
const BOOKKEEPING_PREFIX: &str = "mr displacement ";

/// What the artist attached to a node and its mesh for the game to read.
///
/// The node's value wins over the mesh's, and 3ds Max's text is split into properties. The
/// `o3de.*` keys and the modelling tools' own bookkeeping are left out.
pub fn game_properties(scene: &Scene, node: NodeId) -> PropertyMap {
    let is_the_games = |key: &str| {
        !key::is_reserved(key)
            && !BOOKKEEPING.contains(&key)
            && !key.starts_with(BOOKKEEPING_PREFIX)
    };
    layers(scene, node, max::guess_type)
        .into_iter()
        .flatten()
        .filter(|it| is_the_games(&it.0))
        .collect()
}

/// A node's properties in layers, of which a later one wins. `from_text` reads 3ds Max's values.
pub(crate) fn layers(
    scene: &Scene,
    node: NodeId,
    from_text: fn(&str) -> Value,
) -> Vec<Vec<(Cow<'_, str>, Value)>> {
    let on_mesh = scene[node].mesh().map(|instance| &scene[instance.mesh].properties);
    let mut layers = Vec::new();
    for map in on_mesh.into_iter().chain([&scene[node].properties]).filter(|map| !map.is_empty()) {
        let text = map.get(max::TEXT_KEY).and_then(Value::as_str).unwrap_or_default();
        let mut lines: Vec<_> =
            max::split(text).map(|(key, value)| (key.into(), from_text(value))).collect();
        // As typed properties are, so that the order of the lines decides nothing.
        lines.sort_by(|a: &(Cow<'_, str>, _), b| a.0.cmp(&b.0));
        let mut typed = Vec::new();
        for (key, value) in map.iter().filter(|&(key, _)| key != max::TEXT_KEY) {
            flatten(key.into(), value, &mut typed);
        }
        layers.extend([lines, typed]);
    }
    layers
}

/// In glTF, `{"o3de": {"default": {"lod": 1}}}` is one more spelling of a key.
fn flatten<'a>(key: Cow<'a, str>, value: &Value, pairs: &mut Vec<(Cow<'a, str>, Value)>) {
    match value {
        Value::Map(inner) if key::is_reserved(&format!("{key}.")) && !inner.is_empty() => {
            for (rest, value) in inner.iter() {
                flatten(format!("{key}.{rest}").into(), value, pairs);
            }
        }
        _ => pairs.push((key, value.clone())),
    }
}
