"""Warping paths of a list of pairs.

A path is read backwards off the matrix, which is seldom held whole. A first pass keeps two
anti-diagonals out of each *segment* of them. Then, last segment first, only the cells that the
paths can still reach are filled again, and the paths step back through them.

Compiled code that needs one path at a time keeps a `Loom`, and calls `align_on` for each.
"""

from typing import NamedTuple

import numpy as np

from aeon_ene.engine.cpu.weaving import (
    EDGES,
    LANES,
    Weave,
    fill,
    part_distance,
    set_edges,
    step_back,
)
from aeon_ene.engine.jit.access import Channels, Planar, Sloped, Stored, sample
from aeon_ene.engine.jit.compiling import compiled, routine
from aeon_ene.engine.kernels.layout import Layout
from aeon_ene.engine.kernels.shapes import Shapes
from aeon_ene.measures.recurrence import Recurrence

_WOVEN_ROWS = 1280  # of an anti-diagonal in all lanes; fewer repay its set-up less, more leave L1
_MOST_WOVEN = 16
_HELD_WHOLE = 1 << 19  # cells of matrices that are cheaper to keep than to fill twice
_SHORTEST_SEGMENT = 32


class Side(NamedTuple):
    """One side of a list of pairs."""

    layout: Layout  # the series themselves, whatever view the measure takes of them
    cases: np.ndarray
    lengths: np.ndarray  # of the measure's view


class PathPlan(NamedTuple):
    """A list of pairs, as compiled code takes it."""

    measure: Recurrence
    points: tuple[bool, ...] | int  # the `channel_count` of one matrix
    parts: int  # matrices for each pair
    derivative: bool
    x: Side
    y: Side
    shapes: Shapes  # its tables are empty for a measure that has none


class Paths(NamedTuple):
    """Path p is ``steps[starts[p] : stops[p]]``, a row (i, j) for each cell.

    Where the distance is infinite, no path fits the band, and the steps mean nothing.
    """

    steps: np.ndarray
    starts: np.ndarray
    stops: np.ndarray
    distances: np.ndarray


class _Outline(NamedTuple):
    """The band by anti-diagonals: each has the rows [firsts, lasts)."""

    firsts: np.ndarray
    lasts: np.ndarray
    widest: int


class Loom(NamedTuple):
    """The memory in which a fixed number of pairs of one shape are aligned, again and again."""

    weave: Weave
    outline: _Outline
    segment: int
    heads: np.ndarray  # for each pair, the cell that its walk has reached


@routine
def _draw_outline(
    band: np.ndarray, n: int, m: int, firsts: np.ndarray, lasts: np.ndarray
) -> tuple[int, int]:
    """Fill `firsts` and `lasts`; return the rows of the widest anti-diagonal, and of all."""
    first = last = widest = cells = 0
    for k in range(-2, n + m - 1):
        while last < n and last + band[2 * last] <= k:
            last += 1
        while first < last and first + min(band[2 * first + 1], m) <= k:
            first += 1
        firsts[k + 2], lasts[k + 2] = first, last
        widest, cells = max(widest, last - first), cells + last - first
    return widest, cells


@routine
def _segment_length(cells: int, width: int, diagonals: int) -> int:
    """A power of two. The cube root of the cells balances what the two passes hold."""
    length, whole = _SHORTEST_SEGMENT, cells * width <= _HELD_WHOLE
    while length < diagonals and (whole or length * length * length < cells):
        length *= 2
    return length


def scratch_bytes(cells: int, parts: int) -> float:
    """About the most that `align` holds for one pair with this many cells."""
    return 64 * parts * cells ** (2 / 3)


@routine
def _whole_vectors(count: int) -> int:
    return (count + LANES - 1) // LANES * LANES


