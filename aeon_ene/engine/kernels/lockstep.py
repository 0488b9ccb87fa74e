"""Lock-step distances of a few queries against one reference, or a reference in each lane."""

from collections.abc import Sequence
from typing import NamedTuple

from aeon_ene.engine.jit.access import Series
from aeon_ene.engine.jit.symbols import Memory, Symbol, fold
from aeon_ene.engine.jit.tracing import Array, Unrolled, traced
from aeon_ene.engine.kernels.statistics import conclude
from aeon_ene.measures.algebra import minimum
from aeon_ene.measures.lockstep import Lockstep


class TileSide(NamedTuple):
    """The series of a tile's rows or columns, with the measure's statistic of each."""

    values: Array
    starts: Array
    statistics: Array


@traced
def lockstep_block(
    measure: Lockstep,
    x: TileSide,
    top: Symbol,
    group: Unrolled,
    reference: Series,
    size: Symbol,
    statistics: Memory,
    column: Symbol,
    out: Memory,
) -> None:
    """Fill `column` of the flat matrix `out`, in a group of rows from `top` on.

    The series have `size` elements, and each load of the reference serves the whole group.
    `statistics` has an entry for each column, and `out` comes in holding the joint statistic.
    """
    queries = [minimum(top + r, x.starts.size - 1) for r in range(len(group))]
    starts = [x.starts[q] for q in queries]

    def step(t: Symbol, totals: Sequence[Symbol]) -> list[Symbol]:
        y = reference.load(t)
        return [
            total + measure.term(x.values[start + t], y)
            for total, start in zip(totals, starts, strict=True)
        ]

    zero = reference.load(size.like(0)).like(0)
    totals = fold(0, size, [zero] * len(group), step)
    places, other = (
        [q * statistics.size + column for q in queries],
        statistics.load(column, zero.lanes),
    )
    joints = [out.load(place, zero.lanes) for place in places]  # the last query may be repeated
    for q, total, joint, place in zip(queries, totals, joints, places, strict=True):
        out.store(place, conclude.inline(measure, total, x.statistics[q], other, joint))
