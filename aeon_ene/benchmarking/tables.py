"""Summaries of a table of runs, and the CSV files of them."""

from pathlib import Path

import pandas as pd

from aeon_ene.benchmarking.results import file_name, write_whole
from aeon_ene.plugin import result_name

MEASURES = {"accuracy": "accuracy", "fit_seconds": "fittime", "predict_seconds": "predicttime"}
COLUMNS = ["dataset", "classifier", "split", *MEASURES, "reused", "error"]


def means(runs: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Data sets by classifiers, averaged over splits; NaN where any split failed."""
    groups = runs.groupby(["dataset", "classifier"])[measure]
    table = groups.mean().where(groups.count() == groups.size()).unstack()
    return table.reindex(index=runs.dataset.unique(), columns=runs.classifier.unique())


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def write_tables(runs: pd.DataFrame, folder: Path) -> None:
    """``runs.csv``, and each classifier's tables for aeon's ``get_estimator_results``."""
    texts = {column: runs[column].map(_as_text) for column in ("dataset", "classifier", "error")}
    write_whole(folder / "runs.csv", runs.assign(**texts).to_csv(index=False))
    labels = runs.classifier.unique().tolist()
    names = [result_name(label) or file_name(label) for label in labels]
    for label, name in zip(labels, names, strict=True):
        name = name if names.count(name) == 1 else file_name(label)
        own = runs[runs.classifier == label].assign(dataset=texts["dataset"])
        for measure, title in MEASURES.items():
            table = own.pivot(index="dataset", columns="split", values=measure).dropna()
            table = table.rename_axis("Resamples:") * (1 if measure == "accuracy" else 1000)
            write_whole(folder / "classification" / title / f"{name}_{title}.csv", table.to_csv())
