"""The decorators that compile a function with numba."""

import os
from collections.abc import Callable
from functools import wraps
from typing import Any, NoReturn

import numba
from numba.core.compiler_lock import global_compiler_lock
from numba.core.dispatcher import Dispatcher

from aeon_ene.engine.jit.cache import cached

# What a decorator returns. Its arguments are numba's to check, and differ from device to device.
Compiled = Any

# Left unset, fastmath is inherited from whichever function happens to call first.
_OPTIONS: dict[str, bool | str] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": False,
    "no_cfunc_wrapper": True,
}

# A fork waits for a compile on another thread, whose lock the child could otherwise never take.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=global_compiler_lock.acquire,
        after_in_parent=global_compiler_lock.release,
        after_in_child=global_compiler_lock.release,
    )


def _cached_njit(function: Callable[..., object], **options: bool | str) -> Compiled:
    if not numba.config.DISABLE_JIT:
        return cached(numba.njit(**options)(function))

    @wraps(function)
    def refuse(*_: object) -> NoReturn:  # not on import, which aeon does to list its estimators
        raise RuntimeError(
            "aeon-ene cannot run with NUMBA_DISABLE_JIT=1, because its kernels exist only as "
            "compiled code; unset that variable, or set it to 0"
        )

    return refuse


def compiled(function: Callable[..., object]) -> Compiled:
    """A cached function that releases the GIL and may allocate arrays."""
    return _cached_njit(function, **_OPTIONS, _nrt=True)


def kernel(function: Callable[..., object]) -> Compiled:
    """Like `compiled`, for code that works in its arguments' memory and counts no references.

    A CUDA thread can call it too, unless it uses lanes.
    """
    return _cached_njit(function, **_OPTIONS, _nrt=False)


def routine(function: Callable[..., object]) -> Compiled:
    """A `kernel` that only compiled code calls. Without a Python entry it compiles much faster."""
    return numba.njit(**_OPTIONS, _nrt=False, no_cpython_wrapper=True)(function)


def with_fastmath(dispatcher: Dispatcher) -> Compiled:
    """A private copy of another library's function, rounding as it does under a fastmath caller."""
    return cached(numba.njit(fastmath=True)(dispatcher.py_func))
