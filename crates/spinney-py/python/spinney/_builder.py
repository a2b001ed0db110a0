"""What a script sees of a build."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

from ._manifest import Manifest
from ._native import SpinneyError
from ._scene import Node, Scene


@dataclass
class Effects:
    """What an event did besides answering. The native side takes it after each one."""

    failure: str | None = None
    diagnostics: list[tuple[bool, str, str | None]] = field(default_factory=list)
    reads: list[tuple[str, bytes | None]] = field(default_factory=list)
    opened: list[tuple[str, bytes | None]] = field(default_factory=list)


class Context:
    """The source that a builder is working on."""

    def __init__(self, source: str, scene: Scene, content: Path) -> None:
        self.source = source
        """Its path in the content folder."""
        self.scene = scene
        self.content = content
        """The content folder."""
        self._effects = Effects()

    def read(self, path: str) -> bytes:
        """Reads a file of the content folder. The source then depends on it, even if missing."""
        relative = PurePosixPath(path.replace("\\", "/"))
        if relative.is_absolute() or ".." in relative.parts:
            raise ValueError(f"{path!r} is not below the content folder")
        data = None
        try:
            data = (self.content / relative).read_bytes()
            return data
        finally:
            self._effects.reads.append((str(relative), data))

    def warn(self, message: str, node: Node | None = None) -> None:
        self._effects.diagnostics.append((False, str(message), node.name if node else None))

    def error(self, message: str, node: Node | None = None) -> None:
        """Fails the source, once the other builders have had the event."""
        self._effects.diagnostics.append((True, str(message), node.name if node else None))


class Entity:
    """One entity of a prefab. `data` is as in the `.prefab.json` product, and may be edited."""

    def __init__(self, data: dict[str, Any]) -> None:
        self.data = data

    @property
    def name(self) -> str:
        return str(self.data["name"])

    @property
    def properties(self) -> dict[str, Any]:
        """What the game gets to read."""
        properties: dict[str, Any] = self.data["properties"]
        return properties

    @property
    def components(self) -> list[dict[str, Any]]:
        components: list[dict[str, Any]] = self.data["components"]
        return components

    def add_component(self, name: str, /, **properties: object) -> None:
        """Adds a component of the game's own, or fills the one that the artist asked for."""
        for component in self.components:
            if component["type"] == "custom" and component["name"] == name:
                component.setdefault("properties", {}).update(properties)
                return
        self.components.append({"type": "custom", "name": name, "properties": properties})


class Products:
    """The extra files of one source."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._added: list[tuple[str, bytes]] = []

    def add(self, ending: str, data: bytes | str) -> None:
        """Adds `SOURCE.ending` beside the other products. Text is written as UTF-8."""
        self.add_at(f"{self._source}.{ending.removeprefix('.')}", data)

    def add_at(self, path: str, data: bytes | str) -> None:
        """Adds a file at a path in the output folder, which no other source may use."""
        content = data.encode() if isinstance(data, str) else memoryview(data).tobytes()
        self._added.append((str(path), content))


class SceneBuilder:
    """A step of the build. Override any of the three events, which come in this order.

    One builder serves many sources, from several threads, so keep no state about a source in it.
    """

    version: str | None = None
    """For a builder that is passed to `build`: text that changes whenever its behavior does.

    With None, it rebuilds every source every time. A script's own code is tracked without it.
    """

    def update_manifest(self, context: Context, manifest: Manifest) -> None:
        """Decides what is made of the scene, after the built-in rules have."""

    def update_prefab_entity(self, context: Context, node: Node, entity: Entity) -> None:
        """Completes the entity of one node. Parents come before their children."""

    def prepare_for_export(
        self, context: Context, manifest: Manifest, prefab: dict[str, Any], products: Products
    ) -> None:
        """Adds files. Changes to the manifest or the prefab have no effect any more."""


Registered = TypeVar("Registered", bound=SceneBuilder | type[SceneBuilder])

registering: list[list[SceneBuilder]] = []
"""Holds the list to add to, while a script is being loaded."""


def register(builder: Registered) -> Registered:
    """Adds a builder to the build that is loading this script. It also decorates a class."""
    instance = builder() if isinstance(builder, type) else builder
    if not isinstance(instance, SceneBuilder):
        raise TypeError(f"{builder!r} is not a spinney.SceneBuilder")
    if not registering:
        raise SpinneyError("register is for scripts that a build loads; pass builders to `build`")
    registering[-1].append(instance)
    return builder
