"""Decorators that compile with numba and keep the result on disk.

numba's own cache watches only the file of the decorated function, so it would serve stale
code after a recurrence changes. It also numbers its files through a shared index, on which
processes that compile at the same time can collide. This cache stamps each entry with a hash
of all measure and engine sources, and names its file after the signature.
"""

import hashlib
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile

_PACKAGE = Path(__file__).parent.parent
_SOURCES = sorted([*_PACKAGE.glob("measures/*.py"), *_PACKAGE.glob("engine/**/*.py")])
SOURCE_HASH = hashlib.sha256(b"".join(path.read_bytes() for path in _SOURCES)).hexdigest()


class _FilePerSignature(IndexDataCacheFile):
    def _name(self, key: Any) -> str:
        return self._data_name_pattern.replace("{number:d}", _digest(key))

    def save(self, key: Any, data: Any) -> None:
        self._save_data(self._name(key), (self._source_stamp, self._dump(data)))

    def load(self, key: Any) -> Any:
        try:
            stamp, data = self._load_data(self._name(key))
        except OSError:
            return None
        return pickle.loads(data) if stamp == self._source_stamp else None


def _digest(key: Any) -> str:
    return hashlib.sha256(repr(key).encode()).hexdigest()[:20]


class _Cache(FunctionCache):
    def __init__(self, function: Callable[..., Any]):
        super().__init__(function)
        stamp = numba.__version__, SOURCE_HASH, self._impl.locator.get_source_stamp()
        self._cache_file = _FilePerSignature(self._cache_path, self._impl.filename_base, stamp)


# Left unset, fastmath is inherited from whichever function happens to call first.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": False, "no_cfunc_wrapper": True}


def _cached(dispatcher: Any) -> Any:
    dispatcher._cache = _Cache(dispatcher.py_func)
    return dispatcher


def compiled(function: Callable[..., Any]) -> Any:
    """A cached function that releases the GIL and may allocate arrays."""
    return _cached(numba.njit(**_OPTIONS, _nrt=True)(function))


def kernel(function: Callable[..., Any]) -> Any:
    """Like `compiled`, for code that works in its arguments' memory and counts no references.

    A CUDA thread can call it too, unless it uses lanes.
    """
    return _cached(numba.njit(**_OPTIONS, _nrt=False)(function))


def routine(function: Callable[..., Any]) -> Any:
    """A `kernel` that only compiled code calls. Without a Python entry it compiles much faster."""
    return numba.njit(**_OPTIONS, _nrt=False, no_cpython_wrapper=True)(function)


def with_fastmath(dispatcher: Any) -> Any:
    """A private copy of another library's function, rounding as it does under a fastmath caller."""
    return _cached(numba.njit(fastmath=True)(dispatcher.py_func))
