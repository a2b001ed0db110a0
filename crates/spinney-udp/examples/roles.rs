//! Prints the manifest of a scene whose nodes have the names given.

use spinney_scene::{Content, Mesh, MeshInstance, Node, Scene};
use spinney_udp::{Evaluation, Options, evaluate};

fn main() -> serde_json::Result<()> {
    let evaluation = of_names(std::env::args().skip(1));
    evaluation.diagnostics.iter().for_each(|diagnostic| eprintln!("{diagnostic}"));
    println!("{}", serde_json::to_string_pretty(&evaluation.manifest)?);
    Ok(())
}

fn of_names(names: impl IntoIterator<Item = String>) -> Evaluation {
    let mut scene = Scene::default();
    let mesh = scene.add_mesh(Mesh::default());
    for name in names {
        let mut node = Node::new(name);
        node.content = Content::Mesh(MeshInstance::new(mesh));
        scene.add_node(None, node);
    }
    evaluate(&scene, &Options::default())
}

#[test]
fn names_mark_levels_and_colliders() {
    let manifest = of_names(["wall_LOD0", "wall_LOD1", "UCX_wall"].map(String::from)).manifest;
    assert_eq!((manifest.mesh_groups[0].levels.len(), manifest.colliders.len()), (2, 1));
}
