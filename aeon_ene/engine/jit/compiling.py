"""Decorators that compile with numba and keep the result on disk.

numba's own cache watches only the file of the decorated function, so it would serve stale
code after a recurrence changes. It also numbers its files through a shared index, on which
processes that compile at the same time can collide. This cache stamps each entry with a hash
of all measure and engine sources, and names its file after the signature.
"""

import hashlib
import pickle
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import IndexDataCacheFile

_PACKAGE = Path(__file__).parents[2]
# A kernel may call those of its own folder, and those of these.
_SHARED_FOLDERS = "measures", "engine/jit", "engine/data", "engine/kernels", "engine/cpu"


@cache
def _source_hash(folder: Path) -> str:
    folders = {folder, *(_PACKAGE / name for name in _SHARED_FOLDERS)}
    sources = sorted(path for each in folders for path in each.glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def _is_foreign(kind: Any) -> bool:
    """Whether a type holds a measure from outside this package, whose source no stamp covers."""
    named = isinstance(kind, numba.types.BaseNamedTuple)
    if named and not kind.instance_class.__module__.startswith(f"{_PACKAGE.name}."):
        return True
    return isinstance(kind, tuple | numba.types.BaseTuple) and any(map(_is_foreign, kind))


class _FilePerSignature(IndexDataCacheFile):
    def _name(self, key: Any) -> str:
        digest = hashlib.sha256(repr(key).encode()).hexdigest()[:20]
        return self._data_name_pattern.replace("{number:d}", digest)

    def save(self, key: Any, data: Any) -> None:
        if not _is_foreign(key[0]):
            self._save_data(self._name(key), (self._source_stamp, self._dump(data)))

    def load(self, key: Any) -> Any:
        try:
            stamp, data = self._load_data(self._name(key))
        except OSError:
            return None
        fresh = stamp == self._source_stamp and not _is_foreign(key[0])
        return pickle.loads(data) if fresh else None


def cached(dispatcher: Any) -> Any:
    """Keep the compiled forms of a CPU function or a CUDA kernel on disk."""
    dispatcher.enable_caching()
    store = dispatcher._cache
    folder = Path(dispatcher.py_func.__code__.co_filename).parent
    stamp = numba.__version__, _source_hash(folder)
    store._cache_file = _FilePerSignature(store._cache_path, store._impl.filename_base, stamp)
    return dispatcher


# Left unset, fastmath is inherited from whichever function happens to call first.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": False, "no_cfunc_wrapper": True}


def compiled(function: Callable[..., Any]) -> Any:
    """A cached function that releases the GIL and may allocate arrays."""
    return cached(numba.njit(**_OPTIONS, _nrt=True)(function))


def kernel(function: Callable[..., Any]) -> Any:
    """Like `compiled`, for code that works in its arguments' memory and counts no references.

    A CUDA thread can call it too, unless it uses lanes.
    """
    return cached(numba.njit(**_OPTIONS, _nrt=False)(function))


def routine(function: Callable[..., Any]) -> Any:
    """A `kernel` that only compiled code calls. Without a Python entry it compiles much faster."""
    return numba.njit(**_OPTIONS, _nrt=False, no_cpython_wrapper=True)(function)


def with_fastmath(dispatcher: Any) -> Any:
    """A private copy of another library's function, rounding as it does under a fastmath caller."""
    return cached(numba.njit(fastmath=True)(dispatcher.py_func))
