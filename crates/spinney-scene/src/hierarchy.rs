use std::iter::successors;

use glam::DAffine3;

use crate::{Node, NodeId, Scene};

/// A node with its links. Siblings form a doubly linked list, so every edit takes constant time.
#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub(crate) node: Node,
    parent: Option<NodeId>,
    previous: Option<NodeId>,
    next: Option<NodeId>,
    children: Children,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Children {
    first: Option<NodeId>,
    last: Option<NodeId>,
}

/// The hierarchy. These methods panic when given a node that was removed.
impl Scene {
    /// Adds a node as the last child of `parent`, or as the last root.
    pub fn add_node(&mut self, parent: Option<NodeId>, node: Node) -> NodeId {
        let children = Children::default();
        let id = self.nodes.insert(Entry { node, parent, previous: None, next: None, children });
        self.link(id, parent);
        id
    }

    /// Removes a node and all below it. Skins and animations that name them are left as they are.
    pub fn remove_node(&mut self, id: NodeId) {
        self.unlink(id);
        for removed in self.subtree(id).collect::<Vec<_>>() {
            self.nodes.remove(removed);
        }
    }

    /// Makes a node the last child of `parent`, or the last root, keeping its local transform.
    ///
    /// # Panics
    ///
    /// If `parent` is the node itself or lies below it.
    pub fn set_parent(&mut self, id: NodeId, parent: Option<NodeId>) {
        let mut above = successors(parent, |&node| self.parent(node));
        assert!(above.all(|node| node != id), "a node cannot be its own ancestor");
        self.unlink(id);
        self.link(id, parent);
    }

    /// Whether the node is still in the scene.
    pub fn contains(&self, id: NodeId) -> bool {
        self.nodes.contains_key(id)
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The node above.
    pub fn parent(&self, id: NodeId) -> Option<NodeId> {
        self.nodes[id].parent
    }

    /// The nodes that have no parent.
    pub fn roots(&self) -> impl Iterator<Item = NodeId> {
        successors(self.roots.first, |&id| self.nodes[id].next)
    }

    /// The nodes directly below.
    pub fn children(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        successors(self.nodes[id].children.first, |&id| self.nodes[id].next)
    }

    /// The nodes above, the nearest first.
    pub fn ancestors(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        successors(self.parent(id), |&id| self.parent(id))
    }

    /// The node and all below it, depth first, each parent before its children.
    pub fn subtree(&self, top: NodeId) -> impl Iterator<Item = NodeId> {
        successors(Some(top), move |&id| {
            self.nodes[id].children.first.or_else(|| {
                successors(Some(id), |&id| self.parent(id))
                    .take_while(|&id| id != top)
                    .find_map(|id| self.nodes[id].next)
            })
        })
    }

    /// Every node, depth first, each parent before its children.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.roots().flat_map(|root| self.subtree(root))
    }

    /// The names from a root down to the node, joined by `/`. Helper nodes are skipped.
    pub fn path(&self, id: NodeId) -> String {
        let above = self.ancestors(id).filter(|&id| !self[id].helper);
        let mut names: Vec<&str> = above.map(|id| self[id].name.as_str()).collect();
        names.reverse();
        names.push(&self[id].name);
        names.join("/")
    }

    /// The first node with this [path](Self::path). Names may themselves hold `/`.
    pub fn find(&self, path: &str) -> Option<NodeId> {
        let mut pending: Vec<_> = self.roots.first.map(|root| (root, path)).into_iter().collect();
        while let Some((id, rest)) = pending.pop() {
            let Entry { node, next, children, .. } = &self.nodes[id];
            pending.extend(next.map(|next| (next, rest)));
            let below = if node.helper {
                Some(rest)
            } else if rest == node.name {
                return Some(id);
            } else {
                rest.strip_prefix(&node.name).and_then(|rest| rest.strip_prefix('/'))
            };
            pending.extend(children.first.zip(below));
        }
        None
    }

