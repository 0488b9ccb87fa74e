"""The report's figures, as images inside the page. They need the extra ``plot``."""

import base64
import io
import textwrap
from collections.abc import Iterator
from html import escape

import pandas as pd
from aeon.visualisation import plot_critical_difference
from matplotlib import pyplot
from matplotlib.figure import Figure

_LONGEST_LABEL = 28
_PIXELS_PER_INCH = 96  # as a browser shows them; twice as many are drawn, for dense screens


def _image(figure: Figure, description: str) -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=2 * _PIXELS_PER_INCH, bbox_inches="tight")
    width = round(figure.get_figwidth() * _PIXELS_PER_INCH)
    pyplot.close(figure)
    data = base64.b64encode(buffer.getvalue()).decode()
    return f'<img alt="{escape(description)}" width="{width}" src="data:image/png;base64,{data}">'


def _plain(label: str) -> str:
    """Text between dollar signs would be set as mathematics."""
    return label.replace("$", r"\$")


def _scatter(leader: pd.Series, other: pd.Series) -> Figure:
    """A point for each data set. The counts stand in the title, where they hide no point."""
    figure = Figure(figsize=(4, 4.2), layout="constrained")
    axes = figure.subplots()
    low, high = min(leader.min(), other.min()), max(leader.max(), other.max())
    margin = max(0.06 * (high - low), 0.01)
    limits = low - margin, high + margin
    axes.fill_between(limits, limits, limits[1], color="#eef4fa")
    axes.plot(limits, limits, color="#888", linewidth=1)
    axes.scatter(other, leader, s=32, color="#1f5f9f", edgecolors="white", linewidths=0.5, zorder=3)
    axes.set(xlim=limits, ylim=limits, aspect="equal")
    axes.locator_params(nbins=5)
    for set_label, scores in (axes.set_xlabel, other), (axes.set_ylabel, leader):
        name = textwrap.fill(str(scores.name), 40, max_lines=2, placeholder="…")
        set_label(f"{_plain(name)}\nmean accuracy {scores.mean():.3f}")
    wins, losses = (leader > other).sum(), (leader < other).sum()
    axes.set_title(f"wins {wins}, ties {len(leader) - wins - losses}, losses {losses}", size=11)
    return figure


def figures(scores: pd.DataFrame) -> Iterator[str]:
    """HTML on accuracies, given as data sets by classifiers."""
    if scores.shape[1] > 2:  # its Friedman test needs three
        labels = [
            name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 5]}… ({number})"
            for number, name in enumerate(scores.columns, 1)
        ]
        yield "<h2>Critical difference</h2><p>Mean ranks. A bar joins classifiers that Wilcoxon"
        yield "tests with Holm's correction do not tell apart at the 0.1 level.</p>"
        figure, _ = plot_critical_difference(
            scores.to_numpy(), list(map(_plain, labels)), width=9, textspace=2.5
        )
        yield _image(figure, "Critical-difference diagram")
    leader = scores.mean().idxmax()
    yield f"<h2>{escape(leader)} against each other classifier</h2>"
    yield f"<p>Each point is a data set. Above the line, {escape(leader)} is more accurate.</p>"
    yield '<div class="pairs">'
    for other in scores.columns.drop(leader):
        yield _image(_scatter(scores[leader], scores[other]), f"{leader} against {other}")
    yield "</div>"
