"""Our version of each table of the ENE paper. Its tables 1 to 3 describe the hardware and data."""

import platform
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from numba import config

from aeon_ene import ENEClassifier
from aeon_ene.benchmarking import Dataset, compare
from aeon_ene.benchmarking.tables import means
from aeon_ene.classification.ene import PRESETS
from aeon_ene.engine.cuda.device import available
from aeon_ene.engine.jit.host import VECTOR_BYTES

from harness import GROUPS, fastest, header, load, main, row, seconds, times

CLASSIFIERS = {name.upper().replace("EUCLIDEAN", "ED"): name for name in PRESETS["ene2"]}
CLASSIFIERS |= {"ENE1": ENEClassifier("ene1"), "ENE2": ENEClassifier()}
IN_TABLE_6 = "Beef", "CBF", "Fish", "GunPoint", "FaceFour", "Trace", "ECGFiveDays"
HAS_GPU = available() and not config.ENABLE_CUDASIM


def check_members(data, folder):
    """Against error counts from brute force on aeon's distances, if the data folder has them."""
    if not (path := Path(folder or ".") / "expected_members.csv").exists():
        print(f"{path} is absent, so the members' error counts are not checked")
        return
    for (name, X, y, queries, truth), expected in (
        (d, pd.read_csv(path).query("dataset == @d.name")) for d in data
    ):
        ene = ENEClassifier().fit(X, y)
        np.testing.assert_allclose(
            ene.error_rates_ * len(y), expected.leave_one_out_errors, err_msg=name
        )
        assert [np.sum(m.predict(queries) != truth) for m in ene.estimators_] == list(
            expected.test_errors
        )
        assert expected.selected.iloc[ene.weights_.argmin()]


def error_table(title, data, classifiers, **options):
    errors = 1 - means(compare(data, classifiers, **options), "accuracy")
    header(title, *errors.columns)
    for name, values in [*errors.iterrows(), ("**Mean**", errors.mean(skipna=False))]:
        row(name, *(f"{value:.3f}" for value in values))


def tables(folder):
    data = [Dataset(name, *load(name, folder)) for name in GROUPS["paper"]]
    check_members(data, folder)
    header("Table 1", "Here")
    row("Processor", f"{platform.machine()}, {VECTOR_BYTES // 8} float64 lanes")
    if HAS_GPU:
        from numba import cuda

        row("GPU", cuda.get_current_device().name)
    header("Tables 2 and 3", "Training", "Test", "Classes", "Length")
    for name, X, y, queries, _ in data:
        row(name, len(X), len(queries), len(set(y)), X.shape[2])
    error_table("Tables 4 and 5, default splits", data, CLASSIFIERS)
    error_table("Tables 4 and 5, 10 folds", data, CLASSIFIERS, folds=10)
    error_table(
        "Table 6",
        [d for d in data if d.name in IN_TABLE_6],
        {"ENE2": "ENEClassifier", "EE": "FastElasticEnsemble"},
    )

    def fit_and_predict(device, X, y, queries):
        return ENEClassifier(device=device).fit(X, y).predict(queries)

    header("Table 7", "One CPU thread", *["GPU", "Ratio"] * HAS_GPU)
    for name, *parts, _ in data:
        runs = [
            fastest(partial(fit_and_predict, device, *parts), clock=time.perf_counter)
            for device in ["cpu", "cuda"][: 1 + HAS_GPU]
        ]
        np.testing.assert_array_equal(runs[0][1], runs[-1][1])
        row(
            name,
            *(seconds(elapsed) for elapsed, _ in runs),
            *[times(runs[0][0] / runs[-1][0])] * HAS_GPU,
        )


if __name__ == "__main__":
    main(__doc__, tables)
