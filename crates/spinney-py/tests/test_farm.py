"""`build --dask`, on a real scheduler and two worker processes on loopback."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import distributed
import pytest
import spinney
from conftest import SAMPLE

# Notes who builds each source. With a `kill` file, the second source that a worker starts is its
# last, for whichever worker gets there first.
WITNESS = """
import os, signal, spinney
from pathlib import Path

HERE = Path(__file__).parent

@spinney.register
class Witness(spinney.SceneBuilder):
    def update_manifest(self, context, manifest):
        log = HERE / "log" / str(os.getpid())
        if log.exists():
            try:
                (HERE / "kill").rename(HERE / "killed")
                os.kill(os.getpid(), signal.SIGKILL)
            except FileNotFoundError:
                pass
        with log.open("a", encoding="utf-8") as file:
            print(context.source, file=file)
"""


@contextmanager
def cluster(folder, workers):
    with distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address=None, scheduler_kwargs={"dashboard": False}
    ) as scheduler:
        address = scheduler.scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address]
        command += ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard"]
        # In another folder, as on another machine.
        processes = [
            subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) for _ in range(workers)
        ]
        try:
            if workers:
                scheduler.wait_for_workers(workers, timeout=120)
            yield address, processes
        finally:
            for process in processes:
                process.kill()
                process.wait()


@pytest.fixture
def studio(project):
    shutil.copytree(SAMPLE / "content/models/props", "content/models/props", dirs_exist_ok=True)
    Path("content/broken.fbx").write_text("no model")
    Path("witness.py").write_text(WITNESS)
    for folder in ["log", "cache", "elsewhere"]:
        Path(folder).mkdir()
    return project


def build(*flags, patience="5s"):
    command = [sys.executable, "-m", "spinney", "build", "--json", *flags]
    impatient = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": patience}
    run = subprocess.run(command, capture_output=True, timeout=300, env=os.environ | impatient)
    assert run.stdout, run.stderr
    return json.loads(run.stdout)


def products(out):
    files = (it for it in Path(out).rglob("*") if it.is_file() and ".spinney" not in it.parts)
    return {file.relative_to(out): file.read_bytes() for file in files}


@pytest.mark.parametrize("kill", [False, True])
def test_a_farm_gives_the_bytes_and_the_report_of_a_local_build(studio, kill):
    local = build("--script", "witness.py", "-o", "local")
    shutil.rmtree("log")
    Path("log").mkdir()
    if kill:
        Path("kill").touch()

    with cluster("elsewhere", workers=2) as (address, workers):
        farmed = build("--script", "witness.py", "--cache", "cache", "--dask", address)
        assert sum(worker.poll() is not None for worker in workers) == kill

    assert farmed == local
    assert products("out") == products("local")
    logs = {int(log.name): log.read_text("utf-8").splitlines() for log in Path("log").iterdir()}
    assert set(logs) <= {worker.pid for worker in workers}
    built = {row["source"] for row in local["sources"] if row["status"] == "built"}
    assert set().union(*logs.values()) == built and len(built) == 8


def test_without_workers_the_build_is_local_and_says_so(studio):
    with cluster("elsewhere", workers=0) as (address, _):
        report = build("--cache", "cache", "--dask", address)
    assert [it["message"] for it in report["diagnostics"]] == [
        "the farm left work to this machine: the cluster has had no workers for 5 s"
    ]
    assert sum(row["status"] == "built" for row in report["sources"]) == 8


def test_a_cluster_that_scales_from_zero_is_used(studio):
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=0, **options) as scheduler:
        scheduler.adapt(minimum=0, maximum=1, interval="100ms", wait_count=100)
        report = build("--cache", "cache", "--dask", scheduler.scheduler_address, patience="60s")
    assert report["diagnostics"] == []
    assert sum(row["status"] == "built" for row in report["sources"]) == 8


def test_a_call_takes_products_from_the_cache(project):
    Path("cache").mkdir()
    spinney.build(cache="cache")
    report = spinney.build(out="second", cache="cache", cache_mode="read-only")
    assert {row.status for row in report.sources.values()} == {"cached"}
