"""Decide how finely the series of a job are summarised for its bounds, and keep the summaries."""

from math import ceil, log2
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import DTypeLike

from aeon_ene.engine.data.collection import Collection
from aeon_ene.engine.data.helpers import ceil_div, round_up
from aeon_ene.engine.data.intake import LONGEST_SERIES
from aeon_ene.engine.data.job import Job
from aeon_ene.engine.data.margins import rounding
from aeon_ene.engine.jit.tracing import unrolled
from aeon_ene.engine.kernels.bounds import BLOCK, CORNER, Estimator
from aeon_ene.engine.kernels.layout import OVERREAD
from aeon_ene.engine.kernels.shapes import kernel_form
from aeon_ene.engine.kernels.summaries import Recipe, summarise, summary_size
from aeon_ene.measures.costs import Cost, SquaredCost

_FEWEST_PIECES, _RANKING_PIECES = 16, 32
_FEWEST_PIECES_OF_A_CHANNEL = 2  # among several, where pieces cost more than setting up the pair
_PIECES_IN_A_RADIUS = 16  # finer ones would barely tighten the envelope
_CELLS_FOR_A_PIECE = 100  # at least, so that bounds cost a few percent of the matrix
_GLOBAL = 0.7  # a share within reach from which one envelope serves the whole series
_REMEMBERED = 4  # summaries of each collection

_summaries: WeakKeyDictionary[Collection, dict[Recipe, Any]] = WeakKeyDictionary()


def _power_of_two(value: float) -> float:
    """At least `value`. It is coarse, so that other queries get the same recipe."""
    return 2.0 ** ceil(log2(value))


def _usual_lengths(job: Job) -> tuple[int, int]:
    """A length that all but a few series reach, and the median length of the references."""
    lengths, order = job.y.lengths, job.y.order
    low = max(job.y.shortest, 2 * int(lengths[order[len(order) // 20]]) // 3) * 7 // 8
    if job.x.longest < low:
        low = int(_power_of_two(job.x.longest) / 2)
    return low, int(lengths[order[len(order) // 2]])


def _share_within_reach(job: Job, shortest: int) -> float:
    """The most that the places of two matched samples differ by, as shares of their lengths."""
    band, x, y = job.metric.band, job.x, job.y
    if x.shortest == x.longest == y.shortest == y.longest:
        return job.band_size[1] / x.longest
    steps = 2 / shortest  # the band's diagonal and the pieces are rounded to whole samples
    if band is not None and band.max_shift is not None:
        gap = max(x.longest - y.shortest, y.longest - x.shortest)
        return (band.max_shift + gap) / shortest + steps
    if band is None or band.window is None or band.itakura_max_slope is not None:
        return 1.0
    return band.window + steps


def _recipe(job: Job, precision: np.finfo, cost: Cost | None, corner: int) -> Recipe:
    """Without a `cost`, the summaries only rank."""
    low, usual = _usual_lengths(job)
    longest = max(job.x.longest, job.y.longest)
    block = BLOCK if corner == CORNER else 1
    if cost is None:
        pieces = min(_RANKING_PIECES, usual, max(4 * _RANKING_PIECES // job.x.channels, 4))
        return Recipe(block, corner, pieces, shortest=LONGEST_SERIES + 1)
    shortest = max(low, 2 * corner)
    share = min(_share_within_reach(job, shortest), 1.0)
    if not cost.convex:
        return Recipe(block, corner, usual, 1, ceil(share * usual), shortest, heaviest=1)
    useful = ceil(_PIECES_IN_A_RADIUS / max(share, 1 / usual))
    useful = max(useful, min(usual // _PIECES_IN_A_RADIUS, _RANKING_PIECES))
    cells = job.band_size[0] * usual**2 // job.y.longest**2  # of a usual pair
    fewest = _FEWEST_PIECES if job.x.channels == 1 else _FEWEST_PIECES_OF_A_CHANNEL
    pieces = max(min(useful, cells // _CELLS_FOR_A_PIECE), fewest)
    pieces = pieces if corner == CORNER else pieces // 2
    pieces = ceil_div(usual, max(round(usual / pieces), 1))
    levels = 1
    if share > _GLOBAL:
        levels = pieces
    elif pieces > 1 and usual >= 2 * pieces - 1:
        levels = 2
    stretches = pieces // levels
    heaviest, slack = int(_power_of_two(ceil_div(longest, stretches))), 0.0
    if heaviest > 1:
        error = (heaviest + 4) * float(precision.eps)
        error = error * max(job.x.magnitude, job.y.magnitude) + float(precision.tiny)
        slack = _power_of_two(error**0.5) ** 2
    reach = ceil(share * stretches) * levels
    return Recipe(block, corner, stretches * levels, levels, reach, shortest, heaviest, True, slack)


def _summary(series: Collection, recipe: Recipe) -> Any:
    known = _summaries.get(series, {})
    if recipe in known:
        return known[recipe]
    size = summary_size(series.channels, recipe.corner, recipe.pieces)
    size = round_up(len(series), recipe.block) * size + OVERREAD * BLOCK
    summary = series.memory.zeros(size, series.values.dtype)
    order = series.order if recipe.block > 1 else np.arange(len(series))
    together = unrolled(recipe.block if series.on_host else 1)
    count = ceil_div(len(series), len(together))
    series.memory.each(summarise, count, series.layout, order, recipe, together, summary)
    _summaries[series] = dict([*known.items(), (recipe, summary)][-_REMEMBERED:])
    return summary


def estimator_of(job: Job, dtype: DTypeLike, corner: int = CORNER) -> Estimator:
    """Its bounds are never above the distances as computed in `dtype`.

    With a larger `corner` it is for lists of pairs, and its summaries are laid out by case.
    """
    least = job.metric.measure.least_cost(max(job.x.longest, job.y.longest))
    cost, factor = least or (None, 0.0)
    scalar = np.float32 if dtype == np.float32 else np.float64
    recipe = _recipe(job, np.finfo(scalar), cost, corner)
    return Estimator(
        x=_summary(job.x.cast(dtype), recipe),
        y=_summary(job.y.cast(dtype), recipe),
        channels=job.x.channels,
        corner=corner,
        pieces=recipe.pieces,
        cost=kernel_form(SquaredCost() if cost is None else cost, 1, dtype),
        factor=scalar(max(factor * (1 - 2 * rounding(job, dtype)), 0)),
        underflow=scalar(16 * np.finfo(scalar).tiny),
    )
