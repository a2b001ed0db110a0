"""What O3DE's callbacks are given, and what they give back."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from ._builder import Context
from ._o3de_graph import SceneGraph
from ._o3de_limits import Partial
from ._o3de_math import Uuid, Uuid_CreateName


class SceneManifest(Partial):
    def __init__(self, context: Context) -> None:
        self._context = context
        self._returned: str | None = None

    def ExportToJson(self) -> str:
        """What the script returned for this source, or else the source's `.assetinfo`."""
        try:
            sidecar = f"{self._context.source}.assetinfo"
            return self._returned or self._context.read(sidecar).decode("utf-8-sig")
        except FileNotFoundError:
            return '{"values": []}'


class Scene(Partial):
    def __init__(self, context: Context) -> None:
        self._context = context
        self.name = PurePosixPath(context.source).stem
        self.manifest = SceneManifest(context)
        self.watchFolder = context.content.as_posix()
        self.sourceFilename = (context.content / context.source).as_posix()
        self.manifestFilename = f"{self.sourceFilename}.assetinfo"
        self.sourceGuid = Uuid_CreateName(context.source)

    @cached_property
    def graph(self) -> SceneGraph:
        return SceneGraph(self._context.scene)


@dataclass
class ExportProduct(Partial):
    """A file in the callback's output folder. Only `filename` has a meaning in spinney."""

    filename: str = ""
    sourceId: Uuid = Uuid()
    assetType: Uuid = Uuid()
    subId: int | None = None
    productDependencies: list[ExportProduct] = field(default_factory=list)


class ExportProductList(Partial):
    def __init__(self) -> None:
        self._products: list[ExportProduct] = []

    def AddProduct(self, product: ExportProduct) -> None:
        self._products.append(product)

    def GetProducts(self) -> list[ExportProduct]:
        return list(self._products)

    def AddDependencyToProduct(self, filename: str, dependency: ExportProduct) -> None:
        for product in self._products:
            if product.filename == filename:
                product.productDependencies.append(dependency)
                return
        raise ValueError(f"{filename!r} is not a product of this list")
