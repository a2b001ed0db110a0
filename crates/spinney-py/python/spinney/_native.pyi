from collections.abc import Mapping, Sequence
from os import PathLike
from typing import final

_Plant = tuple[
    str, str, str, tuple[float, float, float], tuple[float, float, float, float], float, str, str
]

class SpinneyError(Exception): ...

@final
class SceneData:
    def describe(self) -> str: ...
    def array(self, mesh: int, primitive: int, name: str, set: int) -> bytes: ...

def load(
    path: str | PathLike[str], bounds: Mapping[str, object]
) -> tuple[SceneData, list[str]]: ...
def convert(
    source: str | PathLike[str], target: str | PathLike[str] | None, bounds: Mapping[str, object]
) -> list[str]: ...
def resolve_material(
    name: str, path: str | None, textures: Sequence[str], folders: Mapping[str, object]
) -> tuple[tuple[str, int] | None, list[tuple[str, int]], list[str]]: ...
def scatter(
    world: str | PathLike[str], cameras: Sequence[tuple[float, float]], removed: Sequence[str]
) -> tuple[list[_Plant], list[str]]: ...
def o3de_paths(scene: SceneData) -> list[str]: ...
def apply_o3de(
    scene: SceneData, manifest_json: str, o3de_json: str, builder: str
) -> tuple[str, list[str]]: ...
def build(
    folders: Mapping[str, object],
    scripts: Sequence[str | PathLike[str]],
    builders: Sequence[object],
    cache: tuple[str | PathLike[str] | None, str | None],
    force: bool,
    jobs: int | None,
) -> str: ...
def fill_cache(setup: Mapping[str, object], sources: Sequence[str]) -> str: ...
def main(arguments: list[str]) -> int: ...
