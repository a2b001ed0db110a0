"""The types of a scene's graph."""

from spinney._o3de_content import GraphObjectProxy
from spinney._o3de_graph import Name, NodeIndex, SceneGraph
from spinney._o3de_limits import missing_from

__all__ = ["GraphObjectProxy", "Name", "NodeIndex", "SceneGraph"]

__getattr__ = missing_from(__name__)
