"""Run tasks on the Dask cluster behind ``joblib.parallel_config(backend="dask")``.

Each collection becomes a task of its own, named by its content. A worker therefore fetches it
once for all the tiles, members and calls that use it, and the scheduler can supply it again if
the workers that held it die, which it cannot do for scattered data.
"""

import io
import pickle
import warnings
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from dask.base import tokenize
from distributed import as_completed

from aeon_ene.engine.data.collection import Collection
from aeon_ene.engine.schedule.workers import Task, run_task

_REMEMBERED = 8  # collections that stay on the cluster until the backend is left


def _anchors(client: Any, future: Any) -> list[Any]:
    """Tasks that need `future` and that no worker can run, one for each worker.

    Dask's memory manager drops the copies of a value down to the number of tasks waiting for it.
    """
    never = {"resources": {"aeon_ene-anchor": 1}, "pure": False}
    return [client.submit(id, future, **never) for _ in client.nthreads()]


def _publish(backend: Any, value: Any, token: str) -> Any:
    client, lasting = backend.client, isinstance(value, Collection)
    published = vars(backend).setdefault("_aeon_ene_published", {})
    if token not in published:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            future = client.submit(pickle.loads, pickle.dumps(value), key=f"aeon_ene-{token}")
        published[token] = future, _anchors(client, future) if lasting else []
    future, _ = published[token] = published.pop(token)  # now the newest
    for old in list(published)[:-_REMEMBERED]:
        del published[old]
    return future


def _split(backend: Any, shared: Any) -> tuple[Any, dict[str, Any]]:
    """`shared` as a pickle without its collections, and those by token; all on the cluster."""
    collections: dict[str, Any] = {}
    tokens: dict[int, str] = {}

    class Splitter(pickle.Pickler):
        def persistent_id(self, value: Any) -> str | None:
            if not isinstance(value, Collection):
                return None
            if not value.on_host:
                raise TypeError("GPU arrays cannot be sent to a cluster; pass NumPy arrays")
            if id(value) not in tokens:
                token = tokens[id(value)] = tokenize(value.values, value.lengths, value.channels)
                collections[token] = _publish(backend, value, token)
            return tokens[id(value)]

    Splitter(buffer := io.BytesIO()).dump(shared)
    return _publish(backend, buffer.getvalue(), tokenize(buffer.getvalue())), collections


def _run_remotely(task: Task, skeleton: bytes, collections: dict[str, Any], item: bytes) -> Any:
    class Joiner(pickle.Unpickler):
        def persistent_load(self, token: str) -> Any:
            return collections[token]

    shared = Joiner(io.BytesIO(skeleton)).load()
    return run_task(task, shared, pickle.loads(item), np.zeros(1, np.bool_))


def on_cluster(backend: Any, task: Task, shared: Any, items: Iterator[Any]) -> Iterator[Any]:
    """Yield (item, result), keeping two tasks in flight for each of the cluster's threads."""
    client, parts = backend.client, _split(backend, shared)
    running: dict[Any, tuple[Any, Any]] = {}
    finished = as_completed(loop=client.loop)
    try:
        while True:
            threads = client.nthreads()
            load = Counter(worker for _, worker in running.values())
            for item in islice(items, max(2 * max(sum(threads.values()), 1) - len(running), 0)):
                # Left alone, the scheduler would queue tasks wherever the data happens to be.
                worker = min(threads, key=lambda w: load[w] / threads[w], default=None)
                placement = {"workers": [worker], "allow_other_workers": True} if worker else {}
                # Dask would search a bare item for keys, and rebuild the tuples in it.
                future = client.submit(
                    _run_remotely, task, *parts, pickle.dumps(item), pure=False, **placement
                )
                running[future], load[worker] = (item, worker), load[worker] + 1
                finished.add(future)
            if not running:
                return
            future = next(finished)
            yield running.pop(future)[0], future.result()
    finally:
        client.cancel(list(running))
