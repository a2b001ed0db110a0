"""The handler of a scene builder's events, and what its callbacks take and return."""

from spinney._o3de_handler import ScriptBuildingNotificationBusHandler
from spinney._o3de_limits import missing_from
from spinney._o3de_scene import ExportProduct, ExportProductList, Scene

from . import graph

__all__ = [
    "ExportProduct",
    "ExportProductList",
    "Scene",
    "ScriptBuildingNotificationBusHandler",
    "graph",
]

__getattr__ = missing_from(__name__)
