"""Write the fixtures of the installed release's stored format, unless they exist.

A fixture is a list of (model, queries, method, answer). Only public names are used, so this runs on
any release: format 1 is that of commit c9bf779.
"""

import pickle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from aeon.classification import DummyClassifier
from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier
from sklearn.base import is_regressor

import aeon_ene
from aeon_ene.benchmarking import Dataset, compare, results
from aeon_ene.sktime import SktimeClassifier

HERE = Path(__file__).parent
_random = np.random.default_rng(0)
y = np.arange(9) % 3
_waves = np.sin(np.outer(y + 1, range(12)))[:, None]
X, QUERIES = np.round(_random.normal(size=(2, 9, 1, 12)) + _waves, 2)
MULTIVARIATE = np.round(_random.normal(size=(2, 9, 2, 12)) / 2 + _waves, 2)
RAGGED = [[case[:, : 12 - i % 4].copy() for i, case in enumerate(side)] for side in MULTIVARIATE]
WORDS = np.array(["run", "sit", "walk"])[y]
TEXTS = ["a cat sat", "the dog ran", "one owl flew"] * 3
TEXT_QUERIES = ["a cat", "dog ran", "owl"]

_LATER_ESTIMATORS = {
    "ENEPlusRegressor": {"members": ["warped"]},
    "ENEPlusClusterer": {"n_clusters": 3, "members": ["warped"]},
    "FastKMeans": {"n_clusters": 3, "distance": "dtw", "n_init": 1, "random_state": 0},
    "GapFiller": {},
    "NeighborsTransformer": {"n_neighbors": 2},
}


def _fitted(model, data, labels):
    return model.fit(data, y + 0.5 if is_regressor(model) else labels)


def _of_every_kind(members=None):
    """All the members of ENEPlus take 170 kB, so one fixture has them and the rest have a few."""
    return [
        aeon_ene.ENEClassifier(),
        aeon_ene.ENEClassifier(["dtw", "cid"], rule="stacked", max_references=6),
        aeon_ene.ENEPlusClassifier(members),
        aeon_ene.FastKNeighborsClassifier("dtw", {"window": 0.2}, n_neighbors=3),
        aeon_ene.FastKNeighborsRegressor("cid", n_neighbors=2),
        aeon_ene.FastElasticEnsemble(["dtw", "msm"]),
        aeon_ene.EAIWClassifier(),
        aeon_ene.ShapeletEvidenceClassifier(n_shapelets=20, n_estimators=5),
        aeon_ene.ShapeletEvidenceClassifier("list", "paper", 20),
        aeon_ene.StringKernelClassifier(),
        aeon_ene.SampledKMeans(3),
        aeon_ene.SampledKMeans(3, "dtw"),
    ]


def models():
    """Small fitted models of every estimator, each with queries."""
    for model in _of_every_kind():
        yield _fitted(model, X, y), QUERIES
    for name, params in _LATER_ESTIMATORS.items():
        if hasattr(aeon_ene, name):
            yield _fitted(getattr(aeon_ene, name)(**params), X, y), QUERIES
    yield aeon_ene.StringKernelSVC("edit").fit(TEXTS, y), TEXT_QUERIES


def varied_models():
    """Several channels, unequal lengths, labels of text, every rule, and the sktime adapter."""
    for model in _of_every_kind(["warped_slopes", "shapes"]):
        yield _fitted(model, RAGGED[0], WORDS), RAGGED[1]
    stock = ("stock", KNeighborsTimeSeriesClassifier("euclidean"))
    dummy = ("dummy", DummyClassifier())
    for model in [
        aeon_ene.ENEClassifier(["cid", "cdtw"], "proportional", "auto", validation=3),
        aeon_ene.ENEClassifier(["cid", stock, dummy], "cawpe"),
        aeon_ene.ENEClassifier(["cid", "dtw"], "evidence", validation="subsets"),
        aeon_ene.ENEClassifier(["squared", "dtw", stock], "stacked"),
        aeon_ene.ENEPlusClassifier(["warped", "spectrum"], max_references=6),
        aeon_ene.FastKNeighborsClassifier("cid", n_neighbors=2, weights="distance"),
        aeon_ene.FastElasticEnsemble(["dtw"], proportion_train_for_test=0.7),
        aeon_ene.StringKernelClassifier("subsequence", 6, order=2),
        SktimeClassifier(aeon_ene.ENEClassifier(["cid", "dtw"], "cawpe")),
    ]:
        yield model.fit(MULTIVARIATE[0], WORDS), MULTIVARIATE[1]
    for kernel in "ngram", "words", "subsequence":
        yield aeon_ene.StringKernelSVC(kernel, 2).fit(TEXTS, y == 0), TEXT_QUERIES


def answer(model, method, queries):
    """What a method or an attribute gives, as an array; of a table, its numbers."""
    found = getattr(model, method)
    found = found(queries) if callable(found) else found
    if isinstance(found, pd.DataFrame):
        return found.select_dtypes("number").to_numpy(float, na_value=np.nan)
    return found.toarray() if hasattr(found, "toarray") else np.asarray(found)


def entries(model, queries):
    methods = ["predict_proba", "decision_function", "predict", "transform"]
    asked = [next(method for method in methods if hasattr(model, method))]
    asked += [name for name in ("explain", "belief", "shapelets_") if hasattr(model, name)]
    return [(model, queries, method, answer(model, method, queries)) for method in asked]


if __name__ == "__main__":
    version = aeon_ene.ENEClassifier().__getstate__()["_format_version"]
    for name, source in ("models", models), ("varied", varied_models):
        if not (path := HERE / f"{name}_format_{version}.pickle").exists():
            path.write_bytes(pickle.dumps([e for pair in source() for e in entries(*pair)]))
    if not (path := HERE / f"result_format_{results.FORMAT_VERSION}.csv").exists():
        with TemporaryDirectory() as folder:
            compare(
                Dataset("Waves", X, y, QUERIES, y), "ENEClassifier(rule='cawpe')", output=folder
            )
            path.write_bytes(next(Path(folder).rglob("testResample0.csv")).read_bytes())
