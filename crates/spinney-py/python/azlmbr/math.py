"""Identifiers, vectors and matrices."""

from spinney._o3de_limits import missing_from
from spinney._o3de_math import (
    Matrix3x4,
    Uuid,
    Uuid_CreateName,
    Uuid_CreateRandom,
    Uuid_CreateString,
    Vector3,
)

__all__ = [
    "Matrix3x4",
    "Uuid",
    "Uuid_CreateName",
    "Uuid_CreateRandom",
    "Uuid_CreateString",
    "Vector3",
]

__getattr__ = missing_from(__name__)
