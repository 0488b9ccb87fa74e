"""One self-contained HTML page on a table of runs. Its statistical tests are aeon's."""

import warnings
from collections.abc import Iterator
from html import escape
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from aeon.benchmarking.stats import wilcoxon_test

from aeon_ene.benchmarking.tables import comparable, means
from aeon_ene.datasets.writing import write_whole

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #222 }
body { max-width: 76rem; margin: 2rem auto; padding: 0 1rem }
.scroll { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .6rem; border-bottom: 1px solid #ddd; text-align: right }
th:first-child, .text th, .text td { text-align: left }
thead th { vertical-align: bottom; max-width: 14rem; overflow-wrap: break-word;
           border-bottom: 2px solid #888 }
tbody th { font-weight: normal }
img { max-width: 100% }
.pairs { display: flex; flex-wrap: wrap; gap: 1rem; align-items: start }
"""
# The title of each measure, and which end of it is the best.
_MEASURES = {
    "accuracy": ("Accuracy", "max"),
    "balanced_accuracy": ("Balanced accuracy", "max"),
    "log_loss": ("Log loss", "min"),
    "fit_seconds": ("Fit seconds", "min"),
    "predict_seconds": ("Predict seconds", "min"),
}


def _html(cells: pd.DataFrame, kind: str = "") -> str:
    """A table of cells that are HTML already."""
    cells = cells.rename(index=escape, columns=escape).rename_axis(index=None, columns=None)
    return f'<div class="scroll {kind}">{cells.to_html(escape=False, border=0)}</div>'


def _numbers(frame: pd.DataFrame, best: str | None = None) -> str:
    """`best` is "max" or "min", to set that value of each row in bold."""
    cells = frame.apply(lambda column: column.map("{:.3f}".format)).astype(object)
    if best:
        cells = cells.mask(frame.eq(frame.agg(best, axis=1), axis=0), "<b>" + cells + "</b>")
    return _html(cells.mask(frame.isna(), "–"))


def _texts(frame: pd.DataFrame) -> str:
    return _html(frame.astype(str).apply(lambda column: column.map(escape)), "text")


def _comparisons(scores: pd.DataFrame) -> Iterator[str]:
    if min(scores.shape) < 2:
        yield "<p>Tests and figures need two classifiers that both ran on two data sets.</p>"
        return
    values, labels = scores.to_numpy(), list(scores.columns)
    better = np.triu(wilcoxon_test(values, labels), 1)
    worse = np.triu(wilcoxon_test(values, labels, lower_better=True), 1)
    p_values = better + worse.T + np.diag(np.full(len(labels), np.nan))
    yield f"<h2>Wilcoxon tests</h2><p>One-sided p-values, over {len(scores)} data sets, that the "
    yield "classifier of the row is more accurate than that of the column.</p>"
    yield _numbers(pd.DataFrame(p_values, labels, labels))
    if find_spec("matplotlib") and find_spec("seaborn"):
        from aeon_ene.benchmarking.figures import figures

        yield from figures(scores)
    else:
        yield "<p>Figures need the extra <code>aeon-ene[plot]</code>; install it and run again.</p>"


def _summary(shared: pd.DataFrame, names: list[str]) -> Iterator[str]:
    """Of the runs that can be compared, out of those on the data sets in `names`."""
    accuracy = means(shared, "accuracy")
    yield "<h2>Summary</h2><p>The summary and the tests use the splits that all classifiers ran"
    yield f"on, in {len(accuracy)} data set(s). Scores are means and times are totals over these."
    if others := [name for name in names if name not in accuracy.index]:
        yield f"They leave out {escape(', '.join(others))}, where some classifier failed, was not"
        yield "run, or was run on other splits."
    yield "</p>"
    if len(accuracy):
        columns = {"Mean rank": accuracy.rank(axis=1, ascending=False).mean()}
        for measure, (title, _) in _MEASURES.items():
            table = means(shared, measure)
            columns[title] = table.sum() if measure.endswith("seconds") else table.mean()
        yield _numbers(pd.DataFrame(columns).sort_values("Mean rank"))


def _versions(runs: pd.DataFrame) -> pd.DataFrame:
    users = runs[runs.error == ""].groupby("versions", sort=False).classifier.unique()
    return users.map(", ".join).to_frame("Classifiers")


def _sections(runs: pd.DataFrame) -> Iterator[str]:
    names, shared = runs.dataset.unique().tolist(), comparable(runs)
    yield f"<h1>{runs.classifier.nunique()} classifier(s) on {len(names)} data set(s)</h1>"
    yield f"<p>Each figure is a mean over up to {runs.split.nunique()} split(s). A dash marks a run"
    yield "that failed or was not made. Times leave out compiling, for every classifier. Log loss"
    yield "is very high for one that can give the right class a probability of 0, as 1-NN does.</p>"
    yield from _summary(shared, names)
    yield from _comparisons(means(shared, "accuracy"))
    for measure, (title, best) in _MEASURES.items():
        yield f"<h2>{title}</h2>" + _numbers(means(runs, measure), best)
    if len(failed := runs[runs.error != ""]):
        failures = failed.set_index("dataset")[["classifier", "split", "error"]]
        yield "<h2>Failed runs</h2>" + _texts(failures)
    yield "<h2>Versions</h2>" + _texts(_versions(runs))


def write_report(runs: pd.DataFrame, path: Path) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about ties and small samples, which the page shows itself
        body = "\n".join(_sections(runs))
    head = '<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
    head += f"<title>aeon-ene comparison</title><style>{_STYLE}</style>"
    write_whole(
        path,
        f'<!doctype html>\n<html lang="en"><head>{head}</head><body>\n{body}\n</body></html>\n',
    )
