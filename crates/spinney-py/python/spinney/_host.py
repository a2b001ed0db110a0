"""The Python end of a build: it loads the scripts, and hands them each source's events."""

from __future__ import annotations

import json
import os
import traceback
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from . import _builder, _installed
from ._builder import Context, Effects, Entity, Products, SceneBuilder
from ._manifest import Manifest
from ._modules import ProjectCode
from ._native import SceneData, SpinneyError
from ._opened import Seen, recording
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
            self._load_all(paths, given)
        except BaseException:
            self.close()
            raise

    def _load_all(self, paths: Sequence[Path], given: Sequence[SceneBuilder]) -> None:
        opened: Seen = {}
        with recording(opened):
            for path in paths:
                self._load(path)
        self._project.follow_imports()
        self._tracked = set(self._project.files)
        # Files are hashed once, with the code. Folders and missing files go to each source.
        data = {path: seen for path, seen in opened.items() if seen is not None and path.is_file()}
        self._looked_at = {path: seen for path, seen in opened.items() if path not in data}
        files = data | self._project.files
        self.code = sorted((self._name(path), code) for path, code in files.items())
        packages = _installed.versions(self._project.imported_names)
        self.builders += given
        versions = [(type(it).__qualname__, it.version or str(uuid.uuid4())) for it in given]
        # The names of all the files, since a module that appears changes no other file.
        self.version = json.dumps(
            [[*map(self._name, paths)], [name for name, _ in self.code], versions, *packages]
        )

    def start(self, source: str, data: SceneData) -> Job:
        return Job(self, Context(source, Scene(data), self.content))

    def close(self) -> None:
        self._project.close()

    def shared_inputs(self) -> Seen:
        """What every source may rest on besides `code`, such as modules imported after loading."""
        files = self._project.files.copy()
        return self._looked_at | {path: files[path] for path in files.keys() - self._tracked}

    def named(self, seen: Seen) -> list[tuple[str, bytes | None]]:
        return sorted((self._name(path), content) for path, content in seen.items())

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
            return products._added

        return self._guarded(run, is_last=True)

    def _guarded(
        self, run: Callable[[], Answer], is_last: bool = False
    ) -> tuple[Answer | None, Effects]:
        effects = self._context._effects = Effects()
        opened: Seen = {}
        answer = None
        try:
            with recording(opened):
                answer = run()
        except (Exception, SystemExit) as error:
            effects.failure = _traceback(error)
        if is_last or answer is None:
            opened |= self._host.shared_inputs()
        effects.opened = self._host.named(opened)
        return answer, effects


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
