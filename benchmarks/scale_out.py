"""Dask, and sampled k-means beside scikit-learn's and aeon's clusterers."""

import time
from functools import partial

import dask
import dask.array as da
import joblib
import numpy as np
from aeon.clustering import TimeSeriesKMedoids
from distributed import Client, LocalCluster
from sklearn.cluster import KMeans, MiniBatchKMeans, kmeans_plusplus
from sklearn.datasets import make_blobs
from sklearn.metrics import davies_bouldin_score, pairwise_distances_argmin_min

from aeon_ene import ENEClassifier, SampledKMeans
from aeon_ene.clustering.medoids import k_medoids
from aeon_ene.distances import nearest_neighbors, pairwise_distance

from harness import header, load, main, once, row, seconds, times, walks

wall = partial(once, clock=time.perf_counter)
POINTS = 2_000_000


def local_cluster(workers):
    return LocalCluster(
        n_workers=workers, threads_per_worker=1, dashboard_address=None, host="127.0.0.1"
    )


def workers(_):
    X, Y = walks(0, 900, 500), walks(1, 900, 500)
    expected, timings = pairwise_distance(X[:20], Y, method="dtw"), []
    for count in 1, 2:
        with local_cluster(count) as cluster, Client(cluster), joblib.parallel_config("dask"):
            pairwise_distance(X[:100], Y[:100], method="dtw")
            elapsed, result = wall(partial(pairwise_distance, X, Y, method="dtw"))
        np.testing.assert_array_equal(result[:20], expected)
        timings.append(elapsed)
    header("Wall time", "One worker", "Two workers", "Ratio")
    row(
        "Pairwise DTW, 900 × 900, length 500",
        *map(seconds, timings),
        f"{timings[0] / timings[1]:.2f}×",
    )


def blobs(k, spread, ordered):
    X, y = make_blobs(POINTS, 42, centers=k, cluster_std=spread, random_state=k)
    return X[np.argsort(y, kind="stable")] if ordered else X


def quality(X, centres):
    labels, distances = pairwise_distances_argmin_min(X, centres.reshape(len(centres), -1))
    return np.square(distances).sum(), davies_bouldin_score(X[::20], labels[::20])


def k_means(_):
    header(
        "k",
        "Blobs",
        "Rows",
        "aeon-ene",
        "`KMeans`",
        "Ratio",
        "`MiniBatchKMeans`",
        "Inertia over `KMeans`'s: ours, mini-batch",
        "Davies-Bouldin: ours, `KMeans`, mini-batch",
    )
    SampledKMeans(5).fit(blobs(5, 1, False)[:20000])
    for k in 5, 9, 14:
        for kind, spread in ("clustered", 1), ("overlapping", 15):
            for ordered in False, True:
                X = blobs(k, spread, ordered)
                models = [
                    cls(k, random_state=0) for cls in (SampledKMeans, KMeans, MiniBatchKMeans)
                ]
                elapsed = [once(partial(model.fit, X))[0] for model in models]
                inertia, index = np.array(
                    [quality(X, model.cluster_centers_) for model in models]
                ).T
                np.testing.assert_allclose(models[0].inertia_, inertia[0], rtol=1e-9)
                speeds = (
                    seconds(elapsed[0]),
                    seconds(elapsed[1]),
                    times(elapsed[1] / elapsed[0]),
                    seconds(elapsed[2]),
                )
                qualities = (
                    ", ".join(f"{v:.3f}" for v in values)
                    for values in (inertia[::2] / inertia[1], index)
                )
                row(k, kind, "sorted" if ordered else "shuffled", *speeds, *qualities)


def _partial_sums(block, centres):
    members = np.eye(len(centres))[pairwise_distances_argmin_min(block, centres)[0]]
    return members.T @ block, members.sum(axis=0)


