"""Exact nearest-neighbour search on one thread, beside its fastest peers.

The section `peers` needs the environment of requirements-peers.txt.
"""

import resource
import subprocess
import sys
from functools import partial

import aeon.distances
import numpy as np
from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier

from aeon_ene import FastKNeighborsClassifier, accelerate, engine
from aeon_ene.distances import nearest_neighbors, pairwise_distance
from aeon_ene.measures.catalogue import resolve

from harness import GROUPS, fastest, header, load, main, once, row, seconds, times, walks

PEER_SECONDS = 4  # for each peer and case; a peer gets as many queries as fit, and is scaled up


def with_aeon(queries, X, window):
    return aeon.distances.dtw_pairwise_distance(queries, X, window=window).min(axis=1)


def with_wildboar(queries, X, window):
    from wildboar.distance import argmin_distance

    # Its radius r admits |i − j| < r.
    radius = min((int(window * X.shape[2]) + 1.5) / X.shape[2], 1.0)
    options = {"metric": "dtw", "metric_params": {"r": radius}, "return_distance": True}
    return argmin_distance(queries[:, 0], X[:, 0], k=1, **options)[1][:, 0] ** 2


def with_dtaidistance(queries, X, window):
    from dtaidistance.dtw_cc import distance

    found, radius = [], int(window * X.shape[2]) + 1
    for query in queries[:, 0]:
        best = np.inf
        for x in X[:, 0]:
            cutoff = best if best < np.inf else 0  # 0 means none
            best = min(best, distance(query, x, window=radius, max_dist=cutoff))
        found.append(best**2)
    return np.array(found)


def peers(folder):
    others = {"aeon": with_aeon, "wildboar": with_wildboar, "dtaidistance": with_dtaidistance}
    header("1-NN DTW", "Window", "aeon-ene", *others, "Ratio to the best")
    ratios = []
    for name in "Fish", *GROUPS["large"]:
        X, _, queries, _ = load(name, folder)
        queries = np.random.default_rng(0).permutation(queries)
        for window in 0.1, 1.0:
            search = partial(nearest_neighbors, y=X, method="dtw", window=window)
            search(queries[:40])
            ours, (expected, _) = once(partial(search, queries))
            theirs = []
            for peer in others.values():
                peer(queries[:1], X[:2], window)
                one = once(partial(peer, queries[:1], X, window))[0]
                count = int(np.clip(PEER_SECONDS / one, 2, len(queries)))
                time, found = once(partial(peer, queries[:count], X, window))
                np.testing.assert_allclose(found, expected[:count, 0], rtol=1e-9)
                theirs.append(time * len(queries) / count)
            ratios.append(min(theirs) / ours)
            row(name, window, seconds(ours), *map(seconds, theirs), times(ratios[-1]))
    row("Geometric mean", *[""] * 5, times(np.exp(np.log(ratios).mean())))


def knn(folder):
    header("Work", "aeon-ene", "aeon", "Ratio")
    X, y, query = walks(0, 1000, 150), np.arange(1000) % 5, walks(1, 1, 150)
    (ours, found), (theirs, expected) = (
        fastest(partial(cls("dtw", {"window": 0.1}).fit(X, y).predict, query))
        for cls in (FastKNeighborsClassifier, KNeighborsTimeSeriesClassifier)
    )
    assert found == expected
    label = "`predict` on one series, 1,000 cases of length 150, 10% band"
    row(label, seconds(ours), seconds(theirs), times(theirs / ours))
    for name in "ItalyPowerDemand", "GunPoint", "ArrowHead":
        X, y, queries, _ = load(name, folder)
        stock = KNeighborsTimeSeriesClassifier().fit(X, y)
        theirs, expected = fastest(partial(stock.predict, queries))
        with accelerate():
            ours, found = fastest(partial(stock.predict, queries))
        np.testing.assert_array_equal(found, expected)
        row(
            f"Stock KNN under `accelerate()`, {name}",
            seconds(ours),
            seconds(theirs),
            times(theirs / ours),
        )


def pruning(_):
    """Against the whole matrix, timed on the first queries, and on ragged series."""
    header("Search", "Time", "Baseline", "Its time", "Ratio")
    steps = np.random.default_rng(0).normal(size=(30500, 1, 128))
    for label, X in ("random walks", steps.cumsum(2)), ("z-normalised walks", walks(0, 30500, 128)):
        search = partial(nearest_neighbors, y=X[500:], method="dtw")
        search(X[:40])
        ours, (found, _) = once(partial(search, X[:500]))
        pairwise_distance(X[:2], X[:20], method="dtw")
        whole, matrix = once(partial(pairwise_distance, X[:20], X[500:], method="dtw"))
        np.testing.assert_array_equal(found[:20, 0], matrix.min(axis=1))
        label, whole = f"Full DTW, 500 in 30,000 {label} of length 128", whole * 25
        row(label, seconds(ours), "Our matrix", seconds(whole), times(whole / ours))
    for window in 0.1, 1.0:
        elapsed = []
        for length in (100, 300), 200:
            queries, X = walks(1, 300, length), walks(2, 2000, length)
            options = {"method": "dtw", "window": window}
            time, (found, _) = fastest(partial(nearest_neighbors, queries, X, **options))
            expected = pairwise_distance(queries[:5], X, **options).min(axis=1)
            np.testing.assert_array_equal(found[:5, 0], expected)
            elapsed.append(time)
        label = f"Window {window}, 300 in 2,000 walks of lengths 100 to 300"
        ragged, equal = elapsed
        row(label, seconds(ragged), "All of length 200", seconds(equal), times(equal / ragged))


def windows(folder):
    """Leave-one-out under 100 windows, against a search for every eleventh, scaled up."""
    header("Learning the DTW window", "Cases × length", "Time", "A search for each", "Ratio")
    metrics = [resolve("dtw", {"window": share / 100}) for share in range(100)]

    def learn(X):
        return engine.grid(
            engine.Job(metrics[0], engine.collect(X, "X")), metrics, engine.Runtime()
        )

    learn(walks(0, 100, 200))
    nearest_neighbors(walks(0, 400, 200), method="dtw")
    for name in GROUPS["hard"]:
        X = load(name, folder)[0]
        (ours, found), separate = once(partial(learn, X)), 0
        for share in range(0, 100, 11):
            time, (_, expected) = once(
                partial(nearest_neighbors, X, method="dtw", window=share / 100)
            )
            np.testing.assert_array_equal(found[share], expected[:, 0])
            separate += 10 * time
        size = f"{len(X)} × {X.shape[2]:,}"
        row(name, size, seconds(ours), seconds(separate), times(separate / ours))


def _memory_child():
    X, Y = walks(0, 20000, 100), walks(1, 20000, 100)
    nearest_neighbors(X[:200], Y[:200], method="dtw")
    from psutil import Process

    before = Process().memory_info().rss
    time, (found, indices) = once(partial(nearest_neighbors, X, Y, method="dtw"))
    added = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 - before
    np.testing.assert_allclose(found[:3, 0], with_aeon(X[:3], Y, 1.0), rtol=1e-9)
    row("Full DTW, 20,000 × 20,000, length 100", seconds(time), f"{added / 1e6:.0f} MB")


def memory(_):
    header("Search", "Time", "Peak memory added")
    script = f"import sys; sys.path[:0] = {sys.path[:1]}; import search; search._memory_child()"
    subprocess.run([sys.executable, "-c", script], check=True)


if __name__ == "__main__":
    main(__doc__, knn, pruning, windows, memory, peers)
