"""Every public function and estimator on inputs of every shape, beside aeon's nearest equivalent.

A cell is our warm time and, in brackets, how many times as long aeon takes. Where aeon would take
minutes its time is extended linearly from the first cases, which favours it; that cell has ">".
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from functools import partial

import aeon.distances
import numpy as np
from aeon.classification.dictionary_based import IndividualBOSS
from aeon.classification.distance_based import ElasticEnsemble, KNeighborsTimeSeriesClassifier
from aeon.classification.shapelet_based import ShapeletTransformClassifier
from aeon.clustering import TimeSeriesKMeans
from aeon.regression.distance_based import KNeighborsTimeSeriesRegressor

import aeon_ene
from aeon_ene import distances

from harness import fastest, header, main, once, row, seconds, times, walks

# name: (cases, length, channels)
SHAPES = {
    "Tiny: 10 × 24": (10, 24, 1),
    "Usual: 100 × 150": (100, 150, 1),
    "Ten times: 1,000 × 150": (1000, 150, 1),
    "Many short: 3,000 × 16": (3000, 16, 1),
    "Few long: 4 × 2,000": (4, 2000, 1),
    "100 channels: 30 × 50": (30, 50, 100),
    "Ragged: 100 × 50–250": (100, (50, 250), 1),
}
PATIENCE = 0.6  # seconds that aeon gets for a cell


def problem(seed, count, length, channels):
    y = np.arange(count) % 2
    X = [
        x + 2 * np.sin(np.arange(x.shape[1]) * (0.4 + label))
        for x, label in zip(walks(seed, count, length, channels), y)
    ]
    return (np.array(X) if isinstance(length, int) else X), y


def aeons_time(call, X, y, queries):
    """Its time on all cases, or a straight line through as many as patience allows; and which."""
    short = [x[:, :16].copy() for x in X[:4]]
    short = short if isinstance(X, list) else np.array(short)
    call(short, y[:4], short)
    count, earlier = min(4, len(X)), (0, 0.0)
    while True:
        attempt = partial(call, *(part[:count] for part in (X, y, queries)))
        elapsed = once(attempt)[0]
        if count == len(X):
            return (fastest(attempt, 0.1)[0] if elapsed < 0.2 else elapsed), True
        if elapsed > PATIENCE and earlier[0]:
            slope = max(elapsed - earlier[1], 0) / (count - earlier[0])
            return elapsed + slope * (len(X) - count), False
        count, earlier = min(count * 3, len(X)), (count, elapsed)


def cell(ours, theirs=None, whole=True):
    return seconds(ours) + (f" ({'>' * (not whole)}{times(theirs / ours)})" if theirs else "")


def warm(call, compiled=False):
    """A long call is timed once, if a smaller one has compiled its kernels."""
    elapsed, result = once(call)
    if compiled and elapsed > 0.5:
        return elapsed, result
    elapsed, result = once(call)
    return fastest(call, 0.1) if elapsed < 0.1 else (elapsed, result)


def functions(_):
    header("Function (aeon's)", *SHAPES)
    for method, stock in [
        (m, m) for m in ("euclidean", "dtw", "ddtw", "wdtw", "adtw", "msm", "twe", "erp", "lcss")
    ] + [("cid", "euclidean"), ("crd", "euclidean")]:
        lines = {"distance": [], "pairwise_distance": []} | (
            {"nearest_neighbors": []} if method in ("dtw", "euclidean") else {}
        )
        for shape in SHAPES.values():
            (X, _), (Y, _) = problem(0, *shape), problem(1, *shape)
            if isinstance(X, list) and stock == "euclidean":
                for cells in lines.values():
                    cells.append("refused")
                continue
            ours, value = warm(partial(distances.distance, X[0], Y[0], method))
            theirs, expected = warm(partial(aeon.distances.distance, X[0], Y[0], stock))
            lines["distance"].append(cell(ours, theirs))
            ours, matrix = warm(
                partial(distances.pairwise_distance, X, Y, method=method), len(X) >= 1000
            )
            assert matrix[0, 0] == value and (method != stock or np.isclose(value, expected, 1e-9))
            count = int(np.clip(PATIENCE / (theirs * len(Y)), 1, len(X)))
            aeon.distances.pairwise_distance(X[:1], Y[:2], stock)
            attempt = partial(aeon.distances.pairwise_distance, X[:count], Y, stock)
            theirs = (warm(attempt) if count == len(X) else once(attempt))[0] * len(X) / count
            lines["pairwise_distance"].append(cell(ours, theirs))
            if "nearest_neighbors" in lines:
                ours, (_, indices) = warm(partial(distances.nearest_neighbors, X, Y, method=method))
                np.testing.assert_array_equal(indices[:, 0], matrix.argmin(axis=1))
                lines["nearest_neighbors"].append(cell(ours, theirs))
        for name, cells in lines.items():
            row(f"`{name}`, {method}" + f" ({stock})" * (stock != method), *cells)


QUICK_EE = {"proportion_of_param_options": 0.02}
ESTIMATORS = [
    (aeon_ene.FastKNeighborsClassifier(), KNeighborsTimeSeriesClassifier()),
    (aeon_ene.FastKNeighborsRegressor(), KNeighborsTimeSeriesRegressor()),
    (aeon_ene.FastElasticEnsemble(**QUICK_EE), ElasticEnsemble(**QUICK_EE)),
    (aeon_ene.ENEClassifier(), ElasticEnsemble(**QUICK_EE)),
    (aeon_ene.ENEPlusClassifier(), ElasticEnsemble(**QUICK_EE)),
    (aeon_ene.EAIWClassifier(), ElasticEnsemble(**QUICK_EE)),
    (aeon_ene.ShapeletEvidenceClassifier(), ShapeletTransformClassifier(n_shapelet_samples=1000)),
    (aeon_ene.StringKernelClassifier(), IndividualBOSS()),
    (aeon_ene.SampledKMeans(2), TimeSeriesKMeans(2, distance="euclidean", averaging_method="mean")),
]


def fit_and_predict(model, X, y, queries):
    return model.fit(X, y + 0.5 if "Regressor" in repr(model) else y).predict(queries)


def estimators(_):
    header("Fit and predict (aeon's)", *SHAPES, "One query, usual")
    known = {}
    for ours, stock in ESTIMATORS:
        cells, name = [], type(stock).__name__
        for title, shape in SHAPES.items():
            (X, y), (queries, truth) = problem(0, *shape), problem(1, *shape)
            elapsed, found = warm(partial(fit_and_predict, ours, X, y, queries), len(X) >= 1000)
            if ours.get_tag("algorithm_type") and len(X) >= 100 and "KMeans" not in name:
                assert np.mean(np.floor(found) == truth) > 0.9
            if (name, title) not in known:
                try:
                    known[name, title] = aeons_time(partial(fit_and_predict, stock), X, y, queries)
                except (ValueError, TypeError):  # aeon's does not take this shape
                    known[name, title] = None, True
            cells.append(cell(elapsed, *known[name, title]))
        (X, y), query = problem(0, 100, 150, 1), problem(1, 1, 150, 1)[0]
        for model in [ours] if name in known else [ours, stock]:
            fit_and_predict(model, X, y, query)
            known[type(model).__name__] = warm(partial(model.predict, query))[0]
        row(
            f"`{type(ours).__name__}` (`{name}`)",
            *cells,
            cell(known[type(ours).__name__], known[name]),
        )


def delay(call, after):
    """The seconds from a Ctrl-C, sent `after` seconds into a call, until the call gives up."""
    timer = subprocess.Popen(["sh", "-c", f"sleep {after}; kill -INT {os.getpid()}"])
    start = time.perf_counter()
    try:
        call()
    except KeyboardInterrupt:
        return time.perf_counter() - start - after
    timer.kill()
    raise AssertionError("the call ended before it could be interrupted")


def interrupts(_):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    header("Ctrl-C", "Longest wait of five")
    (X, y), long = problem(0, 12_000, 400, 1), walks(1, 2, 500_000)
    calls = {
        "`distance`": lambda n: distances.distance(*long[:, :, : 125 * n], "dtw"),
        "`pairwise_distance`": lambda n: distances.pairwise_distance(X[:n], method="dtw"),
        "`nearest_neighbors`": lambda n: distances.nearest_neighbors(X[:n], method="msm"),
    }
    for model, _ in ESTIMATORS[2:8]:
        calls[f"`{type(model).__name__}.fit`"] = lambda n, m=model: m.fit(X[:n], y[:n])
    for name, call in calls.items():
        call(300)
        waits = [delay(partial(call, len(X)), after) for after in (0.3, 0.9, 1.7, 2.6, 3.5)]
        row(name, seconds(max(waits)))


def cold(_):
    header("First use, usual input, wall time", "With nothing compiled", "From the cache")
    script = f"""
import sys, time; sys.path[:0] = {sys.path[:1]}
from paths import *
(X, y), index, start = problem(0, 100, 150, 1), int(sys.argv[1]), time.perf_counter()
if index < 0:
    distances.pairwise_distance(X, method="dtw")
else:
    fit_and_predict(ESTIMATORS[index][0], X, y, X)
print(time.perf_counter() - start)"""
    for index, name in enumerate(
        ["pairwise_distance", *(type(model).__name__ for model, _ in ESTIMATORS)], -1
    ):
        with tempfile.TemporaryDirectory() as cache:
            command, environment = (
                [sys.executable, "-c", script, str(index)],
                os.environ | {"NUMBA_CACHE_DIR": cache},
            )
            row(
                f"`{name}`",
                *(
                    seconds(float(subprocess.check_output(command, env=environment)))
                    for _ in range(2)
                ),
            )


if __name__ == "__main__":
    main(__doc__, functions, estimators, interrupts, cold)
