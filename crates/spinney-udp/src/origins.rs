//! Finds the node that `o3de.default.coordinate.origin` names.

use std::collections::HashMap;

use spinney_scene::{NodeId, Scene};

/// Each suggestion takes a look at every node.
const MAX_SUGGESTIONS: usize = 16;
/// Longer names take too long to compare, and nobody types them.
const MAX_SUGGESTED_BYTES: usize = 128;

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
        if self.suggestions > MAX_SUGGESTIONS || name.len() > MAX_SUGGESTED_BYTES {
            return None;
        }
        let names = self.by_name.iter().filter(|(it, _)| it.len() <= MAX_SUGGESTED_BYTES);
        let nearest = names.min_by_key(|(it, nodes)| (strsim::levenshtein(it, name), nodes[0].0));
        nearest.map(|(&it, _)| it)
    }
}
