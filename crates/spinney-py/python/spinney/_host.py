"""The Python end of a build: it loads the scripts, and hands them each source's events."""

from __future__ import annotations

import json
import os
import traceback
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from . import _builder
from ._builder import Context, Effects, Entity, Products, SceneBuilder
from ._manifest import Manifest
from ._modules import ProjectCode
from ._native import SceneData, SpinneyError
from ._scene import Scene, StrPath

Answer = TypeVar("Answer")


class Host:
    def __init__(
        self, scripts: Sequence[StrPath], content: StrPath, given: Sequence[SceneBuilder]
    ) -> None:
        for builder in given:
            if not isinstance(builder, SceneBuilder):
                raise TypeError(f"{builder!r} is not a spinney.SceneBuilder")
        paths = list(dict.fromkeys(Path(script).resolve() for script in scripts))
        self.content = Path(content).resolve()
        self.builders: list[SceneBuilder] = []
        self._project = ProjectCode(paths)
        if paths:
            self._project.open()
        try:
            for path in paths:
                self._load(path)
        except BaseException:
            self.close()
            raise
        self._project.follow_imports()
        self._tracked = set(self._project.files)
        self.code = sorted((self._name(path), code) for path, code in self._project.files.items())
        self.builders += given
        versions = [(type(it).__qualname__, it.version or str(uuid.uuid4())) for it in given]
        # The names of all the files, since a module that appears changes no other file.
        self.version = json.dumps(
            [[*map(self._name, paths)], [name for name, _ in self.code], versions]
        )

    def start(self, source: str, data: SceneData) -> Job:
        return Job(self, Context(source, Scene(data), self.content))

    def close(self) -> None:
        self._project.close()

    def untracked(self) -> list[str]:
        """The project's modules that were imported by a computed name, after loading."""
        return sorted(map(self._name, self._project.files.keys() - self._tracked))

    def _load(self, path: Path) -> None:
        if not path.is_file():
            raise SpinneyError(f"{path}: there is no such script")
        found: list[SceneBuilder] = []
        _builder.registering.append(found)
        try:
            self._project.run(path)
        except (Exception, SystemExit) as error:
            raise SpinneyError(
                f"{path}: the script cannot be loaded\n{_traceback(error)}"
            ) from error
        finally:
            _builder.registering.pop()
        if not found:
            raise SpinneyError(f"{path}: the script adds no scene builder; see spinney.register")
        self.builders += found

    def _name(self, path: Path) -> str:
        try:
            return Path(os.path.relpath(path, self.content)).as_posix()
        except ValueError:
            # It is on another drive.
            return path.as_posix()


class Job:
    """One source. Each method returns its answer, or None if a builder raised, and the effects."""

    def __init__(self, host: Host, context: Context) -> None:
        self._host = host
        self._context = context

    def update_manifest(self, manifest: str) -> tuple[str | None, Effects]:
        def run() -> str:
            data = json.loads(manifest)
            for builder in self._host.builders:
                view = Manifest(data, type(builder).__name__)
                builder.update_manifest(self._context, view)
                data = view.data
            return _to_json(data)

        return self._guarded(run)

    def update_prefab_entity(self, node: int, entity: str) -> tuple[str | None, Effects]:
        def run() -> str:
            view = Entity(json.loads(entity))
            for builder in self._host.builders:
                builder.update_prefab_entity(self._context, self._context.scene.nodes[node], view)
            return _to_json(view.data)

        return self._guarded(run)

    def prepare_for_export(
        self, manifest: str, prefab: str
    ) -> tuple[list[tuple[str, bytes]] | None, Effects]:
        def run() -> list[tuple[str, bytes]]:
            products = Products(self._context.source)
            for builder in self._host.builders:
                view = Manifest(json.loads(manifest), type(builder).__name__)
                builder.prepare_for_export(self._context, view, json.loads(prefab), products)
            for name in self._host.untracked():
                self._context.error(
                    f"{name} is imported by a computed name, so edits to it would go unnoticed; "
                    "import it when the script loads"
                )
            return products._added

        return self._guarded(run)

    def _guarded(self, run: Callable[[], Answer]) -> tuple[Answer | None, Effects]:
        effects = self._context._effects = Effects()
        try:
            return run(), effects
        except (Exception, SystemExit) as error:
            effects.failure = _traceback(error)
            return None, effects


def _to_json(data: object) -> str:
    def from_numpy(value: Any) -> object:
        if not hasattr(value, "tolist"):
            raise TypeError(f"{value!r} cannot be written as JSON")
        return value.tolist()

    return json.dumps(data, allow_nan=False, default=from_numpy)


def _traceback(error: BaseException) -> str:
    """The traceback from the script's first frame on."""
    frames = error.__traceback__
    while frames and Path(frames.tb_frame.f_code.co_filename).parent == Path(__file__).parent:
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames)).rstrip()
