"""Takes a game's art from the modelling tool to a planted world."""

from ._build import Report, SourceReport, build
from ._builder import Context, Entity, Products, SceneBuilder, register
from ._manifest import Manifest
from ._native import SpinneyError
from ._scene import Material, Mesh, Node, Primitive, Scene, SpinneyWarning, load
from ._tools import Instance, Resolution, convert, resolve_material, scatter

__all__ = [
    "Context",
    "Entity",
    "Instance",
    "Manifest",
    "Material",
    "Mesh",
    "Node",
    "Primitive",
    "Products",
    "Report",
    "Resolution",
    "Scene",
    "SceneBuilder",
    "SourceReport",
    "SpinneyError",
    "SpinneyWarning",
    "build",
    "convert",
    "load",
    "register",
    "resolve_material",
    "scatter",
]
