import json
import re
import shutil
import textwrap
from pathlib import Path

import azlmbr.math
import azlmbr.scene
import pytest
import spinney
from scene_api import scene_data

CAR, GATE = "models/vehicles/car.fbx", "models/props/gate_maya.fbx"
BODY = "RootNode.Car.BodyGroup.Body"
PRELUDE = """
import json, pathlib
import azlmbr.scene
from scene_api import scene_data

def listen(**callbacks):
    made = azlmbr.scene.ScriptBuildingNotificationBusHandler()
    made.connect()
    for event, callback in callbacks.items():
        made.add_callback(event, callback)
    return made

def export(args, text):
    path = pathlib.Path(args[1], args[0].name + ".txt")
    path.write_text(text)
    product = azlmbr.scene.ExportProduct()
    product.filename = str(path)
    products = azlmbr.scene.ExportProductList()
    products.AddProduct(product)
    return products
"""


def build(script, **options):
    Path("script.py").write_text(PRELUDE + textwrap.dedent(script))
    return spinney.build(out="out", scripts=["script.py"], **options)


def build_car_with(statements):
    """The car's manifest, after `statements` have filled the `SceneManifest` named `m`."""
    body = textwrap.indent(textwrap.dedent(statements), "    ")
    build(
        "def update(args):\n    if args[0].name != 'car': return ''\n"
        f"    m = scene_data.SceneManifest()\n{body}\n    return m.export()\n"
        "listen(OnUpdateManifest=update)"
    )
    return car_manifest()


def car_manifest():
    return json.loads(next(Path("out").rglob("car*.manifest.json")).read_text())


def levels(manifest):
    return {
        mesh["node"]["path"].rpartition("/")[2]: level["level"]
        for group in manifest["mesh_groups"]
        for level in group["levels"]
        for mesh in level["meshes"]
    }


@pytest.fixture
def car(project):
    return spinney.load(project / "content" / CAR)


@pytest.fixture
def graph(car):
    return scene_data.SceneGraph(azlmbr.scene.graph.SceneGraph(car))


def walk(graph, node):
    yield node
    child = graph.get_node_child(node)
    while child.IsValid():
        assert graph.get_node_parent(child).Equal(node)
        yield from walk(graph, child)
        child = graph.get_node_sibling(child)


def z_up(x, y, z):
    return [x, -z, y]


def content(graph, path, type_name):
    proxy = graph.get_node_content(graph.find_with_path(path))
    assert proxy.CastWithTypeName(type_name)
    return proxy


def test_an_empty_root_holds_root_node_and_reaches_every_node(graph):
    root = graph.get_root()
    assert root.AsNumber() == 0
    assert not graph.has_node_content(root) and not graph.has_node_parent(root)
    assert not graph.get_node_content(root).CastWithTypeName("MeshData")
    nodes = list(walk(graph, root))
    paths = [scene_data.SceneGraphName(graph.get_node_name(it)).get_path() for it in nodes]
    assert paths[:3] == ["", "RootNode", "RootNode.Car"]
    assert len(set(paths)) == graph.get_node_count()
    assert list(map(graph.find_with_path, paths)) == nodes
    assert not graph.find_with_path("rootnode").IsValid()
    assert graph.find_with_root_and_path(nodes[2], "BodyGroup.Body") == graph.find_with_path(BODY)


def test_properties_are_end_points_below_their_nodes(car, graph):
    found = {}
    for node in walk(graph, graph.get_root()):
        proxy = graph.get_node_content(node)
        if proxy.CastWithTypeName("CustomPropertyData"):
            assert graph.is_node_end_point(node) and not graph.has_node_child(node)
            assert graph.get_node_name(node).GetName() == "custom_properties"
            owner = graph.get_node_name(graph.get_node_parent(node)).GetName()
            found[owner] = proxy.Invoke("GetPropertyMap", [])
    assert found["Car"]["hit_points"] == 250
    assert found == {node.name: node.properties for node in car if node.properties}


def test_contents_agree_with_the_scene(car, graph):
    body, wheel = car.find("Body").mesh, car.find("WheelFLGroup")
    mesh = content(graph, BODY, "MeshData")
    count = mesh.Invoke("GetVertexCount", [])
    assert mesh.Invoke("GetFaceCount", []) == body.triangle_count
    last = body.primitives[-1]
    assert list(mesh.Invoke("GetPosition", [count - 1])) == z_up(*last.positions.tolist()[-1])
    assert list(mesh.Invoke("GetNormal", [count - 1])) == z_up(*last.normals.tolist()[-1])
    with pytest.raises(IndexError, match=f"no vertex {count}"):
        mesh.Invoke("GetPosition", [count])
    paint = content(graph, f"{BODY}.CarPaint", "MaterialData")
    assert paint.Invoke("GetMaterialName", []) == "CarPaint"
    assert paint.Invoke("GetTexture", [0]).endswith("car_paint_color.png")
    assert graph.is_node_end_point(graph.find_with_path(f"{BODY}.transform"))
    outer = content(graph, "RootNode.Car", "TransformData").Fetch("transform")
    inner = content(graph, "RootNode.Car.WheelFLGroup", "TransformData").Fetch("transform")
    for row in range(3):
        place = sum(
            outer.GetElement(row, k) * v for k, v in enumerate([*inner.GetTranslation(), 1])
        )
        assert place == pytest.approx(
            z_up(*(it[3] for it in wheel.world_matrix[:3]))[row], abs=1e-6
        )


