"""The CUDA back end on real hardware, by wall time with transfers, beside all CPU threads.

Every answer is checked against the CPU's. Each section takes under five minutes.
"""

import sys
import time
from collections import Counter
from functools import partial
from unittest.mock import patch

import numpy as np
from joblib import cpu_count
from numba import config, cuda
from threadpoolctl import threadpool_limits

from aeon_ene import EAIWClassifier, ENEClassifier, ENEPlusClassifier, FastElasticEnsemble
from aeon_ene.distances import distance, nearest_neighbors, pairwise_distance
from aeon_ene.engine.cuda import device
from aeon_ene.engine.kernels.shapes import band_size
from aeon_ene.measures.catalogue import Band

from harness import header, load, main, once, row, seconds, times, walks

TITLES = f"CPU, {cpu_count()} threads", "GPU", "Ratio", '`"auto"` over the better'


def quickest(call):
    """The best of a few warm runs, or the first run if that is long, and the result."""
    first, result = once(call, time.perf_counter)
    repeats = 5 if first < 0.05 else 2 if first < 0.5 else int(first < 3)
    return min([first, *(once(call, time.perf_counter)[0] for _ in range(repeats))]), result


def side_by_side(label, call, warm_up=None, tolerance=0):
    """`call(device=, n_jobs=)` on each device. A long one needs a `warm_up` that compiles it."""
    elapsed, results = {}, {}
    for name in "cpu", "cuda", "auto":
        (warm_up or call)(device=name, n_jobs=-1)
        elapsed[name], results[name] = quickest(partial(call, device=name, n_jobs=-1))
        np.testing.assert_allclose(results[name], results["cpu"], rtol=0, atol=tolerance)
    cpu, gpu, auto = elapsed.values()
    row(label, seconds(cpu), seconds(gpu), times(cpu / gpu), f"{auto / min(cpu, gpu):.2f}×")


def rates(_):
    def rate(method, length, window, dtype):
        X, Y = walks(0, 2000, length), walks(1, 2000, length)
        matrix = partial(pairwise_distance, method=method, window=window, dtype=dtype)
        matrix(X, Y[:40], device="cuda")
        elapsed, result = quickest(partial(matrix, X, Y, device="cuda"))
        np.testing.assert_array_equal(result[::199, ::61], matrix(X[::199], Y[::61]))
        return f"{result.size * band_size(Band(window), length, length)[0] / elapsed / 1e12:.2f}"

    header("Tcell/s, 2,000 × 2,000", "float32", "float64", "float32, 10% band", "float64, 10% band")
    for length in 128, 512, 1024:
        cells = [rate("dtw", length, w, t) for w in (1.0, 0.1) for t in ("float32", "float64")]
        row(f"DTW, length {length:,}", *cells)
    for method in "wdtw", "adtw", "msm", "twe", "erp", "lcss":
        cells = [rate(method, 256, 1.0, dtype) for dtype in ("float32", "float64")]
        row(f"{method.upper()}, length 256", *cells, "", "")


def matrices(folder):
    header("Matrix", *TITLES)
    for name, method in [
        ("GunPoint", "dtw"),
        ("ShapesAll", "dtw"),
        ("TwoPatterns", "msm"),
        ("Wafer", "cid"),
        ("Wafer", "crd"),
        ("AllGestureWiimoteX", "dtw"),
    ]:
        X, _, queries, _ = load(name, folder)
        side_by_side(
            f"{name}, {method.upper()}", partial(pairwise_distance, queries, X, method=method)
        )
    x, y = walks(4, 2, 100_000)
    side_by_side(
        "One pair of length 100,000, DTW",
        partial(distance, x, y, "dtw"),
        partial(distance, x[:, :999], y[:, :999], "dtw"),
    )


def searches(folder):
    header("1-NN", *TITLES)
    for name in "GunPoint", "Wafer", "TwoPatterns", "ShapesAll", "LargeKitchenAppliances":
        X, _, queries, _ = load(name, folder)
        for label, params in ("DTW", {}), ("DTW, 10% band", {"window": 0.1}):
            call = partial(nearest_neighbors, queries, X, method="dtw", **params)
            side_by_side(f"{name}, {label}", call)
    call = partial(nearest_neighbors, walks(0, 5000, 256), walks(1, 20000, 256), method="dtw")
    warm_up = partial(nearest_neighbors, walks(0, 1000, 256), walks(1, 1000, 256), method="dtw")
    side_by_side("5,000 in 20,000 random walks of length 256, DTW", call, warm_up)


def ensembles(folder):
    def probabilities(cls, X, y, queries, **runtime):
        with threadpool_limits(cpu_count()):
            return cls(**runtime).fit(X, y).predict_proba(queries)

    header("Fit and predict", *TITLES)
    for cls, names in {
        ENEClassifier: ["TwoPatterns", "LargeKitchenAppliances"],
        ENEPlusClassifier: ["TwoPatterns", "LargeKitchenAppliances"],
        FastElasticEnsemble: ["GunPoint", "CricketX"],
        EAIWClassifier: ["CricketX"],
    }.items():
        for name in names:
            call = partial(probabilities, cls, *load(name, folder)[:3])
            side_by_side(f"`{cls.__name__}`, {name}", call, tolerance=1e-9)


def counts(_):
    seen = Counter()

    def counting(owner, name):
        original = getattr(owner, name)

        def counted(*arguments, **options):
            seen[name] += 1
            return original(*arguments, **options)

        return patch.object(owner, name, counted)

    X, queries, references = walks(0, 300, 150), walks(1, 2000, 150), walks(2, 2000, 150)
    header("Work", "Call", "Launches", "Allocations", "Uploads")
    for label, call in {
        "`FastElasticEnsemble.fit`, 300 × 150": partial(
            FastElasticEnsemble(device="cuda").fit, X, X[:, 0, 0] > 0
        ),
        "1-NN DTW, 300 × 300 × 150": partial(
            nearest_neighbors, queries[:300], X, method="dtw", device="cuda"
        ),
        "1-NN DTW, 2,000 × 2,000 × 150": partial(
            nearest_neighbors, queries, references, method="dtw", device="cuda"
        ),
    }.items():
        for which in "first", "second":
            seen.clear()
            with (
                counting(device.Gpu, "launch"),
                counting(cuda, "device_array"),
                counting(cuda.devicearray.DeviceNDArray, "copy_to_device"),
            ):
                call()
            row(label, which, seen["launch"], seen["device_array"], seen["copy_to_device"])


if __name__ == "__main__":
    if config.ENABLE_CUDASIM or not device.available():
        print("SKIPPED: the GPU benchmark needs a real CUDA device")
        sys.exit()
    print(cuda.get_current_device().name)
    main(__doc__, counts, rates, matrices, searches, ensembles)
