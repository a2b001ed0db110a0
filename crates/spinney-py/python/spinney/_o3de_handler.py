"""Turns a handler that an O3DE script connects into a scene builder.

O3DE runs a script afresh for each event, so scripts disconnect and drop their handler as they
please. Here a script is loaded once. So callbacks run one at a time, and what each did to the
script's variables is undone after it.
"""

from __future__ import annotations

import inspect
import json
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from . import _builder, _native
from ._builder import Context, Products, SceneBuilder
from ._manifest import Manifest
from ._native import SpinneyError
from ._o3de_limits import Partial, refuse, unmet
from ._o3de_scene import ExportProductList, Scene
from ._o3de_state import Snapshot

Callback = Callable[[Sequence[Any]], object]
_UPDATE, _EXPORT = "OnUpdateManifest", "OnPrepareForExport"

_turn = threading.RLock()
_running: list[_Visit] = []
"""The source whose callback has the turn."""


class ScriptBuildingNotificationBusHandler(Partial):
    def __init__(self) -> None:
        self._is_connected = False
        self._callbacks: dict[str, Callback] = {}
        self._builder: _HandlerBuilder | None = None

    def connect(self, address: object = None) -> bool:
        if _running:
            _running[-1].handlers.append(self)
        elif not _builder.registering:
            raise SpinneyError("a handler can connect only in a script that a build loads")
        elif self._builder not in _builder.registering[-1]:
            self._builder = _builder.register(_HandlerBuilder(self, sys._getframe(1).f_globals))
        self._is_connected = True
        return True

    def disconnect(self) -> bool:
        self._is_connected = False
        return True

    def is_connected(self) -> bool:
        return self._is_connected

    def add_callback(self, event_name: str, callback: Callback) -> bool:
        if event_name not in (_UPDATE, _EXPORT):
            refuse(f"event {event_name!r}; there are {_UPDATE} and {_EXPORT}")
        self._callbacks[event_name] = callback
        return True

    def _listener(self, event_name: str) -> Callback | None:
        return self._callbacks.get(event_name) if self._is_connected else None


@dataclass
class _Visit:
    """One source, from its first event to its last."""

    scene: Scene
    handlers: list[ScriptBuildingNotificationBusHandler] = field(default_factory=list)
    exporters: list[Callback] = field(default_factory=list)
    """The export callbacks that were connected when `OnUpdateManifest` returned."""
    variables: Snapshot | None = None
    """As `OnUpdateManifest` left them."""


def running_scene() -> Scene | None:
    return _running[-1].scene if _running else None


class _HandlerBuilder(SceneBuilder):
    def __init__(
        self, handler: ScriptBuildingNotificationBusHandler, module: dict[str, Any]
    ) -> None:
        self._handler = handler
        self._module = module
        self._name = Path(module.get("__file__", "script")).name
        self._visits: dict[str, _Visit] = {}

    def update_manifest(self, context: Context, manifest: Manifest) -> None:
        visit = _Visit(Scene(context), [self._handler])
        with self._event(context, visit):
            callback = self._handler._listener(_UPDATE)
            answer = callback([visit.scene]) if callback else None
            listeners = (handler._listener(_EXPORT) for handler in visit.handlers)
            visit.exporters = list(dict.fromkeys(filter(None, listeners)))
            visit.variables = self._snapshot() if visit.exporters else None
        if answer is not None and not isinstance(answer, str):
            raise TypeError(
                f"{self._name}: {_UPDATE} returned a {type(answer).__name__}, "
                "not the text that SceneManifest.export() gives"
            )
        if answer:
            changed, warnings = _native.apply_o3de(
                context.scene._data, json.dumps(manifest.data), answer, self._name
            )
            manifest.data = json.loads(changed)
            visit.scene.manifest._returned = answer
            for warning in warnings:
                context.warn(warning)
        self._visits[context.source] = visit

    def prepare_for_export(
        self, context: Context, manifest: Manifest, prefab: dict[str, Any], products: Products
    ) -> None:
        visit = self._visits.pop(context.source)
        with _turn:
            as_loaded = self._handler._listener(_EXPORT)
        for callback in dict.fromkeys(filter(None, [as_loaded, *visit.exporters])):
            with tempfile.TemporaryDirectory(prefix="spinney-") as scratch:
                folder = Path(scratch).resolve()
                with self._event(context, visit):
                    if visit.variables and callback != as_loaded:
                        visit.variables.restore()
                    answer = callback([visit.scene, folder.as_posix(), "pc", ExportProductList()])
                for path, data in self._files(answer, folder).items():
                    products.add_at(str(PurePosixPath(context.source).parent / path), data)

    @contextmanager
    def _event(self, context: Context, visit: _Visit) -> Iterator[None]:
        with _turn:
            as_loaded = self._snapshot()
            unmet.clear()
            _running.append(visit)
            try:
                yield
                for message in dict.fromkeys(unmet):
                    context.warn(f"{self._name}: {message}")
            finally:
                _running.pop()
                as_loaded.restore()

    def _snapshot(self) -> Snapshot:
        callbacks = map(inspect.unwrap, self._handler._callbacks.values())
        modules = [self._module, *(getattr(it, "__globals__", self._module) for it in callbacks)]
        # A callback may disconnect the script's other handlers too.
        named = [it for module in modules for it in list(module.values())]
        handlers = [it for it in named if isinstance(it, ScriptBuildingNotificationBusHandler)]
        return Snapshot(modules, map(vars, [self._handler, *handlers]))

    def _files(self, answer: object, folder: Path) -> dict[str, bytes]:
        if answer is None:
            return {}
        if not isinstance(answer, ExportProductList):
            raise TypeError(
                f"{self._name}: {_EXPORT} returned a {type(answer).__name__}, "
                "not an ExportProductList"
            )
        files = {}
        for product in answer.GetProducts():
            path = (folder / product.filename).resolve()
            if not path.is_relative_to(folder) or not path.is_file():
                raise SpinneyError(
                    f"{self._name}: the product {str(product.filename)!r} is not a file "
                    f"in the output folder that {_EXPORT} was given"
                )
            files[path.relative_to(folder).as_posix()] = path.read_bytes()
        return files
