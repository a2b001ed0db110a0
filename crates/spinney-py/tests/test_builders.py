import json
import os
import signal
import subprocess
import sys
import textwrap
import threading
from pathlib import Path

import pytest
import spinney
from conftest import SAMPLE

CAR, GATE = "models/vehicles/car.fbx", "models/props/gate_maya.fbx"


def script(body, event="update_prefab_entity(self, context, node, entity)", head=""):
    Path("tools").mkdir(exist_ok=True)
    Path("tools/rules.py").write_text(
        f"import spinney\n{head}\n@spinney.register\nclass Rules(spinney.SceneBuilder):\n"
        f"    def {event}:\n{textwrap.indent(body, ' ' * 8)}\n"
    )
    Path("spinney.toml").write_text(
        'content = "content"\ngame = "game"\nscripts = ["tools/rules.py"]\n'
    )


def product(ending, source=CAR):
    return json.loads(Path(f"out/{source}.{ending}.json").read_text())


def components(entity, source=CAR):
    return next(it for it in product("prefab", source)["entities"] if it["name"] == entity)[
        "components"
    ]


def outcomes(**arguments):
    return {name: (it.status, it.reason) for name, it in spinney.build(**arguments).sources.items()}


def test_the_samples_script_changes_the_car_and_an_edit_rebuilds_it(project):
    def build():
        command = [sys.executable, "-m", "spinney", "build", "--json", "--script", "rules.py"]
        rows = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)[
            "sources"
        ]
        return next((row["status"], row.get("reason")) for row in rows if row["source"] == CAR)

    code = (SAMPLE / "game_rules.py").read_text() + "print('not JSON')\n"
    Path("rules.py").write_text(code)
    assert build()[0] == "built"
    assert [(it["level"], it["triangles"]) for it in components("BodyGroup")[0]["lods"]] == [
        (0, 942),
        (1, 38),
    ]
    assert {"type": "custom", "name": "Health", "properties": {"maximum": 250}} in components("Car")
    assert Path(f"out/{CAR}.budget.txt").read_text() == "2662 triangles\n"
    assert build()[0] == "fresh"

    Path("rules.py").write_text(code.replace("Health", "Armors"))
    assert build() == ("built", "../rules.py changed")
    assert components("Car")[-1]["name"] == "Armors"


def test_modules_are_dependencies_even_if_imported_late(project):
    script(
        "from shared import late\nentity.add_component(early.NAME + late.NAME)", head="import early"
    )
    Path("tools/shared").mkdir()
    Path("tools/early.py").write_text("NAME = 'a'")
    Path("tools/shared/late.py").write_text("from .deep import NAME")
    Path("tools/shared/deep.py").write_text("NAME = 'b'")
    listed = {
        it["path"] for it in spinney.build().sources[CAR].dependencies if it["kind"] == "script"
    }
    assert listed == {
        f"../tools/{it}.py" for it in ["rules", "early", "shared/late", "shared/deep"]
    }

    Path("tools/unrelated.py").write_text("")
    assert outcomes()[CAR][0] == "fresh"
    Path("tools/shared/deep.py").write_text("NAME = 'c'")
    assert outcomes()[CAR] == ("built", "../tools/shared/deep.py changed")
    assert components("Car")[-1]["name"] == "ac"


def check_follows(path, text):
    """The car's last component is named by the file, whose text is `text` with the name in it."""
    for name in "ab":
        Path(path).parent.mkdir(exist_ok=True)
        Path(path).write_text(text.format(name))
        assert outcomes()[CAR][0] == "built"
        assert components("Car")[-1]["name"] == name
        assert outcomes()[CAR][0] == "fresh"


def test_a_module_imported_by_a_computed_name_is_a_dependency(project):
    script("entity.add_component(__import__('hid' + 'den').NAME)")
    check_follows("tools/hidden.py", "NAME = '{}'")


def test_a_module_on_a_changed_path_is_a_dependency(project, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path[:])
    head = "import sys\nsys.path.append('studio')\nimport names"
    script("entity.add_component(names.NAME)", head=head)
    check_follows("studio/names.py", "NAME = '{}'")


def test_a_file_opened_while_loading_is_a_dependency(project):
    script("entity.add_component(NAME)", head="with open('name.txt') as f: NAME = f.read()")
    check_follows("name.txt", "{}")


def test_a_file_opened_in_an_event_is_a_dependency_and_a_scratch_file_is_not(project):
    body = (
        "with tempfile.TemporaryDirectory() as scratch:\n"
        "    copy = Path(shutil.copy('tables/name.txt', scratch))\n"
        "    entity.add_component(copy.read_text())"
    )
    script(body, head="import shutil, tempfile\nfrom pathlib import Path")
    check_follows("tables/name.txt", "{}")
    rows = spinney.build().sources[CAR].dependencies
    assert [it["path"] for it in rows if it["kind"] == "builder"] == ["../tables/name.txt"]


def test_a_listed_folder_is_a_dependency(project):
    script("entity.add_component(max(os.listdir('names')))", head="import os")
    Path("names").mkdir()
    for name in "ab":
        Path("names", name).touch()
        assert [outcomes()[CAR][0] for _ in range(2)] == ["built", "fresh"]
        assert components("Car")[-1]["name"] == name


