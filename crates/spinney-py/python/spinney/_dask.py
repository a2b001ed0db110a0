"""Sends jobs to a Dask cluster. Dask does the scheduling, and redoes a lost worker's tasks."""

from __future__ import annotations

import math
import queue
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from . import _native

try:
    import dask.config
    import dask.utils
    import distributed
except ImportError as cause:
    raise _native.SpinneyError(
        "--dask needs Dask; install spinney's Python package with its extra, as in "
        "`pip install './crates/spinney-py[dask]'`"
    ) from cause

# A task lists its folders and loads the scripts once, so jobs go in batches. Several batches
# for each thread keep all of them busy to the end.
MAX_BATCH = 32
BATCHES_PER_THREAD = 4

# A cluster that scales from zero starts only as many workers as its waiting tasks need.
THREADS_OF_EMPTY_CLUSTER = 16


def run(address: str, setup: Mapping[str, object], jobs: Sequence[str]) -> Iterator[str]:
    """Yields the result of each batch as it ends, and then raises if any was not done."""
    with distributed.Client(address, set_as_default=False) as client:
        threads = sum(client.nthreads().values()) or THREADS_OF_EMPTY_CLUSTER
        count = max(BATCHES_PER_THREAD * threads, math.ceil(len(jobs) / MAX_BATCH))
        # Neighbors are often alike in size, so each batch takes from all over.
        batches = [jobs[first::count] for first in range(min(count, len(jobs)))]
        ended: queue.SimpleQueue[distributed.Future[str]] = queue.SimpleQueue()
        tasks = [client.submit(fill_cache, setup, batch, pure=False) for batch in batches]
        for task in tasks:
            task.add_done_callback(ended.put)
        failures = []
        for _ in tasks:
            task = _next_ended(client, ended)
            try:
                yield _result(client, task)
            except Exception as failure:
                failures.append(failure)
        if failures:
            raise failures[0]


def fill_cache(setup: Mapping[str, object], jobs: Sequence[str]) -> str:
    """Runs on a worker."""
    return _native.fill_cache(setup, jobs)


def _next_ended(client: Any, ended: queue.SimpleQueue[Any]) -> Any:
    while True:
        try:
            return ended.get(timeout=1)
        except queue.Empty:
            _wait_for_workers(client)


def _result(client: Any, task: Any) -> str:
    """A result stays on its worker until it is fetched, so it may yet have to be made again."""
    while True:
        try:
            return str(task.result(timeout=1))
        except distributed.TimeoutError:
            if task.status == "error":
                raise
            _wait_for_workers(client)


def _wait_for_workers(client: Any) -> None:
    """Dask itself would wait for ever on a cluster that has none."""
    patience = _connect_seconds()
    deadline = time.monotonic() + patience
    while not client.nthreads():
        if time.monotonic() > deadline:
            raise _native.SpinneyError(f"the cluster has had no workers for {patience:g} s")
        time.sleep(0.1)


def _connect_seconds() -> float:
    return float(dask.utils.parse_timedelta(dask.config.get("distributed.comm.timeouts.connect")))
