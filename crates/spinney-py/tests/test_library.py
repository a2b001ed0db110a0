import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy
import pytest
import spinney

CAR = "content/models/vehicles/car.fbx"


def command_line(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "spinney", *arguments], capture_output=True, text=True
    )


def test_scene_has_its_tree_and_typed_properties(project):
    scene = spinney.load(CAR)
    car, wheel = scene.find("Car"), scene.find("Car/WheelFLGroup/WheelFL")
    assert scene.roots == (car,) and list(car.walk()) == list(scene)
    assert wheel.parent.parent is car and wheel.parent in car.children
    assert wheel.mesh is scene.find("WheelRR").mesh
    assert car.properties["hit_points"] == 250
    assert car.properties["center_of_mass"] == pytest.approx([0, 0.1, 0.45])
    assert "o3de.entity.component" not in car.game_properties


def test_scene_is_read_only(project):
    car = spinney.load(CAR).find("Car")
    car.properties["center_of_mass"].clear()
    assert len(car.properties["center_of_mass"]) == 3
    with pytest.raises(AttributeError):
        car.name = "Bus"


def test_numpy_takes_the_arrays(project):
    wheel = spinney.load(CAR).find("WheelFL")
    points = numpy.concatenate([it.positions for it in wheel.mesh.primitives])
    placed = numpy.c_[points, numpy.ones(len(points))] @ numpy.array(wheel.mesh_matrix).T
    assert placed.max(axis=0) == pytest.approx([0.89, 0.68, 1.62, 1], abs=1e-3)
    tire = wheel.mesh.primitives[0]
    indices = numpy.asarray(tire.indices)
    assert (indices.shape, indices.dtype, indices.flags.writeable) == ((274, 3), "uint32", False)
    assert numpy.asarray(tire.uvs()).shape == (indices.max() + 1, 2)
    assert tire.colors() is None


def test_convert_writes_what_the_command_line_does(project):
    assert command_line("convert", CAR, "-o", "a.glb").returncode == 0
    assert spinney.convert(CAR, "deep/b.glb").read_bytes() == Path("a.glb").read_bytes()
    with pytest.raises(spinney.SpinneyError, match="would replace the input"):
        spinney.convert("a.glb")


def test_errors_have_the_command_lines_message(project):
    Path("cut.fbx").write_bytes(Path(CAR).read_bytes()[:9000])
    with pytest.raises(spinney.SpinneyError) as raised:
        spinney.load("cut.fbx")
    run = command_line("inspect", "cut.fbx")
    assert (run.returncode, run.stderr) == (1, f"error: {raised.value}\n")
    assert command_line("--no-such-flag").returncode == 2


def test_flaws_are_warnings(project):
    Path("content/materials/vehicles/rubber_color.png").unlink()
    with pytest.warns(spinney.SpinneyWarning, match="rubber_color.png"):
        spinney.load(CAR)


def test_material_resolves_from_a_scene_or_a_name(project):
    paint = next(it for it in spinney.load(CAR).materials if it.name == "CarPaint")
    assert spinney.resolve_material(paint)[:2] == ("materials/vehicles/car_paint.vmat", 1)
    found = spinney.resolve_material("phong1", textures=["materials/roof/slate_color.png"])
    assert (found.path, found.step, found.tried[0]) == (
        "materials/roof/slate.vmat",
        4,
        ("phong1.vmat", 2),
    )
    assert spinney.resolve_material("nothing").path is None


def test_scatter_lists_what_the_command_line_does(project):
    Path("world.toml").write_text(
        'settings = { view_area_grid_size = 2 }\nsurface = [{ kind = "plane" }]\n'
        '[[area]]\nname = "a"\ndescriptors = [{ name = "b" }]\n'
        'modifiers = [{ kind = "position" }]\n'
    )
    assert (
        command_line("scatter", "world.toml", "--camera", "-5,40", "-o", "a.json").returncode == 0
    )
    expected = [tuple(it["position"]) for it in json.loads(Path("a.json").read_text())["instances"]]
    assert len(expected) == 1600
    assert [it.position for it in spinney.scatter("world.toml", (-5, 40))] == expected


def test_scatter_joins_views_and_grids_and_leaves_out_removed_keys(project):
    Path("world.toml").write_text(
        "settings = { view_area_grid_size = 1, sector_point_density = 2 }\n"
        "grid.far = { view_area_grid_size = 1, sector_point_density = 1, "
        "sector_size_in_meters = 64 }\n"
        'surface = [{ kind = "plane" }]\n'
        '[[area]]\nname = "a"\ndescriptors = [{ name = "b" }]\n'
        '[[area]]\nname = "c"\ngrid = "far"\ndescriptors = [{ name = "d" }]\n'
        'filters = [{ kind = "surface_mask", exclude = ["mud"] }]\n'
    )
    with pytest.warns(spinney.SpinneyWarning, match="mud"):
        plants = spinney.scatter("world.toml", (1, 1), (40, 1))
        rest = spinney.scatter("world.toml", (1, 1), (40, 1), removed=[plants[0].key])
    assert [it.grid for it in plants] == ["far"] + ["default"] * 8
    assert rest == plants[1:]
    with pytest.raises(spinney.SpinneyError, match="16 hexadecimal digits"):
        spinney.scatter("world.toml", removed=["oak"])


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a named pipe")
def test_a_blocked_call_leaves_the_gil_free_and_answers_ctrl_c(project):
    os.mkfifo("slow.fbx")
    interrupted = threading.Event()

    def interrupt():
        # This returns only once `load` has the pipe open, and so runs while `load` waits.
        with open("slow.fbx", "wb"):
            os.kill(os.getpid(), signal.SIGINT)
            interrupted.wait(60)

    # A shell starts background jobs with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        spinney.load("slow.fbx")
    interrupted.set()


def test_convert_does_not_write_a_glb_over_another_source(project):
    gate = Path("content/models/props/gate_maya.fbx")
    before = gate.read_bytes()
    with pytest.raises(spinney.SpinneyError, match="should end in .glb"):
        spinney.convert("content/models/vehicles/car.fbx", gate)
    assert gate.read_bytes() == before


def test_convert_replaces_an_artists_glb_only_when_asked(project):
    own = Path("content/models/vehicles/car.glb")
    own.write_bytes(b"the artist's")
    with pytest.raises(spinney.SpinneyError, match="spinney did not write it"):
        spinney.convert(own.with_suffix(".fbx"))
    assert own.read_bytes() == b"the artist's"
    assert spinney.convert(own.with_suffix(".fbx"), own).read_bytes().startswith(b"glTF")


@pytest.mark.parametrize("call", [spinney.load, spinney.convert])
def test_a_model_can_be_limited_and_confined(project, call):
    car = "content/models/vehicles/car.fbx"
    with pytest.raises(spinney.SpinneyError, match="raise the limit `nodes` from 2"):
        call(car, limits={"nodes": 2})
    with pytest.warns(spinney.SpinneyWarning, match="linked files are confined"):
        call(car, confine="content/models")
    with pytest.raises(spinney.SpinneyError, match="^nowhere: cannot confine linked files to it: "):
        call(car, confine="nowhere")
