"""What is to be made of a scene, for builders to change."""

from __future__ import annotations

from typing import Any

from ._scene import Node

_Json = dict[str, Any]
_SHAPES = ("mesh", "convex", "decompose", "box", "sphere", "capsule", "trunk")


class Manifest:
    """The rules for one source.

    `data` is the content of a `.manifest.json` product, and may be edited directly. The build
    checks it after the last builder.
    """

    def __init__(self, data: _Json, builder_name: str) -> None:
        self.data = data
        self._cause = {"builder": builder_name}

    def level_of(self, node: Node) -> int | None:
        """The level of detail that a mesh is drawn in, or None if it is not drawn."""
        for group in self.data["mesh_groups"]:
            for level in group["levels"]:
                if _holds(level["meshes"], node):
                    return int(level["level"])
        return None

    def set_level(self, node: Node, level: int, *, part: Node | None = None) -> None:
        """Draws a mesh in a level, from 0 to 4, of its own part or of the one that draws `part`.

        If that changes which levels a part has, it gets the default thresholds, and loses any
        generated levels.
        """
        _require_mesh(node)
        if level not in range(5):
            raise ValueError(f"level {level!r} of {node.path!r} is not 0, 1, 2, 3 or 4")
        group = self._group_of(part or node)
        if group is None and part is not None:
            raise ValueError(f"{part.path!r} is not drawn, so it has no part to join")
        self.remove(node)
        group = group or {"name": node.name, "node": _refer(node), "levels": []}
        if not group["levels"]:
            self.data["mesh_groups"].append(group)
        member = {"node": _refer(node), "cause": self._cause}
        levels = [it for it in group["levels"] if not _is_generated(it)]
        for existing in levels:
            if existing["level"] == level:
                existing["meshes"].append(member)
                return _sync_generated(group)
        levels.append({"level": level, "meshes": [member]})
        _set_levels(group, sorted(levels, key=lambda it: it["level"]))

    def set_collider(
        self,
        node: Node,
        shape: str = "mesh",
        *,
        name: str | None = None,
        material: str | None = None,
        visible: bool = False,
    ) -> None:
        """Makes a mesh a collider, which is not drawn unless it is `visible`.

        A `trunk` is for any node, and stands for all that is drawn at and below it.
        """
        if shape != "trunk":
            _require_mesh(node)
        if shape not in _SHAPES:
            raise ValueError(f"shape {shape!r} is not one of {', '.join(_SHAPES)}")
        facts: _Json = {"shape": shape, "name": name, "material": material}
        if visible or shape == "trunk":
            self.data["colliders"] = _without(self.data["colliders"], node)
            facts["also_drawn"] = True
        else:
            self.remove(node)
        self.data["colliders"].append({"node": _refer(node), **facts, "causes": [self._cause]})

    def omit(self, node: Node) -> None:
        """Leaves out a node and all below it."""
        pending = [node]
        while pending:
            below = pending.pop()
            pending.extend(below.children)
            self.remove(below)
            self.data["rules"] = _without(self.data["rules"], below)
        self.data.setdefault("omitted", []).append({"node": _refer(node), "cause": self._cause})

    def set_material(self, node: Node, path: str) -> None:
        """Gives every slot of a mesh one engine material."""
        _require_mesh(node)
        self.add_rule(node, "material", path)

    def add_rule(self, node: Node, effect: str, value: object) -> None:
        """Adds any rule of the manifest's format, such as `"tangents", "mikkt"`."""
        rule = {"node": _refer(node), "effect": {effect: value}, "causes": [self._cause]}
        self.data["rules"].append(rule)

    def remove(self, node: Node) -> None:
        """Leaves a mesh out: it is neither drawn nor collided with."""
        self.data["colliders"] = _without(self.data["colliders"], node)
        group = self._group_of(node)
        if group is None:
            return
        for level in group["levels"]:
            level["meshes"] = _without(level["meshes"], node)
        if not all(level["meshes"] for level in group["levels"]):
            _set_levels(group, [level for level in group["levels"] if level["meshes"]])
        self.data["mesh_groups"] = [it for it in self.data["mesh_groups"] if it["levels"]]

    def _group_of(self, node: Node) -> _Json | None:
        groups: list[_Json] = self.data["mesh_groups"]
        holding = (it for it in groups if any(_holds(lod["meshes"], node) for lod in it["levels"]))
        return next(holding, None)


def _refer(node: Node) -> _Json:
    return {"index": node.index, "path": node.path}


def _holds(entries: list[_Json], node: Node) -> bool:
    return any(entry["node"]["index"] == node.index for entry in entries)


def _without(entries: list[_Json], node: Node) -> list[_Json]:
    return [entry for entry in entries if entry["node"]["index"] != node.index]


def _require_mesh(node: Node) -> None:
    if not isinstance(node, Node) or node.mesh is None:
        raise ValueError(f"{node!r} is not a mesh node")


def _set_levels(group: _Json, levels: list[_Json]) -> None:
    """Level 1 takes over below 1/4 of the screen, level 2 below 1/8, and the last never ends."""
    group["levels"] = levels
    for place, level in enumerate(levels):
        following = levels[place + 1 :]
        level["screen_coverage"] = 0.5 ** (following[0]["level"] + 1) if following else 0.0


def _is_generated(level: _Json) -> bool:
    return "simplify" in level or "impostor" in level


def _sync_generated(group: _Json) -> None:
    """A generated level lists the meshes of the finest."""
    for level in group["levels"]:
        if _is_generated(level):
            level["meshes"] = list(group["levels"][0]["meshes"])
