"""Reads a scene's graph, and writes a manifest in O3DE's JSON."""

from spinney._o3de_limits import missing_from

from ._graph import SceneGraph, SceneGraphName, SceneGraphNodeIndex
from ._manifest import (
    ColorChannel,
    DecompositionMode,
    PrimitiveShape,
    SceneManifest,
    TangentSpaceMethod,
    TangentSpaceSource,
)

__all__ = [
    "ColorChannel",
    "DecompositionMode",
    "PrimitiveShape",
    "SceneGraph",
    "SceneGraphName",
    "SceneGraphNodeIndex",
    "SceneManifest",
    "TangentSpaceMethod",
    "TangentSpaceSource",
]

__getattr__ = missing_from(__name__)