def test_an_upgrade_of_an_imported_package_rebuilds(project, monkeypatch):
    metadata = Path("vendor/naming-1.dist-info/METADATA")
    metadata.parent.mkdir(parents=True)
    metadata.write_text("Name: naming\nVersion: 1\n")
    metadata.with_name("top_level.txt").write_text("naming\n")
    Path("vendor/naming.py").touch()
    monkeypatch.syspath_prepend(project / "vendor")
    script("pass", head="import naming")
    assert [outcomes()[CAR][0] for _ in range(2)] == ["built", "fresh"]
    metadata.write_text("Name: naming\nVersion: 2\n")
    assert outcomes()[CAR][0] == "built"


def test_an_exception_fails_one_source_and_keeps_its_products(project):
    script("pass")
    spinney.build()
    before = Path(f"out/{CAR}.prefab.json").read_bytes()
    script("entity.add_component('Marked')\n1 / (node.name != 'Car')")
    report = spinney.build(check=False)
    assert {name: it.status for name, it in report.sources.items()} == {
        CAR: "failed",
        GATE: "built",
    }
    [error] = report.errors
    assert 'rules.py", line 7, in update_prefab_entity' in error and "ZeroDivisionError" in error
    assert "_host.py" not in error
    assert Path(f"out/{CAR}.prefab.json").read_bytes() == before


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def (", "SyntaxError"),
        ("import nothing_here", "ModuleNotFoundError"),
        ("", "adds no scene builder"),
    ],
)
def test_a_script_that_cannot_load_stops_the_build(project, code, message):
    Path("a.py").write_text(code)
    with pytest.raises(spinney.SpinneyError, match=message):
        spinney.build(scripts=["a.py"])
    assert not Path("out").exists()


def test_a_file_that_was_read_or_missed_is_a_dependency(project):
    script(
        "try:\n    entity.add_component(context.read('name.txt').decode())\n"
        "except OSError:\n    pass"
    )
    spinney.build()
    Path("content/name.txt").write_text("Late")
    assert outcomes()[CAR] == ("built", "name.txt appeared")
    assert components("Car")[-1]["name"] == "Late"


class Edit(spinney.SceneBuilder):
    def __init__(self, edit, version=None):
        self.edit, self.version = edit, version

    def update_manifest(self, context, manifest):
        if context.source == GATE:
            self.edit(context, manifest, context.scene.find)


def test_manifest_edits_reach_the_products(project):
    def edit(context, manifest, find):
        manifest.set_level(find("kit:leaf"), 2, part=find("posts"))
        manifest.set_collider(find("postsLow"), "box", name="frame")
        manifest.set_level(find("pCube7"), 0)
        manifest.set_material(find("posts"), "materials/metal/iron.vmat")
        context.warn("noted", find("posts"))

    row = spinney.build(builders=[Edit(edit)]).sources[GATE]
    assert {"severity": "warning", "node": "posts", "message": "noted"} in row.diagnostics
    lods = components("posts_grp", GATE)[0]["lods"]
    assert [(it["level"], it["screen_coverage"]) for it in lods] == [(0, 0.125), (2, 0)]
    assert lods[0]["materials"] == ["materials/metal/iron.vmat"]
    [collider] = product("manifest", GATE)["colliders"]
    assert (collider["shape"], collider["causes"]) == ("box", [{"builder": "Edit"}])


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda _, manifest, find: manifest.set_level(find("posts"), 7), "level 7"),
        (lambda _, manifest, find: manifest.set_level(find("gate_grp"), 1), "not a mesh node"),
        (lambda _, manifest, find: manifest.data.update(colliders=3), "the manifest is unsound"),
        (lambda context, *_: context.read("../spinney.toml"), "not below the content folder"),
        (lambda context, *_: context.error("refused"), "refused"),
        (lambda *_: sys.exit(3), "SystemExit"),
    ],
)
def test_a_mistake_is_that_sources_error(project, edit, message):
    with pytest.raises(spinney.SpinneyError, match=f"(?s)^{GATE}: .*{message}"):
        spinney.build(builders=[Edit(edit)])
    assert Path(f"out/{CAR}.glb").exists()


def test_a_builder_object_is_fresh_only_by_its_version(project):
    def status(version):
        return outcomes(builders=[Edit(lambda *_: None, version)])[CAR][0]

    assert [status(it) for it in ["1", "1", "2", None, None]] == [
        "built",
        "fresh",
        "built",
        "built",
        "built",
    ]


@pytest.mark.skipif(os.name != "posix", reason="sends itself a signal")
def test_ctrl_c_stops_a_build_before_its_next_source(project):
    interrupted = threading.Event()

    def interrupt(*_):
        os.kill(os.getpid(), signal.SIGINT)
        interrupted.wait(60)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        spinney.build(builders=[Edit(interrupt, "1")], jobs=1)
    interrupted.set()
    # This waits for the stopped build to let go of the output folder.
    after = outcomes(builders=[Edit(lambda *_: None, "1")])
    assert (after[GATE][0], after[CAR]) == ("fresh", ("built", "not built before"))
