"""Every measure against aeon's scalar function or its definition, through every CPU path."""

from itertools import product

import numpy as np
import pytest
from aeon.testing.data_generation import make_example_1d_numpy, make_example_2d_numpy_series
from aeon.testing.expected_results.expected_distance_results import _expected_distance_results
from hypothesis import given
from hypothesis import strategies as st
from numba import njit

from aeon_ene import distances
from aeon_ene.distances import (
    cid_distance,
    crd_distance,
    ddtw_distance,
    distance,
    pairwise_distance,
)
from aeon_ene.engine.cpu import elastic
from aeon_ene.engine.kernels.shapes import band_of
from aeon_ene.engine.schedule import jobs, single, workers
from aeon_ene.measures.catalogue import Band

import naive

seeds = st.integers(0, 2**32 - 1)
amounts = st.sampled_from([0.0, 0.01, 0.3, 1.0, 7.0])
bands = st.one_of(
    st.just({}),
    st.fixed_dictionaries({"window": st.sampled_from([0.0, 0.05, 0.29, 0.5, 0.99, 1.0])}),
    st.fixed_dictionaries({"itakura_max_slope": st.sampled_from([0.34, 0.5, 1.0])}),
)
PARAMETERS = {
    "dtw": {},
    "ddtw": {},
    "wdtw": {"g": amounts},
    "wddtw": {"g": amounts},
    "adtw": {"warp_penalty": amounts},
    "msm": {"c": amounts},
    "twe": {"nu": amounts, "lmbda": amounts},
    "erp": {"g": amounts},
    "lcss": {"epsilon": amounts},
}


def check(X, Y, method, rtol=1e-9, **params):
    result = pairwise_distance(X, Y, method=method, **params)
    np.testing.assert_allclose(result, naive.pairwise(X, Y, method, **params), rtol=rtol)
    assert distance(X[-1], Y[0], method, **params) == result[-1, 0]
    return result


@pytest.mark.parametrize("method", naive.ELASTIC)
@given(data=st.data(), seed=seeds, band=bands, offset=st.sampled_from([0, 1e6]))
def test_elastic_measures_equal_aeons(method, data, seed, band, offset):
    params = data.draw(st.fixed_dictionaries(PARAMETERS[method])) | band
    length = st.one_of(st.integers(5, 40), st.just((5, 40)))
    X, Y = (naive.walks(seed + k, n, data.draw(length)) for k, n in enumerate((3, 11)))
    check([x + offset for x in X], [y + offset for y in Y], method, **params)


@pytest.mark.parametrize(
    ("method", "channels", "params"),
    [
        ("dtw", 2, {}),
        ("ddtw", 2, {}),
        ("dtw", 7, {}),
        ("wdtw", 2, {}),
        ("adtw", 7, {}),
        ("msm", 3, {}),
        ("msm", 2, {"independent": False, "c": 0.2}),
        ("msm", 7, {"independent": False}),
        ("twe", 2, {}),
        ("erp", 2, {"g_arr": np.array([0.5, -1.0])}),
        ("erp", 7, {"g": 0.5}),
        ("lcss", 7, {"epsilon": 6.0}),
    ],
)
def test_multivariate(method, channels, params):
    for length in 17, (5, 25):
        X, Y = naive.walks(0, 3, length, channels), naive.walks(1, 9, length, channels)
        for band in {}, {"window": 0.2}:
            check(X, Y, method, **params, **band)


@pytest.mark.parametrize(
    ("method", "exponent"), [("ddtw", 0.5), ("adtw", 1), ("wdtw", 1), ("dtw", 2)]
)
def test_cost_exponent(method, exponent):
    X, Y = naive.walks(2, 2, 14), naive.walks(3, 3, 17)
    check(X, Y, method, cost_exponent=exponent, window=0.3)


@pytest.mark.parametrize("method", ["dtw", "ddtw", "wdtw", "adtw"])
@given(seed=seeds, shift=st.sampled_from([0, 1, 4, 10**30]), length=st.sampled_from([9, (3, 15)]))
def test_max_shift(method, seed, shift, length):
    X, Y = naive.walks(seed, 2, length), naive.walks(seed + 1, 3, length)
    check(X, Y, method, max_shift=shift)


@pytest.mark.parametrize("method", naive.ELASTIC)
def test_max_shift_keeps_the_cell_that_a_window_loses(method):
    X = naive.walks(0, 3, 102 if "ddtw" in method else 100)
    result = pairwise_distance(X, method=method, max_shift=29)  # 0.29 × 100 is below 29
    np.testing.assert_allclose(result, naive.pairwise(X, X, method, window=0.295), rtol=1e-9)
    ragged = naive.walks(1, 9, (3, 20))
    expected = [[distance(x, y, method, max_shift=2) for y in ragged] for x in ragged]
    assert pairwise_distance(ragged, method=method, max_shift=2).tolist() == expected


