"""Run every classifier on every split of every data set."""

import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.base import clone
from tqdm.auto import tqdm

from aeon_ene.base import RUNTIME_PARAMETERS, EngineEstimator
from aeon_ene.benchmarking import datasets as data_sets
from aeon_ene.benchmarking.classifiers import DEFAULT, named_classifiers
from aeon_ene.benchmarking.datasets import Dataset
from aeon_ene.benchmarking.results import Result, ResultFolder
from aeon_ene.benchmarking.tables import COLUMNS, write_tables
from aeon_ene.cases import lengths_of, select
from aeon_ene.classification.validation import spread, stratified_sample
from aeon_ene.engine.devices import find_gpu, parse_device
from aeon_ene.engine.workers import thread_count
from aeon_ene.measures.catalogue import integer

DEFAULT_DATASET = "UnitTest"
_DECIDING = "aeon-ene", "aeon"  # another version of these is another classifier
_RECORDED = "numba", "numpy", "scikit-learn"


def _prepared(classifier: Any, seed: int, runtime: dict[str, Any]) -> Any:
    """A copy that has the run's seed wherever it had none, and the run's threads and device."""
    copy = clone(classifier)
    params = copy.get_params()
    seeds = {
        k: seed for k, v in params.items() if k.split("__")[-1] == "random_state" and v is None
    }
    return copy.set_params(**seeds, **{k: v for k, v in runtime.items() if k in params})


def _identity(classifier: Any, data_digest: str) -> dict[str, Any]:
    kind, params = type(classifier), classifier.get_params(deep=False)
    deciding = {k: v for k, v in params.items() if k not in {*RUNTIME_PARAMETERS, "verbose"}}
    return {
        "class": f"{kind.__module__}.{kind.__qualname__}",
        "parameters": joblib.hash(deciding),
        "data": data_digest,
        "versions": {package: version(package) for package in _DECIDING},
    }


def _warm_up(classifier: Any, data: Dataset) -> None:
    """Compile or load our kernels on a few cases, so that the times are of the work alone."""
    if isinstance(classifier, EngineEstimator):
        size = 64 if np.mean(lengths_of(data.X_train)) ** 2 * len(data.y_train) < 1e9 else 4
        few = stratified_sample(data.y_train, size, np.random.RandomState(0))
        with suppress(ValueError):  # the real run reports it, if it is not just the size
            X = select(data.X_train, few)
            clone(classifier).fit(X, data.y_train[few]).predict(
                select(data.X_test, np.arange(len(data.y_test))[:size])
            )


def _run(label: str, classifier: Any, data: Dataset, split: int, identity: Any) -> Result:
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
    return Result(
        label, data.name, split, identity, details, *outcome, fitted - started, finished - fitted
    )


def _loaders(datasets: Any, folder: Path | None) -> dict[str, Callable[[], Dataset]]:
    """Each data set by name; all are found now, and each is read when its turn comes."""
    if folder is not None and not folder.is_dir():
        raise FileNotFoundError(f"the data folder {folder} does not exist")
    if isinstance(datasets, str | Path | Dataset):
        datasets = [datasets]
    if not datasets:
        datasets = [DEFAULT_DATASET] if folder is None else data_sets.dataset_names(folder)
    loaders: dict[str, Any] = {}
    for entry in datasets:
        if isinstance(entry, Dataset):
            name, load = entry.name, lambda data=entry: data
        else:
            found = data_sets.locate(str(entry), folder)
            name = found.stem.removesuffix("_TRAIN") if found else str(entry)
            load = lambda data=entry: data_sets.load_dataset(str(data), folder)  # noqa: E731
        if name in loaders:
            raise ValueError(f"two data sets have the name {name!r}")
        loaders[name] = load
    if not loaders:
        raise FileNotFoundError(f"{folder} has no NAME_TRAIN.ts or NAME_TRAIN.tsv files")
    return loaders


