"""Paths, barycentres and aeon's accelerated estimators, against aeon, dtaidistance and tslearn."""

import os

os.environ["NUMBA_NUM_THREADS"] = "1"  # or aeon's averaging takes every core, whatever `n_jobs` is

import subprocess
import sys
from functools import partial

import aeon.distances
import numpy as np
from aeon.classification.distance_based import ProximityForest
from aeon.clustering import (
    KASBA,
    TimeSeriesAgglomerative,
    TimeSeriesCLARA,
    TimeSeriesCLARANS,
    TimeSeriesKMeans,
    TimeSeriesKMedoids,
)
from aeon.clustering.averaging import elastic_barycenter_average
from sklearn.base import clone

from aeon_ene import accelerate
from aeon_ene.alignment import alignment_path, barycenter

from harness import fastest, header, load, main, once, row, seconds, times, walks


def one_path(_):
    from dtaidistance import dtw

    header("Measure", "Length", "Ours", "Against aeon", "Against dtaidistance")
    for method, length in ("dtw", 300), ("dtw", 3000), ("msm", 3000):
        x, y = walks(0, 2, length)[:, 0]
        ours, (path, _) = fastest(partial(alignment_path, x, y, method), 0.3)
        aeons, (expected, _) = fastest(partial(aeon.distances.alignment_path, x, y, method), 0.5)
        assert path == expected
        against = ""
        if method == "dtw":
            theirs, expected = fastest(partial(dtw.warping_path_fast, x, y), 0.5)
            assert path == expected
            against = times(theirs / ours)
        row(method, f"{length:,}", seconds(ours), times(aeons / ours), against)


def long_path(_):
    """In a process of its own, for its peak memory, which it reads as on Linux."""
    script = """
import re, time
import numpy as np
from aeon_ene.alignment import alignment_path
x, y = np.random.default_rng(0).normal(size=(2, 50_000)).cumsum(axis=1)
alignment_path(x[:9], y[:9], "dtw")
start = time.process_time()
path, distance = alignment_path(x, y, "dtw")
taken, (i, j) = time.process_time() - start, np.transpose(path)
assert np.isclose(((x[i] - y[j]) ** 2).sum(), distance, rtol=1e-9)
print(taken, int(re.search(r"VmHWM:(.*)kB", open("/proc/self/status").read())[1]) / 1e3)
"""
    taken, peak = map(float, subprocess.check_output([sys.executable, "-c", script]).split())
    header("Length", "Time", "Peak of the process")
    row("50,000", seconds(taken), f"{peak:.0f} MB")


def _cases(name, folder):
    """Both splits of a data set."""
    X, _, more, _ = load(name, folder)
    return np.concatenate([X, more])


def barycenters(folder):
    """Five epochs of Petitjean's method from the mean."""
    from dtaidistance.dtw_barycenter import dba_loop
    from tslearn.barycenters import dtw_barycenter_averaging

    header("Data", "Ours", "Against aeon", "Against tslearn", "Against dtaidistance")
    for name in "ItalyPowerDemand", "SwedishLeaf", "Trace":
        X = _cases(name, folder)
        mean, plain = X.mean(axis=0)[0], X[:, 0].copy()
        peers = (
            partial(elastic_barycenter_average, max_iters=5, tol=0),
            lambda X, mean=mean: dtw_barycenter_averaging(X[:, 0], None, mean[:, None], 5, 0),
            lambda X, mean=mean, plain=plain: dba_loop(
                plain[: len(X)], mean.copy(), max_it=5, thr=None, use_c=True
            ),
        )
        ours, center = fastest(partial(barycenter, X, max_iters=5, tol=0))
        ratios = []
        for peer in peers:
            peer(X[:4])
            theirs, expected = once(partial(peer, X))
            np.testing.assert_allclose(center.ravel(), np.ravel(expected), atol=1e-3)
            ratios.append(times(theirs / ours))
        row(f"{name}, {len(X):,} × {X.shape[2]}", seconds(ours), *ratios)


def _compare(label, data, run, X):
    """Time `run` on X with and without `accelerate`, after a warm-up on a part of it."""
    run(X[:24])
    stock = ours = np.inf
    for _ in range(4):  # in turns, so that a slow spell of the machine meets both sides
        if stock == np.inf or stock < 2:
            elapsed, expected = once(partial(run, X))
            stock = min(stock, elapsed)
        with accelerate():
            run(X[:24])
            elapsed, found = once(partial(run, X))
            ours = min(ours, elapsed)
    for value, reference in zip(found, expected, strict=True):
        np.testing.assert_allclose(value, reference, rtol=1e-7, atol=1e-9)
    shape = f"{data}, {len(X):,} × {X.shape[2]}"
    row(label, shape, seconds(stock), seconds(ours), times(stock / ours))


def _clusterers(folder, name, count, models):
    header("Estimator", "Data", "aeon", "Accelerated", "Gain")
    X = _cases(name, folder)[:count]
    for label, model in models.items():

        def fit(X, model=model):
            fitted = clone(model).fit(X)
            return fitted.labels_, getattr(fitted, "cluster_centers_", 0)

        _compare(label, name, fit, X)


def k_means(folder):
    models = {}
    for distance in "dtw", "msm":
        options = {"n_clusters": 6, "distance": distance, "random_state": 0}
        models[f"k-means, {distance}"] = TimeSeriesKMeans(n_init=1, max_iter=5, **options)
        models[f"KASBA, {distance}"] = KASBA(**options)
    _clusterers(folder, "SwedishLeaf", 300, models)
    _clusterers(folder, "ItalyPowerDemand", 1000, models)


def medoids(folder):
    options = {"n_clusters": 6, "random_state": 0}
    models = {
        "k-medoids, dtw": TimeSeriesKMedoids(distance="dtw", n_init=1, **options),
        "k-medoids, msm": TimeSeriesKMedoids(n_init=1, **options),
        "k-medoids, msm, alternate": TimeSeriesKMedoids(method="alternate", n_init=1, **options),
        "CLARA, msm": TimeSeriesCLARA(**options),
        "CLARANS, msm": TimeSeriesCLARANS(n_init=2, **options),
        "Agglomerative, msm": TimeSeriesAgglomerative(6),
    }
    _clusterers(folder, "SwedishLeaf", 300, models)


def proximity_forest(folder):
    """Fit on the training split, and predict as many test cases."""
    header("Estimator", "Data", "aeon", "Accelerated", "Gain")
    for name, trees in ("SwedishLeaf", 1), ("SyntheticControl", 5):
        X, y, queries, _ = load(name, folder)
        order = np.random.default_rng(0).permutation(len(X))

        def run(X, y=y[order], queries=queries, trees=trees):
            forest = ProximityForest(trees, random_state=0).fit(X, y[: len(X)])
            return [forest.predict_proba(queries[: len(X)])]

        _compare(f"Proximity Forest, n_trees={trees}", name, run, X[order])


if __name__ == "__main__":
    main(__doc__, one_path, long_path, barycenters, k_means, medoids, proximity_forest)
