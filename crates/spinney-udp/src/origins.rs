//! Finds the node that `o3de.default.coordinate.origin` names.

use std::collections::HashMap;

use spinney_scene::{NodeId, Scene};

/// Each suggestion takes a look at every node.
const MAX_SUGGESTIONS: usize = 16;

pub(crate) struct Origins<'a> {
    scene: &'a Scene,
    /// Each with its place in the scene's order.
    by_name: HashMap<&'a str, Vec<(usize, NodeId)>>,
    by_path: HashMap<String, NodeId>,
    suggestions: usize,
}

impl<'a> Origins<'a> {
    pub(crate) fn new(scene: &'a Scene) -> Self {
        let (mut by_name, mut by_path) = (HashMap::<_, Vec<_>>::new(), HashMap::new());
        for (index, node) in scene.nodes().enumerate().filter(|&(_, it)| !scene[it].helper) {
            by_name.entry(scene[node].name.as_str()).or_default().push((index, node));
            by_path.entry(scene.path(node)).or_insert(node);
        }
        Self { scene, by_name, by_path, suggestions: 0 }
    }

    /// Looks below `top`, whose place is `index`, first, so that each of several props can have
    /// its own `Pivot`.
    pub(crate) fn find(&self, name: &str, top: NodeId, index: usize) -> Option<NodeId> {
        let Some(named) = self.by_name.get(name) else { return self.by_path.get(name).copied() };
        let next = named.get(named.partition_point(|&(place, _)| place < index));
        let is_below = |node| node == top || self.scene.ancestors(node).any(|above| above == top);
        next.filter(|&&(_, node)| is_below(node)).or(named.first()).map(|&(_, node)| node)
    }

    /// The name that is most like one that no node has.
    pub(crate) fn suggest(&mut self, name: &str) -> Option<&'a str> {
        self.suggestions += 1;
        if self.suggestions > MAX_SUGGESTIONS {
            return None;
        }
        let scene = self.scene;
        let nodes = scene.nodes().filter(|&node| !scene[node].helper);
        spinney_text::nearest(name, nodes.map(|node| scene[node].name.as_str()))
    }
}
