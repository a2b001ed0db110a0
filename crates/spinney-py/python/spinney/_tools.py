"""Single jobs that need no build."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from . import _native
from ._scene import Material, StrPath, warn_all


class Resolution(NamedTuple):
    """The search for one engine material."""

    path: str | None
    """Its mod-relative path, or None for a miss."""
    step: int | None
    tried: list[tuple[str, int]]
    """Each candidate and the step that proposed it, in order."""


class Instance(NamedTuple):
    """One plant."""

    area: str
    descriptor: str
    asset: str
    position: tuple[float, float, float]
    rotation: tuple[float, float, float, float]
    """A quaternion: x, y, z, w."""
    scale: float
    key: str
    """Names the plant in every run and view."""
    grid: str


def convert(
    source: StrPath,
    target: StrPath | None = None,
    *,
    limits: Mapping[str, int] | None = None,
    confine: StrPath | None = None,
) -> Path:
    """Writes a model as GLB, beside it by default, and returns the path. See also `load`.

    Without a `target`, it replaces no file that spinney did not write.
    """
    path = Path(source).with_suffix(".glb") if target is None else Path(target)
    warn_all(_native.convert(source, target, {"limits": dict(limits or {}), "confine": confine}))
    return path


def resolve_material(
    material: Material | str,
    *,
    textures: Sequence[str] = (),
    path: str | None = None,
    project: StrPath = ".",
    content: StrPath | None = None,
    game: Sequence[StrPath] | None = None,
) -> Resolution:
    """Finds the engine material for a scene's material, or for a name, by the four steps.

    `path` stands for `FBX_vmatPath`. The folders are as for `build`.
    """
    if isinstance(material, Material):
        values = (it for key, it in material.properties.items() if key.lower() == "fbx_vmatpath")
        path = path or next((it for it in values if isinstance(it, str)), None)
        textures = textures or material.textures
        material = material.name
    folders = {"project": project, "content": content, "out": None, "game": game}
    answer, tried, warnings = _native.resolve_material(material, path, textures, folders)
    warn_all(warnings)
    found, step = answer or (None, None)
    return Resolution(found, step, tried)


def scatter(
    world: StrPath,
    camera: tuple[float, float] = (0.0, 0.0),
    *others: tuple[float, float],
    removed: Iterable[str] = (),
) -> list[Instance]:
    """The settled vegetation around each camera's X and Z, as `spinney scatter` lists it.

    The plants with the keys in `removed` stay away, as do those that the world lists.
    """
    rows, warnings = _native.scatter(world, [(x, z) for x, z in (camera, *others)], list(removed))
    warn_all(warnings)
    return [Instance(*row) for row in rows]
