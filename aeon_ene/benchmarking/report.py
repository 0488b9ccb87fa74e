"""One self-contained HTML page on a table of runs. Its tests and figures are aeon's."""

import base64
import io
import warnings
from collections.abc import Iterator
from html import escape
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from aeon.benchmarking.stats import wilcoxon_test

from aeon_ene.benchmarking.results import write_whole
from aeon_ene.benchmarking.tables import means

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #222 }
body { max-width: 76rem; margin: 2rem auto; padding: 0 1rem }
.scroll { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .6rem; border-bottom: 1px solid #ddd; text-align: right }
th:first-child, .text th, .text td { text-align: left }
thead th { vertical-align: bottom; max-width: 14rem; border-bottom: 2px solid #888 }
tbody th { font-weight: normal }
img { max-width: 100% }
.pairs { display: grid; grid-template-columns: repeat(auto-fill, minmax(22rem, 1fr)); gap: 1rem }
"""
_LONGEST_LABEL = 28  # in a figure


def _table(frame: pd.DataFrame, form: str, best: Any = None, kind: str = "") -> str:
    """`best` picks the value of each row to set in bold."""

    def cell(value: Any, row: pd.Series) -> str:
        text = "–" if pd.isna(value) else escape(format(value, form))
        return f"<td><b>{text}</b></td>" if best and value == best(row) else f"<td>{text}</td>"

    head = "".join(f"<th>{escape(str(name))}</th>" for name in ["", *frame.columns])
    body = "".join(
        f"<tr><th>{escape(str(name))}</th>{''.join(cell(value, row) for value in row)}</tr>"
        for name, row in frame.iterrows()
    )
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    return f'<div class="scroll {kind}">{table}</div>'


def _image(figure: Any, description: str) -> str:
    from matplotlib import pyplot

    figure.savefig(buffer := io.BytesIO(), format="png", dpi=110, bbox_inches="tight")
    pyplot.close(figure)
    data = base64.b64encode(buffer.getvalue()).decode()
    return f'<img alt="{escape(description)}" src="data:image/png;base64,{data}">'


def _figures(scores: pd.DataFrame) -> Iterator[str]:
    from aeon.visualisation import plot_critical_difference, plot_pairwise_scatter

    short = {
        name: name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 5]}… ({number})"
        for number, name in enumerate(scores.columns, 1)
    }
    labels = {name: label.replace("$", r"\$") for name, label in short.items()}  # not mathematics
    leader = scores.mean().idxmax()
    if len(labels) > 2:  # its Friedman test needs three
        yield "<h2>Critical difference</h2><p>Mean ranks. A bar joins classifiers that Wilcoxon"
        yield "tests with Holm's correction do not tell apart at the 0.1 level.</p>"
        layout = {"width": 9, "textspace": 2.5}
        figure = plot_critical_difference(scores.to_numpy(), list(labels.values()), **layout)[0]
        yield _image(figure, "Critical-difference diagram")
    yield f'<h2>{escape(leader)} against each other classifier</h2><div class="pairs">'
    for other in scores.columns.drop(leader):
        pair = scores[leader].to_numpy(), scores[other].to_numpy(), labels[leader], labels[other]
        figure = plot_pairwise_scatter(*pair, statistic_tests=bool(np.any(pair[0] != pair[1])))[0]
        yield _image(figure, f"{leader} against {other}")
    yield "</div>"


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
    yield _table(pd.DataFrame(p_values, labels, labels), ".3f")
    if find_spec("matplotlib") and find_spec("seaborn"):
        yield from _figures(scores)
    else:
        yield "<p>Figures need the extra <code>aeon-ene[plot]</code>; install it and run again.</p>"


def _sections(runs: pd.DataFrame) -> Iterator[str]:
    accuracy = means(runs, "accuracy")
    complete = accuracy.dropna(how="all").dropna(how="all", axis=1).dropna()
    yield f"<h1>Comparison of {accuracy.shape[1]} classifiers on {len(accuracy)} data sets</h1>"
    yield f"<p>Each figure is a mean over {runs.split.nunique()} split(s). A dash marks a failed"
    yield f"run. The summary and the tests use the {len(complete)} data sets on which none of"
    yield "their classifiers failed.</p>"
    times = {title: means(runs, f"{title.lower()}_seconds") for title in ("Fit", "Predict")}
    summary = {
        "Mean accuracy": complete.mean(),
        "Mean rank": complete.rank(axis=1, ascending=False).mean(),
        **{
            f"{title} seconds": table.loc[complete.index, complete.columns].sum()
            for title, table in times.items()
        },
    }
    yield "<h2>Summary</h2>" + _table(pd.DataFrame(summary).sort_values("Mean rank"), ".3f")
    yield "<h2>Accuracy</h2>" + _table(accuracy, ".3f", pd.Series.max)
    for title, table in times.items():
        yield f"<h2>{title} time, seconds</h2>" + _table(table, ".3f", pd.Series.min)
    yield from _comparisons(complete)
    if len(failed := runs[runs.error != ""]):
        failures = failed.set_index("dataset")[["classifier", "split", "error"]]
        yield "<h2>Failed runs</h2>" + _table(failures, "", kind="text")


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
