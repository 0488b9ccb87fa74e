"""One GPU: its memory, and launching kernels on it."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from numba import config, cuda
from numpy.typing import DTypeLike

from aeon_ene.engine.backend import Array, Arrays
from aeon_ene.engine.cuda.launching import thread_for_each_index
from aeon_ene.engine.cuda.memory import Pool
from aeon_ene.engine.cuda.pacing import Pace
from aeon_ene.engine.data.helpers import ceil_div
from aeon_ene.engine.jit.compiling import Compiled, kernel

BLOCK = 128  # threads
_MOST_MEMORY = 4 << 30  # more would not make a tile faster
_CELLS_PER_PROCESSOR_SECOND = 3e10  # of DTW in float32


class NoGpuError(RuntimeError):
    """A GPU was asked for and cannot be used."""


@cache
def available() -> bool:
    """Whether there is a device, and a compiler."""
    if config.ENABLE_CUDASIM or not cuda.is_available():
        return bool(config.ENABLE_CUDASIM)
    from numba.cuda.cudadrv import nvvm

    return bool(nvvm.is_available())


@kernel
def _clear(first: int, last: int, values: np.ndarray) -> None:
    for k in range(first, last):
        values[k] = 0


def _map_arrays(convert: Callable[[Array], Array], value: Any) -> Any:
    if isinstance(value, tuple):
        items = [_map_arrays(convert, item) for item in value]
        return type(value)(*items) if hasattr(value, "_fields") else tuple(items)
    return convert(value)


class Gpu:
    """The `Workspace` of one device; `open_gpu` makes it. Any thread may call its methods."""

    def __init__(self, index: int):
        self.index, self._lock, self._pool = index, threading.RLock(), Pool()
        self._paces: dict[tuple, Pace] = {}
        card = cuda.gpus[index]  # the simulator's has none of these attributes
        self.processors = getattr(card, "MULTIPROCESSOR_COUNT", 1)
        self._double_ratio = getattr(card, "SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO", 2)

    @contextmanager
    def active(self) -> Iterator[None]:
        with self._lock, cuda.gpus[self.index]:
            yield

    def rate(self, dtype: DTypeLike) -> float:
        """About how many cells of DTW it computes in a second."""
        slowdown = max(2.5, self._double_ratio / 2) if dtype == np.float64 else 1
        return self.processors * _CELLS_PER_PROCESSOR_SECOND / slowdown

    def budget(self) -> int:
        """The bytes that any one of a tile's few large arrays may take."""
        with self.active():
            free = cuda.current_context().get_memory_info().free
        return int(min(free / 12, _MOST_MEMORY))

    def empty(self, size: int, dtype: DTypeLike) -> Array:
        with self.active():
            return self._pool.empty((size,), dtype)

    def zeros(self, size: int, dtype: DTypeLike) -> Array:
        values = self.empty(size, dtype)
        self.each(_clear, size, values)
        return values

    def _moved(self, move: Callable[[np.ndarray], Array], value: Arrays) -> Arrays:
        with self.active():
            return _map_arrays(lambda a: move(a) if isinstance(a, np.ndarray) else a, value)

    def upload(self, value: Arrays) -> Arrays:
        """`value` with each NumPy array in it, however nested in tuples, copied to the device."""
        return self._moved(self._pool.copy_of, value)

    def share(self, value: Arrays) -> Arrays:
        """Like `upload`, for arrays that kernels only read."""
        return self._moved(self._pool.constant, value)

    def download(self, value: Arrays) -> Arrays:
        with self.active():
            self._pool.send()
            return _map_arrays(lambda array: array.copy_to_host(), value)

    def wait(self) -> None:
        """For all work on the device, also that of other libraries and streams."""
        with self.active():
            cuda.synchronize()

    def launch(self, function: Compiled, blocks: int, threads: int, task: tuple) -> None:
        with self.active():
            arguments = task = self.share(task)
            self._pool.send()
            if config.ENABLE_CUDASIM:  # its threads call compiled functions, which need real arrays
                arguments = _map_arrays(lambda item: getattr(item, "_ary", item), task)
            function[blocks, threads](arguments)

    def cover(self, function: Compiled, count: int, task: tuple) -> None:
        """Launch at least `count` threads."""
        threads = min(count, BLOCK)
        self.launch(function, ceil_div(count, threads), threads, task)

    def each(self, function: Compiled, count: int, *arguments: object) -> None:
        """Run ``function(i, i + 1, *arguments)`` in a thread for each i below `count`."""
        self.each_in(function, range(count), *arguments)

    def each_in(self, function: Compiled, indices: range, *arguments: object) -> None:
        task = indices.start, indices.stop, arguments
        self.cover(thread_for_each_index(function), len(indices), task)

    def pace(self, kind: object, dtype: DTypeLike) -> Pace:
        return self._paces.setdefault((kind, np.dtype(dtype)), Pace(self.rate(dtype)))

    def paced(
        self, pace: Pace, count: int, cells: float, halt: np.ndarray, pruned: bool = False
    ) -> Iterator[range]:
        """Runs of the indices below `count`, which have `cells` each. Launch once for each run."""
        first = 0
        while first < count and not halt[0]:
            run = range(first, min(first + max(int(pace.cells / cells), 1), count))
            yield run
            first = run.stop
            if pace.tells(len(run) * cells):
                launched = time.perf_counter()  # so compiling is not counted
                self.wait()
                pace.record(len(run) * cells, time.perf_counter() - launched, pruned)


_opened: dict[int, tuple[object, Gpu]] = {}  # with the context that its memory belongs to


def gpu_count() -> int:
    return len(cuda.gpus) if available() else 0


def _started(index: int) -> tuple[object, Gpu]:
    with cuda.gpus[index]:
        context = getattr(cuda.gpus[index], "primary_context", None)
    if index not in _opened or _opened[index][0] is not context:  # cuda.close() ends a context
        gpu = Gpu(index)
        gpu.zeros(1, np.float64)
        return context, gpu
    return _opened[index]


def open_gpu(index: int | None = None) -> Gpu:
    """A device by number, or the current one, once it has run a trial kernel."""
    if not available():
        raise NoGpuError(
            "device='cuda' needs an NVIDIA GPU, its driver and the CUDA compiler, and they "
            "were not found. Install aeon-ene[cu12] or aeon-ene[cu13] to match the driver, "
            "or use device='cpu' or 'auto'"
        )
    if index is None:
        current = cuda.gpus.current
        index = int(current.id) if current else 0
    if index >= gpu_count():
        raise ValueError(
            f"device is 'cuda:{index}', but the GPUs are numbered 0 to {gpu_count() - 1}"
        )
    try:
        _opened[index] = _started(index)
    except Exception as error:  # compilers, linkers and drivers each have errors of their own
        raise NoGpuError(
            f"GPU {index} cannot run a kernel from the installed CUDA compiler: {error}. An older "
            "card or driver may need aeon-ene[cu12]; or use device='cpu' or 'auto'"
        ) from error
    return _opened[index][1]
