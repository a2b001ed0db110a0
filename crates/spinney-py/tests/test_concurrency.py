"""The package in a program that forks, or builds on several threads."""

import multiprocessing
import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import spinney

# It imports its helper only during an event, after the other build has had time to start.
LATE_IMPORT = """
import time, spinney

@spinney.register
class Late(spinney.SceneBuilder):
    def update_manifest(self, context, manifest):
        time.sleep(0.2)
        import helper
        context.warn(helper.NAME)
"""


def load_large_model():
    assert spinney.load("large.fbx").nodes


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_imports_on_threads_too(project):
    # From 8 MB on, a file is read by several threads.
    lamp = 'Objects: { Model: 1, "Model::Lamp", "Null" {} }\nConnections: { C: "OO",1,0 }\n'
    Path("large.fbx").write_text("; FBX 7.4.0 project file\n" + lamp + "; padding\n" * 10**6)
    load_large_model()
    child = multiprocessing.get_context("fork").Process(target=load_large_model, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_builds_on_two_threads_each_keep_their_own_modules(project):
    both_ready = threading.Barrier(2)

    def warnings(name):
        shutil.copytree("content", f"{name}/content")
        Path(name, "late.py").write_text(LATE_IMPORT)
        Path(name, "helper.py").write_text(f"NAME = 'helper of {name}'")
        both_ready.wait()
        report = spinney.build(f"{name}/content", f"{name}/out", scripts=[f"{name}/late.py"])
        messages = (it["message"] for row in report.sources.values() for it in row.diagnostics)
        return {it for it in messages if "helper of" in it}

    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(warnings, "ab")) == [{"helper of a"}, {"helper of b"}]


def test_a_script_that_starts_a_build_with_scripts_is_refused_and_does_not_wait(project):
    Path("inner.py").write_text(LATE_IMPORT)
    nested = "spinney.build(out='inner', scripts=['inner.py'])"
    Path("outer.py").write_text(LATE_IMPORT.replace("time.sleep(0.2)", nested))
    with pytest.raises(spinney.SpinneyError, match="cannot start a build"):
        spinney.build(scripts=["outer.py"])