@pytest.mark.parametrize(
    "band",
    [
        {"max_shift": -1},
        {"max_shift": 0.1},
        {"max_shift": 2, "window": 0.5},
        {"max_shift": 2, "itakura_max_slope": 1},
    ],
)
def test_a_bad_max_shift_is_refused(band):
    with pytest.raises((TypeError, ValueError), match="max_shift"):
        distance([0, 1, 2], [0, 1, 2], "dtw", **band)


def test_many_channels_against_a_query_that_the_lanes_share(monkeypatch):
    X, Y = naive.walks(0, 3, 13, 7), naive.walks(1, 37, 17, 7)
    monkeypatch.setattr(elastic, "FEWEST_SHARED_CELLS", 0)
    for band in {}, {"window": 0.2}:
        expected = [[distance(x, y, "dtw", **band) for y in Y] for x in X]
        assert pairwise_distance(X, Y, method="dtw", **band).tolist() == expected


@pytest.mark.filterwarnings("ignore:.*channels of one sample")
@pytest.mark.parametrize("method", naive.LOCKSTEP)
@given(
    seed=seeds,
    length=st.sampled_from([1, 2, 9, 64, 300]),
    channels=st.integers(1, 3),
    offset=st.sampled_from([0, 1e6]),
)
def test_lockstep_measures_equal_their_definitions(method, seed, length, channels, offset):
    X = naive.walks(seed, 3, length, channels) + offset
    Y = naive.walks(seed + 1, 5, length, channels) + offset
    X[1], Y[1], Y[2], Y[3] = offset, offset + 1, X[0], X[0] + 1e-7 * Y[3] / (1 + offset)
    check(X, Y, method)


@given(n_bins=st.sampled_from([2, 5, 16, 128]), alpha=st.sampled_from([0, 0.3, 1, 2.5, 7]))
def test_crd_parameters(n_bins, alpha):
    check(naive.walks(4, 2, 50), naive.walks(5, 70, 50), "crd", n_bins=n_bins, alpha=alpha)


def test_the_worked_example():
    x, y = [0, 1, 3, 2, 5, 4, 4, 1], [1, 1, 2, 4, 4, 5, 2, 0]
    found = distance(x, y, "euclidean"), cid_distance(x, y), crd_distance(x, y)
    np.testing.assert_allclose(found, [3.605551, 4.135851, 3.170679], atol=1e-6)


@pytest.mark.parametrize("method", ["euclidean", "squared", *naive.ELASTIC])
def test_the_values_that_aeon_expects_of_itself(method):
    x, y = (make_example_1d_numpy(10, random_state=seed) for seed in (1, 2))
    expected = _expected_distance_results[method]
    assert distance(x, y, method) == pytest.approx(expected[0])
    x, y = (make_example_2d_numpy_series(10, 1, random_state=seed) for seed in (1, 2))
    assert distance(x, y, method) == pytest.approx(expected[1])


def check_band(band, n, m):
    starts, stops = band_of(band, n, m)[: 2 * n].reshape(n, 2).T
    inside = (np.arange(m) >= starts[:, None]) & (np.arange(m) < stops[:, None])
    assert (inside == naive.band(n, m, band.window, band.itakura_max_slope)).all(), (n, m)


@given(n=st.integers(1, 130), m=st.integers(1, 130), window=st.floats(0, 1))
def test_the_band_is_aeons(n, m, window):
    check_band(Band(window), n, m)


@pytest.mark.parametrize("window", [0.0, 0.29])
def test_the_lanes_draw_the_band_of_a_single_pair(window):
    X = [naive.walks(n, 1, n)[0] for n in range(1, 60)]
    expected = [[distance(x, y, "dtw", window=window) for y in X] for x in X]
    assert pairwise_distance(X, X, method="dtw", window=window).tolist() == expected


@pytest.mark.parametrize("band", [Band(0.0), Band(0.29), Band(None, 0.35), Band(None, 1.0)])
def test_the_band_rounds_as_aeons(band):
    """Rounding decides a cell for only a few pairs of lengths in a hundred, so all are tried."""
    for n, m in product(range(3, 80), repeat=2):
        check_band(band, n, m)


@pytest.mark.parametrize(
    ("method", "channels"),
    [("dtw", 7), ("wddtw", 1), ("msm", 3), ("twe", 1), ("erp", 1), ("lcss", 1)],
)
@given(seed=seeds, band=bands)
def test_one_pair_by_anti_diagonals(method, channels, seed, band):
    x, y = naive.walks(seed, 2, (5, 50), channels)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(single, "WIDE_BAND", 0)
        patch.setattr(distances, "_pair_functions", {})
        result = distance(x, y, method, **band)
    assert result == pairwise_distance([x], [y], method=method, **band)[0, 0]


