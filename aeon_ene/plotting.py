"""Plots that explain a model. They need the extra ``aeon-ene[plot]``.

Each draws on `ax`, or on a new figure, and returns the axes.
"""

from typing import Any

import aeon.distances
import numpy as np

from aeon_ene.estimators.cases import at_least, resampled
from aeon_ene.estimators.neighbors import on_engine
from aeon_ene.measures.catalogue import MEASURES
from aeon_ene.measures.checks import integer, one_of

try:
    from matplotlib import pyplot
    from matplotlib.collections import LineCollection
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("aeon_ene.plotting needs the extra aeon-ene[plot]") from error

_MOST_LINKS = 120


def _axes(ax: Any) -> Any:
    return ax or pyplot.subplots(figsize=(8, 3.6), layout="constrained")[1]


def _text(value: Any) -> str:
    """Matplotlib would read text between dollar signs as mathematics."""
    return str(value).replace("$", r"\$")


def _one_query(model: Any, x: Any) -> Any:
    return model._queries([np.atleast_2d(x)])


def _aligned(knn: Any, query: np.ndarray, neighbour: np.ndarray) -> tuple[Any, Any, np.ndarray]:
    """The two series as the distance sees them, and the pairs of samples that it compares."""
    name = knn.distance
    entry = MEASURES[name] if on_engine(name) else None
    if entry and not entry.elastic:
        query, neighbour = (resampled(s, knn._cases.median_length) for s in (query, neighbour))
        return query, neighbour, np.arange(query.shape[1]).repeat(2).reshape(-1, 2)
    params = {k: v for k, v in (knn.distance_params or {}).items() if k not in ("device", "dtype")}
    if params.pop("cost_exponent", 2) != 2:
        raise ValueError("aeon, which finds the warping path, has no cost_exponent other than 2")
    shift = int(bool(entry and entry.derivative))  # slope t belongs to sample t + 1
    query, neighbour = (at_least(series, 1 + 2 * shift) for series in (query, neighbour))
    path = aeon.distances.alignment_path(query, neighbour, name, **params)[0]
    return query, neighbour, np.array(path, int).reshape(-1, 2) + shift


def plot_neighbour(
    model: Any, x: Any, member: str | None = None, channel: int = 0, ax: Any = None
) -> Any:
    """The series `x` above its nearest training case, joined by the warping path.

    `model` is a fitted `FastKNeighborsClassifier`, `ENEClassifier` or `FastElasticEnsemble`.
    `member` names a member of an ensemble; by default, the most accurate on the training data.
    """
    queries, knn = _one_query(model, x), model
    if hasattr(model, "estimators_"):
        names = list(model.member_names_)
        member = names[np.argmin(model.error_rates_)] if member is None else member
        knn = model.estimators_[names.index(one_of("member", member, names))]
    if not hasattr(knn, "kneighbors"):
        raise TypeError(f"{member or type(knn).__name__} is not a KNN, so it has no neighbour")
    integer("channel", channel, 0, len(queries[0]) - 1)
    ((distance,),), ((index,),) = knn.kneighbors(queries, 1)
    query, neighbour, path = _aligned(knn, queries[0], knn.X_[index])
    above, below = query[channel], neighbour[channel]
    below = below - (below.max() - above.min()) - 0.3 * (np.ptp(above) or 1)
    ax, links = _axes(ax), path[:: len(path) // _MOST_LINKS + 1]
    segments = [[(i, above[i]), (j, below[j])] for i, j in links]
    ax.add_collection(LineCollection(segments, colors="0.75", linewidths=0.6))
    ax.plot(above, label="query")
    ax.plot(
        below,
        label=f"training case {index}, class {_text(knn.classes_[knn.y_[index]])} (moved down)",
    )
    ax.set(
        title=f"{_text(member or knn.distance)}: distance {distance:.4g}", xlabel="time", yticks=[]
    )
    ax.legend()
    return ax


def plot_error_rates(model: Any, ax: Any = None) -> Any:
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


def plot_intervals(model: Any, channel: int = 0, ax: Any = None) -> Any:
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


def plot_shapelet(model: Any, x: Any, shapelet: int = 0, ax: Any = None) -> Any:
    """Row `shapelet` of the model's ``shapelets_``, drawn where it best matches `x`."""
    queries, table = _one_query(model, x), model.shapelets_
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
