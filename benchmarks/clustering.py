"""FastKMeans, the silhouette and the neighbour graph, beside aeon and scikit-learn."""

import os

os.environ["NUMBA_NUM_THREADS"] = "1"  # aeon averages on every core, even with n_jobs=1

import resource
from functools import partial
from itertools import product

import numpy as np
from aeon.clustering import TimeSeriesKMeans
from aeon.distances import pairwise_distance as aeons_matrix
from sklearn import metrics
from sklearn.neighbors import KNeighborsTransformer

from aeon_ene import FastKMeans, NeighborsTransformer
from aeon_ene.clustering import silhouette_score

from harness import fastest, header, load, main, once, row, seconds, times, walks


def both_splits(name, folder):
    X, y, queries, truth = load(name, folder)
    return np.concatenate([X, queries]), np.concatenate([y, truth])


def k_means(folder):
    header("k-means", "Distance", "Starts", "`FastKMeans`", "`TimeSeriesKMeans`", "Ratio")
    for name, distance in product(("ItalyPowerDemand", "GunPoint"), ("dtw", "msm")):
        X, y = both_splits(name, folder)
        for starts in 10, 1:
            params = {"distance": distance, "n_init": starts, "random_state": 0}
            fast, stock = (cls(len(set(y)), **params) for cls in (FastKMeans, TimeSeriesKMeans))
            stock.fit(X[:20, :, :10].copy())
            ours, theirs = fastest(partial(fast.fit, X))[0], once(partial(stock.fit, X))[0]
            np.testing.assert_array_equal(fast.labels_, stock.labels_)
            np.testing.assert_allclose(fast.cluster_centers_, stock.cluster_centers_, atol=1e-9)
            speeds = seconds(ours), seconds(theirs), times(theirs / ours)
            row(f"{name}, {len(X):,} × {X.shape[2]}", distance.upper(), starts, *speeds)


def algorithms(folder):
    """Means over three seeds, each with one start."""
    header("DTW", "Restart", "Refine", "Inertia, refine over restart", "ARI: restart, refine")
    for name in "ItalyPowerDemand", "SyntheticControl", "CBF":
        X, y = both_splits(name, folder)
        model, means = FastKMeans(len(set(y)), distance="dtw", n_init=1), []
        for algorithm in "restart", "refine":
            model.set_params(algorithm=algorithm).fit(X[:100])
            runs = []
            for seed in range(3):
                elapsed = once(partial(model.set_params(random_state=seed).fit, X))[0]
                runs.append(
                    [elapsed, model.inertia_, metrics.adjusted_rand_score(y, model.labels_)]
                )
            means.append(np.mean(runs, axis=0))
        elapsed, inertia, index = np.transpose(means)
        indices = ", ".join(f"{value:.2f}" for value in index)
        row(name, *map(seconds, elapsed), f"{inertia[1] / inertia[0]:.3f}", indices)


def large(_):
    """Run it alone: the peak is that of the whole process.

    aeon's algorithm does not converge on this data, so "restart" is cut short.
    """
    X, model = np.empty((300_000, 1, 48)), FastKMeans(10, distance="dtw", n_init=1, random_state=0)
    for seed, part in enumerate(np.split(X, 30)):  # in parts, or making them would set the peak
        part[:] = walks(seed, len(part), 48)
    header("`algorithm`", "`max_iter`", "Time", "Iterations", "Inertia", "Peak memory so far")
    for algorithm, most in ("auto", 300), ("refine", 300), ("restart", 20):
        model.set_params(algorithm=algorithm, max_iter=2).fit(X[:30_000])
        elapsed = once(partial(model.set_params(max_iter=most).fit, X))[0]
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6  # Linux counts kilobytes
        expected = aeons_matrix(X[:200], model.cluster_centers_, method="dtw").argmin(axis=1)
        np.testing.assert_array_equal(model.labels_[:200], expected)
        outcome = model.n_iter_, f"{model.inertia_:,.0f}", f"{peak:.2f} GB"
        row(f'`"{algorithm}"`', most, seconds(elapsed), *outcome)


def without_the_matrix(folder):
    X, y = both_splits("CBF", folder)
    aeons_matrix(X[:2], method="dtw")
    matrix_time, matrix = once(partial(aeons_matrix, X, method="dtw"))
    header(f"CBF, {len(X)} cases, DTW", "aeon-ene", "scikit-learn on aeon's matrix", "Ratio")
    graph = KNeighborsTransformer(n_neighbors=10, metric="precomputed")
    for title, fast, stock in [
        (
            "Silhouette",
            lambda: silhouette_score(X, y, method="dtw"),
            lambda: metrics.silhouette_score(matrix, y, metric="precomputed"),
        ),
        (
            "Graph of 10 neighbours",
            lambda: NeighborsTransformer(10).fit_transform(X).data,
            lambda: graph.fit_transform(matrix).data,
        ),
    ]:
        (ours, found), (theirs, expected) = fastest(fast), once(stock)
        np.testing.assert_allclose(found, expected)
        theirs += matrix_time
        row(title, seconds(ours), seconds(theirs), times(theirs / ours))


if __name__ == "__main__":
    main(__doc__, large, k_means, algorithms, without_the_matrix)