def test_a_returned_manifest_sets_levels_and_colliders(project):
    manifest = build_car_with(f"""
        group = m.add_mesh_group("car")
        m.mesh_group_select_node(group, "{BODY}")
        m.lod_select_node(m.lod_rule_add_lod(m.mesh_group_add_lod_rule(group)), "{BODY}_far")
        box = m.add_physx_primitive_mesh_group(
            "box", scene_data.PrimitiveShape.BOX, physics_material_asset_hint="ice")
        m.physx_mesh_group_add_selected_node(box, "{BODY}_mid")
    """)
    assert levels(manifest) == {"Body": 0, "Body_far": 1}
    colliders = [(it["node"]["path"], it["shape"], it["material"]) for it in manifest["colliders"]]
    assert colliders == [("Car/BodyGroup/Body_mid", "box", "ice")]


def test_each_kind_of_physics_group_gives_its_shape(project):
    manifest = build_car_with(f"""
        exact = m.add_physx_triangle_mesh_group("exact")
        m.physx_mesh_group_add_selected_node(exact, "{BODY}_far")
        hull = m.add_physx_convex_mesh_group("hull")
        m.physx_mesh_group_add_selected_node(hull, "{BODY}_mid")
        pieces = m.add_physx_convex_mesh_group("pieces")
        m.physx_mesh_group_decompose_meshes(pieces, 2, 16, concavity=0.5)
        m.physx_mesh_group_add_selected_node(pieces, "RootNode.Car.Hull")
    """)
    shapes = {it["name"]: it["shape"] for it in manifest["colliders"]}
    assert shapes == {"exact": "mesh", "hull": "convex", "pieces": "decompose"}
    assert manifest["colliders"][-1]["max_hulls"] == 2


def test_the_origin_node_ends_at_the_origin(project, car):
    wheel = "RootNode.Car.WheelFLGroup"
    manifest = build_car_with(f"""
        group = m.add_mesh_group("wheel")
        m.mesh_group_select_node(group, "{wheel}.WheelFL")
        m.mesh_group_add_advanced_coordinate_system(group, "{wheel}")
    """)
    assert levels(manifest) == {"WheelFL": 0}
    built = spinney.load(f"out/{CAR}.glb")
    place = [row[3] for row in built.find("WheelFL").world_matrix[:3]]
    assert place == pytest.approx([0, 0, 0], abs=1e-5)
    assert abs(car.find("WheelFL").world_matrix[0][3]) > 0.5


def test_a_group_or_rule_without_a_meaning_is_a_warning(project):
    report = build("""
        def update(args):
            m = scene_data.SceneManifest()
            group = m.add_mesh_group("car")
            m.mesh_group_select_node(group, "RootNode")
            m.mesh_group_add_skin_rule(group)
            m.add_prefab_group("prefab", str(args[0].sourceGuid), {})
            return m.export()
        listen(OnUpdateManifest=update)
    """)
    messages = " ".join(it["message"] for it in report.sources[CAR].diagnostics)
    assert "SkinRule" in messages and "PrefabGroup" in messages


def test_a_sidecar_may_ask_for_a_loaded_script_which_can_read_it(project):
    rule = {"$type": "ScriptProcessorRule", "scriptFilename": "Editor\\Scripts\\script.py"}
    Path(f"content/{CAR}.assetinfo").write_text(json.dumps({"values": [rule]}))
    assert "script.py" in spinney.build(out="out", check=False).errors[0]
    build("""
        def prepare(args):
            seen = [azlmbr.paths.projectroot, json.loads(args[0].manifest.ExportToJson())]
            return export(args, json.dumps(seen))
        listen(OnPrepareForExport=prepare)
    """)
    root, sidecar = json.loads(Path("out", CAR).with_suffix(".txt").read_text())
    assert Path(root).samefile("content") and sidecar == {"values": [rule]}
    assert json.loads(Path("out", GATE).with_suffix(".txt").read_text())[1] == {"values": []}


