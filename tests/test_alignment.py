"""Paths equal aeon's, and barycentres equal aeon's wherever aeon's are sound."""

import os
import signal
import sys
import threading
import tracemalloc

import aeon_oracle
import numpy as np
import pandas as pd
import pytest
from aeon.clustering.averaging import elastic_barycenter_average

from aeon_ene import engine
from aeon_ene.alignment import aeon_average
from aeon_ene.alignment.rounding import as_in_aeons_paths
from aeon_ene.distances import alignment_path, barycenter, distance, pairwise_distance
from aeon_ene.engine import Job, Runtime, collect
from aeon_ene.measures.catalogue import resolve

import naive

X = naive.walks(0, 24, 30)


@pytest.fixture(autouse=True)
def interpreted(monkeypatch):
    aeon_oracle.interpret(monkeypatch)


def aeons_path(x, y, method, window=1.0, **params):
    return aeon_oracle.path(method, x, y, window=window, **params)


def random_pairs(seed, channels):
    """Pairs of many shapes. Every other one holds small integers, and so is full of ties."""
    random = np.random.default_rng(seed)
    for turn in range(60):
        n, m = random.integers(3, 40, 2)
        x, y = (random.normal(size=(channels, length)) for length in (n, m if turn % 3 else n))
        yield (np.round(x), np.round(y)) if turn % 2 else (x, y), random.choice([0, 0.1, 0.4, 1])


@pytest.mark.parametrize(
    ("method", "channels", "params"),
    [
        ("dtw", 1, {}),
        ("dtw", 7, {}),
        ("ddtw", 1, {}),
        ("wdtw", 1, {"g": 0.0}),
        ("wddtw", 1, {"g": 0.3}),
        ("adtw", 1, {"warp_penalty": 0.5}),
        ("msm", 1, {"c": 0.5}),
        ("msm", 11, {"c": 0.5}),
        ("msm", 1, {"independent": False}),
        ("twe", 1, {"nu": 0.25}),
        ("erp", 1, {"g": 1.0}),
    ],
)
def test_a_path_is_aeons_ties_included(method, channels, params):
    for (x, y), window in random_pairs(1, channels):
        path, found = alignment_path(x, y, method, window=window, **params)
        expected, value = aeons_path(x, y, method, window, **params)
        assert path == expected
        assert found == pytest.approx(value, rel=1e-9)


@pytest.mark.parametrize("method", ["dtw", "ddtw", "adtw"])
def test_routes_that_tie_but_for_rounding_are_chosen_as_in_aeon(method):
    cases = np.round(naive.walks(12, 300, 40) / 4, 1)
    for x, y in zip(cases, cases[1:]):
        assert alignment_path(x, y, method)[0] == aeons_path(x, y, method)[0]


def test_msm_breaks_ties_on_a_decimal_grid_as_aeons_rounding_does():
    cases = np.round(naive.walks(11, 40, 60), 1)
    job, rows = Job(resolve("msm", {}), collect(cases, "X")), np.arange(39)
    ours, unsettled = engine.paths(job, rows, rows + 1, Runtime()), 0
    for p, (x, y) in enumerate(zip(cases, cases[1:])):
        expected = aeons_path(x, y, "msm")[0]
        assert alignment_path(x, y, "msm")[0] == expected
        unsettled += not np.array_equal(ours.steps[ours.starts[p] : ours.stops[p]], expected)
    assert unsettled  # or this test would show nothing
    for method in "petitjean", "kasba":
        options = {"init_barycenter": cases[0], "random_state": 0, "max_iters": 2}
        expected = elastic_barycenter_average(cases, "msm", method=method, **options)
        found = barycenter(cases, "msm", averaging_method=method, **options)
        np.testing.assert_allclose(found, expected, atol=1e-12)


def test_a_step_that_leaves_the_cost_of_msm_level_is_kept_or_dropped_as_in_aeon():
    options = {"random_state": 0, "c": 9.0}  # nothing warps, so any centre between two is as good
    for pair in zip(X, X[1:]):
        expected = elastic_barycenter_average(np.array(pair), "msm", method="kasba", **options)
        found = barycenter(pair, "msm", averaging_method="kasba", **options)
        np.testing.assert_allclose(found, expected, atol=1e-12)


