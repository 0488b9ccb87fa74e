"""Write the fixtures of a new stored format. Those of earlier formats are never rewritten."""

import pickle
from pathlib import Path

import numpy as np

import aeon_ene
from aeon_ene.benchmarking import Dataset, compare, results
from aeon_ene.estimators.stored import FORMAT_VERSION

HERE = Path(__file__).parent
_random = np.random.default_rng(0)
y = np.arange(9) % 3
X, QUERIES = np.round(
    _random.normal(size=(2, 9, 1, 12)) + np.sin(np.outer(y + 1, range(12)))[:, None], 2
)
TEXTS = ["a cat sat", "the dog ran", "one owl flew"] * 3


def models():
    """Small fitted models of every estimator, each with queries."""
    for model in [
        aeon_ene.ENEClassifier(),
        aeon_ene.ENEClassifier(["dtw", "cid"], rule="stacked", max_references=6),
        aeon_ene.ENEPlusClassifier(),
        aeon_ene.FastKNeighborsClassifier("dtw", {"window": 0.2}, n_neighbors=3),
        aeon_ene.FastKNeighborsRegressor("cid", n_neighbors=2),
        aeon_ene.FastElasticEnsemble(["dtw", "msm"]),
        aeon_ene.EAIWClassifier(),
        aeon_ene.ShapeletEvidenceClassifier(n_shapelets=20, n_estimators=5),
        aeon_ene.ShapeletEvidenceClassifier("list", "paper", 20),
        aeon_ene.StringKernelClassifier(),
        aeon_ene.SampledKMeans(3),
        aeon_ene.SampledKMeans(3, "dtw"),
    ]:
        yield model.fit(X, y + 0.5 if "Regressor" in repr(model) else y), QUERIES
    yield aeon_ene.StringKernelSVC("edit").fit(TEXTS, y), ["a cat", "dog ran", "owl"]


def stored(model, queries):
    method = next(m for m in ("predict_proba", "decision_function", "predict") if hasattr(model, m))
    return model, queries, method, getattr(model, method)(queries)


if __name__ == "__main__":
    if not (path := HERE / f"models_format_{FORMAT_VERSION}.pickle").exists():
        path.write_bytes(pickle.dumps([stored(*pair) for pair in models()]))
    if not (path := HERE / f"result_format_{results.FORMAT_VERSION}.csv").exists():
        from tempfile import TemporaryDirectory

        with TemporaryDirectory() as folder:
            compare(
                Dataset("Waves", X, y, QUERIES, y), "ENEClassifier(rule='cawpe')", output=folder
            )
            path.write_bytes(next(Path(folder).rglob("testResample0.csv")).read_bytes())
