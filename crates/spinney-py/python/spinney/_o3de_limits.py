"""How O3DE's names refuse what spinney does not have."""

from __future__ import annotations

from collections.abc import Callable
from typing import NoReturn

from ._native import SpinneyError

unmet: list[str] = []
"""What the running callback asked for in vain. O3DE scripts often catch every exception."""


class UnsupportedError(SpinneyError, AttributeError):
    """A part of O3DE's API that spinney lacks. `hasattr` takes it for a no."""


def refuse(name: str) -> NoReturn:
    message = f"spinney does not support O3DE's {name}"
    unmet.append(message)
    raise UnsupportedError(message)


def missing_from(owner: str) -> Callable[[str], NoReturn]:
    """A module's `__getattr__`."""

    def missing(name: str) -> NoReturn:
        # Python and its tools probe for private names as a matter of course.
        if name.startswith("_"):
            raise AttributeError(f"{owner} has no attribute {name!r}")
        refuse(f"{owner}.{name}")

    return missing


class Partial:
    """An O3DE class of which spinney has only a part."""

    def __getattr__(self, name: str) -> NoReturn:
        missing_from(type(self).__name__)(name)
