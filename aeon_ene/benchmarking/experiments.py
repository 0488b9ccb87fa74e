"""Run every classifier on every split of every data set."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from aeon.classification import BaseClassifier

from aeon_ene.benchmarking.classifiers import DEFAULT, SLOW_DEFAULT, Entries, named_classifiers
from aeon_ene.benchmarking.datasets import Dataset, load_dataset, locate, splits
from aeon_ene.benchmarking.results import ResultFolder
from aeon_ene.benchmarking.runs import Runner
from aeon_ene.benchmarking.tables import Row, failed_row, result_row, with_earlier, write_tables
from aeon_ene.datasets.archive import dataset_names, name_of
from aeon_ene.engine import Runtime, progress_bar
from aeon_ene.measures.checks import integer

Named = str | Path | Dataset
Loader = Callable[[], Dataset]

DEFAULT_DATASET = "UnitTest"
_SLOW_LIMIT_SECONDS = 60
# aeon's ElasticEnsemble on one core, from its times on Chinatown and GunPoint.
_SETTINGS = 800
_SECONDS_PER_FIT = 4e-3
_CELLS_PER_SECOND = 1.7e8


def _loaders(datasets: Named | Iterable[Named] | None, folder: Path | None) -> dict[str, Loader]:
    """Each data set by name; all are found now, and each is read when its turn comes."""
    if folder is not None and not folder.is_dir():
        raise FileNotFoundError(f"the data folder {folder} does not exist")
    entries: Sequence[Named]
    entries = [datasets] if isinstance(datasets, Named) else list(datasets or ())
    if not entries:
        entries = [DEFAULT_DATASET] if folder is None else dataset_names(folder)
    loaders: dict[str, Loader] = {}
    for entry in entries:
        if isinstance(entry, Dataset):
            name, load = entry.name, partial(Dataset, *entry)
        else:
            found = locate(str(entry), folder)
            name = name_of(found) if found else str(entry)
            load = partial(load_dataset, str(entry), folder)
        if name in loaders:
            raise ValueError(f"two data sets have the name {name!r}")
        loaders[name] = load
    if not loaders:
        raise FileNotFoundError(f"{folder} has no NAME_TRAIN.ts or NAME_TRAIN.tsv files")
    return loaders


def _slow_default_seconds(data: Dataset) -> float:
    """For each setting it leaves out each case, fits a KNN and compares it with all others."""
    cases, channels = len(data.X_train), len(data.X_train[0])
    length = np.mean([np.shape(case)[-1] for case in data.X_train])
    cells = (_SETTINGS * cases + len(data.X_test)) * cases * channels * length**2
    return float(_SETTINGS * cases * _SECONDS_PER_FIT + cells / _CELLS_PER_SECOND)


def _default_classifiers(loaders: dict[str, Loader], resamples: int, folds: int | None) -> Entries:
    """All of them, but without aeon's ensemble if that would take more than a minute."""
    seconds = 0.0
    for load in loaders.values():
        with suppress(Exception), warnings.catch_warnings():  # its own runs will say what is wrong
            warnings.simplefilter("ignore")
            first = next(splits(load(), resamples, folds))
            seconds += _slow_default_seconds(first) * (folds or resamples)
        if seconds > _SLOW_LIMIT_SECONDS:
            warnings.warn(
                f"aeon's {SLOW_DEFAULT} is left out, as it would take {seconds / 60:,.0f} "
                f"minute(s) or more; ask for it with -c {SLOW_DEFAULT}. "
                "FastElasticEnsemble gives the same predictions.",
                stacklevel=3,
            )
            return [name for name in DEFAULT if name != SLOW_DEFAULT]
    return DEFAULT


def _rows(
    name: str,
    load: Loader,
    classifiers: dict[str, BaseClassifier],
    runner: Runner,
    resamples: int,
    folds: int | None,
    fill_gaps: bool,
) -> Iterator[Row]:
    """The outcome of each run on one data set. What cannot be read or split fails its runs."""
    done = 0
    try:
        for data in splits(load().filled() if fill_gaps else load(), resamples, folds):
            digest = data.digest()
            for label, classifier in classifiers.items():
                try:
                    row = result_row(*runner(label, classifier, data, digest, done))
                except Exception as error:
                    row = failed_row(name, label, done, f"{type(error).__name__}: {error}")
                    if data.has_gaps():
                        row["error"] += " (--fill-gaps fills the missing values)"
                yield row
            done += 1
    except Exception as error:
        for split, label in product(range(done, folds or resamples), classifiers):
            yield failed_row(name, label, split, f"{type(error).__name__}: {error}")


def compare(
    datasets: Named | Iterable[Named] | None = None,
    classifiers: Entries | None = None,
    *,
    data: str | Path | None = None,
    resamples: int = 1,
    folds: int | None = None,
    fill_gaps: bool = False,
    output: str | Path | None = None,
    n_jobs: int | None = None,
    device: str | None = None,
    verbose: int = 0,
    on_row: Callable[[Row], None] | None = None,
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
        ensembles, and aeon's ``ElasticEnsemble`` on the default data set or if it would take
        under a minute.
    data : path, optional
        The folder that holds the data sets.
    resamples : int, default=1
        Split 0 is the default one, and split n is aeon's stratified resample with seed n.
    folds : int, optional
        In place of resamples, cross-validate over both splits together. The ENE paper uses 10.
    fill_gaps : bool, default=False
        Pass the series through `GapFiller` first.
    output : path, optional
        Store each run here as it ends, reuse the runs that are there already, and write tables
        and an HTML report on all of them.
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
        whether it was reused, the error that it failed with if it did, balanced_accuracy,
        log_loss, the versions that it ran with, and a hash of its data.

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
    loaders = _loaders(datasets, None if data is None else Path(data))
    if classifiers is None:
        demonstration = not datasets and data is None and count == 1
        classifiers = DEFAULT if demonstration else _default_classifiers(loaders, resamples, folds)
    named = named_classifiers(classifiers)
    folder = None
    if output is not None:
        Path(output).mkdir(parents=True, exist_ok=True)
        folder = ResultFolder(Path(output))
    runner = Runner(n_jobs, device, folder)

    pending: Iterator[Row] = (
        row
        for name, load in loaders.items()
        for row in _rows(name, load, named, runner, resamples, folds, fill_gaps)
    )
    if verbose:
        pending = progress_bar(pending, "runs", len(loaders) * count * len(named))
    rows = []
    for row in pending:
        rows.append(row)
        if on_row:
            on_row(row)
    table = pd.DataFrame(rows)
    if folder is not None:
        from aeon_ene.benchmarking.report import write_report

        everything = with_earlier(rows, folder)
        write_tables(everything, folder.root)
        write_report(everything, folder.root / "report.html")
    if not on_row and (failed := (table.error != "").sum()):
        warnings.warn(f"{failed} of {len(table)} runs failed; see the column 'error'", stacklevel=2)
    return table
