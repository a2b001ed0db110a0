"""O3DE scripts import this module for its side effects. None of its calls is supported."""

from spinney._o3de_limits import missing_from

__getattr__ = missing_from(__name__)
