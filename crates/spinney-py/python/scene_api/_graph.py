"""The graph's types again, with names in snake case."""

from __future__ import annotations

from spinney import _o3de_graph as raw
from spinney._o3de_content import GraphObjectProxy
from spinney._o3de_graph import NodeIndex
from spinney._o3de_limits import Partial


class SceneGraphNodeIndex(Partial):
    def __init__(self, scene_graph_node_index: NodeIndex) -> None:
        self.nodeIndex = scene_graph_node_index

    def is_valid(self) -> bool:
        return self.nodeIndex.IsValid()

    def as_number(self) -> int:
        return self.nodeIndex.AsNumber()

    def distance(self, other: Index) -> int:
        return self.nodeIndex.Distance(_bare(other))

    def equal(self, other: Index) -> bool:
        return self.nodeIndex == _bare(other)


Index = NodeIndex | SceneGraphNodeIndex


def _bare(node: Index) -> NodeIndex:
    return node.nodeIndex if isinstance(node, SceneGraphNodeIndex) else node


class SceneGraphName(Partial):
    def __init__(self, scene_graph_name: raw.Name) -> None:
        self.name = scene_graph_name

    def get_name(self) -> str:
        return self.name.GetName()

    def get_path(self) -> str:
        return self.name.GetPath()


class SceneGraph(Partial):
    def __init__(self, scene_graph_instance: raw.SceneGraph) -> None:
        self.sceneGraph = scene_graph_instance

    is_valid_name = staticmethod(raw.is_valid_name)

    @staticmethod
    def node_seperation_character() -> str:
        return raw.SEPARATOR

    def get_root(self) -> NodeIndex:
        return self.sceneGraph.GetRoot()

    def get_node_count(self) -> int:
        return self.sceneGraph.GetNodeCount()

    def find_with_path(self, path: str) -> NodeIndex:
        return self.sceneGraph.FindWithPath(path)

    def find_with_root_and_path(self, root: Index, path: str) -> NodeIndex:
        return self.sceneGraph.FindWithRootAndPath(_bare(root), path)

    def get_node_name(self, node: Index) -> raw.Name:
        return self.sceneGraph.GetNodeName(_bare(node))

    def get_node_content(self, node: Index) -> GraphObjectProxy:
        return self.sceneGraph.GetNodeContent(_bare(node))

    def get_node_parent(self, node: Index) -> NodeIndex:
        return self.sceneGraph.GetNodeParent(_bare(node))

    def get_node_sibling(self, node: Index) -> NodeIndex:
        return self.sceneGraph.GetNodeSibling(_bare(node))

    def get_node_child(self, node: Index) -> NodeIndex:
        return self.sceneGraph.GetNodeChild(_bare(node))

    def has_node_content(self, node: Index) -> bool:
        return self.sceneGraph.HasNodeContent(_bare(node))

    def has_node_parent(self, node: Index) -> bool:
        return self.sceneGraph.HasNodeParent(_bare(node))

    def has_node_sibling(self, node: Index) -> bool:
        return self.sceneGraph.HasNodeSibling(_bare(node))

    def has_node_child(self, node: Index) -> bool:
        return self.sceneGraph.HasNodeChild(_bare(node))

    def is_node_end_point(self, node: Index) -> bool:
        return self.sceneGraph.IsNodeEndPoint(_bare(node))
