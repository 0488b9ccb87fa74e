"""Run every classifier on every split of every data set."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm.auto import tqdm

from aeon_ene.benchmarking import datasets as data_sets
from aeon_ene.benchmarking.classifiers import DEFAULT, named_classifiers
from aeon_ene.benchmarking.datasets import Dataset
from aeon_ene.benchmarking.results import ResultFolder
from aeon_ene.benchmarking.runs import Runner
from aeon_ene.benchmarking.tables import COLUMNS, MEASURES, write_tables
from aeon_ene.engine import Runtime
from aeon_ene.measures.checks import integer

DEFAULT_DATASET = "UnitTest"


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
            name, load = entry.name, partial(Dataset, *entry)
        else:
            found = data_sets.locate(str(entry), folder)
            name = found.stem.removesuffix("_TRAIN") if found else str(entry)
            load = partial(data_sets.load_dataset, str(entry), folder)
        if name in loaders:
            raise ValueError(f"two data sets have the name {name!r}")
        loaders[name] = load
    if not loaders:
        raise FileNotFoundError(f"{folder} has no NAME_TRAIN.ts or NAME_TRAIN.tsv files")
    return loaders


def _describe(error: Exception) -> dict[str, str]:
    return {"error": f"{type(error).__name__}: {error}"}


def _rows(
    load: Callable[[], Dataset],
    splitting: tuple[int, int | None],
    classifiers: dict[str, Any],
    runner: Runner,
    announce: Callable[[str], None],
) -> Iterator[dict[str, Any]]:
    """The outcome of each run on one data set. What cannot be read or split fails its runs."""
    done, (resamples, folds) = 0, splitting
    try:
        for data in data_sets.splits(load(), resamples, folds):
            digest = data.digest()
            for label, classifier in classifiers.items():
                announce(f"{data.name}: {label}")
                try:
                    result, reused = runner(label, classifier, data, digest, done)
                    outcome = {"reused": reused, **{m: getattr(result, m) for m in MEASURES}}
                except Exception as error:
                    outcome = _describe(error)
                yield {"classifier": label, "split": done, **outcome}
            done += 1
    except Exception as error:
        for split, label in product(range(done, folds or resamples), classifiers):
            yield {"classifier": label, "split": split, **_describe(error)}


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
    Runtime("cpu" if device is None else device, n_jobs).check()
    named = named_classifiers(DEFAULT if classifiers is None else classifiers)
    loaders = _loaders(datasets, None if data is None else Path(data))
    if output is not None:
        Path(output).mkdir(parents=True, exist_ok=True)
    runtime = {k: v for k, v in {"n_jobs": n_jobs, "device": device}.items() if v is not None}
    runner = Runner(runtime, None if output is None else ResultFolder(Path(output)))

    rows, total = [], len(loaders) * count * len(named)
    with tqdm(total=total, unit="run", disable=not verbose, leave=False) as bar:
        for name, load in loaders.items():
            for row in _rows(load, (resamples, folds), named, runner, bar.set_description):
                rows.append({"dataset": name, "reused": False, "error": "", **row})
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
