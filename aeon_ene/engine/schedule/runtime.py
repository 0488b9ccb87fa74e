"""Where a call runs, and the ordered `map` for work that is not a list of distances."""

from collections.abc import Callable, Iterable, Iterator, Sized
from typing import NamedTuple, TypeVar

import numpy as np

from aeon_ene.engine.data.collection import Collection
from aeon_ene.engine.schedule import workers
from aeon_ene.engine.schedule.auto import Workload, note_gpu_use, plain_work, prefers_gpu
from aeon_ene.engine.schedule.devices import CPU, Device, find_gpu, parse_device

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")

_BATCHES_FOR_EACH_WORKER = 4  # so that the last batch leaves the others idle only briefly


class Runtime(NamedTuple):
    """The settings that say where work runs. They change no result."""

    device: str = "cpu"
    n_jobs: int | None = 1

    def check(self) -> "Runtime":
        """Refuse a setting that is malformed, or a GPU that is not there."""
        workers.thread_count(self.n_jobs)
        device = parse_device(self.device)
        if device.kind == "cuda" and not workers.clustered():
            find_gpu(device)
        return self

    @property
    def halt(self) -> np.ndarray:
        """In a task, ``halt[0]`` turns true when its result is no longer wanted."""
        return workers.current_halt()


class Placement(NamedTuple):
    device: Device  # on a cluster, each worker finds its own GPU of this kind
    threads: int


def _holder(data: tuple[Collection, ...]) -> Device | None:
    holders = {collection.memory.index for collection in data if not collection.on_host}
    if len(holders) > 1:
        raise ValueError(f"the arrays are on different GPUs, {sorted(holders)}; move them to one")
    return Device("cuda", holders.pop()) if holders else None


def place(runtime: Runtime, workload: Callable[[], Workload], *data: Collection) -> Placement:
    """Where the tasks of a job run. Data that is on a GPU is worked on there."""
    wanted, threads = parse_device(runtime.device), workers.thread_count(runtime.n_jobs)
    device = _holder(data) or wanted
    if device.kind == "cpu":
        return Placement(CPU, threads)
    work = workload()
    if device.kind == "auto" and not prefers_gpu(work, workers.capacity(threads)):
        return Placement(CPU, threads)
    if workers.clustered():
        return Placement(device, threads)
    gpu = find_gpu(device)
    assert gpu is not None
    note_gpu_use(work.kernels)
    return Placement(Device("cuda", gpu.index), threads)


def placement(runtime: Runtime, work: float, tasks: int = 1) -> Placement:
    """`place` for tasks that take as long as `work` cells of DTW between them."""
    return place(runtime, lambda: plain_work(work, tasks))


def batches(count: int, most: int, runtime: Runtime) -> list[slice]:
    """Slices of at most `most` that cover `count` cases, and keep every worker busy."""
    from sklearn.utils import gen_batches  # a second to import, which a distance need not pay

    capacity = workers.capacity(runtime.n_jobs)
    if capacity > 1:
        most = min(most, count // (capacity * _BATCHES_FOR_EACH_WORKER))
    return list(gen_batches(count, max(most, 1))) if count else []


def _run_item(
    context: tuple[Callable[[Shared, Item, Runtime], Result], Shared, Runtime],
    numbered: tuple[int, Item],
    halt: np.ndarray,
) -> Result:
    task, shared, runtime = context
    return task(shared, numbered[1], runtime)


def ordered_map(
    task: Callable[[Shared, Item, Runtime], Result],
    shared: Shared,
    items: Iterable[Item],
    runtime: Runtime,
    work: float,
    count: int | None = None,
) -> Iterator[Result]:
    """Yield ``task(shared, item, runtime)`` for each item, in the order of the items.

    Tasks run on threads or on the active Dask cluster, with progress and Ctrl-C. Each gets the
    runtime to pass to the engine for its own part. `work` is about how many DTW cells the whole
    map takes as long as, and `count` is the number of items if they have no length.
    """
    if count is None:
        items = items if isinstance(items, Sized) else list(items)
        count = len(items)
    device, threads = placement(runtime, work, count)
    context = task, shared, Runtime(str(device), 1)
    early: dict[int, Result] = {}
    due = 0
    for (number, _), result in workers.run(
        _run_item, context, enumerate(items), count, threads, work, device.kind != "cpu"
    ):
        early[number] = result
        while due in early:
            yield early.pop(due)
            due += 1
