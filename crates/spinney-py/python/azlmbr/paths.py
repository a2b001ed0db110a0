"""`projectroot` is the content folder. It is known only while a callback runs."""

from spinney._o3de_handler import running_scene
from spinney._o3de_limits import missing_from, refuse


def __getattr__(name: str) -> str:
    if name != "projectroot":
        missing_from(__name__)(name)
    scene = running_scene()
    return scene.watchFolder if scene else refuse(f"{__name__}.{name} outside a callback")
