"""The ensembles on one thread, beside the same methods on aeon's code."""

import os
import re
import subprocess
import sys
import tempfile
import time
import tracemalloc
from functools import partial

import aeon.distances
import numpy as np
from aeon.classification.distance_based import ElasticEnsemble
from aeon.classification.shapelet_based import ShapeletTransformClassifier
from aeon.utils.numba.general import slope_derivative_3d
from numba import njit

from aeon_ene import EAIWClassifier, ENEClassifier, FastElasticEnsemble, ShapeletEvidenceClassifier
from aeon_ene.classification.tuning import settings_grid
from aeon_ene.estimators.copies import group_copies, one_of_each

from harness import GROUPS, fastest, header, load, main, once, row, seconds, times, walks
from pairwise import plain_crd


def stock_matrix(member, X, Y):
    """One of ENE's members on aeon's distances; Y is None for X against itself."""
    other = X if Y is None else Y
    if member == "crd":
        return plain_crd(X[:, 0], other[:, 0])
    if member == "cid":
        ratio = np.linalg.norm(np.diff(X), axis=2) / np.linalg.norm(np.diff(other), axis=2).T
        return stock_matrix("euclidean", X, Y) * np.maximum(ratio, 1 / ratio)
    params = {"method": "dtw", "window": 0.1} if member == "cdtw" else {"method": member}
    return aeon.distances.pairwise_distance(X, Y, **params)


def left_out_accuracy(matrix, y):
    return np.mean(y[(matrix + np.diag(np.full(len(y), np.inf))).argmin(axis=1)] == y)


def stock_ene(X, y, queries):
    members = "euclidean", "dtw", "cdtw", "ddtw", "cid", "crd"
    winner = max(members, key=lambda member: left_out_accuracy(stock_matrix(member, X, None), y))
    return y[stock_matrix(winner, queries, X).argmin(axis=1)]


def ene(folder):
    data = [load(name, folder)[:3] for name in GROUPS["paper"]]
    for member in "euclidean", "dtw", "cdtw", "ddtw", "crd":
        for Y in None, data[0][0][:2]:
            stock_matrix(member, data[0][0][:2], Y)
    ours, found = fastest(
        lambda: [ENEClassifier().fit(X, y).predict(queries) for X, y, queries in data], 3
    )
    theirs, expected = once(lambda: [stock_ene(*parts) for parts in data])
    np.testing.assert_array_equal(np.concatenate(found), np.concatenate(expected))
    header("Fit and predict", "aeon-ene", "On aeon's distances", "Ratio")
    row("ENE, the paper's 14 data sets", seconds(ours), seconds(theirs), times(theirs / ours))


def plain_grid_search(X, y, measures):
    """One symmetric matrix for each setting: aeon's distances without its ensemble's overhead."""
    chosen = {}
    for measure in measures:
        name = {"ddtw": "dtw", "wddtw": "wdtw"}.get(measure, measure)
        matrix = partial(
            aeon.distances.pairwise_distance,
            X if name == measure else slope_derivative_3d(X),
            method=name,
        )
        settings = settings_grid(measure, X)
        chosen[measure] = str(max(settings, key=lambda s, f=matrix: left_out_accuracy(f(**s), y)))
    return chosen


def elastic_ensemble(folder, names=("GunPoint", "ArrowHead")):
    header(
        "Fit and predict",
        "aeon-ene",
        "`ElasticEnsemble`",
        "Ratio",
        "Plain matrices (fit only)",
        "Ratio",
        "Same settings",
        "Same predictions",
    )
    for name in names:
        X, y, queries, _ = load(name, folder)
        fast, stock = FastElasticEnsemble(), ElasticEnsemble()
        ours, found = fastest(lambda: fast.fit(X, y).predict(queries), 3)
        few = np.argsort(y, kind="stable")[[0, 1, 2, -3, -2, -1]]
        ElasticEnsemble(proportion_of_param_options=0.01).fit(X[few], y[few]).predict(X[:1])
        plain_grid_search(X[few, :, :9].copy(), y[few], fast.member_names_)
        theirs, expected = once(lambda: stock.fit(X, y).predict(queries))
        plain, settings = once(partial(plain_grid_search, X, y, fast.member_names_))
        assert settings == fast.get_metric_params()  # here the lowest index wins a tie, as with us
        same = sum(settings[m] == s for m, s in stock.get_metric_params().items())
        assert np.mean(found == expected) > 0.95
        agreement = f"{same} of {len(settings)}", f"{np.sum(found == expected)} of {len(found)}"
        row(
            name,
            seconds(ours),
            seconds(theirs),
            times(theirs / ours),
            seconds(plain),
            times(plain / ours),
            *agreement,
        )


@njit
def plain_interval_hits(X, y):
    """Running sums, with each pair of cases computed once."""
    n, m = X.shape
    hits = np.zeros((m, m), np.int64)
    for a in range(m - 1):
        best, label = np.full((n, m), np.inf), np.zeros((n, m), np.int64)
        for i in range(n):
            for j in range(i + 1, n):
                total = 0.0
                for b in range(a, m):
                    total += (X[i, b] - X[j, b]) ** 2
                    if total < best[i, b]:
                        best[i, b], label[i, b] = total, y[j]
                    if total < best[j, b]:
                        best[j, b], label[j, b] = total, y[i]
            for b in range(a + 1, m):
                hits[a, b] += label[i, b] == y[i]
    return hits


