"""One GPU: its memory, and launching kernels on it."""

import warnings
from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

import numpy as np
from numba import config, cuda

from aeon_ene.engine.jit.compiling import cached, kernel

BLOCK = 128  # threads
_MOST_MEMORY = 4 << 30  # more would not make a tile faster

# A job's last tile, or a small job, leaves part of the device idle; there is nothing to act on.
warnings.filterwarnings("ignore", "(?s).*Grid size .* will likely result in GPU under-utilization")


class NoGpuError(RuntimeError):
    """A GPU was asked for and cannot be used."""


@cache
def available() -> bool:
    """Whether there is a device, and a compiler for it."""
    if config.ENABLE_CUDASIM or not cuda.is_available():
        return bool(config.ENABLE_CUDASIM)
    from numba.cuda.cudadrv import nvvm

    return bool(nvvm.is_available())


def launchable(function: Callable[..., None]) -> Any:
    """A CUDA kernel, whose one argument is a tuple of numbers, arrays and such tuples."""
    return cuda.jit(function) if config.ENABLE_CUDASIM else cached(cuda.jit(function))


@kernel
def _clear(first: int, last: int, values: Any) -> None:
    for k in range(first, last):
        values[k] = 0


_body: Any = None  # each copy of `_each` has its own


def _each(task: Any) -> None:
    index = cuda.grid(1)
    if index < task[0]:
        _body(np.int64(index), np.int64(index + 1), *task[1])


@cache
def _thread_for_each_index(function: Any) -> Any:
    """A closure would be simpler, but numba cannot cache one that holds a compiled function."""
    name = f"each_{function.__name__}"
    each = FunctionType(_each.__code__, {**globals(), "_body": function}, name)
    each.__qualname__ = f"{name}_{function.py_func.__module__.replace('.', '_')}"
    return launchable(each)


def _map_arrays(convert: Callable[[Any], Any], value: Any) -> Any:
    if isinstance(value, tuple):
        items = [_map_arrays(convert, item) for item in value]
        return type(value)(*items) if hasattr(value, "_fields") else tuple(items)
    return convert(value)


class Gpu:
    """A device by number, or the current one. Each method makes it current while it runs."""

    def __init__(self, index: int | None = None):
        if not available():
            raise NoGpuError(
                "device='cuda' needs an NVIDIA GPU, its driver and the CUDA compiler, and they "
                "were not found. Install aeon-ene[cu12] or aeon-ene[cu13] to match the driver, "
                "or use device='cpu' or 'auto'"
            )
        current = cuda.gpus.current
        self.index = int(current.id if current else 0) if index is None else index
        if self.index >= len(cuda.gpus):
            raise ValueError(
                f"device is 'cuda:{index}', but the GPUs are numbered 0 to {len(cuda.gpus) - 1}"
            )

    def active(self) -> Any:
        return cuda.gpus[self.index]

    def budget(self) -> int:
        """The bytes that any one of a tile's few large arrays may take."""
        with self.active():
            return int(min(cuda.current_context().get_memory_info().free / 8, _MOST_MEMORY))

    def empty(self, size: int, dtype: Any) -> Any:
        with self.active():
            return cuda.device_array(size, dtype)

    def zeros(self, size: int, dtype: Any) -> Any:
        values = self.empty(size, dtype)
        self.each(_clear, size, values)
        return values

    def upload(self, value: Any) -> Any:
        """`value` with each NumPy array in it, however nested in tuples, copied to the device."""

        def move(item: Any) -> Any:
            host = isinstance(item, np.ndarray)
            return cuda.to_device(np.require(item, requirements=["C", "W"])) if host else item

        with self.active():
            return _map_arrays(move, value)

    def download(self, value: Any) -> Any:
        with self.active():
            return _map_arrays(lambda array: array.copy_to_host(), value)

    def wait(self) -> None:
        with self.active():
            cuda.synchronize()

    def launch(self, function: Any, blocks: int, threads: int, task: tuple[Any, ...]) -> None:
        task = self.upload(task)
        if config.ENABLE_CUDASIM:  # its threads call compiled functions, which need real arrays
            task = _map_arrays(lambda item: getattr(item, "_ary", item), task)
        with self.active():
            function[blocks, threads](task)

    def cover(self, function: Any, count: int, task: tuple[Any, ...]) -> None:
        """Launch at least `count` threads."""
        threads = min(count, BLOCK)
        self.launch(function, -(-count // threads), threads, task)

    def each(self, function: Any, count: int, *arguments: Any) -> None:
        """Run ``function(i, i + 1, *arguments)`` in a thread for each i below `count`."""
        self.cover(_thread_for_each_index(function), count, (count, arguments))
