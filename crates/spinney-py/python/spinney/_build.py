"""Builds a project."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from . import _native
from ._builder import SceneBuilder
from ._scene import StrPath


@dataclass(frozen=True)
class SourceReport:
    """What became of one source. The lists hold what `spinney build --json` prints."""

    source: str
    status: str
    """`built`, `cached`, `fresh`, `failed` or `removed`."""
    reason: str | None
    products: list[str]
    materials: list[dict[str, Any]]
    dependencies: list[dict[str, Any]]
    diagnostics: list[dict[str, Any]]
    textures: list[dict[str, Any]] = field(default_factory=list)
    disk_bytes: int = 0
    """Of its products, with the textures that its model links."""
    gpu_bytes: int = 0
    """Of its textures on the GPU, embedded or linked."""


@dataclass(frozen=True)
class Report:
    """What a build did."""

    sources: dict[str, SourceReport]
    """By path in the content folder."""
    diagnostics: list[dict[str, Any]]
    """Those that concern no one source."""
    skipped: list[dict[str, Any]] = field(default_factory=list)
    """The models that are no sources, each with its `path` and `reason`."""
    disk_bytes: int = 0
    """Of the products that are up to date. A shared texture counts once."""
    gpu_bytes: int = 0
    """Of their textures on the GPU, likewise."""

    @property
    def errors(self) -> list[str]:
        """The message of every error, as the command line would print it."""
        rows = [(f"{name}: ", row.diagnostics) for name, row in self.sources.items()]
        return [
            prefix
            + (f"node {json.dumps(it['node'], ensure_ascii=False)}: " if it.get("node") else "")
            + it["message"]
            for prefix, diagnostics in [*rows, ("", self.diagnostics)]
            for it in diagnostics
            if it["severity"] == "error"
        ]


def build(
    content: StrPath | None = None,
    out: StrPath | None = None,
    *,
    project: StrPath = ".",
    game: Sequence[StrPath] | None = None,
    scripts: Sequence[StrPath] = (),
    builders: Sequence[SceneBuilder] = (),
    cache: StrPath | None = None,
    cache_mode: Literal["read-write", "read-only", "off"] | None = None,
    force: bool = False,
    jobs: int | None = None,
    check: bool = True,
) -> Report:
    """Builds what is stale, as `spinney build` does.

    `project` is a settings file, or a folder to look for one in and above; the other arguments win
    over it. `scripts` follow the project's own, and `builders` follow those. If a source fails,
    the others are still built, and then `SpinneyError` is raised, unless `check` is false.
    """
    folders = {"project": project, "content": content, "out": out, "game": game}
    data = json.loads(_native.build(folders, scripts, builders, (cache, cache_mode), force, jobs))
    names = [it.name for it in fields(SourceReport)]
    rows = (SourceReport(*map(row.get, names)) for row in data["sources"])
    sources = {row.source: row for row in rows}
    report = Report(
        sources,
        data.get("diagnostics", []),
        data.get("skipped", []),
        data["disk_bytes"],
        data["gpu_bytes"],
    )
    if check and report.errors:
        raise _native.SpinneyError("\n".join(report.errors))
    return report
