"""Distance matrices and single pairs on one thread, beside aeon and other baselines."""

import os
import subprocess
import sys
import time
from functools import partial

import aeon.distances
import numpy as np
from numba import njit
from sklearn.metrics.pairwise import euclidean_distances

from aeon_ene.distances import distance, nearest_neighbors, pairwise_distance

from harness import fastest, header, main, once, row, seconds, times, walks


def against_aeon(label, X, Y, method, dtypes=(np.float64,), **params):
    """aeon computes only the first rows, at most about a second's worth, and is scaled up."""
    stock = partial(aeon.distances.pairwise_distance, y=Y, method=method, **params)
    stock(X[:1])
    count = int(np.clip(1 / once(lambda: stock(X[:1]))[0], 1, len(X)))
    theirs, expected = once(lambda: stock(X[:count]))
    theirs *= sum(x.shape[1] for x in X) / sum(x.shape[1] for x in X[:count])
    if method in ("ddtw", "wddtw") and params:  # aeon's pairwise band is drawn too wide
        expected = [[aeon.distances.distance(X[0], y, method, **params) for y in Y]]
    for dtype in dtypes:
        call = partial(pairwise_distance, X, Y, method=method, dtype=dtype, **params)
        pairwise_distance(X[:9], Y[:9], method=method, dtype=dtype, **params)
        ours, result = min((once(call) for _ in range(1 + 2 * (theirs < 40))), key=lambda r: r[0])
        rtol = 1e-9 if dtype == np.float64 else 1e-3
        np.testing.assert_allclose(result[: len(expected)], expected, rtol=rtol)
        cells = sum(x.shape[1] for x in X) * sum(y.shape[1] for y in Y)
        rate = "" if params.get("window") else f"{cells / ours / 1e9:.1f}"
        row(label, np.dtype(dtype), seconds(ours), rate, seconds(theirs), times(theirs / ours))


def dtw(_):
    header("200 × 200", "dtype", "aeon-ene", "Gcell/s", "aeon", "Ratio")
    for method in "dtw", "ddtw":
        for length in 100, 300, 1000:
            X, Y = walks(0, 200, length), walks(1, 200, length)
            label = f"{method.upper()}, length {length:,}"
            against_aeon(label, X, Y, method, (np.float64, np.float32))
    for method in "dtw", "ddtw":
        name = method.upper()
        for length in 100, 1000:
            X, Y = walks(0, 200, length), walks(1, 200, length)
            against_aeon(f"{name}, 10% band, length {length:,}", X, Y, method, window=0.1)
        X, Y = walks(0, 200, 150, 6), walks(1, 200, 150, 6)
        against_aeon(f"{name}, 6 channels, length 150", X, Y, method)
        X, Y = walks(0, 200, (100, 500)), walks(1, 200, (100, 500))
        against_aeon(f"{name}, lengths 100 to 500", X, Y, method)


def recordings(_):
    """The shapes that are hardest to keep in lanes."""
    header("DTW", "dtype", "aeon-ene", "Gcell/s", "aeon", "Ratio")
    for lengths in (100, 500), (50, 150), (500, 1000):
        X, Y = walks(0, 200, lengths), walks(1, 200, lengths)
        label = "200 × 200, 10% band, lengths {:,} to {:,}".format(*lengths)
        against_aeon(label, X, Y, "dtw", window=0.1)
    for channels in 64, 100:
        X, Y = walks(0, 64, 100, channels), walks(1, 64, 100, channels)
        against_aeon(f"64 × 64, {channels} channels, length 100", X, Y, "dtw")


_TIMED_DTW = """
from aeon_ene.distances import pairwise_distance
from harness import fastest, walks
X, Y = walks(0, 100, 300), walks(1, 100, 300)
time, result = fastest(lambda: pairwise_distance(X, Y, method="dtw"))
print(time, result.sum())
"""


def older_x86(_):
    """numba compiles for a processor without FMA, and the code runs on this one."""
    header("DTW, 100 × 100, length 300", "aeon-ene", "Slower by")
    results = []
    for label, cpu in ("This processor", None), ("AVX", "sandybridge"), ("SSE4.2", "nehalem"):
        target = {"NUMBA_CPU_NAME": cpu, "NUMBA_CPU_FEATURES": ""} if cpu else {}
        script = f"import sys; sys.path.append({os.path.dirname(__file__)!r})" + _TIMED_DTW
        printed = subprocess.check_output([sys.executable, "-c", script], env=os.environ | target)
        results.append(np.array(printed.split(), float))
        slower, agreement = results[-1] / results[0]
        np.testing.assert_allclose(agreement, 1, rtol=1e-12)
        row(label, seconds(results[-1][0]), times(slower))


