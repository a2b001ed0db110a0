//! A product that comes back as a source.

use spinney_gltf::Generator;
use spinney_scene::{PropertyMap, Scene, Value};

/// 3ds Max exports its "User Defined" text box as this one property, with a rule on each line.
const MAX_TEXT_KEY: &str = "UDP3DSMAX";

/// A product keeps the properties that it was built by. They must not scale or turn it again.
pub(crate) fn drop_applied_rules(scene: &mut Scene) {
    let generator = scene.source.creator.as_deref().and_then(Generator::named);
    if !generator.is_some_and(Generator::has_applied_rules) {
        return;
    }
    for node in scene.nodes().collect::<Vec<_>>() {
        scene[node].properties = without_rules(&scene[node].properties);
    }
    for mesh in scene.meshes().map(|(id, _)| id).collect::<Vec<_>>() {
        scene[mesh].properties = without_rules(&scene[mesh].properties);
    }
}

fn without_rules(properties: &PropertyMap) -> PropertyMap {
    let is_rule =
        |key: &str| key.trim_start().get(..4).is_some_and(|it| it.eq_ignore_ascii_case("o3de"));
    let mut kept = Vec::new();
    for (key, value) in properties.iter().filter(|(key, _)| !is_rule(key)) {
        match value.as_str() {
            Some(text) if key == MAX_TEXT_KEY => {
                let lines = text.split_inclusive(['\r', '\n']).filter(|line| !is_rule(line));
                kept.push((key, Value::String(lines.collect())));
            }
            _ => kept.push((key, value.clone())),
        }
    }
    kept.into_iter().collect()
}
