import shutil
from pathlib import Path

import pytest

SAMPLE = Path(__file__).resolve().parents[3] / "docs" / "sample"


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The sample's materials with its car and its gate, as the current folder."""
    shutil.copytree(
        SAMPLE / "content", tmp_path / "content", ignore=shutil.ignore_patterns("models")
    )
    shutil.copytree(SAMPLE / "game", tmp_path / "game")
    for model in ["vehicles/car.fbx", "props/gate_maya.fbx"]:
        copy = tmp_path / "content" / "models" / model
        copy.parent.mkdir(parents=True)
        shutil.copyfile(SAMPLE / "content" / "models" / model, copy)
    (tmp_path / "spinney.toml").write_text('content = "content"\ngame = "game"\n')
    monkeypatch.chdir(tmp_path)
    return tmp_path
