"""The values that O3DE's scene API hands out."""

from __future__ import annotations

import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ._o3de_limits import Partial


@dataclass(frozen=True)
class Uuid(Partial):
    _value: uuid.UUID = uuid.UUID(int=0)

    def ToString(self, isBrackets: bool = True, isDashes: bool = True) -> str:
        text = (str(self._value) if isDashes else self._value.hex).upper()
        return f"{{{text}}}" if isBrackets else text

    def IsNull(self) -> bool:
        return self._value.int == 0

    to_string = __str__ = ToString


def Uuid_CreateString(text: str, length: int = 0) -> Uuid:
    return Uuid(uuid.UUID(text[: length or None]))


def Uuid_CreateName(name: str) -> Uuid:
    return Uuid(uuid.uuid5(uuid.NAMESPACE_URL, name))


def Uuid_CreateRandom() -> Uuid:
    return Uuid(uuid.uuid4())


@dataclass
class Vector3(Partial):
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0

    def __iter__(self) -> Iterator[float]:
        return iter((self.x, self.y, self.z))


@dataclass(frozen=True)
class Matrix3x4(Partial):
    _rows: Sequence[Sequence[float]]

    def GetElement(self, row: int, column: int) -> float:
        return self._rows[row][column]

    def GetColumn(self, column: int) -> Vector3:
        return Vector3(*(row[column] for row in self._rows[:3]))

    def GetTranslation(self) -> Vector3:
        return self.GetColumn(3)
