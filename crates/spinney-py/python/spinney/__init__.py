"""Takes a game's art from the modelling tool to a planted world."""

from ._build import Report, SourceReport, build
from ._builder import Context, Entity, Products, SceneBuilder, register
from ._manifest import Manifest
from ._native import SpinneyError
from ._scene import Material, Mesh, Node, Primitive, Scene, SpinneyWarning, load

__all__ = [
    "Context",
    "Entity",
    "Manifest",
    "Material",
    "Mesh",
    "Node",
    "Primitive",
    "Products",
    "Report",
    "Scene",
    "SceneBuilder",
    "SourceReport",
    "SpinneyError",
    "SpinneyWarning",
    "build",
    "load",
    "register",
]
