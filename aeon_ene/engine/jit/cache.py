"""The compile cache: numba's folders and serialisation, with entries that can be trusted.

numba's own cache watches only the file of the decorated function, so it would serve stale code
after a recurrence changes. It numbers its files through a shared index, on which processes that
compile at the same time can collide. And it runs whatever machine code it finds in them.

Here each signature has a file of its own. The file begins with a hash of the code in it, of the
signature, and of every source that the function can reach. An entry that is stale or damaged
fails that one check, and is compiled and written again.
"""

import hashlib
import pickle
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import count
from pathlib import Path
from types import FunctionType

import llvmlite
import numba
from numba.core.caching import Cache, IndexDataCacheFile
from numba.core.dispatcher import Dispatcher

_PACKAGE = Path(__file__).parents[2]
_IMPORT = re.compile(rf"^ *from {_PACKAGE.name}([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_SCHEDULE = _PACKAGE / "engine" / "schedule"  # it calls kernels, and no kernel calls it
# A kernel meets these as arguments, so its module need not import them.
_ALWAYS = [*_PACKAGE.glob("measures/*.py"), *_PACKAGE.glob("engine/jit/*.py")]
_DIGEST_BYTES = hashlib.sha256().digest_size

_serial_numbers = count()


def _file_of(module: str) -> Path | None:
    """The source of a module of this package, from the rest of its dotted name."""
    path = _PACKAGE.joinpath(*module.split("."))
    return next((p for p in (path / "__init__.py", path.with_suffix(".py")) if p.is_file()), None)


@cache
def _read(source: Path) -> tuple[bytes, list[Path]]:
    """The hash of a file, as it was when first asked for, and the package's files it imports."""
    content, imported = source.read_bytes(), []
    for module, names in _IMPORT.findall(content.decode(errors="replace")):
        home = _file_of(module)
        if home is not None and home.name == "__init__.py":  # the names may be its modules
            imported += [_file_of(f"{module}.{name}") or home for name in re.findall(r"\w+", names)]
        elif home is not None:
            imported.append(home)
    return hashlib.sha256(content).digest(), imported


@cache
def reachable_sources(*roots: Path) -> frozenset[Path]:
    """The files whose code can end up in a function that is defined in one of `roots`."""
    found, pending = set(), [*roots, *_ALWAYS]
    while pending:
        source = pending.pop()
        if source not in found:
            found.add(source)
            pending += [path for path in _read(source)[1] if path.parent != _SCHEDULE]
    return frozenset(found)


def _homes(function: FunctionType) -> list[Path]:
    """The file of a function, and those of the compiled functions that it names.

    The second matter for a CUDA launcher, which is made around a kernel that it does not import.
    """
    named = [function.__globals__.get(name) for name in function.__code__.co_names]
    functions = [function, *(each.py_func for each in named if isinstance(each, Dispatcher))]
    return [Path(each.__code__.co_filename) for each in functions]


def _classes_in(kind: object) -> Iterator[type]:
    """The named tuples in a signature, whose methods may be traced into the function."""
    if isinstance(kind, numba.types.BaseNamedTuple):
        yield kind.instance_class
    if isinstance(kind, tuple | numba.types.BaseTuple):
        for item in kind:
            yield from _classes_in(item)


def _home_of(named_tuple: type) -> Path | None:
    """None for a class from outside this package, whose source no hash covers."""
    package, _, rest = named_tuple.__module__.partition(".")
    return _file_of(rest) if package == _PACKAGE.name else None


@lru_cache(maxsize=1024)
def distinct_class(named_tuple: type) -> type:
    """The class itself if it is this package's, or else a subclass with a name of its own.

    numba picks compiled code by the name of an argument's class. A class that is defined again,
    as in a notebook, would otherwise run the code of the first.
    """
    if _home_of(named_tuple):
        return named_tuple
    name = f"{named_tuple.__name__}_{next(_serial_numbers)}"
    return type(name, (named_tuple,), {"__module__": named_tuple.__module__})


class _VerifiedFiles(IndexDataCacheFile):
    def __init__(self, store: Cache, homes: list[Path]):
        super().__init__(store._cache_path, store._impl.filename_base, None)
        self.homes = homes

    def _path(self, key: tuple) -> Path:
        name = hashlib.sha256(repr(key).encode()).hexdigest()[:24]
        return Path(self._data_path(self._data_name_pattern.replace("{number:d}", name)))

    def _digest(self, key: tuple, payload: bytes) -> bytes | None:
        """None if the signature cannot be cached."""
        classes = {_home_of(each) for each in _classes_in(key[0])}
        if None in classes:
            return None
        digest = hashlib.sha256(repr((numba.__version__, llvmlite.__version__, key)).encode())
        for source in sorted(reachable_sources(*self.homes, *filter(None, classes))):
            digest.update(_read(source)[0])
        digest.update(payload)
        return digest.digest()

    def save(self, key: tuple, data: object) -> None:
        if all(map(_home_of, _classes_in(key[0]))):
            payload = self._dump(data)
            with self._open_for_write(str(self._path(key))) as file:
                file.write(self._digest(key, payload) + payload)

    def load(self, key: tuple) -> object:
        try:
            content = self._path(key).read_bytes()
        except OSError:
            return None
        digest, payload = content[:_DIGEST_BYTES], content[_DIGEST_BYTES:]
        return pickle.loads(payload) if digest == self._digest(key, payload) else None


def cached(dispatcher: Dispatcher) -> Dispatcher:
    """Keep the compiled forms of a CPU function or a CUDA kernel on disk, if that is possible."""
    homes = _homes(dispatcher.py_func)
    try:
        reachable_sources(*homes)  # read now, since the files may change under a running process
        dispatcher.enable_caching()
    except (OSError, RuntimeError):  # the sources are in an archive, or no folder can be written
        return dispatcher
    store = dispatcher._cache
    store._cache_file = _VerifiedFiles(store, homes)
    # A disk can be full, or a folder gone or read-only, by the time that there is code to save.
    store._guard_against_spurious_io_errors = lambda: suppress(OSError)
    return dispatcher