    /// The node's transform with all its ancestors'. For many nodes, use
    /// [`world_transforms`](Self::world_transforms).
    pub fn world_from_local(&self, id: NodeId) -> DAffine3 {
        let local = self[id].transform.to_affine();
        self.ancestors(id).fold(local, |below, above| self[above].transform.to_affine() * below)
    }

    /// Every node with its world transform, in the order of [`nodes`](Self::nodes).
    pub fn world_transforms(&self) -> impl Iterator<Item = (NodeId, DAffine3)> {
        let mut above: Vec<(NodeId, DAffine3)> = Vec::new();
        self.nodes().map(move |id| {
            while above.pop_if(|(top, _)| Some(*top) != self.parent(id)).is_some() {}
            let local = self[id].transform.to_affine();
            let world = above.last().map_or(local, |(_, parent)| *parent * local);
            above.push((id, world));
            (id, world)
        })
    }

    fn children_mut(&mut self, parent: Option<NodeId>) -> &mut Children {
        match parent {
            Some(parent) => &mut self.nodes[parent].children,
            None => &mut self.roots,
        }
    }

    fn link(&mut self, id: NodeId, parent: Option<NodeId>) {
        let siblings = self.children_mut(parent);
        let previous = siblings.last.replace(id);
        siblings.first.get_or_insert(id);
        if let Some(previous) = previous {
            self.nodes[previous].next = Some(id);
        }
        let entry = &mut self.nodes[id];
        (entry.parent, entry.previous, entry.next) = (parent, previous, None);
    }

    fn unlink(&mut self, id: NodeId) {
        let Entry { parent, previous, next, .. } = self.nodes[id];
        match previous {
            Some(previous) => self.nodes[previous].next = next,
            None => self.children_mut(parent).first = next,
        }
        match next {
            Some(next) => self.nodes[next].previous = previous,
            None => self.children_mut(parent).last = previous,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A scene of the nodes at these paths, parents first.
    fn scene(paths: &[&str]) -> Scene {
        let mut scene = Scene::default();
        for path in paths {
            let (parent, name) = path.rsplit_once('/').unwrap_or(("", path));
            scene.add_node(scene.find(parent), Node::new(name));
        }
        scene
    }

    fn paths(scene: &Scene) -> Vec<String> {
        scene.nodes().map(|id| scene.path(id)).collect()
    }

    #[test]
    fn walks_go_depth_first_in_the_order_of_adding() {
        let scene = scene(&["a", "b", "a/x", "b/z", "a/y", "a/x/deep"]);
        assert_eq!(paths(&scene), ["a", "a/x", "a/x/deep", "a/y", "b", "b/z"]);
        assert_eq!(scene.subtree(scene.find("a/x").unwrap()).count(), 2);
    }

    #[test]
    fn edits_keep_the_order_of_the_other_siblings() {
        let mut scene = scene(&["a", "b", "b/x", "c", "d"]);
        scene.remove_node(scene.find("b").unwrap());
        scene.set_parent(scene.find("d").unwrap(), scene.find("a"));
        scene.add_node(None, Node::new("e"));
        assert_eq!(paths(&scene), ["a", "a/d", "c", "e"]);
        assert_eq!(scene.node_count(), 4);
    }

    #[test]
    fn paths_survive_repeated_names_slashes_and_helpers() {
        let mut scene = scene(&["a"]);
        let twin = scene.add_node(None, Node::new("a"));
        let helper = scene.add_node(Some(twin), Node { helper: true, ..Node::new("h") });
        let leaf = scene.add_node(Some(helper), Node::new("x/y"));
        assert_eq!(scene.path(leaf), "a/x/y");
        assert_eq!(scene.find("a/x/y"), Some(leaf));
        assert_eq!(scene.find("a/x"), None);
    }

    #[test]
    fn depth_is_unlimited() {
        let mut scene = Scene::default();
        let mut step = Node::new("");
        step.transform.translation.x = 1.0;
        (0..100_000).fold(None, |parent, _| Some(scene.add_node(parent, step.clone())));
        assert_eq!(scene.world_transforms().last().unwrap().1.translation.x, 100_000.0);
    }
}
