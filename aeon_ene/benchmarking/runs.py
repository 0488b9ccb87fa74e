"""One classifier on one split: reuse its stored result, or fit, time and store it."""

import time
import uuid
import warnings
from collections.abc import Callable, Hashable
from contextlib import suppress
from importlib.metadata import version
from typing import TypeVar

import joblib
import numpy as np
from aeon.classification import BaseClassifier
from numba.core import event
from sklearn.base import clone

from aeon_ene.benchmarking.classifiers import prepared
from aeon_ene.benchmarking.datasets import Dataset
from aeon_ene.benchmarking.results import Details, Identity, Result, ResultFolder
from aeon_ene.benchmarking.scores import class_probabilities
from aeon_ene.estimators.base import RUNTIME_PARAMETERS
from aeon_ene.estimators.cases import select
from aeon_ene.estimators.sampling import stratified_sample

Answer = TypeVar("Answer")

_LARGER_WARM_UP = 64  # cases; a search screens its candidates, with other kernels, from about here
_QUICK_SECONDS = 0.25  # for the smallest warm-up, if the larger one is to follow
_DECIDING = "aeon-ene", "aeon"  # another version of these is another classifier
_RECORDED = "numba", "numpy", "scikit-learn"


def _identity(classifier: BaseClassifier, data_digest: str) -> Identity:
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


def _timed(call: Callable[[], Answer]) -> tuple[Answer, float]:
    """With its seconds on the clock, less those in which numba compiled or loaded code."""
    compiling: list[float] = []
    started = time.perf_counter()
    with event.install_timer("numba:compiler_lock", compiling.append):
        answer = call()
    return answer, time.perf_counter() - started - sum(compiling)


def _measure(
    label: str, classifier: BaseClassifier, data: Dataset, split: int, identity: Identity
) -> Result:
    classes = np.union1d(data.y_train, data.y_test)
    _, fit_seconds = _timed(lambda: classifier.fit(data.X_train, data.y_train))
    probabilities, predict_seconds = _timed(
        lambda: class_probabilities(classifier, data.X_test, classes)
    )
    details = Details(
        parameters={k: repr(v) for k, v in classifier.get_params(deep=False).items()},
        versions={package: version(package) for package in _RECORDED},
        test_cases=len(data.y_test),
    )
    return Result(
        classes=list(map(str, classes)),
        truth=np.searchsorted(classes, data.y_test),
        predicted=probabilities.argmax(axis=1),
        probabilities=probabilities,
        classifier=label,
        dataset=data.name,
        split=split,
        identity=identity,
        details=details,
        fit_seconds=fit_seconds,
        predict_seconds=predict_seconds,
    )


def _rehearse(classifier: BaseClassifier, data: Dataset, chosen: np.ndarray) -> None:
    # The real run reports what is wrong, unless it is only that the cases are so few.
    with suppress(Exception), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        model = clone(classifier).fit(select(data.X_train, chosen), data.y_train[chosen])
        model.predict_proba(data.X_test[: len(chosen)])


def _warm_up(classifier: BaseClassifier, data: Dataset) -> None:
    """Import, compile and load what a classifier needs, so that its times are of the work alone."""
    y = np.asarray(data.y_train)
    two_of_two_classes = [np.flatnonzero(y == label)[:2] for label in np.unique(y)[:2]]
    _, seconds = _timed(lambda: _rehearse(classifier, data, np.concatenate(two_of_two_classes)))
    if len(y) > _LARGER_WARM_UP and seconds < _QUICK_SECONDS:
        _rehearse(classifier, data, stratified_sample(y, _LARGER_WARM_UP, np.random.RandomState(0)))


class Runner:
    def __init__(self, n_jobs: int | None, device: str | None, folder: ResultFolder | None):
        self.n_jobs, self.device, self.folder = n_jobs, device, folder
        self.warm: set[Hashable] = set()

    def __call__(
        self, label: str, original: BaseClassifier, data: Dataset, digest: str, split: int
    ) -> tuple[Result, bool]:
        """The result, and whether it was stored already."""
        classifier = prepared(original, split, self.n_jobs, self.device)
        identity = _identity(classifier, digest)
        if self.folder and (stored := self.folder.find(label, data.name, split, identity)):
            return stored, True
        # Each count of channels, ragged data, and larger sets may have code of their own.
        ragged, large = isinstance(data.X_train, list), len(data.X_train) > _LARGER_WARM_UP
        kind = label, len(data.X_train[0]), ragged, large
        if kind not in self.warm:
            self.warm.add(kind)
            _warm_up(classifier, data)
        result = _measure(label, classifier, data, split, identity)
        if self.folder:
            self.folder.store(result)
        return result, False