def plain_eaiw_votes(model, queries):
    votes, queries = np.zeros((len(queries), model.n_classes_)), model._prepared(queries)
    for (a, b), weight in zip(model.intervals_, model.weights_):
        parts = (np.ascontiguousarray(side[:, :, a : b + 1]) for side in (queries, model.X_))
        nearest = aeon.distances.dtw_pairwise_distance(*parts).argmin(axis=1)
        votes[np.arange(len(queries)), model.y_[nearest]] += weight
    return votes / votes.sum(axis=1, keepdims=True)


def eaiw(folder):
    header("EAIW", "Fit", "Plain numba", "Ratio", "Predict", "On aeon's DTW", "Ratio")
    for name in "GunPoint", "Trace", "SwedishLeaf", "Fish":
        X, y, queries, _ = load(name, folder)
        fit, model = fastest(partial(EAIWClassifier().fit, X, y))
        plain_interval_hits(model.X_[:3, 0].copy(), model.y_)
        tested = one_of_each(group_copies(X, y))
        plain_fit, hits = once(partial(plain_interval_hits, model.X_[tested, 0], model.y_[tested]))
        np.testing.assert_allclose(model.weights_, hits[:-1].max(axis=1) / len(tested))
        predict, found = fastest(partial(model.predict_proba, queries))
        plain_eaiw_votes(model, queries[:1])
        count = int(
            np.clip(5 / once(partial(plain_eaiw_votes, model, queries[:1]))[0], 1, len(queries))
        )
        plain, expected = once(partial(plain_eaiw_votes, model, queries[:count]))
        np.testing.assert_allclose(found[:count], expected, atol=1e-9)
        plain *= len(queries) / count
        row(
            name,
            seconds(fit),
            seconds(plain_fit),
            times(plain_fit / fit),
            seconds(predict),
            seconds(plain),
            times(plain / predict),
        )


def eaiw_scale(_):
    def problem(seed, count, length):
        y = np.arange(count) % 4
        return walks(seed, count, length) + np.sin(np.outer(y + 2, np.linspace(0, 9, length)))[
            :, None
        ], y

    header("Training cases", "Queries", "Length", "Fit", "Predict", "Peak memory")
    for cases, count, length in (529, 1068, 431), (529, 1068, 215), (264, 1068, 431):
        (X, y), (queries, truth) = problem(0, cases, length), problem(1, count, length)
        EAIWClassifier().fit(X[:200, :, :60], y[:200]).predict(queries[:200, :, :60])
        tracemalloc.start()
        fit, model = once(partial(EAIWClassifier().fit, X, y))
        predict, accuracy = once(partial(model.score, queries, truth))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert accuracy > 0.9
        row(cases, f"{count:,}", length, seconds(fit), seconds(predict), f"{peak / 1e6:.0f} MB")


def shapelets(folder):
    header("Fit", "aeon-ene", "Accuracy", "`ShapeletTransformClassifier`", "Accuracy", "Ratio")
    for name in "BasicMotions", "Epilepsy", "RacketSports":
        X, y, queries, truth = load(name, folder)
        ours, model = fastest(partial(ShapeletEvidenceClassifier().fit, X, y))
        ShapeletTransformClassifier(n_shapelet_samples=20, max_shapelets=5).fit(X, y)
        theirs, stock = once(partial(ShapeletTransformClassifier(random_state=0).fit, X, y))
        scores = [fitted.score(queries, truth) for fitted in (model, stock)]
        assert min(scores) > 0.8
        row(
            name,
            seconds(ours),
            f"{scores[0]:.3f}",
            seconds(theirs),
            f"{scores[1]:.3f}",
            times(theirs / ours),
        )


def start_up(_):
    load = """
import aeon.classification.distance_based, aeon.datasets
X, y = aeon.datasets.load_gunpoint("train")
"""
    use = f"""{load}
from aeon_ene import ENEClassifier
assert ENEClassifier().fit(X, y).score(X, y) == 1
"""
    with tempfile.TemporaryDirectory() as cache:

        def process(script):
            command, environment = (
                [sys.executable, "-c", script],
                os.environ | {"NUMBA_CACHE_DIR": cache},
            )
            return once(
                partial(subprocess.run, command, env=environment, check=True), time.perf_counter
            )[0]

        aeon_alone = min(process(load) for _ in range(3))
        first, later = process(use), min(process(use) for _ in range(3))
    header("A process that fits and predicts with ENE", "Wall time beyond importing aeon")
    row("The first, which compiles", seconds(first - aeon_alone))
    row("Later ones", seconds(later - aeon_alone))
    log = subprocess.run([sys.executable, "-X", "importtime", "-c", ""], capture_output=True).stderr
    hook = re.search(rb"(\d+) \| +_aeon_ene_autoload", log)
    row("The hook alone, in any Python process", seconds(int(hook[1]) / 1e6))


if __name__ == "__main__":
    main(__doc__, ene, eaiw, eaiw_scale, shapelets, start_up, elastic_ensemble)
