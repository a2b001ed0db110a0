"""The part of O3DE's bindings that scene builder scripts use, served by spinney."""

from spinney._o3de_limits import missing_from

from . import math, object, paths, scene

__all__ = ["math", "object", "paths", "scene"]

__getattr__ = missing_from(__name__)
