"""Bad input gets an error that names the cause."""

import numpy as np
import pytest

from aeon_ene.distances import distance, nearest_neighbors, pairwise_distance

import naive

X = naive.walks(0, 4, 10)


def spoiled(value):
    copy = X.copy()
    copy[2, 0, 5] = value
    return copy


@pytest.mark.parametrize("function", [pairwise_distance, nearest_neighbors])
@pytest.mark.parametrize(
    ("data", "method", "message"),
    [
        (spoiled(np.nan), "dtw", "case 2 of y contains NaN.*GapFiller"),
        (list(spoiled(np.nan)), "cid", "case 2 of y contains NaN"),
        (np.ma.masked_invalid(spoiled(np.nan)), "dtw", "case 2 of y contains NaN"),
        (spoiled(-np.inf), "dtw", "case 2 of y contains infinity"),
        (spoiled(1e200), "dtw", r"case 2 of y .* 1e\+200; the limit"),
        ([X[0], X[1, :, :0]], "dtw", "case 1 of y is empty"),
        (X[:0], "dtw", "y has no cases"),
        ([X[0], X[1, :, :2]], "ddtw", "at least 3 samples, but case 1 of y has 2"),
        (naive.walks(0, 4, 10, 2), "dtw", "X has 1 channels but y has 2"),
        ([X[0], np.ones((2, 10))], "dtw", "case 1 of y has 2 channels"),
        (X[:, :, :8], "euclidean", "equal length, but case 0 of y has 8"),
        ([X[0], X[1, :, :8]], "crd", "equal length, but case 1 of y has 8"),
        (X[None], "dtw", "y must be an array of 1 to 3 dimensions"),
        (X.astype(complex), "dtw", "y must hold real numbers"),
        (X.astype(str), "dtw", "y must hold real numbers"),
        (np.broadcast_to(0.0, (1, 1, 17_000_000)), "dtw", "the limit is 16,000,000"),
    ],
)
def test_bad_data(function, data, method, message):
    with pytest.raises((ValueError, TypeError), match=message):
        function(X, data, method=method)


@pytest.mark.parametrize(
    ("method", "params", "message"),
    [
        ("dwt", {}, "method must be one of .*'dtw'.*got 'dwt'"),
        ("dtw", {"windw": 0.1}, "no parameter 'windw'; its parameters are: window"),
        ("cid", {"window": 0.1}, "'cid' has no parameter 'window'"),
        ("dtw", {"window": 5}, "window must be .* from 0 to 1, got 5"),
        ("dtw", {"window": np.nan}, "window must be a finite number"),
        ("dtw", {"window": "0.1"}, "window must be a number"),
        ("dtw", {"itakura_max_slope": 0.01}, "itakura_max_slope=0.01 leaves no parallelogram"),
        ("dtw", {"cost_exponent": 3}, "cost_exponent must be one of 0.5, 1, 2"),
        ("msm", {"c": -1}, "c must be a finite number of at least 0"),
        ("msm", {"independent": "no"}, "independent must be one of"),
        ("erp", {"g_arr": np.zeros(3)}, "g_arr has 3 values, but the series have 1 channels"),
        ("crd", {"n_bins": 1}, "n_bins must be from 2 to 128"),
        ("crd", {"n_bins": 2.5}, "n_bins must be an integer"),
        ("dtw", {"dtype": np.int32}, "dtype must be float64 or float32"),
        ("dtw", {"device": "gpu"}, "device must be 'cpu', 'cuda'"),
        ("dtw", {"n_jobs": 1.5}, "n_jobs must be an integer"),
    ],
)
def test_bad_parameters(method, params, message):
    with pytest.raises((ValueError, TypeError), match=message):
        pairwise_distance(X, method=method, **params)
    with pytest.raises((ValueError, TypeError), match=message):
        distance(X[0], X[1], method, **params)


@pytest.mark.parametrize("method", ["dtw", "euclidean", "cid", "crd"])
def test_one_pair_is_checked_on_the_short_way_too(method):
    distance(X[0], X[1], method)
    with pytest.raises(ValueError, match="of y contains NaN"):
        distance(X[0], spoiled(np.nan)[2], method)
    with pytest.raises(ValueError, match="of x contains infinity"):
        distance(spoiled(np.inf)[2], X[0], method)


def test_float32_refuses_what_would_overflow():
    with pytest.raises(ValueError, match="overflow float32"):
        pairwise_distance(X * 1e20, method="dtw", dtype=np.float32)


@pytest.mark.parametrize(("k", "message"), [(4, "only 3 candidates"), (0, "at least 1")])
def test_too_many_or_too_few_neighbours(k, message):
    with pytest.raises(ValueError, match=message):
        nearest_neighbors(X, method="dtw", n_neighbors=k)


def test_a_matrix_beyond_memory_is_refused_with_its_size():
    with pytest.raises(MemoryError, match="8,000.0 GB.*nearest_neighbors"):
        pairwise_distance(np.zeros((1_000_000, 2)), method="dtw")


def test_cuda_without_a_gpu_names_the_extra(python):
    printed = python(
        """
        import sys
        import numpy as np
        from aeon_ene import ENEClassifier
        from aeon_ene.distances import distance, pairwise_distance

        X, y = np.eye(4), np.arange(4) % 2
        pairwise_distance(X, method="euclidean", device="auto")
        print("numba.cuda" in sys.modules)
        for call in (
            lambda: pairwise_distance(X, method="dtw", device="cuda"),
            lambda: distance(X[0], X[1], "cid", device="cuda:0"),
            lambda: ENEClassifier(device="cuda").fit(X, y),
        ):
            try:
                call()
            except RuntimeError as error:
                print("aeon-ene[cu12]" in str(error))
        """,
        CUDA_VISIBLE_DEVICES="",
        NUMBA_ENABLE_CUDASIM="0",
    )
    assert printed.split() == ["False", "True", "True", "True"]