def test_a_bone_has_its_world_transform(tmp_path):
    nodes = [{"name": "Rig", "translation": [1, 0, 0], "children": [1]}]
    nodes += [{"name": "Arm", "translation": [0, 2, 3]}]
    rig = {"nodes": nodes, "skins": [{"joints": [1]}], "scenes": [{"nodes": [0]}]}
    (tmp_path / "rig.gltf").write_text(json.dumps({"asset": {"version": "2.0"}, **rig}))
    scene = spinney.load(tmp_path / "rig.gltf")
    graph = scene_data.SceneGraph(azlmbr.scene.graph.SceneGraph(scene))
    world = content(graph, "RootNode.Rig.Arm", "BoneData").Invoke("GetWorldTransform", [])
    assert list(world.GetTranslation()) == z_up(1, 2, 3)


def test_tangent_and_coordinate_rules_reach_the_manifest(project):
    manifest = build_car_with(f"""
        group = m.add_mesh_group("car")
        m.mesh_group_select_node(group, "{BODY}")
        m.mesh_group_add_tangent_rule(group, scene_data.TangentSpaceSource.MIKKT_GENERATION)
        m.mesh_group_add_advanced_coordinate_system(
            group, None, azlmbr.math.Vector3(1.0, 0.0, 0.0), [0, 0, 90], 2.5)
    """)
    effects = json.dumps([rule["effect"] for rule in manifest["rules"]])
    assert "mikkt" in effects and "2.5" in effects


def test_an_empty_answer_changes_nothing(project):
    spinney.build(out="out")
    before = car_manifest()
    build("listen(OnUpdateManifest=lambda args: '')")
    assert car_manifest() == before


DROPS_ITS_HANDLER = """
    seen = []
    def drop():
        global handler
        handler.disconnect()
        handler = None
    def update(args):
        drop()
    def prepare(args):
        drop()
        seen.append(args[0].name)
        return export(args, " ".join(seen))
    handler = listen(OnUpdateManifest=update, OnPrepareForExport=prepare)
"""
MAKES_A_NEW_HANDLER = """
    def update(args):
        global handler, name
        handler.disconnect()
        name = args[0].name
        handler = listen(OnPrepareForExport=prepare)
    def prepare(args):
        global handler
        handler.disconnect()
        handler = None
        return export(args, name)
    if __name__ == "__main__":
        handler = listen(OnUpdateManifest=update)
"""
KEEPS_IT_IN_AN_OBJECT = """
    class Job:
        def __init__(self):
            self.handler = listen(OnPrepareForExport=self.prepare)
        def prepare(self, args):
            self.handler.disconnect()
            self.handler = None
            return export(args, args[0].name)
    Job()
"""


@pytest.mark.parametrize(
    "script",
    [DROPS_ITS_HANDLER, MAKES_A_NEW_HANDLER, KEEPS_IT_IN_AN_OBJECT],
    ids=["drops", "renews", "object"],
)
def test_each_source_finds_the_script_as_it_was_loaded(project, script):
    for copy in range(6):
        shutil.copy(f"content/{GATE}", f"content/models/props/gate{copy}.fbx")
    report = build(script, jobs=4)
    assert len(report.sources) == 8
    for source in report.sources:
        assert Path("out", source).with_suffix(".txt").read_text() == Path(source).stem


@pytest.mark.parametrize(
    ("event", "answer", "message"),
    [
        ("OnUpdateManifest", "args[0].graph.AddChild()", "O3DE's SceneGraph.AddChild"),
        ("OnUpdateManifest", "azlmbr.paths.engroot", "O3DE's azlmbr.paths.engroot"),
        (
            "OnUpdateManifest",
            "scene_data.SceneManifest().mesh_group_add_cloth_rule()",
            "O3DE's SceneManifest.mesh_group_add_cloth_rule",
        ),
        ("OnUpdateManifest", "scene_data.SceneManifest()", "returned a SceneManifest"),
        ("OnPrepareForExport", "[]", "not an ExportProductList"),
        (
            "OnPrepareForExport",
            "export([args[0], pathlib.Path.cwd()], '')",
            "is not a file in the output folder",
        ),
    ],
)
def test_a_mistake_fails_the_source_by_name(project, event, answer, message):
    report = build(f"listen({event}=lambda args: {answer})", check=False)
    assert report.sources[CAR].status == "failed"
    assert message in report.errors[0]


def test_a_refusal_that_the_script_swallows_is_still_a_warning(project):
    report = build("""
        def update(args):
            try:
                azlmbr.math.Quaternion()
            except Exception:
                pass
        listen(OnUpdateManifest=update)
    """)
    assert any("azlmbr.math.Quaternion" in it["message"] for it in report.sources[CAR].diagnostics)


def test_an_unknown_event_is_refused():
    with pytest.raises(spinney.SpinneyError, match="OnFinish"):
        azlmbr.scene.ScriptBuildingNotificationBusHandler().add_callback("OnFinish", print)


def test_the_documented_script_works(project):
    page = Path(__file__).resolve().parents[3] / "docs" / "o3de.md"
    Path("script.py").write_text(re.search(r"```python\n(.*?)```", page.read_text(), re.S)[1])
    spinney.build(out="out", scripts=["script.py"])
    assert levels(car_manifest()) == {"Body": 0, "Body_far": 1}
