"""Interrupts, memory, forks and threads."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from aeon_ene import ENEClassifier

import naive

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")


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
