"""Tells a project's own files from those of Python and its packages, which go by version."""

from __future__ import annotations

import os
import re
import site
import sys
import sysconfig
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

_OUR_PACKAGES = ("spinney", "azlmbr", "scene_api")
_OUR_FOLDERS = tuple(f"{Path(__file__).parent.with_name(it)}{os.sep}" for it in _OUR_PACKAGES)


def is_ours(path: str) -> bool:
    return path.startswith(_OUR_FOLDERS)


def is_installed(path: str) -> bool:
    return is_ours(path) or path.startswith(_library_folders(tuple(sys.path)))


def versions(module_names: Iterable[str]) -> list[str]:
    """The installed distributions that hold these top-level modules, and all that they require."""
    foreign = set(module_names) - sys.stdlib_module_names - set(_OUR_PACKAGES)
    if not foreign:
        return []
    # Importing it and listing the distributions take time that most scripts need not pay.
    from importlib import metadata

    holders = metadata.packages_distributions()
    pending = [holder for name in foreign for holder in holders.get(name, ())]
    asked: set[str] = set()
    found: set[str] = set()
    while pending:
        name = pending.pop()
        if name in asked:
            continue
        asked.add(name)
        for distribution in metadata.distributions(name=name):
            found.add(f"{distribution.name} {distribution.version}")
            required = (it for it in distribution.requires or () if "extra ==" not in it)
            pending += [re.split(r"[^\w.-]", it, maxsplit=1)[0] for it in required]
    return sorted(found)


@lru_cache(maxsize=1)
def _library_folders(search_path: tuple[str, ...]) -> tuple[str, ...]:
    folders = [sysconfig.get_path(it) for it in ("stdlib", "platstdlib", "purelib", "platlib")]
    folders += [*site.getsitepackages(), os.path.join(sys.base_prefix, "DLLs")]
    folders.append(site.getusersitepackages())
    # As `pip install --target` leaves them. Native modules there could not be imported twice.
    folders += [os.path.abspath(it) for it in search_path if any(Path(it).glob("*.dist-info"))]
    # On Windows, the list of sites also has the environment's own folder, which may be a project.
    folders = [it for it in folders if it != sys.prefix]
    return tuple({f"{form}{os.sep}" for it in folders for form in (it, os.path.realpath(it))})
