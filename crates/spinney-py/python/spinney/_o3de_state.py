"""Puts a script's variables back, which stands in for O3DE's running the file afresh."""

from __future__ import annotations

import operator
import sys
from collections.abc import Iterable, Sequence
from types import CellType, FunctionType, MethodType
from typing import Any

from ._builder import SceneBuilder


class Snapshot:
    """Modules' globals, with the lists, dicts, sets and own objects that they reach."""

    def __init__(self, modules: Sequence[dict[str, Any]], roots: Iterable[object]) -> None:
        self._containers: list[tuple[Any, Any]] = []
        self._attributes: list[tuple[object, str, object]] = []
        names = {module.get("__name__") for module in modules}
        # A script may import the interpreter's own tables by name, and those must move on.
        seen = {id(it) for it in vars(sys).values()}
        pending: list[Any] = [*modules, *roots]
        while pending:
            value = pending.pop()
            if id(value) not in seen:
                seen.add(id(value))
                pending.extend(self._record(value, names))

    def restore(self) -> None:
        """Touches only what differs, since other builders of the script may be running."""
        for container, saved in self._containers:
            if isinstance(container, list):
                if len(container) != len(saved) or any(map(operator.is_not, container, saved)):
                    container[:] = saved
            elif isinstance(container, set):
                container &= saved
                container |= saved
            else:
                for key in container.keys() - saved.keys():
                    del container[key]
                for key, value in saved.items():
                    if key not in container or container[key] is not value:
                        container[key] = value
        for owner, name, value in self._attributes:
            if getattr(owner, name, None) is not value:
                setattr(owner, name, value)

    def _record(self, value: Any, modules: set[Any]) -> Iterable[object]:
        """Saves one value's own state, and returns what it refers to."""
        if isinstance(value, dict):
            entries = dict(value)
            self._containers.append((value, entries))
            return [it for key, it in entries.items() if not _is_special(key)]
        if isinstance(value, list | set):
            items = value.copy()
            self._containers.append((value, items))
            return items
        if isinstance(value, tuple):
            return value
        if isinstance(value, MethodType):
            return [value.__self__]
        if isinstance(value, FunctionType):
            return (value.__closure__ or ()) if value.__module__ in modules else ()
        if isinstance(value, CellType):
            return self._record_attributes(value, ["cell_contents"])
        if isinstance(value, type):
            is_own = value.__module__ in modules and not issubclass(value, SceneBuilder)
            names = [name for name in vars(value) if is_own and not _is_special(name)]
            data = [name for name in names if not hasattr(vars(value)[name], "__get__")]
            return self._record_attributes(value, data)
        if type(value).__module__ in modules and not isinstance(value, SceneBuilder):
            return [getattr(value, "__dict__", None)]
        return ()

    def _record_attributes(self, owner: object, names: Iterable[str]) -> list[object]:
        values = []
        for name in names:
            try:
                values.append(getattr(owner, name))
            except ValueError:
                # A closure's variable that has no value yet.
                continue
            self._attributes.append((owner, name, values[-1]))
        return values


def _is_special(name: object) -> bool:
    return isinstance(name, str) and name.startswith("__") and name.endswith("__")
