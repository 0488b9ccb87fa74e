"""The compile cache, and processors and settings other than those of the test run."""

import platform
import shutil
import sys
import textwrap
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages
from types import CodeType, FunctionType, ModuleType

import numba
import numpy as np
import pytest
from numba.core.dispatcher import Dispatcher

import aeon_ene
from aeon_ene.engine import VECTOR_BYTES, kernel
from aeon_ene.engine.jit import cache
from aeon_ene.engine.kernels import best

PACKAGE = Path(aeon_ene.__file__).parent
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")

ONE_MATRIX = """
    from aeon_ene.distances import pairwise_distance
    from aeon_ene.engine.cpu.elastic import _uniform_pairs
    result = pairwise_distance([[0, 0], [3, 3]], method="dtw")[0, 1]
    print(result, sum(_uniform_pairs.stats.cache_hits.values()))
"""
ONE_TABLE = """
    from aeon_ene.engine.kernels.statistics import _tabulate_bits, bits_table
    print(bits_table(2)[1], sum(_tabulate_bits.stats.cache_hits.values()))
"""


@pytest.fixture
def package_copy(tmp_path, monkeypatch):
    """Scripts import this copy, which caches beside its sources."""
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    copy = tmp_path / "aeon_ene"
    shutil.copytree(PACKAGE, copy, ignore=shutil.ignore_patterns("__pycache__"))
    return copy


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def test_the_cache_serves_a_kernel_until_its_recurrence_changes(python, package_copy):
    assert python(ONE_MATRIX) == "18.0 0"
    edit(package_copy / "engine" / "schedule" / "workers.py", "SMALL_JOB =", "SMALL_JOB = 1 +")
    assert python(ONE_MATRIX) == "18.0 1"
    edit(package_copy / "measures" / "costs.py", "return square(a - b)", "return abs(a - b)")
    assert python(ONE_MATRIX) == "6.0 0"


def named_by(function):
    """The objects that a function, or one inside it, takes from its module."""
    names, codes = set(), [function.__code__]
    for code in codes:
        names.update(code.co_names)
        codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    values = [function.__globals__[name] for name in names if name in function.__globals__]
    modules = [value for value in values if isinstance(value, ModuleType)]
    return values + [vars(module)[n] for module in modules for n in names if n in vars(module)]


def file_of(function):
    return Path(function.__code__.co_filename)


def files_called_by(function):
    seen = [function]
    for each in seen:
        for value in named_by(each):
            value = getattr(value, "py_func", None) or getattr(value, "inline", value)
            members = vars(value).values() if isinstance(value, type) else [value]
            for member in members:
                ours = isinstance(member, FunctionType) and PACKAGE in file_of(member).parents
                if ours and member not in seen:
                    seen.append(member)
    return set(map(file_of, seen))


def test_every_source_that_a_kernel_calls_is_in_its_hash():
    names = [module.name for module in walk_packages(aeon_ene.__path__, "aeon_ene.")]
    optional = ("__main__", "sktime", "plotting", "schedule.cluster")
    modules = [import_module(name) for name in names if not name.endswith(optional)]
    kernels = {v for module in modules for v in vars(module).values() if isinstance(v, Dispatcher)}
    ours = [each for each in kernels if PACKAGE in file_of(each.py_func).parents]
    stored = [each for each in ours if hasattr(each._cache, "_cache_file")]
    assert len(stored) > 20
    for each in stored:
        covered = cache.reachable_sources(*each._cache._cache_file.homes)
        assert files_called_by(each.py_func) <= covered, each


def test_a_launcher_is_hashed_with_the_kernel_inside_it():
    def launcher():
        inner()  # noqa: F821

    made = FunctionType(launcher.__code__, {"inner": best.merge})
    covered = cache.reachable_sources(*kernel(made)._cache._cache_file.homes)
    assert PACKAGE / "engine" / "kernels" / "ordering.py" in covered


def double(x):
    return 2 * x


