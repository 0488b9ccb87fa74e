"""What averages make of warping paths: sums of aligned samples, and steps towards them."""

from typing import NamedTuple

import numpy as np

from aeon_ene.engine.cpu.centred import WatchedRow, table_of
from aeon_ene.engine.cpu.paths import PathPlan, Paths, align, align_on, empty_paths, fits, loom_for
from aeon_ene.engine.cpu.weaving import to_least
from aeon_ene.engine.jit.access import Stored
from aeon_ene.engine.jit.compiling import compiled, kernel, routine
from aeon_ene.engine.jit.host import STRIP_ROWS
from aeon_ene.engine.jit.symbols import Symbol
from aeon_ene.engine.jit.tracing import ONE, TWO, Array, traced, unrolled
from aeon_ene.engine.kernels.layout import OVERREAD, Layout
from aeon_ene.engine.kernels.sweep import Front, Pair, sweep

_HEIGHT = unrolled(STRIP_ROWS)


@compiled
def woven_sums(
    plan: PathPlan, first: int, last: int, weights: np.ndarray, halt: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The distance of each of the pairs [first, last), and its sums.

    Those are the weighted samples that its path aligns with each time of the centre, and in a last
    channel their weight.
    """
    paths, cases = align(plan, first, last, halt), plan.x.layout
    channels, steps = cases.channels, paths.steps
    sums = np.zeros((last - first, channels + 1, plan.y.layout.lengths[0]))
    for p in range(last - first):
        start, weight = cases.starts[plan.x.cases[first + p]], weights[first + p]
        for c in range(channels):
            for step in range(paths.starts[p], paths.stops[p]):
                i, j = steps[np.uint64(step), 0], np.uint64(steps[np.uint64(step), 1])
                sums[p, c, j] += cases.values[np.uint64(start + i * channels + c)] * weight
                if c == 0:
                    sums[p, channels, j] += weight
    return paths.distances, sums


@kernel
def add_in_turn(total: np.ndarray, sums: np.ndarray) -> None:
    """One case after another, so that the batches change no bit."""
    for case in range(len(sums)):
        for c in range(len(total)):
            for t in range(total.shape[1]):
                total[c, t] += sums[case, c, t]


@routine
def _pull(
    center: np.ndarray, cases: Layout, case: int, path: Paths, rate: float, gradient: np.ndarray
) -> None:
    """One subgradient step. The centre and the zeroed `gradient` are laid out like a case."""
    channels = cases.channels
    for c in range(channels):
        start = cases.starts[case] + c
        for step in range(path.starts[0], path.stops[0]):
            i, j = path.steps[np.uint64(step), 0], path.steps[np.uint64(step), 1]
            k = np.uint64(j * channels + c)
            gradient[k] += center[k] - cases.values[np.uint64(start + i * channels)]
    for place in range(len(center)):
        center[place] -= rate * gradient[place]
        gradient[place] = 0


@compiled
def pull_in_turn(plan: PathPlan, rates: np.ndarray, halt: np.ndarray) -> None:
    """Move the plan's centre towards each of its cases. Each path waits for the last step."""
    x, y, p = plan.x, plan.y, 0
    center = y.layout.values[y.layout.starts[0] :][: y.layout.lengths[0] * y.layout.channels]
    gradient = np.zeros(len(center))
    while p < len(rates):
        path = empty_paths(x, y, p, p + 1)
        loom = loom_for(x, y, plan.shapes, plan.parts, plan.points, p, p + 1)
        while fits(loom, x, y, p, len(rates)):
            align_on(loom, plan, p, path, np.int64(0), halt)
            if halt[0]:
                return
            _pull(center, x.layout, x.cases[p], path, rates[p], gradient)
            p += 1


class _KeepingRow(WatchedRow, NamedTuple("_KeepingRow", [("row", Stored), ("cells", Array)])):
    """It keeps cell (i, j) in ``cells[i + 1, j + 1]``."""

    def record(self, top: Symbol, j: Symbol, before: Front, after: Front) -> None:
        for r in range(1, len(after)):
            self.cells.store((top + r, j + 1), after[r])


@traced
def _before(cells: Array, i: Symbol, j: Symbol) -> tuple[Symbol, Symbol]:
    return to_least(i, j, cells.load((i, j)), cells.load((i, j + 1)), cells.load((i + 1, j)))


@compiled
def pull_on_whole_matrices(plan: PathPlan, rates: np.ndarray, halt: np.ndarray) -> None:
    """`pull_in_turn` for short cases of one length, whose anti-diagonals would not fill a vector.

    The measure must have one matrix, of the series themselves, that paths read as it stands.
    """
    cases, moving, n, m = plan.x.layout, plan.y.layout, plan.x.lengths[0], plan.y.lengths[0]
    center = moving.values[moving.starts[0] :][: m * moving.channels]
    gradient, path = np.zeros(len(center)), empty_paths(plan.x, plan.y, np.int64(0), np.int64(1))
    cells = np.full((n + STRIP_ROWS, m + 1), np.inf)
    row = _KeepingRow(Stored(np.zeros(m + OVERREAD), 1, ONE), cells)
    band, table = Stored(plan.shapes.bands, 0, TWO), table_of(plan.measure, plan.shapes.tables)
    y = Stored(moving.values, moving.starts[0], plan.points)
    for p in range(len(rates)):
        x = Stored(cases.values, cases.starts[plan.x.cases[p]], plan.points)
        sweep(plan.measure, Pair(x, y, n, m, band, table, row), n, m, _HEIGHT, np.inf, halt)
        if halt[0]:
            return
        i, j, head = n - 1, m - 1, path.stops[0]
        while j >= 0:
            head -= 1
            path.steps[np.uint64(head), 0], path.steps[np.uint64(head), 1] = i, j
            i, j = _before(cells, i, j)
        path.starts[0] = head
        _pull(center, cases, plan.x.cases[p], path, rates[p], gradient)
