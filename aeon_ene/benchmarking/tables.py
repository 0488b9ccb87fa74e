"""The table of runs: its rows, its summaries, and the CSV files of them."""

import csv
from collections.abc import Iterator
from math import nan
from pathlib import Path
from typing import TypedDict

import pandas as pd

from aeon_ene.benchmarking.results import Result, ResultFolder, RunKey, file_name
from aeon_ene.datasets.writing import as_cell, from_cell, write_whole
from aeon_ene.plugin import result_name

# Each measure's name in aeon's result files.
_FILE_TITLES = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balacc",
    "log_loss": "logloss",
    "fit_seconds": "fittime",
    "predict_seconds": "predicttime",
}


class Row(TypedDict):
    dataset: str
    classifier: str
    split: int
    accuracy: float
    fit_seconds: float
    predict_seconds: float
    reused: bool
    error: str
    balanced_accuracy: float
    log_loss: float
    versions: str
    data_hash: str


def result_row(result: Result, reused: bool) -> Row:
    versions = result.identity["versions"] | result.details["versions"]
    return Row(
        dataset=result.dataset,
        classifier=result.classifier,
        split=result.split,
        accuracy=result.accuracy,
        fit_seconds=result.fit_seconds,
        predict_seconds=result.predict_seconds,
        reused=reused,
        error="",
        balanced_accuracy=result.balanced_accuracy,
        log_loss=result.log_loss,
        versions=", ".join(f"{package} {number}" for package, number in versions.items()),
        data_hash=result.identity["data"][:16],
    )


def failed_row(dataset: str, classifier: str, split: int, error: str) -> Row:
    return Row(
        dataset=dataset,
        classifier=classifier,
        split=split,
        accuracy=nan,
        fit_seconds=nan,
        predict_seconds=nan,
        reused=False,
        error=error,
        balanced_accuracy=nan,
        log_loss=nan,
        versions="",
        data_hash="",
    )


def _key(row: Row) -> RunKey:
    return row["classifier"], row["dataset"], row["split"]


def _earlier_failures(path: Path) -> Iterator[Row]:
    """A failed run has no file of its own."""
    if not path.exists():
        return
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        for cells in csv.DictReader(file, restval=""):
            dataset, classifier, split, error = (
                from_cell(cells.get(name, ""))
                for name in ("dataset", "classifier", "split", "error")
            )
            if error and split.isdecimal():
                yield failed_row(dataset, classifier, int(split), error)


def with_earlier(rows: list[Row], folder: ResultFolder) -> pd.DataFrame:
    """`rows`, after those of all other runs that have been made into the folder."""
    current = {_key(row): row for row in rows}
    earlier = {_key(row): row for row in _earlier_failures(folder.root / "runs.csv")}
    for result in folder.results_but(current.keys()):
        row = result_row(result, reused=True)
        earlier[_key(row)] = row
    return pd.DataFrame([*(earlier[key] for key in sorted(earlier.keys() - current.keys())), *rows])


def means(runs: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Data sets by classifiers, averaged over splits; NaN where any split failed."""
    groups = runs.groupby(["dataset", "classifier"])[measure]
    table = groups.mean().where(groups.count() == groups.size()).unstack()
    return table.reindex(index=runs.dataset.unique(), columns=runs.classifier.unique())


def comparable(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs on those splits that every classifier finished, but for any that finished none."""
    finished = runs[runs.error == ""]
    together = finished.groupby(["dataset", "split", "data_hash"]).classifier.transform("size")
    return finished[together == finished.classifier.nunique()]


def write_tables(runs: pd.DataFrame, folder: Path) -> None:
    """``runs.csv``, and each classifier's tables for aeon's ``get_estimator_results``."""
    texts = {column: runs[column].map(as_cell) for column in ("dataset", "classifier", "error")}
    write_whole(folder / "runs.csv", runs.assign(**texts).to_csv(index=False))
    labels = runs.classifier.unique().tolist()
    names = [result_name(label) or file_name(label) for label in labels]
    for label, name in zip(labels, names, strict=True):
        name = name if names.count(name) == 1 else file_name(label)
        own = runs.assign(dataset=texts["dataset"])[runs.classifier == label]
        finished = own.groupby("dataset").error.transform("max") == ""
        for measure, title in _FILE_TITLES.items():
            table = own[finished].pivot(index="dataset", columns="split", values=measure)
            if measure.endswith("seconds"):
                table *= 1000
            text = table.rename_axis("Resamples:").to_csv(na_rep="nan")
            write_whole(folder / "classification" / title / f"{name}_{title}.csv", text)