def job_for_each_iteration(X, k):
    """PK-means: Lloyd's algorithm, with a map and a reduce for each step."""
    sample = X[::200].compute()
    centres, tolerance = (
        kmeans_plusplus(sample, k, random_state=0)[0],
        1e-4 * sample.var(axis=0).mean(),
    )
    for _ in range(300):
        parts = dask.compute(
            *(dask.delayed(_partial_sums)(b, centres) for b in X.to_delayed().flat)
        )
        totals, counts = map(sum, zip(*parts))
        previous, centres = centres, totals / np.maximum(counts, 1)[:, None]
        if np.square(centres - previous).sum() <= tolerance:
            break
    return centres


def k_means_on_dask(_):
    header(
        "k = 9, two workers, wall time",
        "aeon-ene",
        "A job for each iteration",
        "Ratio",
        "Inertia over its",
    )
    with local_cluster(2) as cluster, Client(cluster) as client:
        for kind, spread in ("clustered", 1), ("overlapping", 15):
            X = blobs(9, spread, False)
            futures = client.scatter(np.split(X, 20))
            spread_out = da.concatenate(
                [da.from_delayed(f, (POINTS // 20, 42), float) for f in futures]
            )
            SampledKMeans(9).fit(spread_out)
            ours, model = wall(partial(SampledKMeans(9).fit, spread_out))
            theirs, centres = wall(partial(job_for_each_iteration, spread_out, 9))
            np.testing.assert_allclose(
                model.inertia_, quality(X, model.cluster_centers_)[0], rtol=1e-9
            )
            row(
                kind,
                seconds(ours),
                seconds(theirs),
                times(theirs / ours),
                f"{model.inertia_ / quality(X, centres)[0]:.3f}",
            )


def medoids(folder):
    """aeon's default, PAM with ten starts, would take hours, so this is its quickest setting."""
    X, k = load("TwoPatterns", folder)[2][:2000], 8
    stock = TimeSeriesKMedoids(k, distance="dtw", method="alternate", n_init=1, random_state=0)
    models = SampledKMeans(k, "dtw"), stock
    for model in models:
        model.fit(X[:100])
    ours, theirs = (once(partial(model.fit, X))[0] for model in models)
    totals = [nearest_neighbors(X, m.cluster_centers_, method="dtw")[0].sum() for m in models]
    np.testing.assert_allclose(models[0].inertia_, totals[0], rtol=1e-9)
    matrix = pairwise_distance(X, method="dtw")
    totals.append(matrix[:, k_medoids(matrix, np.ones(len(X)), k, 100)].min(axis=1).sum())
    titles = "Total distance over its", "Over that of swaps on all cases"
    header("DTW, k = 8", "aeon-ene", "`TimeSeriesKMedoids`", "Ratio", *titles)
    qualities = (f"{totals[0] / total:.3f}" for total in totals[1:])
    row("2,000 of TwoPatterns", seconds(ours), seconds(theirs), times(theirs / ours), *qualities)


def shrinking(folder):
    header("ENE", "Training cases", "Accuracy", "Fit and predict")
    for name in "ECG5000", "TwoPatterns", "Wafer":
        queries, truth, X, y = load(name, folder)  # the larger split trains
        variants = {"all cases": (X, y)}
        for distance in "euclidean", "dtw":
            parts = [
                SampledKMeans(min(20, np.sum(y == c)), distance).fit(X[y == c]).cluster_centers_
                for c in np.unique(y)
            ]
            labels = np.unique(y).repeat(list(map(len, parts)))
            variants["means" if distance == "euclidean" else "DTW medoids"] = (
                np.concatenate(parts),
                labels,
            )
        for label, (cases, labels) in variants.items():
            ENEClassifier().fit(cases[::-1][:200], np.arange(len(cases[:200])) % 2).predict(
                queries[:99]
            )
            elapsed, accuracy = once(
                lambda: ENEClassifier().fit(cases, labels).score(queries, truth)
            )
            row(f"{name}, {label}", f"{len(cases):,}", f"{accuracy:.3f}", seconds(elapsed))


if __name__ == "__main__":
    main(__doc__, workers, k_means, k_means_on_dask, shrinking, medoids)
