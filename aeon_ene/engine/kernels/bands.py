"""The bands that have a formula, drawn for one pair or for a pair in each lane.

A band is a series with two channels: for each row, its first column and one past its last.
"""

from collections.abc import Callable
from typing import NamedTuple

from aeon_ene.engine.jit.access import Writable
from aeon_ene.engine.jit.compiling import routine
from aeon_ene.engine.jit.symbols import Symbol, align_stack, fold
from aeon_ene.engine.jit.tracing import Value, traced
from aeon_ene.measures.algebra import maximum, minimum, where
from aeon_ene.measures.catalogue import WIDEST_SHIFT, Band

NO_SHIFT = -1

_Bounds = Callable[[Symbol], tuple[Symbol, Symbol]]


class BandRule(NamedTuple):
    """A band as a kernel receives it. The window counts only where there is `NO_SHIFT`."""

    window: float
    max_shift: int


def rule_of(band: Band) -> BandRule:
    """The rule of a band that is not a parallelogram."""
    if band.max_shift is not None:
        return BandRule(1.0, band.max_shift)
    if band.window is None or band.window == 1:
        return BandRule(1.0, WIDEST_SHIFT)
    return BandRule(band.window, NO_SHIFT)


def _stepped_diagonal(n: Symbol, m: Symbol, window: Symbol) -> _Bounds:
    """aeon's band: the cells (⌊step × rise⌋, ⌊step × run⌋), thickened along the shorter series."""
    radius = (window * minimum(n, m)).truncated()
    down, across = where(n <= m, radius, 0), where(n <= m, 0, radius)
    steps = maximum(n, m) + 1
    rise, run = n * (1 / steps), m * (1 / steps)  # aeon's rounding, to the bit
    steps_per_row = steps / n

    def first_step(row: Symbol) -> Symbol:
        """Past either end of the diagonal it gives a column that is past that end of y."""
        closest = (row * steps_per_row + 0.5).truncated()
        return closest + where(closest * rise < row, row.like(1), 0)

    def bounds(i: Symbol) -> tuple[Symbol, Symbol]:
        first, last = first_step(i - down), first_step(i + (down + 1)) - 1
        return (first * run).truncated() - across, (last * run).truncated() + (across + 1)

    return bounds


def _shifted_diagonals(n: Symbol, m: Symbol, max_shift: Symbol) -> _Bounds:
    """The cells between the diagonals through the two corners, or within `max_shift` of them."""
    behind, ahead = maximum(n - m, 0) + max_shift, maximum(m - n, 0) + max_shift + 1
    return lambda i: (i - behind, i + ahead)


def _fill(bounds: _Bounds, n: Symbol, m: Symbol, band: Writable) -> None:
    # A column past the end of y changes nothing before it, and lanes that agree need no masks.
    columns = m.across_lanes(maximum)
    align_stack(m)

    def row(i: Symbol, _: object) -> list[Symbol]:
        start, stop = bounds(i.as_float64())
        band.store(i, maximum(start, 0), 0)
        band.store(i, where(stop < m, stop, columns), 1)
        return []

    fold(0, n.across_lanes(maximum), [], row)


@traced
def _draw_window(window: Symbol, n: Symbol, m: Symbol, band: Writable) -> None:
    n, m = n.as_float64(), m.as_float64()
    _fill(_stepped_diagonal(n, m, window.as_float64()), n, m, band)


@traced
def _draw_shift(max_shift: Symbol, n: Symbol, m: Symbol, band: Writable) -> None:
    n, m = n.as_float64(), m.as_float64()
    _fill(_shifted_diagonals(n, m, max_shift), n, m, band)


@routine
def draw_band(rule: BandRule, n: Value, m: Value, band: Writable) -> None:
    """Write the band of an n × m matrix."""
    if rule.max_shift == NO_SHIFT:
        _draw_window(rule.window, n, m, band)
    else:
        _draw_shift(rule.max_shift, n, m, band)
