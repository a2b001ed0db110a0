"""Writes O3DE's manifest. Groups and rules are plain dicts, which scripts also edit directly.

The order, names and defaults of the parameters are O3DE's, since scripts depend on them.
"""

from __future__ import annotations

import json
from collections.abc import Iterable
from enum import IntEnum
from typing import Any

from spinney._o3de_limits import Partial
from spinney._o3de_math import Uuid, Uuid_CreateName, Vector3

Json = dict[str, Any]

_RENDER_GROUP = "{07B356B7-3635-40B5-878A-FAC4EFD5AD86} MeshGroup"
_PHYSICS_GROUP = "{5B03C8E6-8CEE-4DA0-A7FA-CD88689DD45B} MeshGroup"
_PREFAB_GROUP = "{99FE3C6F-5B55-4D8B-8013-2708010EC715} PrefabGroup"
_LOD_RULE = "{6E796AC8-1484-4909-860A-6D3F22A7346F} LodRule"


class ColorChannel(IntEnum):
    RED = 0
    GREEN = 1
    BLUE = 2
    ALPHA = 3


class TangentSpaceSource(IntEnum):
    SCENE = 0
    MIKKT_GENERATION = 1


class TangentSpaceMethod(IntEnum):
    TSPACE = 0
    TSPACE_BASIC = 1


class PrimitiveShape(IntEnum):
    BEST_FIT = 0
    SPHERE = 1
    BOX = 2
    CAPSULE = 3


class DecompositionMode(IntEnum):
    VOXEL = 0
    TETRAHEDRON = 1


