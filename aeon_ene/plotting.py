"""Plots that explain a model. They need the extra ``aeon-ene[plot]``.

Each draws on `ax`, or on a new figure, and returns the axes.
"""

from typing import TYPE_CHECKING, NamedTuple

import aeon.distances
import numpy as np
from aeon.classification import BaseClassifier
from aeon.clustering import BaseClusterer
from numpy.typing import ArrayLike

from aeon_ene.classification.ene_plus import ENEPlusClassifier
from aeon_ene.distances import alignment_path
from aeon_ene.estimators.cases import at_least, checked, median_length, resampled
from aeon_ene.estimators.neighbors import on_engine
from aeon_ene.measures.catalogue import MEASURES
from aeon_ene.measures.checks import integer, one_of
from aeon_ene.similarity.views import even_starts

try:
    from matplotlib import pyplot
    from matplotlib.axes import Axes
    from matplotlib.collections import LineCollection
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("aeon_ene.plotting needs the extra aeon-ene[plot]") from error

if TYPE_CHECKING:
    from aeon_ene.classification.eaiw import EAIWClassifier
    from aeon_ene.classification.shapelet_evidence import ShapeletEvidenceClassifier

_MOST_LINKS = 120
_ROW_HEIGHT = 0.85  # of the room that each row of a plot has


def _axes(ax: Axes | None, rows: int = 1) -> Axes:
    height = min(max(3.6, 0.6 * rows), 14)
    return ax or pyplot.subplots(figsize=(8, height), layout="constrained")[1]


def _text(value: object) -> str:
    """Matplotlib would read text between dollar signs as mathematics."""
    return str(value).replace("$", r"\$")


def _in_row(values: np.ndarray, row: int, low: float, high: float) -> np.ndarray:
    """Heights that put `low` to `high` in a row. Rows are numbered downward."""
    return row - _ROW_HEIGHT * (values - (low + high) / 2) / ((high - low) or 1)


class _Match(NamedTuple):
    """A query and its nearest training case, as a distance sees them."""

    query: np.ndarray
    neighbour: np.ndarray
    path: np.ndarray  # the pairs of samples that are compared
    case: int
    label: object
    distance: float


def _side_by_side(length: int) -> np.ndarray:
    return np.arange(length).repeat(2).reshape(-1, 2)


def _knn_match(knn: BaseClassifier, query: np.ndarray) -> _Match:
    ((distance,),), ((index,),) = knn.kneighbors(query[None], 1)
    name, neighbour = knn.distance, knn.X_[index]
    entry = MEASURES[name] if on_engine(name) else None
    params = {k: v for k, v in (knn.distance_params or {}).items() if k not in ("device", "dtype")}
    if entry is None:
        path = np.array(aeon.distances.alignment_path(query, neighbour, name, **params)[0])
    elif entry.elastic:
        shift = int(entry.derivative)  # slope t belongs to sample t + 1
        query, neighbour = (at_least(series, 1 + 2 * shift) for series in (query, neighbour))
        path = np.array(alignment_path(query, neighbour, name, **params)[0], int) + shift
    else:
        query, neighbour = (resampled(s, median_length(knn.X_)) for s in (query, neighbour))
        path = _side_by_side(query.shape[1])
    label = knn.classes_[knn.y_[index]]
    return _Match(query, neighbour, path.reshape(-1, 2), index, label, distance)


def _ene_plus_match(model: ENEPlusClassifier, query: np.ndarray, member: str) -> _Match:
    row = model.explain(query[None]).set_index("member").loc[member]
    reference = int(np.searchsorted(model.references_, row.neighbour))
    aligned = model._members.aligned(member, query, reference)
    return _Match(*aligned, row.neighbour, row.vote, row.distance)


