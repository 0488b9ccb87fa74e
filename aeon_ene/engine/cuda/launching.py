"""Make CUDA kernels, also out of the kernels that both back ends share."""

import warnings
from collections.abc import Callable
from functools import cache
from types import FunctionType

import numpy as np
from numba import config, cuda

from aeon_ene.engine.jit.cache import cached
from aeon_ene.engine.jit.compiling import Compiled

# A job's last tile, or a small job, leaves part of the device idle; there is nothing to act on.
warnings.filterwarnings("ignore", "(?s).*Grid size .* will likely result in GPU under-utilization")


def launchable(function: Callable[..., None], **options: int) -> Compiled:
    """A CUDA kernel, whose one argument is a tuple of numbers, arrays and such tuples."""
    return cuda.jit(function) if config.ENABLE_CUDASIM else cached(cuda.jit(function, **options))


_body: Compiled = None  # each copy of `_each` has its own


def _each(task: tuple) -> None:
    first, last, arguments = task
    index = first + np.int64(cuda.blockIdx.x) * cuda.blockDim.x + cuda.threadIdx.x
    if index < last:
        _body(index, index + 1, *arguments)


@cache
def thread_for_each_index(function: Compiled) -> Compiled:
    """A closure would be simpler, but numba cannot cache one that holds a compiled function."""
    name = f"each_{function.__name__}"
    each = FunctionType(_each.__code__, {**globals(), "_body": function}, name)
    each.__qualname__ = f"{name}_{function.py_func.__module__.replace('.', '_')}"
    return launchable(each)