def _describe(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"


class _Experiment:
    def __init__(self, classifiers: dict[str, Any], runtime: Any, folder: ResultFolder | None):
        self.classifiers, self.runtime, self.folder = classifiers, runtime, folder

    def rows(self, data: Dataset, split: int, bar: Any) -> Iterator[dict[str, Any]]:
        digest = data.digest()
        for label, original in self.classifiers.items():
            bar.set_description(f"{data.name}: {label}")
            row: dict[str, Any] = {"dataset": data.name, "classifier": label, "split": split}
            try:
                classifier = _prepared(original, split, self.runtime)
                identity = _identity(classifier, digest)
                result = (
                    self.folder.find(label, data.name, split, identity) if self.folder else None
                )
                row["reused"] = result is not None
                if result is None:
                    if split == 0:
                        _warm_up(classifier, data)
                    result = _run(label, classifier, data, split, identity)
            except Exception as error:
                yield {**row, "error": _describe(error)}
                continue
            if self.folder and not row["reused"]:
                self.folder.store(result)
            times = {"fit_seconds": result.fit_seconds, "predict_seconds": result.predict_seconds}
            yield {**row, "accuracy": result.accuracy, **times}


def compare(
    datasets: Any = None,
    classifiers: Any = None,
    *,
    data: str | Path | None = None,
    resamples: int = 1,
    folds: int | None = None,
    output: str | Path | None = None,
    n_jobs: int | None = None,
    device: str | None = None,
    verbose: int = 0,
    on_row: Callable[[dict[str, Any]], None] | None = None,
) -> pd.DataFrame:
    """Fit and score classifiers on data sets.

    Parameters
    ----------
    datasets : list of str or Dataset, optional
        Names or folders, as `load_dataset` takes them. By default everything in `data`, or
        without it a small bundled data set.
    classifiers : list or dict, optional
        aeon classifiers, or texts such as ``"ENEClassifier(rule='cawpe')"`` and, for 1-NN,
        ``"msm(c=0.5)"``. A dict gives each a label. By default ENE, its members, our other
        ensembles and aeon's ``ElasticEnsemble``.
    data : path, optional
        The folder that holds the data sets.
    resamples : int, default=1
        Split 0 is the default one, and split n is aeon's stratified resample with seed n.
    folds : int, optional
        In place of resamples, cross-validate over both splits together. The ENE paper uses 10.
    output : path, optional
        Store each run here as it ends, reuse the runs that are there already, and write tables
        and an HTML report.
    n_jobs, device : optional
        Set on every classifier that has them.
    verbose : int, default=0
        Show a progress bar.
    on_row : callable, optional
        Called with each row of the result as soon as it is known.

    Returns
    -------
    DataFrame
        A row for each run: dataset, classifier, split, accuracy, fit_seconds, predict_seconds,
        whether it was reused, and the error that it failed with, if it did.

    Examples
    --------
    >>> compare("GunPoint", ["euclidean", "ddtw"])[["classifier", "accuracy"]].round(3)
      classifier  accuracy
    0  euclidean     0.913
    1       ddtw     0.993
    """
    if integer("resamples", resamples) > 1 and folds is not None:
        raise ValueError("give either resamples or folds, not both")
    count = resamples if folds is None else integer("folds", folds, 2)
    thread_count(n_jobs)
    if device is not None and parse_device(device).kind == "cuda":
        find_gpu(parse_device(device))
    named = named_classifiers(DEFAULT if classifiers is None else classifiers)
    loaders = _loaders(datasets, None if data is None else Path(data))
    if output is not None:
        Path(output).mkdir(parents=True, exist_ok=True)
    runtime = {k: v for k, v in {"n_jobs": n_jobs, "device": device}.items() if v is not None}
    experiment = _Experiment(named, runtime, None if output is None else ResultFolder(Path(output)))

    rows: list[dict[str, Any]] = []
    with tqdm(
        total=len(loaders) * count * len(named), unit="run", disable=not verbose, leave=False
    ) as bar:
        for name, load in loaders.items():
            parts = (part for _ in [0] for part in data_sets.splits(load(), resamples, folds))
            failure = None
            for split in range(count):
                try:
                    part = None if failure else next(parts)
                except Exception as error:
                    part, failure = None, _describe(error)
                unread = (
                    {"dataset": name, "classifier": c, "split": split, "error": failure}
                    for c in named
                )
                for row in experiment.rows(part, split, bar) if part else unread:
                    rows.append({"reused": False, "error": "", **row})
                    bar.update()
                    if on_row:
                        on_row(rows[-1])
    table = pd.DataFrame(rows, columns=COLUMNS)
    if output is not None:
        from aeon_ene.benchmarking.report import write_report

        write_tables(table, Path(output))
        write_report(table, Path(output) / "report.html")
    if not on_row and (failed := (table.error != "").sum()):
        warnings.warn(f"{failed} of {len(table)} runs failed; see the column 'error'", stacklevel=2)
    return table