def flip_a_bit(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


@pytest.mark.parametrize(
    "damage", [lambda c: b"", lambda c: c[: len(c) // 2], lambda c: bytes(len(c)), flip_a_bit]
)
def test_a_damaged_entry_is_compiled_and_written_again(damage, tmp_path, monkeypatch):
    def served_from_disk():
        function = kernel(double)
        assert function(4) == 8
        return bool(function.stats.cache_hits)

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert [served_from_disk(), served_from_disk()] == [False, True]
    (entry,) = tmp_path.rglob("*.nbc")
    entry.write_bytes(damage(entry.read_bytes()))
    assert [served_from_disk(), served_from_disk()] == [False, True]


def test_a_cache_that_can_no_longer_be_written_does_not_fail_the_call(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    function = kernel(double)
    shutil.rmtree(tmp_path / "cache")
    (tmp_path / "cache").touch()  # a file in the way stops even root from writing there
    assert function(4) == 8


@posix
def test_a_read_only_install_caches_in_the_users_folder_or_nowhere(python, package_copy):
    for folder in [package_copy, *package_copy.glob("**/")]:
        (folder / "__pycache__").touch()
    for home, second in (package_copy.parent, "0.5 1"), (package_copy / "__pycache__", "0.5 0"):
        folders = {"XDG_CACHE_HOME": str(home / "cache"), "HOME": str(home)}
        assert [python(ONE_TABLE, **folders) for _ in range(2)] == ["0.5 0", second]


def test_a_measure_from_outside_the_package_is_never_served_stale(python):
    script = """
        from typing import NamedTuple
        from aeon_ene.distances import distance
        from aeon_ene.measures import algebra, catalogue, recurrence

        class Own(recurrence.Recurrence, NamedTuple("Own", [])):
            def cell(self, at, diagonal, up, left):
                return algebra.minimum(diagonal, up, left) + {step}

        catalogue.MEASURES["own"] = catalogue.Entry(lambda: Own())
        print(distance([0, 0], [0, 0], "own"))
    """
    assert [python(script.format(step=step)) for step in (1, 2)] == ["2.0", "4.0"]


@posix
def test_a_fork_during_a_first_compile(python, tmp_path):
    """A child that hung would be killed by its alarm."""
    script = """
        import os, signal, threading
        import numpy as np
        from numba.core import event
        from aeon_ene.engine import Job, collect
        from aeon_ene.measures.catalogue import resolve

        def slopes():
            return Job(resolve("ddtw", {}), series).x.cube().sum()

        class Compiling(event.Listener):
            def on_start(self, _):
                started.set()

            def on_end(self, _):
                pass

        series, started = collect(np.arange(5.0)[None, None], "X"), threading.Event()
        event.register("numba:compile", Compiling())
        threading.Thread(target=slopes).start()
        assert started.wait(60)
        if (child := os.fork()) == 0:
            signal.alarm(60)
            os._exit(int(slopes()))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    """
    assert python(script, NUMBA_CACHE_DIR=str(tmp_path / "cache")) == "3"


def test_without_the_compiler_a_call_says_so_and_an_import_works(python):
    script = """
        from aeon_ene.distances import distance
        try:
            distance([0, 1], [1, 1], "dtw")
        except RuntimeError as error:
            print(error)
    """
    assert "NUMBA_DISABLE_JIT=1" in python(script, NUMBA_DISABLE_JIT="1")


def test_the_lane_widths_of_avx2_and_avx512_give_the_same_bits(python, package_copy):
    """LLVM splits a vector that is wider than the registers, so any processor can run both."""
    other = 64 if VECTOR_BYTES == 128 else 128
    host = package_copy / "engine" / "jit" / "host.py"
    host.write_text(f"{host.read_text()}VECTOR_BYTES = {other}\n")
    work = """
        import numpy as np
        from aeon_ene import ENEPlusClassifier
        from aeon_ene.distances import distance, pairwise_distance
        from aeon_ene.engine.cpu.packing import lane_count

        random = np.random.default_rng(0)
        ragged = [random.normal(size=n) for n in range(20, 55)]
        equal = random.normal(size=(140, 150))
        model = ENEPlusClassifier(["pattern_extremes", "level_matches"])
        results = (
            pairwise_distance(ragged, method="dtw", window=0.2, dtype="float32"),
            pairwise_distance(equal, method="crd"),
            distance(equal[0], equal[1], "dtw"),
            model.fit(equal[:70], equal[:70, 0] > 0).predict_proba(equal[70:]),
        )
    """
    saving = "    np.savez('results', *results); print(lane_count(np.int8))"
    assert python(work + saving) == str(other)
    here = {}
    exec(textwrap.dedent(work), here)
    saved = np.load(package_copy.parent / "results.npz").values()
    for found, expected in zip(saved, here["results"], strict=True):
        np.testing.assert_array_equal(found, expected)


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="needs x86")
def test_a_processor_without_fma_rounds_each_product(python, tmp_path):
    """Which shows that it does not call the library's fma, many times slower, for each lane."""
    script = """
        from aeon_ene.distances import distance, pairwise_distance
        x, y = [0.1, 0.3], [0.0, 0.0]
        print(distance(x, y, "squared"), pairwise_distance([x], [y], method="squared")[0, 0])
    """
    old = {"NUMBA_CPU_NAME": "nehalem", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path)}
    assert python(script, **old).split() == [repr(0.1 * 0.1 + 0.3 * 0.3)] * 2