@pytest.mark.parametrize("method", ["dtw", "msm", "cid", "crd"])
def test_float32(method):
    X, Y = naive.walks(6, 20, 50), naive.walks(7, 35, 50)
    result = pairwise_distance(X, Y, method=method, dtype=np.float32)
    assert result.dtype == np.float32
    np.testing.assert_allclose(result, pairwise_distance(X, Y, method=method), rtol=1e-4)


@pytest.mark.parametrize(
    ("method", "length", "params"),
    [
        ("dtw", 20, {}),
        ("dtw", (5, 30), {"window": 0.2}),
        ("twe", (5, 30), {"itakura_max_slope": 0.5}),
        ("crd", 20, {}),
    ],
)
def test_tiles_threads_and_symmetry_change_nothing(method, length, params, monkeypatch):
    X = naive.walks(8, 77, length)
    expected = pairwise_distance(X, X, method=method, **params)
    monkeypatch.setattr(workers, "SMALL_JOB", 0)
    for pairs, n_jobs in (10**6, 1), (1100, 2), (50, 3):
        monkeypatch.setattr(jobs, "CPU_TILE_PAIRS", pairs)
        for Y in None, X:
            result = pairwise_distance(X, Y, method=method, n_jobs=n_jobs, **params)
            np.testing.assert_array_equal(result, expected)


def test_series_of_one_sample():
    for method in "dtw", "msm", "twe", "erp", "lcss":
        check([np.ones((1, 1)), np.ones((1, 6))], naive.walks(9, 3, (1, 3)), method)


def test_the_shapes_that_aeon_takes():
    X, Y = naive.walks(10, 3, 8), naive.walks(11, 2, 8, 2)
    expected = pairwise_distance(X, method="dtw")
    for form in X[:, 0], list(X), list(X[:, 0]), X[:, 0].tolist(), tuple(X):
        np.testing.assert_array_equal(pairwise_distance(form, X, method="dtw"), expected)
    np.testing.assert_array_equal(pairwise_distance(X[0, 0], X, method="dtw"), expected[:1])
    one = pairwise_distance(Y[0], Y, method="dtw")  # beside multivariate data, 2D is one series
    np.testing.assert_array_equal(one, pairwise_distance(Y, method="dtw")[:1])


def test_integer_read_only_and_strided_arrays():
    X = np.random.default_rng(0).integers(0, 250, (4, 2, 20))
    expected = pairwise_distance(X.astype(float), method="dtw")
    frozen = X.astype(float)
    frozen.flags.writeable = False
    strided = np.repeat(frozen, 2, axis=2)[:, :, ::2]
    for form in X, X.astype("u1"), X.astype(">f4"), frozen, strided, np.asfortranarray(frozen):
        np.testing.assert_array_equal(pairwise_distance(form, method="dtw"), expected)
        for _ in range(2):  # the second call takes the short way
            assert distance(form[0], form[1], "dtw") == expected[0, 1]


def test_the_named_functions():
    X = naive.walks(12, 3, 15)
    for name, params in ("cid", {}), ("crd", {"n_bins": 4}), ("ddtw", {"window": 0.2}):
        matrix = getattr(distances, f"{name}_pairwise_distance")(X, **params)
        np.testing.assert_allclose(matrix, naive.pairwise(X, X, name, **params), rtol=1e-9)
        assert getattr(distances, f"{name}_distance")(X[0], X[1], **params) == matrix[0, 1]


def test_calls_from_a_users_njit_function():
    def all_of_them(x, y, other):
        return (
            cid_distance(x, y),
            crd_distance(x, y),
            crd_distance(x, y, alpha=1.5, n_bins=8),
            ddtw_distance(x, other),
            ddtw_distance(x, other, window=0.2),
            ddtw_distance(x, other, max_shift=1),
            ddtw_distance(x, other, itakura_max_slope=0.5),
        )

    compiled = njit(all_of_them)
    x, y, other = *naive.walks(13, 2, 30, 2), naive.walks(14, 1, 37, 2)[0]
    assert compiled(x, y, other) == all_of_them(x, y, other)
    assert np.isnan(compiled(x, other, x[:1].copy())).all()


def test_a_callers_fastmath_does_not_reach_the_engine(python):
    printed = python(
        """
        import numpy as np
        from numba import njit
        from aeon_ene.distances import cid_distance
        from aeon_ene.engine.kernels.plain import lockstep_pair

        caller = njit(lambda x: cid_distance(x, x), fastmath=True)
        print(caller(np.array([0, np.nan])), " fast " in str(lockstep_pair.inspect_llvm()))
        """
    )
    assert printed == "nan False"
