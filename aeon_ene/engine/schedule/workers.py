"""Run the tasks of a job: in line, on threads, or on the cluster that joblib is set to."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import Any, TypeVar

import numpy as np

from aeon_ene.engine.schedule.progress import current_label, progress_bar
from aeon_ene.measures.checks import integer

# A job of fewer cells ends too soon for threads to help or for Ctrl-C to matter.
SMALL_JOB = 2e6
UNINTERRUPTED_JOB = 1e8

_running = threading.local()  # `halt` and `seat` are set while this thread runs a task

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")
Task = Callable[[Shared, Item, np.ndarray], Result]


def thread_count(n_jobs: int | None) -> int:
    """`n_jobs` as aeon reads it: None and 0 are one thread, and −1 is every core."""
    count = 1 if n_jobs is None else integer("n_jobs", n_jobs, -sys.maxsize)
    if count >= 0:
        return max(count, 1)
    from joblib import cpu_count

    return max(cpu_count() + 1 + count, 1)


def _dask_backend() -> Any:
    if "distributed" not in sys.modules or getattr(_running, "halt", None) is not None:
        return None
    from joblib.parallel import get_active_backend

    backend = get_active_backend()[0]
    return backend if type(backend).__name__ == "DaskDistributedBackend" else None


def clustered() -> bool:
    """Whether tasks go to a Dask cluster."""
    return _dask_backend() is not None


def capacity(n_jobs: int | None) -> int:
    """How many tasks can run at once."""
    threads, backend = thread_count(n_jobs), _dask_backend()
    return max(backend.effective_n_jobs(-1), 1) if backend else threads


def current_halt() -> np.ndarray:
    """The flag of the task that this thread is running, or one that is never set."""
    halt = getattr(_running, "halt", None)
    return np.zeros(1, np.bool_) if halt is None else halt


def current_seat() -> int | None:
    """In a task on a cluster, the worker's number among those that see the same GPUs."""
    return getattr(_running, "seat", None)


def cluster_has_gpu() -> bool:
    from aeon_ene.engine.schedule.cluster import has_gpu

    return has_gpu(_dask_backend())


def run_task(
    task: Task[Shared, Item, Result],
    shared: Shared,
    item: Item,
    halt: np.ndarray,
    seat: int | None = None,
) -> Result:
    """Run a task so that any job it starts stays on this thread and halts with it."""
    outer = getattr(_running, "halt", None), current_seat()
    _running.halt, _running.seat = halt, seat
    try:
        return task(shared, item, halt)
    finally:
        _running.halt, _running.seat = outer


def _in_line(
    task: Task[Shared, Item, Result], shared: Shared, items: Iterable[Item], halt: np.ndarray
) -> Iterator[tuple[Item, Result]]:
    for item in items:
        result = run_task(task, shared, item, halt, current_seat())
        if halt[0]:
            raise CancelledError
        yield item, result


def on_threads(
    task: Task[Shared, Item, Result], shared: Shared, items: Iterator[Item], threads: int
) -> Iterator[tuple[Item, Result]]:
    """The caller only waits, so it sees Ctrl-C at once and tells the kernels to halt."""
    halt = np.zeros(1, np.bool_)
    running: dict[Future[Result], Item] = {}
    with ThreadPoolExecutor(threads) as pool:
        try:
            while True:
                for item in islice(items, threads + (threads > 1) - len(running)):
                    running[pool.submit(run_task, task, shared, item, halt)] = item
                if not running:
                    return
                for future in wait(running, timeout=0.25, return_when=FIRST_COMPLETED).done:
                    yield running.pop(future), future.result()
        finally:
            halt[0] = True
            pool.shutdown(cancel_futures=True)


def run(
    task: Task[Shared, Item, Result],
    shared: Shared,
    items: Iterable[Item],
    count: int,
    n_jobs: int | None,
    work: float,
    on_gpu: bool = False,
) -> Iterator[tuple[Item, Result]]:
    """Yield (item, ``task(shared, item, halt)``) for `count` items, in any order.

    An item is drawn only shortly before it runs, so it can build on earlier results. A task
    should return soon after ``halt[0]`` is set; its result is then discarded. `work` is the
    whole job's size in cells. A job `on_gpu` goes to an active cluster however small it is.
    """
    if (halt := getattr(_running, "halt", None)) is not None:
        return _in_line(task, shared, items, halt)
    threads, backend = min(thread_count(n_jobs), count), _dask_backend()
    results: Iterator[tuple[Item, Result]]
    if backend and (on_gpu or work >= SMALL_JOB):
        from aeon_ene.engine.schedule.cluster import on_cluster

        results = on_cluster(backend, task, shared, iter(items))
    elif work < (SMALL_JOB if threads > 1 else UNINTERRUPTED_JOB):
        results = _in_line(task, shared, items, np.zeros(1, np.bool_))
    else:
        results = on_threads(task, shared, iter(items), threads)
    label = current_label()
    return results if label is None else progress_bar(results, label, count)
