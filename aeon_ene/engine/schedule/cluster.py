"""Run tasks on the Dask cluster behind ``joblib.parallel_config(backend="dask")``.

Each collection becomes a task of its own, named by its content, so the scheduler can supply it
again if the workers that held it die, which it cannot do for scattered data. Dask's memory manager
drops all but one copy of a value that no task waits for. So each worker also holds the collection
under a key of its own, and fetches it once for all the tiles, members and calls that use it.
"""

import io
import os
import pickle
import socket
import warnings
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import cloudpickle
import numpy as np
from dask.base import tokenize
from distributed import Client, Future, as_completed, get_worker

from aeon_ene.engine.data.collection import Collection
from aeon_ene.engine.schedule.devices import Device, find_gpu
from aeon_ene.engine.schedule.workers import Item, Result, Shared, Task, run_task

_REMEMBERED = 8  # collections that stay on the cluster until the backend is left


class _Published(NamedTuple):
    value: Future
    held: dict[str, Future]  # by the address of the worker


def _same(value: object) -> object:
    return value


def _gpus_in_sight() -> tuple[str, str | None]:
    return socket.gethostname(), os.environ.get("CUDA_VISIBLE_DEVICES")


def _finds_gpu(_: None, __: None, halt: np.ndarray) -> bool:
    return find_gpu(Device("auto")) is not None


class _Session:
    """What has been sent to a cluster, and learnt of it, within one joblib block."""

    def __init__(self, client: Client):
        self.client = client
        self.published: dict[str, _Published] = {}
        self.seats: dict[str, int] = {}
        self.has_gpu: bool | None = None

    def publish(self, value: object, token: str) -> _Published:
        if token not in self.published:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                payload = pickle.dumps(value)
                future = self.client.submit(pickle.loads, payload, key=f"aeon_ene-{token}")
            self.published[token] = _Published(future, {})
        newest = self.published[token] = self.published.pop(token)
        for old in list(self.published)[:-_REMEMBERED]:
            del self.published[old]
        return newest

    def held_by(self, published: _Published, worker: str | None) -> Future:
        if worker is None:
            return published.value
        if worker not in published.held:
            key = f"held-{tokenize(published.value.key, worker)}"
            published.held[worker] = self.submit(worker, _same, published.value, key=key)
        return published.held[worker]

    def submit(self, worker: str | None, *call: Any, **options: Any) -> Future:
        """Left alone, the scheduler would queue tasks wherever the data happens to be."""
        if worker is not None:
            options.update(workers=[worker], allow_other_workers=True)
        return self.client.submit(*call, **options)

    def seat(self, addresses: list[str]) -> None:
        """Number the workers that see the same GPUs, so that each can take another."""
        if set(addresses) <= self.seats.keys():
            return
        sights = self.client.run(_gpus_in_sight, on_error="ignore")
        self.seats = {address: seat for address, seat in self.seats.items() if address in sights}
        for address in sorted(sights.keys() - self.seats.keys()):
            taken = {seat for a, seat in self.seats.items() if sights[a] == sights[address]}
            self.seats[address] = min(set(range(len(taken) + 1)) - taken)

    def split(self, shared: object) -> tuple[Future, dict[str, _Published]]:
        """`shared` as a pickle without its collections, and those by token; all on the cluster."""
        collections: dict[str, _Published] = {}
        tokens: dict[int, str] = {}
        publish = self.publish

        class Splitter(cloudpickle.Pickler):
            def persistent_id(self, value: object) -> str | None:
                if not isinstance(value, Collection):
                    return None
                if not value.on_host:
                    raise TypeError("GPU arrays cannot be sent to a cluster; pass NumPy arrays")
                if id(value) not in tokens:
                    token = tokens[id(value)] = tokenize(
                        value.values, value.lengths, value.channels
                    )
                    collections[token] = publish(value, token)
                return tokens[id(value)]

        Splitter(buffer := io.BytesIO()).dump(shared)
        return publish(buffer.getvalue(), tokenize(buffer.getvalue())).value, collections


def _session(backend: Any) -> _Session:
    return vars(backend).setdefault("_aeon_ene_session", _Session(backend.client))


def _run_remotely(
    task: Task, skeleton: bytes, collections: dict[str, Collection], seats: bytes, item: bytes
) -> object:
    class Joiner(pickle.Unpickler):
        def persistent_load(self, token: str) -> Collection:
            return collections[token]

    shared, seat = (
        Joiner(io.BytesIO(skeleton)).load(),
        pickle.loads(seats).get(get_worker().address),
    )
    return run_task(task, shared, pickle.loads(item), np.zeros(1, np.bool_), seat)


def on_cluster(
    backend: Any, task: Task[Shared, Item, Result], shared: Shared, items: Iterator[Item]
) -> Iterator[tuple[Item, Result]]:
    """Yield (item, result), keeping two tasks in flight for each of the cluster's threads."""
    session, client = _session(backend), backend.client
    skeleton, collections = session.split(shared)
    running: dict[Future, tuple[Item, str | None]] = {}
    finished = as_completed(loop=client.loop)
    try:
        while True:
            threads = client.nthreads()
            session.seat(list(threads))
            load = Counter(worker for _, worker in running.values())
            for item in islice(items, max(2 * max(sum(threads.values()), 1) - len(running), 0)):
                worker = min(threads, key=lambda w: load[w] / threads[w], default=None)
                held = {token: session.held_by(c, worker) for token, c in collections.items()}
                # Dask would search bare arguments for keys, and rebuild the tuples in them.
                arguments = task, skeleton, held, pickle.dumps(session.seats), pickle.dumps(item)
                future = session.submit(worker, _run_remotely, *arguments, pure=False)
                running[future], load[worker] = (item, worker), load[worker] + 1
                finished.add(future)
            if not running:
                return
            future = next(finished)
            yield running.pop(future)[0], future.result()
    finally:
        client.cancel(list(running))


def has_gpu(backend: Any) -> bool:
    """Whether some worker can use a GPU."""
    session = _session(backend)
    if session.has_gpu is None:
        count = max(sum(backend.client.nthreads().values()), 1)
        answers = on_cluster(backend, _finds_gpu, None, iter([None] * count))
        session.has_gpu = True in {found for _, found in answers}
    return session.has_gpu
