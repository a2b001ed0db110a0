//! The scene as O3DE's paths name it, and the meshes that a selection takes.

use std::collections::{HashMap, HashSet};

use spinney_scene::{MaterialId, NodeId, Scene};

use super::Reader;
use super::format::{Selection, Text};

const ROOT: &str = "RootNode";
const END_POINTS: [&str; 2] = ["transform", "custom_properties"];
/// How the end points for a mesh's vertex streams begin, in lower case.
const STREAMS: [&str; 8] =
    ["uv", "map", "texcoord", "col", "tangent", "bitangent", "skinweight", "vertexcolor"];

/// Each node's path in O3DE's scene graph, such as `RootNode.Car.Wheel`, in the order of
/// [`Scene::nodes`]. No two are alike.
pub fn paths(scene: &Scene) -> Vec<String> {
    let mut paths = Vec::<String>::new();
    let mut indices = HashMap::<NodeId, usize>::new();
    let (mut taken, mut clashes) = (HashSet::new(), HashMap::<String, usize>::new());
    for node in scene.nodes() {
        let above = scene.parent(node).map_or(ROOT, |parent| &paths[indices[&parent]]);
        let name = scene[node].name.replace('.', "_");
        let wanted = format!("{above}.{}", if name.is_empty() { "DefaultName" } else { &name });
        let mut path = wanted.clone();
        let mut is_reserved = END_POINTS.contains(&name.as_str());
        while std::mem::take(&mut is_reserved) || !taken.insert(path.clone()) {
            let count = clashes.entry(wanted.clone()).or_default();
            *count += 1;
            path = format!("{wanted}_{count}");
        }
        indices.insert(node, paths.len());
        paths.push(path);
    }
    paths
}

pub(super) struct Graph<'a> {
    scene: &'a Scene,
    indices: HashMap<NodeId, usize>,
    paths: Vec<String>,
    nodes: HashMap<String, NodeId>,
    /// The first material of each name, as a path spells it.
    materials: HashMap<String, MaterialId>,
    /// Each mesh node with its materials' first namesakes.
    slots: HashSet<(NodeId, MaterialId)>,
}

impl<'a> Graph<'a> {
    pub(super) fn new(scene: &'a Scene) -> Self {
        let paths = paths(scene);
        let nodes = paths.iter().cloned().zip(scene.nodes()).collect();
        let (mut materials, mut firsts) = (HashMap::new(), HashMap::new());
        for (id, material) in scene.materials() {
            firsts.insert(id, *materials.entry(material.name.replace('.', "_")).or_insert(id));
        }
        let mut slots = HashSet::new();
        for (node, instance) in scene.nodes().filter_map(|it| Some((it, scene[it].mesh()?))) {
            slots.extend(instance.materials.iter().flatten().map(|id| (node, firsts[id])));
        }
        Self { scene, indices: scene.nodes().zip(0..).collect(), paths, nodes, materials, slots }
    }

    pub(super) fn index(&self, node: NodeId) -> usize {
        self.indices[&node]
    }

    pub(super) fn path(&self, node: NodeId) -> &str {
        &self.paths[self.index(node)]
    }

    pub(super) fn find(&self, path: &str) -> Option<NodeId> {
        self.nodes.get(path).copied()
    }

    pub(super) fn is_root(path: &str) -> bool {
        path.is_empty() || path == ROOT
    }

    pub(super) fn material_names(&self, node: NodeId) -> impl Iterator<Item = &'a str> + use<'a> {
        let scene = self.scene;
        let slots = scene[node].mesh().into_iter().flat_map(|instance| &instance.materials);
        slots.flatten().map(move |&material| scene[material].name.as_str())
    }

    /// The editor also lists each mesh's materials and streams, and its own optimized copy.
    fn is_end_point(&self, path: &str) -> bool {
        let mesh = |path: &str| {
            let node = self.find(path).or_else(|| self.find(path.strip_suffix("_optimized")?));
            node.filter(|&it| self.scene[it].mesh().is_some())
        };
        let Some((owner, name)) = path.rsplit_once('.') else { return false };
        if END_POINTS.contains(&name) {
            return owner == ROOT || self.find(owner).or_else(|| mesh(owner)).is_some();
        }
        mesh(path).is_some()
            || mesh(owner).is_some_and(|node| {
                STREAMS.iter().any(|start| name.to_lowercase().starts_with(start))
                    || name == "DefaultMaterial"
                    || self.materials.get(name).is_some_and(|&id| self.slots.contains(&(node, id)))
            })
    }
}

impl Selection {
    /// Whether it is what the editor saves when nothing is ticked.
    pub(super) fn is_idle(&self) -> bool {
        let unselected = || self.unselected_nodes.iter().map(Text::as_str);
        self.selected_nodes.iter().all(|path| path.as_str().is_empty())
            && (unselected().all(str::is_empty) || unselected().any(|path| path == ROOT))
    }
}

/// A mesh that a selection takes.
pub(super) struct Selected {
    pub(super) node: NodeId,
    /// Whether the selection names it, or names a node above it and nothing below that node.
    pub(super) is_listed: bool,
}

impl Reader<'_> {
    /// In scene order.
    pub(super) fn select(&mut self, label: &str, selection: &Selection) -> Vec<Selected> {
        let Selection { selected_nodes, unselected_nodes } = selection;
        // A selection that has exceptions takes all the rest.
        let mut root = unselected_nodes.iter().any(|path| !path.as_str().is_empty());
        let mut states = HashMap::new();
        for (list, state) in [(unselected_nodes, false), (selected_nodes, true)] {
            for path in list.iter().map(Text::as_str).filter(|path| !path.is_empty()) {
                if let Some(node) = self.graph.find(path) {
                    states.insert(node, state);
                } else if path == ROOT {
                    root = state;
                } else if !self.graph.is_end_point(path) {
                    self.warn(label, &format!("the scene has no node {path:?}"));
                }
            }
        }
        let mut above_listed = HashSet::new();
        for &node in states.keys() {
            for above in self.scene.ancestors(node) {
                if !above_listed.insert(above) {
                    break;
                }
            }
        }
        let mut wholly_listed = HashSet::new();
        let mut meshes = Vec::new();
        for node in self.scene.nodes() {
            let is_listed = states.contains_key(&node)
                || self.scene.parent(node).is_some_and(|parent| wholly_listed.contains(&parent));
            if is_listed && !above_listed.contains(&node) {
                wholly_listed.insert(node);
            }
            let inherited = self.scene.parent(node).map_or(root, |parent| states[&parent]);
            if *states.entry(node).or_insert(inherited) && self.scene[node].mesh().is_some() {
                meshes.push(Selected { node, is_listed });
            }
        }
        meshes
    }
}
