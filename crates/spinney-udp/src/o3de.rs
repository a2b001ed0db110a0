//! Reads O3DE's scene manifest: an `.assetinfo` file, or what a Python script returns.
//!
//! ```
//! use spinney_scene::{Content, Mesh, MeshInstance, Node, Scene};
//! use spinney_udp::{Cause, Manifest, o3de};
//!
//! let mut scene = Scene::default();
//! let mut node = Node::new("crate.001");
//! node.content = Content::Mesh(MeshInstance::new(scene.add_mesh(Mesh::default())));
//! scene.add_node(None, node);
//! assert_eq!(o3de::paths(&scene), ["RootNode.crate_001"]);
//!
//! let json = r#"{"values": [{
//!     "$type": "{5B03C8E6-8CEE-4DA0-A7FA-CD88689DD45B} MeshGroup",
//!     "NodeSelectionList": {"selectedNodes": ["RootNode.crate_001"]}
//! }]}"#;
//! let mut manifest = Manifest::default();
//! o3de::apply(&scene, &mut manifest, json, &Cause::Builder("mine".into())).unwrap();
//! assert_eq!(manifest.colliders[0].node.path, "crate.001");
//! ```

mod coordinates;
mod format;
mod graph;
mod physics;
mod render;

use std::collections::{HashMap, HashSet};

use glam::DAffine3;
use spinney_scene::{NodeId, Scene};

use self::format::Entry;
use self::graph::Graph;
pub use self::graph::paths;
use crate::{Cause, Diagnostic, Manifest, NodeRef};

/// Each group may have something to say of each node.
const MAX_WARNINGS: usize = 1000;

/// What [`apply`] left for its caller.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Applied {
    /// Each names a path, group or rule that had no effect, or another effect than in O3DE.
    pub warnings: Vec<Diagnostic>,
    /// The scripts that the JSON asks to have run, as it spells them.
    pub scripts: Vec<String>,
}

/// Replaces the mesh groups of `manifest` if the JSON has any, and likewise its colliders.
///
/// A manifest that passed [`Manifest::check`] still does. Every new entry has `cause`.
///
/// # Errors
///
/// If the text is no scene manifest. The error has a line and column, and `manifest` is unchanged.
pub fn apply(
    scene: &Scene,
    manifest: &mut Manifest,
    json: &str,
    cause: &Cause,
) -> Result<Applied, Diagnostic> {
    let mut entries = format::parse(json)?;
    let is_idle = |entry: &mut Entry| matches!(entry, Entry::Physics(group) if group.fields.node_selection_list.is_idle());
    if entries.extract_if(.., is_idle).count() > 0 {
        // The editor ticks each `_phys` mesh by itself, so the artist unticked those. It knows no other collider.
        manifest.colliders.retain(|it| !it.node.path.to_ascii_lowercase().contains("_phys"));
    }
    let mut reader = Reader {
        scene,
        graph: Graph::new(scene),
        manifest,
        cause,
        drawn: HashSet::new(),
        colliding: HashSet::new(),
        moves: HashMap::new(),
        warned: HashSet::new(),
        applied: Applied::default(),
    };
    if entries.iter().any(|it| matches!(it, Entry::Render(_))) {
        reader.manifest.mesh_groups.clear();
    }
    if entries.iter().any(|it| matches!(it, Entry::Physics(_))) {
        reader.manifest.colliders.clear();
    }
    // Mesh groups go first, so that their coordinates win.
    let (first, rest): (Vec<_>, Vec<_>) =
        entries.into_iter().partition(|it| matches!(it, Entry::Render(_)));
    for entry in first.into_iter().chain(rest) {
        match entry {
            Entry::Render(group) => reader.mesh_group(&group),
            Entry::Physics(group) => reader.physics_group(&group),
            Entry::Script(path) => reader.applied.scripts.push(path),
            Entry::Other(label) => reader.warn(&label, "it is not supported, and has no effect"),
        }
    }
    reader.move_nodes();
    reader.reconcile();
    Ok(reader.applied)
}

struct Reader<'a> {
    scene: &'a Scene,
    graph: Graph<'a>,
    manifest: &'a mut Manifest,
    cause: &'a Cause,
    drawn: HashSet<NodeId>,
    colliding: HashSet<NodeId>,
    /// For each selected mesh, how its group moves it in the scene's space.
    moves: HashMap<NodeId, DAffine3>,
    warned: HashSet<String>,
    applied: Applied,
}

impl Reader<'_> {
    fn warn(&mut self, label: &str, message: &str) {
        let warning = match self.warned.len() {
            ..MAX_WARNINGS => format!("{label}: {message}"),
            MAX_WARNINGS => format!("it has more than these {MAX_WARNINGS} warnings"),
            _ => return,
        };
        if self.warned.insert(warning.clone()) {
            self.applied.warnings.push(Diagnostic::warning(warning));
        }
    }

    fn unsupported(&mut self, label: &str, what: &str) {
        self.warn(label, &format!("{what} is not supported, and has no effect"));
    }

    fn refer(&self, node: NodeId) -> NodeRef {
        NodeRef { index: self.graph.index(node), path: self.scene.path(node) }
    }

    /// Makes the entries that were kept agree with the new ones.
    fn reconcile(&mut self) {
        let Manifest { mesh_groups, colliders, rules, omitted, .. } = &mut *self.manifest;
        let members = mesh_groups.iter().flat_map(|it| &it.levels).flat_map(|it| &it.meshes);
        let mut used: HashSet<usize> = members.map(|member| member.node.index).collect();
        for collider in colliders.iter_mut() {
            collider.also_drawn = used.contains(&collider.node.index);
        }
        used.extend(colliders.iter().map(|collider| collider.node.index));
        used.extend(rules.iter().map(|rule| rule.node.index));
        let nodes: Vec<NodeId> = self.scene.nodes().collect();
        omitted.retain(|member| {
            let below = nodes.get(member.node.index).map(|&top| self.scene.subtree(top));
            below.into_iter().flatten().all(|node| !used.contains(&self.graph.index(node)))
        });
    }
}
