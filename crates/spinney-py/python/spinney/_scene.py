"""A read-only scene graph. Space is right-handed, Y up, in meters."""

from __future__ import annotations

import copy
import json
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from os import PathLike
from typing import Any

from . import _native

StrPath = str | PathLike[str]
Matrix = tuple[tuple[float, ...], ...]


class SpinneyWarning(UserWarning):
    """A flaw that was worked around, or something that was left out."""


def warn_all(messages: list[str]) -> None:
    """Blames the line that called the public function which calls this."""
    for message in messages:
        warnings.warn(message, SpinneyWarning, stacklevel=3)


@dataclass(frozen=True, eq=False)
class _Described:
    name: str
    _facts: dict[str, Any] = field(repr=False)

    @property
    def properties(self) -> dict[str, Any]:
        """What the artist attached, as a copy."""
        return copy.deepcopy(dict(self._facts["properties"]))


@dataclass(frozen=True, eq=False)
class Material(_Described):
    """A material as the source describes it."""

    base_color: tuple[float, ...]
    textures: tuple[str, ...]
    """The paths as written in the source, the color's first."""


@dataclass(frozen=True, eq=False)
class Primitive:
    """The part of a mesh that one material covers.

    Each array is a read-only buffer with a row for each item, which `numpy.asarray` takes.
    """

    material_slot: int
    _data: _native.SceneData = field(repr=False)
    _place: tuple[int, int] = field(repr=False)
    _corners: int = field(repr=False)

    @property
    def indices(self) -> memoryview:
        """Three 32-bit vertex numbers for each triangle; two for a line, one for a point."""
        flat = memoryview(self._data.array(*self._place, "indices", 0))
        rows = len(flat) // (4 * self._corners)
        return flat.cast("I", (rows, self._corners)) if rows else flat.cast("I")

    @property
    def positions(self) -> memoryview[float]:
        return self._floats("positions", 3) or memoryview(b"").cast("f")

    @property
    def normals(self) -> memoryview[float] | None:
        return self._floats("normals", 3)

    @property
    def tangents(self) -> memoryview[float] | None:
        return self._floats("tangents", 4)

    def uvs(self, set: int = 0) -> memoryview[float] | None:
        """One set of texture coordinates, which start at an image's top left."""
        return self._floats("uvs", 2, set)

    def colors(self, set: int = 0) -> memoryview[float] | None:
        return self._floats("colors", 4, set)

    def _floats(self, name: str, width: int, set: int = 0) -> memoryview[float] | None:
        flat = memoryview(self._data.array(*self._place, name, set))
        return flat.cast("f", (len(flat) // (4 * width), width)) if flat else None


@dataclass(frozen=True, eq=False)
class Mesh(_Described):
    """Geometry, which several nodes may share."""

    triangle_count: int
    primitives: tuple[Primitive, ...] = field(repr=False)


@dataclass(frozen=True, eq=False)
class Node(_Described):
    """One place in the hierarchy."""

    path: str
    """The names from a root down to here, joined by `/`. Paths can repeat; `index` cannot."""
    index: int
    kind: str
    """`empty`, `mesh`, `bone`, `camera`, `light` or `lod_group`."""
    visible: bool = field(repr=False)
    helper: bool = field(repr=False)
    """Whether the importer added the node."""
    translation: tuple[float, ...] = field(repr=False)
    rotation: tuple[float, ...] = field(repr=False)
    """A quaternion: x, y, z, w."""
    scale: tuple[float, ...] = field(repr=False)
    world_matrix: Matrix = field(repr=False)
    """Four rows, for column vectors."""
    mesh_matrix: Matrix = field(repr=False)
    """Takes the mesh's positions to the world. A mesh may be offset within its node."""
    mesh: Mesh | None = field(repr=False)
    materials: tuple[Material | None, ...] = field(repr=False)
    """By material slot."""
    parent: Node | None = field(repr=False)
    _children: list[Node] = field(repr=False, default_factory=list)

    @property
    def children(self) -> tuple[Node, ...]:
        return tuple(self._children)

    @property
    def game_properties(self) -> dict[str, Any]:
        """The node's and its mesh's, with 3ds Max's text split, and without `o3de.*`."""
        return copy.deepcopy(dict(self._facts["game_properties"]))

    def walk(self) -> Iterator[Node]:
        """This node and all below it, parents first."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node._children))


class Scene:
    """The contents of a model file. Iterating gives its nodes, parents first."""

    def __init__(self, data: _native.SceneData) -> None:
        facts = json.loads(data.describe())
        self._data = data
        self._animations: tuple[str, ...] = tuple(facts["animations"])
        self._authoring_files: tuple[str, ...] = tuple(facts["authoring_files"])
        self._materials = tuple(
            Material(it["name"], it, tuple(it["base_color"]), tuple(it["textures"]))
            for it in facts["materials"]
        )
        self._meshes = tuple(self._mesh(index, it) for index, it in enumerate(facts["meshes"]))
        nodes: list[Node] = []
        for it in facts["nodes"]:
            nodes.append(self._node(it, nodes))
        self._nodes = tuple(nodes)

    @property
    def nodes(self) -> tuple[Node, ...]:
        return self._nodes

    @property
    def roots(self) -> tuple[Node, ...]:
        return tuple(node for node in self._nodes if node.parent is None)

    @property
    def meshes(self) -> tuple[Mesh, ...]:
        return self._meshes

    @property
    def materials(self) -> tuple[Material, ...]:
        return self._materials

    @property
    def animations(self) -> tuple[str, ...]:
        """The names of the clips."""
        return self._animations

    @property
    def authoring_files(self) -> tuple[str, ...]:
        """The files that the model was exported from, as written on the artist's machine."""
        return self._authoring_files

    def find(self, path_or_name: str) -> Node | None:
        """The first node with this path, or else the first with this name."""
        by_path = (node for node in self._nodes if node.path == path_or_name)
        by_name = (node for node in self._nodes if node.name == path_or_name)
        return next(by_path, None) or next(by_name, None)

    def __iter__(self) -> Iterator[Node]:
        return iter(self._nodes)

    def _mesh(self, index: int, facts: dict[str, Any]) -> Mesh:
        primitives = tuple(
            Primitive(it["material_slot"], self._data, (index, place), it["corners"])
            for place, it in enumerate(facts["primitives"])
        )
        return Mesh(facts["name"], facts, facts["triangles"], primitives)

    def _node(self, facts: dict[str, Any], earlier: list[Node]) -> Node:
        node = Node(
            name=facts["name"],
            _facts=facts,
            path=facts["path"],
            index=len(earlier),
            kind=facts["kind"],
            visible=facts["visible"],
            helper=facts["helper"],
            translation=tuple(facts["translation"]),
            rotation=tuple(facts["rotation"]),
            scale=tuple(facts["scale"]),
            world_matrix=tuple(map(tuple, facts["world_matrix"])),
            mesh_matrix=tuple(map(tuple, facts["mesh_matrix"])),
            mesh=None if facts["mesh"] is None else self._meshes[facts["mesh"]],
            materials=tuple(
                None if slot is None else self._materials[slot] for slot in facts["materials"]
            ),
            parent=None if facts["parent"] is None else earlier[facts["parent"]],
        )
        if node.parent is not None:
            node.parent._children.append(node)
        return node


def load(
    path: StrPath, *, limits: Mapping[str, int] | None = None, confine: StrPath | None = None
) -> Scene:
    """Reads an FBX or glTF file. Flaws are `SpinneyWarning`s, and failure is a `SpinneyError`.

    `limits` changes what the file may ask for, and `confine` keeps its links in a folder.
    """
    data, messages = _native.load(path, {"limits": dict(limits or {}), "confine": confine})
    warn_all(messages)
    return Scene(data)
