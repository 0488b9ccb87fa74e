"""The compile cache, interrupts, memory, forks and threads."""

import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import aeon_ene
from aeon_ene import ENEClassifier

import naive

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")

ONE_MATRIX = """
    from aeon_ene.distances import pairwise_distance
    from aeon_ene.engine.cpu.elastic import _uniform_pairs
    result = pairwise_distance([[0, 0], [3, 3]], method="dtw")[0, 1]
    print(result, sum(_uniform_pairs.stats.cache_hits.values()))
"""


@pytest.fixture
def package_copy(tmp_path):
    source, copy = Path(aeon_ene.__file__).parent, tmp_path / "aeon_ene"
    shutil.copytree(source, copy, ignore=shutil.ignore_patterns("__pycache__"))
    return copy


def test_the_cache_serves_a_kernel_until_its_recurrence_changes(python, package_copy, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    assert python(ONE_MATRIX) == "18.0 0"
    assert python(ONE_MATRIX) == "18.0 1"
    costs = package_copy / "measures" / "costs.py"
    costs.write_text(costs.read_text().replace("return square(a - b)", "return abs(a - b)"))
    assert python(ONE_MATRIX) == "6.0 0"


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
def test_a_read_only_install_caches_in_the_users_folder(python, package_copy, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    for folder in [package_copy, *package_copy.glob("**/")]:
        (folder / "__pycache__").touch()  # a file in the way stops even root from writing there
    home = {"XDG_CACHE_HOME": str(package_copy.parent / "cache"), "HOME": str(package_copy.parent)}
    assert [python(ONE_MATRIX, **home) for _ in range(2)] == ["18.0 0", "18.0 1"]


@posix
def test_ctrl_c_stops_jobs_that_would_take_hours(python):
    """A job that ignored the signal would run into the alarm, which kills the process."""
    printed = python(
        """
        import os, signal, threading
        import numpy as np
        from aeon_ene.distances import distance, nearest_neighbors, pairwise_distance

        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
        X = np.random.default_rng(0).normal(size=(3, 2_000_000))
        for call in (
            lambda X: distance(X[0], X[1], "dtw"),
            lambda X: pairwise_distance(X, method="dtw"),
            lambda X: nearest_neighbors(X, method="dtw", n_jobs=2),
        ):
            call(X[:, :500])
            signal.alarm(60)
            threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
            try:
                call(X)
            except KeyboardInterrupt:
                print("stopped")
            for thread in threading.enumerate()[1:]:
                thread.join()
        """
    )
    assert printed.split() == ["stopped"] * 3


def test_memory_grows_with_neither_the_matrix_of_pairs_nor_that_of_cells():
    import tracemalloc

    from aeon_ene.distances import distance, nearest_neighbors

    many, long = naive.walks(0, 8000, 24), naive.walks(1, 2, 20000)
    for call, small in (
        (lambda X: nearest_neighbors(X, X, method="dtw"), many[:500]),
        (lambda X: distance(*X, "dtw"), long[:, :, :500]),
    ):
        call(small)
        tracemalloc.start()
        call(many if len(small) > 2 else long)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 60e6  # the two matrices would take 512 MB and 3.2 GB


@pytest.fixture(scope="module")
def fitted():
    X, queries = naive.walks(2, 60, 80), naive.walks(3, 40, 80)
    model = ENEClassifier(rule="cawpe", n_jobs=2).fit(X, np.arange(60) % 3)
    return model, queries, model.predict_proba(queries)


def test_predicting_from_several_threads(fitted):
    model, queries, expected = fitted
    with ThreadPoolExecutor(4) as pool:
        rows = list(pool.map(model.predict_proba, queries[:, None]))
    np.testing.assert_array_equal(np.concatenate(rows), expected)


@posix
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forking_after_use(fitted):
    model, queries, expected = fitted
    if (child := os.fork()) == 0:
        try:
            os._exit(int(not np.array_equal(model.predict_proba(queries), expected)))
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0
