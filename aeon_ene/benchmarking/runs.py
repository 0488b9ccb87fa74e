"""One classifier on one split: reuse its stored result, or fit, time and store it."""

import time
import uuid
from contextlib import suppress
from importlib.metadata import version
from typing import Any

import joblib
import numpy as np
from sklearn.base import clone

from aeon_ene.benchmarking.datasets import Dataset
from aeon_ene.benchmarking.results import Result, ResultFolder
from aeon_ene.classification.validation import spread, stratified_sample
from aeon_ene.estimators.base import RUNTIME_PARAMETERS, EngineEstimator
from aeon_ene.estimators.cases import median_length, select

_DECIDING = "aeon-ene", "aeon"  # another version of these is another classifier
_RECORDED = "numba", "numpy", "scikit-learn"


def _prepared(classifier: Any, seed: int, runtime: dict[str, Any]) -> Any:
    """A copy that has the run's seed wherever it had none, and the run's threads and device."""
    copy = clone(classifier)
    params = copy.get_params()
    unseeded = [k for k, v in params.items() if k.split("__")[-1] == "random_state" and v is None]
    shared = {name: value for name, value in runtime.items() if name in params}
    return copy.set_params(**dict.fromkeys(unseeded, seed), **shared)


def _identity(classifier: Any, data_digest: str) -> dict[str, Any]:
    kind, params = type(classifier), classifier.get_params(deep=False)
    deciding = {k: v for k, v in params.items() if k not in {*RUNTIME_PARAMETERS, "verbose"}}
    # A hash knows code only by its name, so a run with a script's own function or class is unique.
    described = f"{kind} {deciding!r}"
    functions = [value for value in classifier.get_params().values() if callable(value)]
    modules = [getattr(value, "__module__", None) for value in (kind, *functions)]
    unnamed = "__main__" in modules or "<lambda>" in described or "<locals>" in described
    return {
        "class": f"{kind.__module__}.{kind.__qualname__}",
        "parameters": uuid.uuid4().hex if unnamed else joblib.hash(deciding),
        "data": data_digest,
        "versions": {package: version(package) for package in _DECIDING},
    }


def _measure(label: str, classifier: Any, data: Dataset, split: int, identity: Any) -> Result:
    started = time.perf_counter()
    classifier.fit(data.X_train, data.y_train)
    fitted = time.perf_counter()
    probabilities = classifier.predict_proba(data.X_test)
    finished = time.perf_counter()
    classes = np.union1d(data.y_train, data.y_test)
    probabilities = spread(probabilities, classifier.classes_, classes)
    if not np.isfinite(probabilities).all():
        raise ValueError("predict_proba returned NaN")
    details = {
        "parameters": {k: repr(v) for k, v in classifier.get_params(deep=False).items()},
        "versions": {package: version(package) for package in _RECORDED},
        "test_cases": len(data.y_test),
    }
    truth, predicted = np.searchsorted(classes, data.y_test), probabilities.argmax(axis=1)
    outcome = list(map(str, classes)), truth, predicted, probabilities
    seconds = fitted - started, finished - fitted
    return Result(label, data.name, split, identity, details, *outcome, *seconds)


class Runner:
    def __init__(self, runtime: dict[str, Any], folder: ResultFolder | None):
        self.runtime, self.folder = runtime, folder
        self.warm: set[Any] = set()

    def _warm_up(self, label: str, classifier: Any, data: Dataset) -> None:
        """Compile or load our kernels on a few cases, so that the times are of the work alone."""
        # Each count of channels, ragged data, and the screening of larger sets have their kernels.
        kind = label, len(data.X_train[0]), isinstance(data.X_train, list), len(data.X_train) > 50
        if kind in self.warm or not isinstance(classifier, EngineEstimator):
            return
        self.warm.add(kind)
        size = 64 if median_length(data.X_train) < 1000 else 4
        few = stratified_sample(data.y_train, size, np.random.RandomState(0))
        with suppress(ValueError):  # the real run reports it, unless it is only the small size
            fitted = clone(classifier).fit(select(data.X_train, few), data.y_train[few])
            fitted.predict(data.X_test[:size])

    def __call__(
        self, label: str, original: Any, data: Dataset, digest: str, split: int
    ) -> tuple[Result, bool]:
        """The result, and whether it was stored already."""
        classifier = _prepared(original, split, self.runtime)
        identity = _identity(classifier, digest)
        if self.folder and (stored := self.folder.find(label, data.name, split, identity)):
            return stored, True
        self._warm_up(label, classifier, data)
        result = _measure(label, classifier, data, split, identity)
        if self.folder:
            self.folder.store(result)
        return result, False
