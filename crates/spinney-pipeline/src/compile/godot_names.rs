//! Keeps Godot's editor from reading a product's names as orders.
//!
//! On import it turns `front_wheel` into a vehicle's wheel, and gives `fence-col` a body.

use spinney_scene::{MeshId, NodeId, Scene};

/// The suffixes that add or replace a body, or remove a node.
pub(crate) const BODY_SUFFIXES: [&str; 8] =
    ["col", "convcol", "colonly", "convcolonly", "rigid", "vehicle", "wheel", "noimp"];

/// The suffixes that make something else of a mesh, which only makes sense for a drawn one.
pub(crate) const MESH_SUFFIXES: [&str; 3] = ["navmesh", "occ", "occonly"];

/// Renames the nodes and meshes that have one of these suffixes.
pub(crate) fn escape(scene: &mut Scene, suffixes: &[&str]) {
    for node in scene.nodes().collect::<Vec<NodeId>>() {
        if let Some(name) = escaped(&scene[node].name, suffixes, "node") {
            scene[node].name = name;
        }
    }
    let renamed: Vec<(MeshId, String)> = (scene.meshes())
        .filter_map(|(id, mesh)| Some((id, escaped(&mesh.name, suffixes, "mesh")?)))
        .collect();
    for (id, name) in renamed {
        scene[id].name = name;
    }
}

/// `None` if the name is harmless as it is.
fn escaped(name: &str, suffixes: &[&str], ending: &str) -> Option<String> {
    // Godot first turns what a node's name cannot hold into `_`, and overlooks a trailing count.
    let seen = name.to_lowercase().replace(['.', ':', '@', '/', '"', '%'], "_");
    let seen = seen.trim_end_matches(|it: char| it.is_ascii_digit() || it <= ' ' || it == '_');
    // It also puts the file's name and `_` before a mesh's name.
    let last_word = seen.rsplit(['-', '_']).next().filter(|&word| word != seen || ending == "mesh");
    let is_order =
        |&suffix: &&str| last_word == Some(suffix) || seen.contains(&format!("${suffix}"));
    suffixes.iter().any(is_order).then(|| format!("{}.{ending}", name.replace('$', "_")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_names_that_godot_acts_on_change() {
        for (name, expected) in [
            ("Front_Wheel", Some("Front_Wheel.node")),
            ("fence-col.001", Some("fence-col.001.node")),
            ("kit:wheel 2", Some("kit:wheel 2.node")),
            ("a$noimp.shape", Some("a_noimp.shape.node")),
            ("wheel", None),
            ("cartwheel", None),
            ("front_wheel.shape", None),
        ] {
            assert_eq!(escaped(name, &BODY_SUFFIXES, "node").as_deref(), expected);
        }
        assert_eq!(escaped("col", &BODY_SUFFIXES, "mesh").as_deref(), Some("col.mesh"));
    }
}