def many_neighbours(_):
    header("200 queries in 20,000, length 24", "k", "Search", "Matrix and sort", "Ratio")
    X, Y = walks(0, 200, 24), walks(1, 20000, 24)
    for method in "euclidean", "dtw":
        matrix = partial(pairwise_distance, X, Y, method=method)
        theirs, _ = fastest(lambda: np.argsort(matrix()), 0.5)  # NumPy's fastest, and not stable
        expected = np.argsort(matrix(), kind="stable")
        for k in 1, 10, 100, 1000, 5000, 20000:
            search = partial(nearest_neighbors, X, Y, method=method, n_neighbors=k)
            ours, (_, indices) = fastest(search, 0.5)
            np.testing.assert_array_equal(indices, expected[:, :k])
            row(method, f"{k:,}", seconds(ours), seconds(theirs), times(theirs / ours))


def family(_):
    header("200 × 200, length 150", "dtype", "aeon-ene", "Gcell/s", "aeon", "Ratio")
    X, Y = walks(0, 200, 150), walks(1, 200, 150)
    for method in "wdtw", "wddtw", "adtw", "msm", "twe", "erp", "lcss":
        against_aeon(method.upper(), X, Y, method)


@njit
def _entropy(counts, length):
    total = 0.0
    for count in counts:
        if count:
            total -= count / length * np.log2(count / length)
    return total


@njit
def _quantised(X):
    levels, entropies = np.empty(X.shape, np.int64), np.empty(len(X))
    for i, x in enumerate(X):
        levels[i] = np.rint((x - x.min()) / (x.max() - x.min()) * 15)
        entropies[i] = _entropy(np.bincount(levels[i]), len(x))
    return levels, entropies


@njit
def plain_crd(X, Y):
    """CRD as a careful loop: each series is quantised once, and nothing is allocated per pair."""
    (q, own), (c, other) = _quantised(X), _quantised(Y)
    out, counts = np.empty((len(X), len(Y))), np.empty(31, np.int64)
    for i in range(len(X)):
        for j in range(len(Y)):
            counts[:], total = 0, 0.0
            for t in range(X.shape[1]):
                total += (X[i, t] - Y[j, t]) ** 2
                counts[q[i, t] - c[j, t] + 15] += 1
            rate = (_entropy(counts, X.shape[1]) + 1e-9) / (min(own[i], other[j]) + 1e-9)
            out[i, j] = np.sqrt(total) * min(max(rate, 1 / 8), 8) ** 3
    return out


def lockstep(_):
    header("Work", "aeon-ene", "Baseline", "Its time", "Ratio")
    for count, length in (200, 100), (200, 1000), (2000, 100), (1000, 1000):
        X, Y = walks(0, count, length)[:, 0], walks(1, count, length)[:, 0]
        size = f"{count:,} × {count:,}, length {length:,}"
        ours, cid = fastest(partial(pairwise_distance, X, Y, method="cid"))
        theirs, plain = fastest(partial(euclidean_distances, X, Y))
        ratio = np.linalg.norm(np.diff(X), axis=1)[:, None] / np.linalg.norm(np.diff(Y), axis=1)
        np.testing.assert_allclose(cid, plain * np.maximum(ratio, 1 / ratio), rtol=1e-9)
        row(
            f"CID, {size}",
            seconds(ours),
            "scikit-learn's ED",
            seconds(theirs),
            times(theirs / ours),
        )
        ours, crd = fastest(partial(pairwise_distance, X, Y, method="crd"))
        theirs, expected = fastest(partial(plain_crd, X, Y))
        np.testing.assert_allclose(crd, expected, rtol=1e-9)
        row(f"CRD, {size}", seconds(ours), "a numba loop", seconds(theirs), times(theirs / ours))


def single(_):
    header("One pair", "aeon-ene", "aeon", "Ratio")
    for method, lengths in ("dtw", (24, 500, 5000)), ("ddtw", (24, 500)), ("msm", (24, 500)):
        for length in lengths:
            x, y = walks(0, 2, length)
            ours, result = fastest(partial(distance, x, y, method))
            theirs, expected = fastest(partial(aeon.distances.distance, x, y, method))
            np.testing.assert_allclose(result, expected, rtol=1e-9)
            label = f"{method.upper()}, length {length:,}"
            row(label, seconds(ours), seconds(theirs), times(theirs / ours))


def threads(_):
    header("Wall time", "One thread", "Two threads", "Ratio")
    X, Y = walks(0, 400, 300), walks(1, 400, 300)
    many = walks(2, 3000, 200)
    for label, call in {
        "Pairwise DTW, 400 × 400, length 300": partial(pairwise_distance, X, Y, method="dtw"),
        "Pairwise CRD, 3,000 × 3,000, length 200": partial(pairwise_distance, many, method="crd"),
        "Leave-one-out DTW, 3,000 of length 200": partial(nearest_neighbors, many, method="dtw"),
    }.items():
        (one, expected), (two, result) = (
            fastest(partial(call, n_jobs=n), 3, time.perf_counter) for n in (1, 2)
        )
        np.testing.assert_array_equal(result, expected)
        row(label, seconds(one), seconds(two), f"{one / two:.2f}×")


if __name__ == "__main__":
    main(__doc__, dtw, recordings, older_x86, many_neighbours, family, lockstep, single, threads)