class SceneManifest(Partial):
    def __init__(self) -> None:
        self.manifest: Json = {"values": []}

    def export(self) -> str:
        """The text for `OnUpdateManifest` to return."""
        return json.dumps(self.manifest, default=_plain, allow_nan=False)

    def add_mesh_group(self, name: str) -> Json:
        return self._add(_RENDER_GROUP, name, nodeSelectionList=_selection(), rules={"rules": []})

    def add_prefab_group(self, name: str, id: str, json: Json) -> Json:
        return self._add(_PREFAB_GROUP, name, id=id, prefabDomData=json)

    def mesh_group_select_node(self, mesh_group: Json, node_name: str) -> None:
        self.lod_select_node(mesh_group["nodeSelectionList"], node_name)

    def mesh_group_unselect_node(self, mesh_group: Json, node_name: str) -> None:
        self.lod_unselect_node(mesh_group["nodeSelectionList"], node_name)

    def mesh_group_add_lod_rule(self, mesh_group: Json) -> Json:
        return _add_rule(mesh_group, _LOD_RULE, nodeSelectionList=[])

    def lod_rule_add_lod(self, lod_rule: Json) -> Json:
        """The first call gives level 1, since the group's own selection is level 0."""
        lod_rule["nodeSelectionList"].append(level := _selection())
        return level

    def lod_select_node(self, lod: Json, selected_node: str) -> None:
        lod["selectedNodes"].append(selected_node)

    def lod_unselect_node(self, lod: Json, unselected_node: str) -> None:
        lod["unselectedNodes"].append(unselected_node)

    def mesh_group_add_tangent_rule(
        self,
        mesh_group: Json,
        tangent_space: int = TangentSpaceSource.SCENE,
        tspace_method: int = TangentSpaceMethod.TSPACE,
    ) -> None:
        _add_rule(
            mesh_group, "TangentsRule", tangentSpace=tangent_space, tSpaceMethod=tspace_method
        )

    def mesh_group_add_advanced_mesh_rule(
        self,
        mesh_group: Json,
        use_32bit_vertices: bool = False,
        merge_meshes: bool = True,
        use_custom_normals: bool = True,
        vertex_color_stream: str | None = None,
    ) -> None:
        _add_rule(
            mesh_group,
            "StaticMeshAdvancedRule",
            use32bitVertices=use_32bit_vertices,
            mergeMeshes=merge_meshes,
            useCustomNormals=use_custom_normals,
            vertexColorStreamName=vertex_color_stream,
        )

    def mesh_group_add_skin_rule(
        self, mesh_group: Json, max_weights_per_vertex: int = 4, weight_threshold: float = 0.001
    ) -> None:
        _add_rule(
            mesh_group,
            "SkinRule",
            maxWeightsPerVertex=max_weights_per_vertex,
            weightThreshold=weight_threshold,
        )

    def mesh_group_add_advanced_coordinate_system(
        self,
        mesh_group: Json,
        origin_node_name: str | None = "",
        translation: Iterable[float] | None = None,
        rotation: Iterable[float] | None = None,
        scale: float | None = 1.0,
    ) -> None:
        """`rotation` is three angles in degrees."""
        _add_rule(
            mesh_group,
            "CoordinateSystemRule",
            useAdvancedData=True,
            originNodeName=origin_node_name or "",
            translation=translation,
            rotation=rotation,
            scale=scale,
        )

    def mesh_group_add_comment(self, mesh_group: Json, comment: str) -> None:
        _add_rule(mesh_group, "CommentRule", comment=comment)

    physx_mesh_group_add_comment = mesh_group_add_comment

    def add_physx_triangle_mesh_group(
        self,
        name: str,
        merge_meshes: bool = True,
        weld_vertices: bool = False,
        disable_clean_mesh: bool = False,
        force_32bit_indices: bool = False,
        suppress_triangle_mesh_remap_table: bool = False,
        build_triangle_adjacencies: bool = False,
        mesh_weld_tolerance: float = 0.0,
        num_tris_per_leaf: int = 4,
        physics_material_asset_hint: str | None = None,
        *,
        physics_material: str | None = None,
    ) -> Json:
        group = self._add_physics(name, 0, physics_material_asset_hint or physics_material)
        group["TriangleMeshAssetParams"] = dict(
            MergeMeshes=merge_meshes,
            WeldVertices=weld_vertices,
            MeshWeldTolerance=mesh_weld_tolerance,
            NumTrisPerLeaf=num_tris_per_leaf,
            DisableCleanMesh=disable_clean_mesh,
            Force32BitIndices=force_32bit_indices,
            SuppressTriangleMeshRemapTable=suppress_triangle_mesh_remap_table,
            BuildTriangleAdjacencies=build_triangle_adjacencies,
        )
        return group

    def add_physx_convex_mesh_group(
        self,
        name: str,
        area_test_epsilon: float = 0.059,
        plane_tolerance: float = 0.0006,
        use_16bit_indices: bool = False,
        check_zero_area_triangles: bool = False,
        quantize_input: bool = False,
        use_plane_shifting: bool = False,
        shift_vertices: bool = False,
        gauss_map_limit: int = 32,
        build_gpu_data: bool = False,
        physics_material_asset_hint: str | None = None,
        *,
        physics_material: str | None = None,
    ) -> Json:
        group = self._add_physics(name, 1, physics_material_asset_hint or physics_material)
        group["ConvexAssetParams"] = dict(
            AreaTestEpsilon=area_test_epsilon,
            PlaneTolerance=plane_tolerance,
            GaussMapLimit=gauss_map_limit,
            Use16bitIndices=use_16bit_indices,
            CheckZeroAreaTriangles=check_zero_area_triangles,
            QuantizeInput=quantize_input,
            UsePlaneShifting=use_plane_shifting,
            ShiftVertices=shift_vertices,
            BuildGpuData=build_gpu_data,
        )
        return group

    def add_physx_primitive_mesh_group(
        self,
        name: str,
        primitive_shape_target: int = PrimitiveShape.BEST_FIT,
        volume_term_coefficient: float = 0.0,
        physics_material_asset_hint: str | None = None,
        *,
        physics_material: str | None = None,
    ) -> Json:
        group = self._add_physics(name, 2, physics_material_asset_hint or physics_material)
        group["PrimitiveAssetParams"] = dict(
            PrimitiveShapeTarget=primitive_shape_target,
            VolumeTermCoefficient=volume_term_coefficient,
        )
        return group

    def physx_mesh_group_decompose_meshes(
        self,
        mesh_group: Json,
        max_convex_hulls: int = 1024,
        max_num_vertices_per_convex_hull: int = 64,
        concavity: float = 0.001,
        resolution: float = 100_000,
        mode: int = DecompositionMode.VOXEL,
        alpha: float = 0.05,
        beta: float = 0.05,
        min_volume_per_convex_hull: float = 0.0001,
        plane_downsampling: int = 4,
        convex_hull_downsampling: int = 4,
        pca: bool = False,
        project_hull_vertices: bool = True,
    ) -> None:
        """All but the two limits and `resolution` belong to an older algorithm, and are ignored."""
        limits = dict(
            MaxConvexHulls=max_convex_hulls,
            MaxNumVerticesPerConvexHull=max_num_vertices_per_convex_hull,
            Resolution=int(resolution),
        )
        mesh_group.update(DecomposeMeshes=True, ConvexDecompositionParams=limits)

    def physx_mesh_group_add_selected_node(self, mesh_group: Json, node: str) -> None:
        self.physx_mesh_group_add_selected_unselected_nodes(mesh_group, [node], [])

    def physx_mesh_group_add_unselected_node(self, mesh_group: Json, node: str) -> None:
        self.physx_mesh_group_add_selected_unselected_nodes(mesh_group, [], [node])

    def physx_mesh_group_add_selected_unselected_nodes(
        self, mesh_group: Json, selected: Iterable[str], unselected: Iterable[str]
    ) -> None:
        selection = mesh_group["NodeSelectionList"]
        selection["selectedNodes"] += selected
        selection["unselectedNodes"] += unselected

    def _add(self, kind: str, name: str, **fields: object) -> Json:
        # An id that is not random keeps a product that holds the manifest the same in each build.
        group = {"$type": kind, "name": name, "id": str(Uuid_CreateName(kind + name)), **fields}
        self.manifest["values"].append(group)
        return group

    def _add_physics(self, name: str, method: int, material: str | None) -> Json:
        group = self._add(_PHYSICS_GROUP, name, NodeSelectionList=_selection(), rules={"rules": []})
        group["export method"] = method
        if material:
            slot = {"Name": "", "MaterialAsset": {"assetHint": material}}
            group["PhysicsMaterialSlots"] = {"Slots": [slot]}
        return group


def _selection() -> Json:
    return {"selectedNodes": [], "unselectedNodes": []}


def _add_rule(group: Json, kind: str, **fields: object) -> Json:
    rule = {"$type": kind, **{key: value for key, value in fields.items() if value is not None}}
    group["rules"]["rules"].append(rule)
    return rule


def _plain(value: object) -> object:
    if isinstance(value, Vector3):
        return list(value)
    if isinstance(value, Uuid):
        return str(value)
    raise TypeError(f"{value!r} cannot be written in a manifest")
