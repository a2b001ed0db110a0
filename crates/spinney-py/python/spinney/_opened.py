"""Notes the files and folders that a script opens by itself, through Python's audit events."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any

from ._installed import is_installed, is_ours

Seen = dict[Path, bytes | None]
"""What was at each path, as the pipeline's `Context::depend_on` takes it."""

_EVENTS = frozenset({"open", "os.listdir", "os.scandir", "sqlite3.connect"})
_SYSTEM_FOLDERS = ("/dev/", "/proc/", "/sys/")


class _Thread(threading.local):
    seen: Seen | None = None
    written: set[Path]


_thread = _Thread()


@contextmanager
def recording(seen: Seen) -> Iterator[None]:
    """Adds to `seen` what this thread opens, apart from its own output and scratch files."""
    _install_hook()
    opened: Seen = {}
    written: set[Path] = set()
    _thread.seen, _thread.written = opened, written
    try:
        yield
    finally:
        _thread.seen = None
        for path, content in opened.items():
            if path not in written and (content is None or path.exists()):
                seen.setdefault(path, content)


def is_in_script() -> bool:
    """Whether this thread is loading a script, or running one of its events."""
    return _thread.seen is not None


@cache
def _install_hook() -> None:
    sys.addaudithook(_audit)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS or (seen := _thread.seen) is None:
        return
    name = "." if arguments[0] is None else arguments[0]
    if isinstance(name, int) or name == ":memory:":
        return
    # The hook looks at files itself, and must not hear of those.
    _thread.seen = None
    try:
        if not _is_for_script(sys._getframe(1)):
            return
        whole = Path(os.fsdecode(name)).absolute()
        # The last name stays, so that a link which is pointed elsewhere counts as a change.
        path = whole.resolve() if whole.is_dir() else whole.parent.resolve() / whole.name
        if event == "open" and arguments[2] & (os.O_WRONLY | os.O_CREAT | os.O_TRUNC):
            # A file that was read before it is written is an input all the same.
            if seen.get(path) is None:
                _thread.written.add(path)
        elif path not in seen and not _is_foreign(str(path)):
            seen[path] = _content(path)
    except (OSError, ValueError, TypeError):
        # The script's own call fails too, and says why.
        pass
    finally:
        _thread.seen = seen


def _is_foreign(path: str) -> bool:
    return is_installed(path) or path.startswith(_SYSTEM_FOLDERS)


def _is_for_script(frame: FrameType | None) -> bool:
    """Whether a script made the call, maybe through a library, and not an import or spinney."""
    while frame:
        file = frame.f_code.co_filename
        if is_ours(file) or "importlib" in frame.f_globals.get("__name__", ""):
            return False
        if not file.startswith("<") and not is_installed(file):
            return True
        frame = frame.f_back
    return False


def _content(path: Path) -> bytes | None:
    if path.is_dir():
        names = map(os.fsencode, os.listdir(path))
        return b"/".join(sorted(name for name in names if not name.startswith(b".")))
    return path.read_bytes() if path.is_file() else None