def test_lcss_lists_its_matches():
    for (x, y), window in random_pairs(2, 1):
        assert alignment_path(x, y, "lcss", epsilon=0.5) == aeons_path(x, y, "lcss", epsilon=0.5)
        # In a band aeon can loop for ever, so count the matches instead.
        path, found = alignment_path(x, y, "lcss", epsilon=0.5, window=window)
        i, j = np.array(path, int).reshape(-1, 2).T
        assert found == pytest.approx(naive.distance(x, y, "lcss", epsilon=0.5, window=window))
        assert len(path) == round((1 - found) * min(x.size, y.size))
        assert (abs(x[0, i] - y[0, j]) <= 0.5).all() and (np.diff([i, j]) > 0).all()


def test_a_path_keeps_within_max_shift():
    for (x, y), _ in random_pairs(4, 1):
        path, found = alignment_path(x, y, "dtw", max_shift=2)
        i, j = np.transpose(path)
        assert -2 - max(x.size - y.size, 0) <= (j - i).min()
        assert (j - i).max() <= 2 + max(y.size - x.size, 0)
        assert found == pytest.approx(distance(x, y, "dtw", max_shift=2), rel=1e-13)
        assert found == pytest.approx(((x[0, i] - y[0, j]) ** 2).sum())


def test_itakuras_band_and_single_samples():
    for (x, y), _ in random_pairs(3, 1):
        expected = aeons_path(x, y, "dtw", None, itakura_max_slope=0.5)
        assert alignment_path(x, y, "dtw", itakura_max_slope=0.5)[0] == expected[0]
    assert alignment_path([1], [3], "dtw") == ([(0, 0)], 4)
    assert alignment_path([1, 2], [3], "msm") == ([(0, 0), (1, 0)], 3)


@pytest.mark.parametrize(
    ("method", "channels", "lengths", "params"),
    [
        ("dtw", 1, (900, 700), {}),
        ("wdtw", 1, (700, 900), {"g": 0.0}),
        ("erp", 1, (1500, 1400), {"window": 0.2, "g": 1.0}),
        ("msm", 3, (500, 600), {"c": 0.5}),
        ("lcss", 1, (900, 700), {"epsilon": 0.5}),
    ],
)
def test_a_matrix_too_large_to_keep_gives_the_same_path(method, channels, lengths, params):
    x, y = (np.round(naive.walks(length, 1, length, channels)[0]) for length in lengths)
    assert alignment_path(x, y, method, **params)[0] == aeons_path(x, y, method, **params)[0]


@pytest.mark.parametrize(("method", "channels"), [("wdtw", 1), ("erp", 1), ("msm", 3), ("lcss", 1)])
@pytest.mark.parametrize(("length", "window"), [(20, None), (1200, 0.02)])
def test_paths_in_lanes_and_on_threads_are_those_of_single_pairs(method, channels, length, window):
    random = np.random.default_rng(0)
    cases = [case[:, random.integers(2) :] for case in naive.walks(4, 9, length, channels)]
    rows, columns = random.integers(9, size=(2, 70))
    metric = as_in_aeons_paths(resolve(method, {"window": window}), channels)
    job = Job(metric, collect(cases, "X"))
    singles = [
        alignment_path(cases[i], cases[j], method, window=window) for i, j in zip(rows, columns)
    ]
    for n_jobs in 1, 2:
        found = engine.paths(job, rows, columns, Runtime("cpu", n_jobs))
        for p, (path, value) in enumerate(singles):
            assert list(map(tuple, found.steps[found.starts[p] : found.stops[p]].tolist())) == path
            assert found.distances[p] == value


@pytest.mark.parametrize(("method", "channels"), [("wdtw", 1), ("erp", 1), ("dtw", 7), ("ddtw", 1)])
def test_a_mean_in_lanes_is_that_of_single_paths(method, channels):
    for count, n, m, window in (37, 17, 33, 1), (5, 40, 16, 0.1), (20, 9, 9, 0), (1, 4, 4, 1):
        cases, center = naive.walks(n, count, n, channels), naive.walks(0, 1, m, channels)[0]
        members, weights = np.arange(count)[::-1].copy(), np.arange(1.0, count + 1)
        sums, shares, expected = np.zeros_like(center), np.zeros(m), []
        for case, weight in zip(cases[members], weights):
            path, value = alignment_path(case, center, method, window=window)
            expected.append(value)
            for i, j in path:
                sums[:, j] += weight * case[:, i]
                shares[j] += weight
        metric = as_in_aeons_paths(resolve(method, {"window": window}), channels)
        aligner = engine.Aligner(metric, collect(cases, "X"))
        distances, mean = aligner.mean(center, members, weights, Runtime())
        assert distances.tolist() == expected
        np.testing.assert_allclose(mean, np.divide(sums, shares, center, where=shares > 0))


