"""O3DE's helpers for scene builder scripts, served by spinney."""

from spinney._o3de_limits import missing_from

from . import scene_data

__all__ = ["scene_data"]

__getattr__ = missing_from(__name__)