@compiled
def aligned_empty(size: int) -> np.ndarray:
    """An empty array that starts a cache line."""
    spare = np.empty(size + 8)
    return spare[(64 - np.int64(spare.ctypes.data) % 64) // 8 :]


@routine
def _room(rows: int, width: int) -> int:
    """What an anti-diagonal takes in `Weave.cells`, with its edges."""
    return 2 * _whole_vectors(width) + _whole_vectors(rows * width)


@routine
def weave_series(side: Side, first: int, parts: int, derivative: bool, target: Planar) -> None:
    """Fill the lanes of `target` with the series from `first` on, the last one repeating."""
    layout, width = side.layout, abs(target.step)
    for pair in range(width // parts):
        case = side.cases[min(first + pair, len(side.cases) - 1)]
        source = Stored(layout.values, layout.starts[case], layout.channels)
        for c in range(layout.channels):
            place = target.start + pair * parts + (c if parts > 1 else c * target.pitch)
            if derivative:
                for t in range(side.lengths[first]):
                    slope = sample(Sloped(source, 1), t, c)
                    target.values[np.uint64(place + t * target.step)] = slope
            else:
                for t in range(side.lengths[first]):
                    target.values[np.uint64(place + t * target.step)] = sample(source, t, c)


@routine
def _weave_table(table: np.ndarray, n: int, m: int, width: int, target: np.ndarray) -> None:
    for entry in range(n + m - 1):
        for lane in range(width):
            target[entry & 1, entry // 2 * width + lane] = table[abs(entry - (m - 1))]


@routine
def _sweep(
    measure: Recurrence,
    weave: Weave,
    outline: _Outline,
    diagonals: tuple[int, int],
    corner: tuple[int, int],
    period: int,
    free: int,
    halt: np.ndarray,
) -> int:
    """Fill a range of anti-diagonals, as far down and to the right as `corner`.

    The last two of each `period` are kept, from ``cells[free]`` on, and the others take turns in
    three places at the start. Returns the first element that is still free.
    """
    width, spare = weave.width, _room(outline.widest, weave.width)
    for k in range(diagonals[0], diagonals[1]):
        if halt[0]:
            break
        entry = np.uint64(k + 2)
        first = max(outline.firsts[entry], k - corner[1])
        last = max(min(outline.lasts[entry], corner[0] + 1), first)
        start = (k + 2) % 3 * spare
        if (k + 2) & (period - 1) < 2:
            start, free = free, free + _room(last - first, width)
        weave.bases[entry] = start + _whole_vectors(width) - first * width
        fill(measure, weave, k, first, last)
    return free


@routine
def _walk(
    measure: Recurrence,
    weave: Weave,
    outline: _Outline,
    floor: int,
    heads: np.ndarray,
    paths: Paths,
    first: int,
) -> tuple[int, int]:
    """Extend each path from its head to before anti-diagonal `floor`, or until it leaves the band.

    The paths take turns, since each step waits for the last. Returns the greatest row and the
    greatest column of the new heads.
    """
    moving, bottom, right = True, -1, -1
    while moving:
        moving, bottom, right = False, -1, -1
        for pair in range(len(heads)):
            i, j = heads[pair, 0], heads[pair, 1]
            entry = np.uint64(i + j + 2)
            if not outline.firsts[entry] <= i < outline.lasts[entry]:
                continue
            bottom, right = max(bottom, i), max(right, j)
            if i + j >= floor:
                step, path = step_back(measure, weave, pair, i, j), np.uint64(first + pair)
                heads[pair, 0], heads[pair, 1] = step.i, step.j
                place = np.uint64(paths.starts[path] - 1)
                paths.steps[place, 0], paths.steps[place, 1] = i, j
                paths.starts[path] -= step.listed
                moving = True
    return bottom, right


@routine
def align_on(
    loom: Loom, plan: PathPlan, pairs_from: int, paths: Paths, first: int, halt: np.ndarray
) -> None:
    """Align the plan's pairs that fill the loom, and write them to `paths` from `first` on."""
    weave, outline, segment, heads = loom
    measure, n, m = plan.measure, weave.n, weave.m
    weave_series(plan.x, pairs_from, plan.parts, plan.derivative, weave.x)
    weave_series(plan.y, pairs_from, plan.parts, plan.derivative, weave.y)
    for lane in range(weave.width):
        set_edges(measure, weave, lane)
    for pair in range(len(heads)):
        heads[pair, 0], heads[pair, 1], path = n - 1, m - 1, first + pair
        paths.starts[path], paths.distances[path] = paths.stops[path], 0
    corner, end = (n - 1, m - 1), n + m - 1
    last_floor, free = (end - 1) // segment * segment, 3 * _room(outline.widest, weave.width)
    # The first pass is the first turn of this loop, since a second call would be compiled twice.
    for floor in range(last_floor + segment, -1, -segment):
        first_pass = floor > last_floor
        diagonals = (-2, last_floor) if first_pass else (floor, min(floor + segment, end))
        period = segment if first_pass else 1
        used = _sweep(measure, weave, outline, diagonals, corner, period, free, halt)
        if halt[0]:
            return
        if first_pass:
            free = used
            continue
        if floor == last_floor:
            in_band = outline.firsts[end + 1] < outline.lasts[end + 1] == n
            for lane in range(weave.width):
                distance = part_distance(measure, weave, lane, in_band)
                paths.distances[first + lane // weave.parts] += distance
        corner = _walk(measure, weave, outline, floor, heads, paths, first)
        if corner[0] < 0:
            return


@routine
def _woven_count(x: Side, y: Side, first: int, last: int, rows: int) -> int:
    """How many pairs from `first` on to weave, if each has `rows` on its widest anti-diagonal."""
    most = _MOST_WOVEN
    while most > 1 and most * rows > _WOVEN_ROWS:
        most //= 2
    for p in range(first + 1, min(first + most, last)):
        if x.lengths[p] != x.lengths[first] or y.lengths[p] != y.lengths[first]:
            return p - first
    return min(most, last - first)


@compiled
def empty_paths(x: Side, y: Side, first: int, last: int) -> Paths:
    """Room for the paths of the pairs [first, last). Each is empty, and so safe after a halt."""
    count, total = last - first, 0
    stops = np.empty(count, np.int64)
    for p in range(first, last):
        total += x.lengths[p] + y.lengths[p]
        stops[p - first] = total
    return Paths(np.empty((total, 2), np.int32), stops.copy(), stops, np.zeros(count))


@compiled
def loom_for(
    x: Side, y: Side, shapes: Shapes, parts: int, points: Channels, first: int, last: int
) -> Loom:
    """A loom for as many of the pairs [first, last) of a plan as should run together."""
    n, m, channels = x.lengths[first], y.lengths[first], x.layout.channels // parts
    firsts, lasts = np.empty(n + m + 1, np.int64), np.empty(n + m + 1, np.int64)
    widest, area = _draw_outline(shapes.bands[shapes.band_starts[first] :], n, m, firsts, lasts)
    count = _woven_count(x, y, first, last, widest * parts)
    width = count * parts

    pitch = _whole_vectors((max(n, m) + 1) * width) + LANES
    samples = aligned_empty(2 * channels * pitch)
    samples[:] = 0
    xs = Planar(samples, width, width, pitch, points)
    ys = Planar(samples, channels * pitch + (m - 1) * width, -width, pitch, points)
    table = np.empty((2, pitch if len(shapes.tables) else 0))
    if len(shapes.tables):
        _weave_table(shapes.tables[shapes.table_starts[first] :], n, m, width, table)

    segment = _segment_length(area, width, n + m - 1)
    reach = widest if count > 1 else min(widest, segment)
    size = (2 * ((n + m) // segment) + 6) * _room(widest, width)
    cells = aligned_empty(size + min(segment, n + m) * _room(reach, width))
    edges, bases = np.empty((len(EDGES), _whole_vectors(width))), np.empty(n + m + 1, np.int64)
    weave = Weave(xs, ys, n, m, parts, width, table, edges, cells, bases)
    return Loom(weave, _Outline(firsts, lasts, widest), segment, np.empty((count, 2), np.int64))


@routine
def fits(loom: Loom, x: Side, y: Side, first: int, last: int) -> bool:
    """Whether the pairs from `first` on have the loom's shape, and are enough to fill it."""
    for p in range(first, first + len(loom.heads)):
        if p >= last or x.lengths[p] != loom.weave.n or y.lengths[p] != loom.weave.m:
            return False
    return True


@compiled
def align(plan: PathPlan, first: int, last: int, halt: np.ndarray) -> Paths:
    """The paths of the pairs [first, last) of a plan. Adjacent pairs of one shape run together.

    It returns early, with no result, once ``halt[0]`` is set.
    """
    x, y, p = plan.x, plan.y, first
    paths = empty_paths(x, y, first, last)
    while p < last and not halt[0]:
        loom = loom_for(x, y, plan.shapes, plan.parts, plan.points, p, last)
        while fits(loom, x, y, p, last) and not halt[0]:
            align_on(loom, plan, p, paths, p - first, halt)
            p += len(loom.heads)
    return paths
