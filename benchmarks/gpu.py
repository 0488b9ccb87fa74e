"""The CUDA engine on real hardware, by wall time with transfers, checked against the CPU."""

import sys
import time
from functools import partial

import numpy as np
from numba import config, cuda

from aeon_ene import EAIWClassifier, ENEClassifier
from aeon_ene.distances import distance, pairwise_distance
from aeon_ene.engine.cuda.device import available
from aeon_ene.engine.kernels.shapes import band_size
from aeon_ene.measures.catalogue import Band

from harness import fastest, header, main, once, row, seconds, times, walks

best = partial(fastest, clock=time.perf_counter)


def matrices(_):
    header("2,000 × 2,000", "Length", "Window", "dtype", "Time", "Tcell/s in the band")
    cases = [
        ("dtw", n, w, t)
        for n in (128, 512, 1024)
        for w in (1.0, 0.1)
        for t in ("float32", "float64")
    ]
    cases += [
        (method, 256, 1.0, "float32") for method in ("wdtw", "adtw", "msm", "twe", "erp", "lcss")
    ]
    for method, length, window, dtype in cases:
        X, Y = walks(0, 2000, length), walks(1, 2000, length)
        matrix = partial(pairwise_distance, method=method, window=window, dtype=dtype)
        elapsed, result = best(partial(matrix, X, Y, device="cuda"))
        np.testing.assert_array_equal(result[::199, ::61], matrix(X[::199], Y[::61]))
        rate = result.size * band_size(Band(window), length, length)[0] / elapsed
        row(method.upper(), length, window, dtype, seconds(elapsed), f"{rate / 1e12:.2f}")


def against_the_cpu(_):
    def predictions(cls, count, length, device):
        X, queries = walks(2, count, length), walks(3, count, length)
        return cls(device=device).fit(X, X[:, 0, 0] > 0).predict_proba(queries)

    header("Work", "GPU", "One CPU thread", "Ratio")
    x, y = walks(4, 2, 100_000)
    for label, call, warm_up in [
        (
            "One pair of length 100,000",
            partial(distance, x, y, "dtw"),
            partial(distance, x[:, :999], y[:, :999], "dtw"),
        ),
        (
            "ENE, 5,000 + 5,000 of length 512",
            partial(predictions, ENEClassifier, 5000, 512),
            partial(predictions, ENEClassifier, 300, 512),
        ),
        (
            "EAIW, 500 + 500 of length 200",
            partial(predictions, EAIWClassifier, 500, 200),
            partial(predictions, EAIWClassifier, 300, 60),
        ),
    ]:
        warm_up(device="cpu")
        on_gpu, found = best(partial(call, device="cuda"))
        on_cpu, expected = once(partial(call, device="cpu"), time.perf_counter)
        np.testing.assert_array_equal(found, expected)
        row(label, seconds(on_gpu), seconds(on_cpu), times(on_cpu / on_gpu))


if __name__ == "__main__":
    if config.ENABLE_CUDASIM or not available():
        print("SKIPPED: the GPU benchmark needs a real CUDA device")
        sys.exit()
    print(cuda.get_current_device().name)
    main(__doc__, matrices, against_the_cpu)
