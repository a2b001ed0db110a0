"""What the nodes of O3DE's graph hold. Each class has the name that scripts cast to."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from ._o3de_limits import Partial, refuse, unmet
from ._o3de_math import Matrix3x4, Vector3
from ._scene import Material, Mesh, Node

_Z_UP = ((0, 1.0), (2, -1.0), (1, 1.0))
"""For each axis of O3DE's space, which of ours it is, and its sign."""


def _z_up(rows: Sequence[Sequence[float]]) -> Matrix3x4:
    columns = (*_Z_UP, (3, 1.0))
    return Matrix3x4([[sign * by * rows[row][it] for it, by in columns] for row, sign in _Z_UP])


class CustomPropertyData(Partial):
    def __init__(self, node: Node) -> None:
        self._node = node

    def GetPropertyMap(self) -> dict[str, Any]:
        return self._node.properties


class TransformData(Partial):
    def __init__(self, node: Node | None) -> None:
        self._node = node

    @property
    def transform(self) -> Matrix3x4:
        node = self._node
        x, y, z, w = node.rotation if node else (0.0, 0.0, 0.0, 1.0)
        scale = node.scale if node else (1.0, 1.0, 1.0)
        translation = node.translation if node else (0.0, 0.0, 0.0)
        rotation = [
            [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
            [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
            [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
        ]
        scaled = [[it * by for it, by in zip(row, scale, strict=True)] for row in rotation]
        return _z_up([[*row, by] for row, by in zip(scaled, translation, strict=True)])


class BoneData(Partial):
    def __init__(self, node: Node) -> None:
        self._node = node

    def GetWorldTransform(self) -> Matrix3x4:
        return _z_up(self._node.world_matrix)


class MaterialData(Partial):
    def __init__(self, material: Material) -> None:
        self._material = material

    def GetMaterialName(self) -> str:
        return self._material.name

    def GetTexture(self, map_type: int) -> str:
        if map_type != 0:
            refuse(f"MaterialData.GetTexture for map type {map_type!r}; only 0, diffuse, is known")
        return next(iter(self._material.textures), "")


class MeshData(Partial):
    """The vertices of all the primitives, one after the other."""

    def __init__(self, mesh: Mesh) -> None:
        self._mesh = mesh

    def GetVertexCount(self) -> int:
        return sum(len(positions) for positions, _ in self._arrays)

    def GetFaceCount(self) -> int:
        return self._mesh.triangle_count

    def GetPosition(self, index: int) -> Vector3:
        return self._vector(index, of_normals=False)

    def GetNormal(self, index: int) -> Vector3:
        return self._vector(index, of_normals=True)

    @cached_property
    def _arrays(self) -> list[tuple[memoryview[float], memoryview[float] | None]]:
        return [(it.positions, it.normals) for it in self._mesh.primitives]

    def _vector(self, index: int, *, of_normals: bool) -> Vector3:
        row = index
        for positions, normals in self._arrays:
            if 0 <= row < len(positions):
                array = normals if of_normals else positions
                if array is None:
                    return Vector3()
                return Vector3(*(sign * array[row, axis] for axis, sign in _Z_UP))
            row -= len(positions)
        raise IndexError(f"mesh {self._mesh.name!r} has no vertex {index}")


Content = CustomPropertyData | TransformData | BoneData | MaterialData | MeshData
_TYPE_NAMES = {"CustomPropertyData", "TransformData", "BoneData", "MaterialData", "MeshData"}


class GraphObjectProxy(Partial):
    """A node's content, or the lack of any."""

    def __init__(self, content: Content | None) -> None:
        self._content = content

    def CastWithTypeName(self, name: str) -> bool:
        # Scripts try type after type on each node, so raising would stop those that need none.
        if name not in _TYPE_NAMES:
            unmet.append(f"spinney does not support O3DE's {name}, so no node casts to it")
        return self._content is not None and type(self._content).__name__ == name

    def Invoke(self, method: str, arguments: Sequence[object] | None = None) -> Any:
        return self.Fetch(method)(*(arguments or ()))

    def Fetch(self, name: str) -> Any:
        if self._content is None:
            raise ValueError(f"a node without content has no {name}")
        return getattr(self._content, name)
