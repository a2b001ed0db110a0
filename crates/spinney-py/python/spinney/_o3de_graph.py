"""A scene in the shape of O3DE's graph, where a node's attributes are its first children."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from . import _native
from ._o3de_content import (
    BoneData,
    Content,
    CustomPropertyData,
    GraphObjectProxy,
    MaterialData,
    MeshData,
    TransformData,
)
from ._o3de_limits import Partial
from ._scene import Node, Scene

SEPARATOR = "."
_INVALID = 0xFFFF_FFFF


def is_valid_name(name: str) -> bool:
    return bool(name) and SEPARATOR not in name


@dataclass(frozen=True)
class NodeIndex(Partial):
    _number: int = _INVALID

    def IsValid(self) -> bool:
        return self._number != _INVALID

    def AsNumber(self) -> int:
        return self._number

    def Distance(self, other: NodeIndex) -> int:
        return other._number - self._number

    def Equal(self, other: NodeIndex) -> bool:
        return self == other


@dataclass(frozen=True)
class Name(Partial):
    _path: str

    def GetPath(self) -> str:
        return self._path

    def GetName(self) -> str:
        return self._path.rpartition(SEPARATOR)[2]


@dataclass
class _Entry:
    path: str = ""
    content: Content | None = None
    is_end_point: bool = False
    parent: NodeIndex = NodeIndex()
    sibling: NodeIndex = NodeIndex()
    first_child: NodeIndex = NodeIndex()
    last_child: NodeIndex = NodeIndex()


class SceneGraph(Partial):
    """An invalid index stands for a node with no name, content or links."""

    def __init__(self, scene: Scene) -> None:
        self._entries = [_Entry()]
        self._by_path = {"": NodeIndex(0)}
        self._add("RootNode", TransformData(None))
        paths = _native.o3de_paths(scene._data)
        # Real nodes keep the paths that a manifest selects them by, so attributes give way.
        taken = set(paths)
        for node, path in zip(scene.nodes, paths, strict=True):
            if path not in self._by_path:
                self._add(path, _content_of(node))
            for name, content in _attributes_of(node):
                wanted = unique = path + SEPARATOR + name.replace(SEPARATOR, "_")
                clashes = 0
                while unique in taken:
                    clashes += 1
                    unique = f"{wanted}_{clashes}"
                taken.add(unique)
                self._add(unique, content, is_end_point=True)

    def GetRoot(self) -> NodeIndex:
        return NodeIndex(0)

    def GetNodeCount(self) -> int:
        return len(self._entries)

    def GetNodeName(self, node: NodeIndex) -> Name:
        return Name(self._entry(node).path)

    def GetNodeContent(self, node: NodeIndex) -> GraphObjectProxy:
        return GraphObjectProxy(self._entry(node).content)

    def GetNodeParent(self, node: NodeIndex) -> NodeIndex:
        return self._entry(node).parent

    def GetNodeSibling(self, node: NodeIndex) -> NodeIndex:
        return self._entry(node).sibling

    def GetNodeChild(self, node: NodeIndex) -> NodeIndex:
        return self._entry(node).first_child

    def HasNodeContent(self, node: NodeIndex) -> bool:
        return self._entry(node).content is not None

    def HasNodeParent(self, node: NodeIndex) -> bool:
        return self.GetNodeParent(node).IsValid()

    def HasNodeSibling(self, node: NodeIndex) -> bool:
        return self.GetNodeSibling(node).IsValid()

    def HasNodeChild(self, node: NodeIndex) -> bool:
        return self.GetNodeChild(node).IsValid()

    def IsNodeEndPoint(self, node: NodeIndex) -> bool:
        return self._entry(node).is_end_point

    def FindWithPath(self, path: str) -> NodeIndex:
        return self._by_path.get(path, NodeIndex())

    def FindWithRootAndPath(self, root: NodeIndex, path: str) -> NodeIndex:
        if not root.IsValid():
            return NodeIndex()
        return self.FindWithPath(SEPARATOR.join(filter(None, [self._entry(root).path, path])))

    def _entry(self, node: NodeIndex) -> _Entry:
        return self._entries[node.AsNumber()] if node.IsValid() else _Entry()

    def _add(self, path: str, content: Content, *, is_end_point: bool = False) -> None:
        index = self._by_path[path] = NodeIndex(len(self._entries))
        parent_index = self._by_path[path.rpartition(SEPARATOR)[0]]
        self._entries.append(_Entry(path, content, is_end_point, parent_index))
        parent = self._entry(parent_index)
        if parent.last_child.IsValid():
            self._entry(parent.last_child).sibling = index
        else:
            parent.first_child = index
        parent.last_child = index


def _content_of(node: Node) -> Content:
    if node.mesh is not None:
        return MeshData(node.mesh)
    return BoneData(node) if node.kind == "bone" else TransformData(node)


def _attributes_of(node: Node) -> Iterator[tuple[str, Content]]:
    if not isinstance(_content_of(node), TransformData):
        yield "transform", TransformData(node)
    if node.properties:
        yield "custom_properties", CustomPropertyData(node)
    for material in dict.fromkeys(filter(None, node.materials)):
        yield material.name or "material", MaterialData(material)