def plot_neighbour(
    model: BaseClassifier,
    x: ArrayLike,
    member: str | None = None,
    channel: int = 0,
    ax: Axes | None = None,
) -> Axes:
    """The series `x` above its nearest training case, joined by the warping path.

    `model` is a fitted `FastKNeighborsClassifier`, `ENEClassifier`, `ENEPlusClassifier` or
    `FastElasticEnsemble`. `member` names a member of an ensemble; by default, the most accurate on
    the training data. Of ENEPlus's members, only those that warp have a path.
    """
    (query,), knn = model._queries([x]), model
    integer("channel", channel, 0, len(query) - 1)
    if hasattr(model, "member_names_"):
        names = list(model.member_names_)
        member = names[np.argmin(model.error_rates_)] if member is None else member
        position = names.index(one_of("member", member, names))
    if isinstance(model, ENEPlusClassifier):
        match = _ene_plus_match(model, query, names[position])
    else:
        knn = model.estimators_[position] if hasattr(model, "member_names_") else model
        if not hasattr(knn, "kneighbors"):
            raise TypeError(f"{member or type(knn).__name__} is not a KNN, so it has no neighbour")
        match = _knn_match(knn, query)
    above, below = match.query[channel], match.neighbour[channel]
    below = below - (below.max() - above.min()) - 0.3 * (np.ptp(above) or 1)
    ax, links = _axes(ax), match.path[:: len(match.path) // _MOST_LINKS + 1]
    segments = [[(i, above[i]), (j, below[j])] for i, j in links]
    ax.add_collection(LineCollection(segments, colors="0.75", linewidths=0.6))
    ax.plot(above, label="query")
    ax.plot(below, label=f"training case {match.case}, class {_text(match.label)} (moved down)")
    title = f"{_text(member or knn.distance)}: distance {match.distance:.4g}"
    ax.set(title=title, xlabel="time", yticks=[])
    ax.legend()
    return ax


def plot_importance(
    model: ENEPlusClassifier, x: ArrayLike, n_spans: int = 16, ax: Axes | None = None
) -> Axes:
    """Each channel of `x`, shaded where it drove the prediction; see the model's `importance`."""
    if not isinstance(model, ENEPlusClassifier):
        raise TypeError(f"model must be an ENEPlusClassifier, got {type(model).__name__}")
    (query,) = model._queries([x])
    table, ax = model.importance(query, n_spans), _axes(ax, len(query))
    values = table.importance.to_numpy().reshape(len(query), -1)
    edges = np.append(table.start[: values.shape[1]], query.shape[1]) - 0.5
    limit, rows = np.abs(values).max() or 1, np.arange(len(query) + 1) - 0.5
    shading = ax.pcolormesh(edges, rows, values, cmap="RdBu_r", vmin=-limit, vmax=limit, alpha=0.8)
    for row, series in enumerate(query):
        ax.plot(_in_row(series, row, series.min(), series.max()), "k", linewidth=1)
    ax.figure.colorbar(shading, ax=ax, label="log odds that the span adds")
    title = f"what drove the prediction of class {_text(model.predict(query[None])[0])}"
    ax.set(title=title, xlabel="time", ylabel="channel", yticks=range(len(query)))
    ax.invert_yaxis()
    return ax


def plot_clusters(
    model: BaseClusterer, X: ArrayLike, channel: int = 0, n_cases: int = 30, ax: Axes | None = None
) -> Axes:
    """A row for each cluster: its centre, over at most `n_cases` of the cases of X that are in it.

    `model` is any fitted clusterer with ``cluster_centers_``. The rows share one scale.
    """
    labels, cases = model.predict(X), checked(X, copy=False)
    integer("channel", channel, 0, len(cases[0]) - 1)
    integer("n_cases", n_cases)
    clusters = []
    for number, centre in enumerate(model.cluster_centers_):
        inside = np.flatnonzero(labels == number)
        shown = [cases[case][channel] for case in inside[even_starts(len(inside), n_cases)]]
        clusters.append((np.atleast_2d(centre)[channel], shown, f"{number} ({len(inside):,})"))
    values = np.concatenate([s for centre, shown, _ in clusters for s in (centre, *shown)])
    ax, scale = _axes(ax, len(clusters)), (values.min(), values.max())
    for row, (centre, shown, _) in enumerate(clusters):
        lines = [np.column_stack([np.arange(len(s)), _in_row(s, row, *scale)]) for s in shown]
        ax.add_collection(LineCollection(lines, colors=f"C{row}", linewidths=0.5, alpha=0.35))
        ax.plot(_in_row(centre, row, *scale), "k", linewidth=1.5)
    ax.set_yticks(range(len(clusters)), [name for *_, name in clusters])
    ax.set(xlabel="time", ylabel="cluster (cases)", ylim=(len(clusters) - 0.5, -0.5))
    return ax


def plot_error_rates(model: BaseClassifier, ax: Axes | None = None) -> Axes:
    """The training error rate of each member of a fitted ensemble, the lowest marked."""
    model._check_is_fitted()
    ax, errors = _axes(ax), model.error_rates_
    colours = np.where(np.arange(len(errors)) == errors.argmin(), "C1", "C0")
    bars = ax.barh([_text(name) for name in model.member_names_], errors, color=colours)
    ax.bar_label(bars, fmt="%.3f", padding=3)
    ax.set(xlabel="training error rate")
    ax.margins(x=0.1)
    ax.invert_yaxis()
    return ax


def plot_intervals(model: "EAIWClassifier", channel: int = 0, ax: Axes | None = None) -> Axes:
    """The class means of a fitted `EAIWClassifier`, shaded where they are best told apart.

    Each interval spreads its weight evenly over its samples.
    """
    model._check_is_fitted()
    series = model.X_[:, integer("channel", channel, 0, model.X_.shape[1] - 1)]
    ax, importance = _axes(ax), np.zeros(series.shape[1])
    for (first, last), weight in zip(model.intervals_, model.weights_, strict=True):
        importance[first : last + 1] += weight / (last - first + 1)
    for code, label in enumerate(model.classes_):
        ax.plot(series[model.y_ == code].mean(axis=0), label=f"class {_text(label)}")
    extent = -0.5, len(importance) - 0.5, *ax.get_ylim()
    shading = ax.imshow(importance[None], "Greys", alpha=0.45, aspect="auto", extent=extent, vmin=0)
    ax.figure.colorbar(shading, ax=ax, label="weight on each sample")
    ax.set(xlabel="time", ylabel="class mean")
    ax.legend(ncols=model.n_classes_ // 8 + 1, fontsize="small")
    return ax


def plot_shapelet(
    model: "ShapeletEvidenceClassifier", x: ArrayLike, shapelet: int = 0, ax: Axes | None = None
) -> Axes:
    """Row `shapelet` of the model's ``shapelets_``, drawn where it best matches `x`."""
    queries, table = model._queries([x]), model.shapelets_
    row = table.iloc[integer("shapelet", shapelet, 0, len(table) - 1)]
    start = int(model._matches(queries, row.channel).reshape(2, -1)[1, row.number])
    series, values = at_least(queries, model._span)[0, row.channel], row["values"]
    times = start + row.dilation * np.arange(row.length)
    if row.normalised:  # draw it at the level and scale of the window that it matches
        values = values * series[times].std() + series[times].mean()
    ax = _axes(ax)
    ax.plot(series, label="series")
    ax.plot(times, values, "o-", markersize=4, label=f"shapelet of class {_text(row.label)}")
    ax.set(title=f"channel {row.channel}, best match at {start}", xlabel="time")
    ax.legend()
    return ax