@pytest.mark.parametrize(("method", "channels"), [("wdtw", 1), ("erp", 1), ("dtw", 7)])
def test_steps_towards_short_and_long_cases_follow_their_paths(method, channels):
    for n, m, window in (17, 33, 1), (30, 16, 0.1), (9, 9, 0), (40, 45, 0.3):
        cases, center = np.round(naive.walks(n, 5, n, channels)), np.zeros((channels, m))
        members, rates, expected = np.array([3, 0, 4]), np.array([0.5, 0.25, 0.125]), center.copy()
        for case, rate in zip(cases[members], rates):
            before = expected.copy()
            for i, j in alignment_path(case, before, method, window=window)[0]:
                expected[:, j] -= rate * (before[:, j] - case[:, i])
        metric = as_in_aeons_paths(resolve(method, {"window": window}), channels)
        aligner = engine.Aligner(metric, collect(cases, "X"))
        np.testing.assert_array_equal(aligner.descend(center, members, rates, Runtime()), expected)


def test_a_long_path_takes_little_memory_and_costs_the_distance():
    x, y = naive.walks(5, 2, 20_000)[:, 0]
    alignment_path(x[:9], y[:9], "dtw")
    tracemalloc.start()
    path, found = alignment_path(x, y, "dtw")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60e6  # two bits for each cell would take 100 MB
    i, j = np.transpose(path)
    assert found == np.cumsum((x[i] - y[j]) ** 2)[-1]
    assert found == pytest.approx(distance(x, y, "dtw"), rel=1e-12)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")
@pytest.mark.parametrize("averaging_method", [None, "petitjean"])
def test_ctrl_c_stops_a_path(averaging_method):
    def run(X):
        return barycenter(X) if averaging_method else alignment_path(*X, "dtw")

    long = naive.walks(6, 2, 300_000)  # a minute's work
    run(X[:2])
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    started = os.times().user
    with pytest.raises(KeyboardInterrupt):
        run(long)
    signal.signal(signal.SIGINT, handler)
    assert os.times().user - started < 10


@pytest.mark.parametrize("averaging_method", ["petitjean", "subgradient", "kasba"])
@pytest.mark.parametrize("method", ["dtw", "msm"])
def test_a_barycenter_is_aeons(method, averaging_method):
    for init in "mean", "medoids", "random", X[3]:
        options = {"init_barycenter": init, "random_state": 1, "max_iters": 6}
        expected = elastic_barycenter_average(X, method, method=averaging_method, **options)
        found = barycenter(X, method, averaging_method=averaging_method, **options)
        np.testing.assert_allclose(found, expected, atol=1e-12)


@pytest.mark.parametrize(
    "options",
    [
        {"window": 0.0},  # aeon returns its first centre, which it scored without the window
        {"window": 0.3, "weights": np.linspace(0, 2, 24)},
        {"distance": "wdtw"},
        {"distance": "ddtw", "method": "subgradient"},
        {"distance": "msm", "method": "kasba", "c": 0.1, "weights": np.linspace(0, 2, 24)},
        {"method": "subgradient", "initial_step_size": 2.0},  # its cost rises
    ],
)
def test_aeon_average_keeps_aeons_habits_and_its_random_numbers(options):
    theirs, ours = np.random.RandomState(0), np.random.RandomState(0)
    expected = elastic_barycenter_average(
        X, random_state=theirs, return_distances_to_center=True, return_cost=True, **options
    )
    found = aeon_average(collect(X, "X"), Runtime(), random_state=ours, **options)
    for value, reference in zip(found, expected, strict=True):
        np.testing.assert_allclose(value, reference, rtol=1e-9, atol=1e-12)
    assert ours.rand() == theirs.rand()


