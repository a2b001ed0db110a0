"""Runs a project's scripts, and knows the code that they are made of."""

from __future__ import annotations

import ast
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType

from ._installed import is_installed
from ._native import SpinneyError
from ._opened import is_in_script

# An interpreter has one table of modules, and two projects may each have a `helpers`. So builds
# with scripts take turns. A turn may be ended on any thread.
_turns = threading.Condition()


def _leave_parents_turn() -> None:
    """A forked child has none of the threads that would end it."""
    global _turns
    _turns = threading.Condition()
    for other in _open_importers():
        other.thread = threading.current_thread()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave_parents_turn)


class ProjectCode:
    """An importer for the modules in and below the scripts' folders, and any not installed.

    Each file is read once and run from those very bytes. Python's cached bytecode is never used,
    since it goes by a time stamp in whole seconds and would miss a quick edit.
    """

    def __init__(self, scripts: Sequence[Path]) -> None:
        self.files: dict[Path, bytes] = {}
        self.imported_names: set[str] = set()
        """The top-level names in the code's import statements."""
        self.thread = threading.current_thread()
        self._folders = list(dict.fromkeys(script.parent for script in scripts))
        self._module_names: set[str] = set()

    def open(self) -> None:
        """Waits for another thread's build to end. This thread's last build is over already."""
        if is_in_script() and _open_importers():
            raise SpinneyError("a script cannot start a build that has scripts")
        with _turns:
            while any(other.thread is not self.thread for other in _open_importers()):
                # With a limit, so that Ctrl-C is noticed on every system.
                _turns.wait(0.1)
            for other in _open_importers():
                other.close()
            sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        PathFinder.invalidate_caches()

    def close(self) -> None:
        """Forgets the project's modules, so that the next build reads them again."""
        with _turns:
            if self in sys.meta_path:
                sys.meta_path.remove(self)
            while self._module_names:
                sys.modules.pop(self._module_names.pop(), None)
            _turns.notify_all()

    def run(self, script: Path) -> None:
        """Runs a script as `__main__`, which is what scripts written for O3DE expect."""
        module = ModuleType("__main__")
        module.__file__ = str(script)
        exec(self.compile(script), vars(module))

    def compile(self, path: Path) -> CodeType:
        return compile(self._read(path), path, "exec", dont_inherit=True)

    def follow_imports(self) -> None:
        """Adds the modules that the code imports only later, inside its functions."""
        followed: set[Path] = set()
        while pending := self.files.keys() - followed:
            for path in sorted(pending):
                followed.add(path)
                for candidate in self._imported_by(path):
                    if candidate.is_file():
                        self._read(candidate)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        is_inside = name.partition(".")[0] in self._module_names
        if path is not None and not is_inside:
            return None
        spec = PathFinder.find_spec(name, path or [str(folder) for folder in self._folders])
        if spec is None and path is None:
            spec = _loose_spec(name)
        # A bare folder must not hide an installed package of its name.
        if spec is None or (path is None and spec.origin is None and PathFinder.find_spec(name)):
            return None
        if isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path, self)
        self._module_names.add(name)
        return spec

    def _read(self, path: Path) -> bytes:
        path = path.parent.resolve() / path.name
        if path not in self.files:
            self.files[path] = path.read_bytes()
        return self.files[path]

    def _imported_by(self, path: Path) -> Iterator[Path]:
        try:
            statements = list(ast.walk(ast.parse(self.files[path])))
        except (SyntaxError, ValueError):
            # Importing it will say so, with a traceback.
            return
        for statement in statements:
            if isinstance(statement, ast.Import):
                roots, names = self._folders, [alias.name for alias in statement.names]
            elif isinstance(statement, ast.ImportFrom):
                roots = (
                    list(path.parents)[statement.level - 1 :][:1]
                    if statement.level
                    else self._folders
                )
                names = [f"{statement.module or ''}.{alias.name}" for alias in statement.names]
            else:
                continue
            for name in names:
                folders = list(roots)
                if roots is self._folders:
                    top = name.partition(".")[0]
                    self.imported_names.add(top)
                    folders += _loose_folders(top)
                for folder in folders:
                    yield from _files_on_the_way(folder, name)


def _open_importers() -> list[ProjectCode]:
    return [finder for finder in sys.meta_path if isinstance(finder, ProjectCode)]


def _loose_spec(name: str) -> ModuleSpec | None:
    """A top-level module that `sys.path` leads to outside Python's own folders."""
    spec = PathFinder.find_spec(name)
    if spec is None:
        return None
    places = [spec.origin] if spec.origin else list(spec.submodule_search_locations or ())
    return None if any(is_installed(os.path.join(it, "")) for it in places) else spec


def _loose_folders(name: str) -> list[Path]:
    """The entries of `sys.path` that hold such a module."""
    if (spec := _loose_spec(name)) is None:
        return []
    return [Path(it).parent for it in spec.submodule_search_locations or [spec.origin or ""]]


def _files_on_the_way(folder: Path, dotted_name: str) -> Iterator[Path]:
    for part in filter(None, dotted_name.split(".")):
        yield folder / f"{part}.py"
        folder /= part
        yield folder / "__init__.py"


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, code: ProjectCode) -> None:
        super().__init__(name, path)
        self._code = code

    def get_code(self, fullname: str) -> CodeType:
        return self._code.compile(Path(self.path))