def ragged(seed, channels):
    """One pulse, at differing times and on differing noise."""
    random = np.random.default_rng(seed)
    cases = [random.normal(0, 0.1, (channels, n)) for n in random.integers(20, 31, 15)]
    for case in cases:
        case[:, case.shape[1] // 2 + random.integers(-1, 2) + np.arange(3)] += 5
    return cases


def test_one_epoch_on_unequal_lengths_is_the_weighted_mean_of_the_aligned_samples():
    cases, weights, start = ragged(7, 3), np.arange(1.0, 16), naive.walks(8, 1, 12, 3)[0]
    aligned = [[] for _ in range(12)]
    for case, weight in zip(cases, weights):
        for i, j in aeons_path(case, start, "msm", c=0.5)[0]:
            aligned[j].append([*case[:, i], weight])
    expected = [np.average(rows[:, :3], 0, rows[:, 3]) for rows in map(np.array, aligned)]
    found = barycenter(cases, "msm", weights, init_barycenter=start, max_iters=1, c=0.5)
    np.testing.assert_allclose(found.T, expected, rtol=1e-12)


@pytest.mark.parametrize("averaging_method", ["petitjean", "subgradient", "kasba"])
@pytest.mark.parametrize(("method", "channels"), [("dtw", 1), ("ddtw", 1), ("msm", 1)])
def test_every_method_lowers_the_cost_in_a_band(method, channels, averaging_method):
    cases, options = ragged(9, channels), {"averaging_method": averaging_method, "random_state": 0}
    centers = [barycenter(cases, method, window=0.1, max_iters=n, **options) for n in (0, 30)]
    assert centers[1].shape == (channels, np.median([case.shape[1] for case in cases]))
    before, after = pairwise_distance(centers, cases, method=method, window=0.1).sum(axis=1)
    assert after < before


def test_weights_count_as_copies_and_threads_change_no_bit():
    copies = np.arange(24) % 3
    for init in "mean", "medoids":
        expected = barycenter(X.repeat(copies, axis=0), init_barycenter=init, tol=0)
        found = barycenter(X, "dtw", 1000 * copies, init_barycenter=init, tol=0)
        np.testing.assert_allclose(found, expected, atol=1e-12)
    many = naive.walks(10, 300, 100)
    assert (barycenter(many, max_iters=3, n_jobs=2) == barycenter(many, max_iters=3)).all()


def test_odd_collections_give_a_sound_centre():
    np.testing.assert_array_equal(barycenter(X[:1]), X[0])
    np.testing.assert_array_equal(barycenter(np.ones((4, 6), np.uint8), "msm"), np.ones((1, 6)))
    np.testing.assert_array_equal(barycenter(pd.DataFrame(X[:, 0])), barycenter(X))
    runaway = barycenter(X, averaging_method="subgradient", initial_step_size=1e30, random_state=0)
    np.testing.assert_allclose(runaway, X.mean(axis=0))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: alignment_path([1, 2], [1, 2], "euclidean"), "does not warp"),
        (lambda: alignment_path([1, np.nan], [1, 2], "dtw"), "NaN"),
        (lambda: alignment_path(np.ones((2, 9)), np.ones(9), "dtw"), "2 channels"),
        (lambda: barycenter(X, weights=[1, 2]), r"shape \(24,\)"),
        (lambda: barycenter(X, weights=np.zeros(24)), "one must be above 0"),
        (lambda: barycenter(X, weights=np.arange(24) - 1), "at least 0"),
        (lambda: barycenter(X, averaging_method="dba"), "'petitjean'"),
        (lambda: barycenter(X, init_barycenter="first"), "'medoids'"),
        (lambda: barycenter(X, init_barycenter=np.ones((2, 30))), "channels"),
        (lambda: barycenter(X, max_iters=-1), "max_iters"),
        (lambda: barycenter(ragged(0, 1), "soft_dtw"), "equal length"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_gpu_arrays_are_refused_by_name():
    class OnGpu:
        __cuda_array_interface__ = {"shape": (1, 30), "typestr": "<f8"}

    for name, call in (
        ("x", lambda: alignment_path(OnGpu(), X[0], "dtw")),
        ("y", lambda: alignment_path(X[0], OnGpu(), "dtw")),
        ("X", lambda: barycenter(OnGpu())),
        ("X", lambda: barycenter([X[0], OnGpu()])),
        ("weights", lambda: barycenter(X, weights=OnGpu())),
        ("init_barycenter", lambda: barycenter(X, "edr", init_barycenter=OnGpu())),
    ):
        with pytest.raises(TypeError, match=f"^{name} is on a GPU"):
            call()
