"""The schedule for few or long pairs: warps move along the anti-diagonals of each matrix.

A warp takes a *stripe* of rows, a strip in the registers of each thread. Thread t runs t columns
behind thread 0, and takes the cell above its strip from its neighbour. Stripes are cut into
tiles of columns, and launch w runs every tile with stripe + tile = w, so one long pair fills
many blocks. Between launches, a stripe's fronts and the row below it wait in device memory.
"""

import math
from typing import Any, NamedTuple

from numba import config, cuda

from aeon_ene.engine.cuda.launching import launchable
from aeon_ene.engine.cuda.pair_sets import (
    PairSet,
    cutoff_of,
    in_precision_of,
    locate,
    measure_of,
    pair_at,
    record,
)
from aeon_ene.engine.jit.access import Stored, read, sample, write
from aeon_ene.engine.jit.compiling import kernel, routine
from aeon_ene.engine.jit.symbols import Memory, Symbol
from aeon_ene.engine.jit.tracing import ONE, traced
from aeon_ene.engine.kernels.sweep import Pair, borders, finish, first_front, load_strip, next_front

WARP = 32


class Waves(NamedTuple):
    pairs: PairSet
    first: int  # of the pairs that run together
    size: int
    strip: tuple
    warp: int  # threads in a stripe
    span: int  # columns in a tile
    stripes: int  # of the longest query
    pitch: int  # of `rows`: the border value, the row from column −1 on
    rows: Any
    fronts: Any


@routine
def _locate(waves: Waves, p: int) -> tuple[Any, Pair]:
    """The measure and the accessors of the p-th pair that runs."""
    place, row = locate(waves.pairs, waves.first + p), Stored(waves.rows, p * waves.pitch + 2, ONE)
    return measure_of(waves.pairs, place.setting), pair_at(waves.pairs, place, row)


@routine
def _columns(waves: Waves, pair: Pair, stripe: int) -> tuple[int, int]:
    """The columns that the rows of a stripe have between them."""
    height = waves.warp * len(waves.strip)
    top, bottom = stripe * height, min((stripe + 1) * height, pair.n) - 1
    return int(sample(pair.band, top, 0)), min(int(sample(pair.band, bottom, 1)), pair.m)


@routine
def _is_wanted(waves: Waves, p: int) -> bool:
    return cutoff_of(waves.pairs, waves.first + p) >= -math.inf  # and so not NaN


@kernel
def begin(first: int, last: int, waves: Waves) -> None:
    """Write the border row of each pair."""
    for p in range(first, last):
        measure, pair = _locate(waves, p)
        origin, side, top, outside = borders(measure, pair)
        write(pair.row, -2, side)
        write(pair.row, -1, origin)
        end = _columns(waves, pair, 0)[1]
        for j in range(pair.m):
            write(pair.row, j, top if j < end else outside)


@kernel
def end(first: int, last: int, waves: Waves) -> None:
    """Record the distance of each pair."""
    for p in range(first, last):
        measure, pair = _locate(waves, p)
        far = in_precision_of(waves.rows, math.inf)
        distance = finish(measure, pair, read(pair.row, pair.m - 1), far)
        place = locate(waves.pairs, waves.first + p)
        record(waves.pairs, place, distance if _is_wanted(waves, p) else far)


@traced
def _outside(measure: Any, like: Symbol) -> Symbol:
    return like.like(measure.outside)


@traced
def _like(rows: Memory, cells: tuple) -> tuple[Symbol, ...]:
    """Nothing on a device; the simulator passes float32 through Python, which widens it."""
    return tuple(map(rows.constant, cells))


@traced
def _restore(fronts: Memory, start: Symbol, strip: tuple) -> tuple[Symbol, ...]:
    return tuple(fronts[start + k] for k in range(len(strip) + 1))


@traced
def _keep(fronts: Memory, start: Symbol, front: tuple) -> None:
    for k, cell in enumerate(front):
        fronts.store(start + k, cell)


@kernel
def _enter(waves: Waves, p: int, stripe: int, tile: int, lane: int) -> tuple:
    """A thread's measure, pair, strip, front, columns [first, last) and place in `fronts`."""
    measure, pair = _locate(waves, p)
    slot = ((p * waves.stripes + stripe) * waves.warp + lane) * (len(waves.strip) + 1)
    top = (stripe * waves.warp + lane) * len(waves.strip)
    strip = load_strip(pair, min(top, pair.n), waves.strip)
    front, first, last = _restore(waves.fronts, slot, waves.strip), 0, 0
    if stripe * waves.warp * len(waves.strip) < pair.n and _is_wanted(waves, p):
        start, stop = _columns(waves, pair, stripe)
        first, last = max(start, tile * waves.span), min(stop, (tile + 1) * waves.span)
        if start // waves.span == tile:
            side = read(pair.row, -2)
            beside = side if start == 0 else _outside(measure, side)
            corner = read(pair.row, start - 1) if lane == 0 else beside
            front = first_front(corner, beside, waves.strip)
            if lane == 0:
                write(pair.row, start - 1, beside)
    return measure, pair, strip, front, first, last, slot


@kernel
def _step(waves: Waves, matrix: tuple, front: tuple, j: int, above: float, lane: int) -> tuple:
    measure, pair, strip = matrix
    up = read(pair.row, j) if lane == 0 else in_precision_of(waves.rows, above)
    front = next_front(measure, pair, strip, j, up, _like(waves.rows, front), True)
    if lane == waves.warp - 1:
        write(pair.row, j, front[-1])
    return front


@kernel
def _leave(waves: Waves, slot: int, front: tuple) -> None:
    _keep(waves.fronts, slot, front)


if config.ENABLE_CUDASIM:  # the simulator has no shuffles

    @cuda.jit(device=True)
    def _from_previous_lane(value: float) -> float:
        board, lane = cuda.shared.array(WARP, "float64"), cuda.threadIdx.x
        board[lane] = value
        cuda.syncthreads()
        value = board[max(lane - 1, 0)]
        cuda.syncthreads()
        return value

else:

    @cuda.jit(device=True)
    def _from_previous_lane(value: float) -> float:
        return cuda.shfl_up_sync(0xFFFFFFFF, value, 1)


@launchable
def wave(task: tuple) -> None:
    """A block of one warp for each stripe and pair, counted from `offset`."""
    waves, number, offset = task
    block, lane = offset + cuda.blockIdx.x, cuda.threadIdx.x
    p, stripe = block % waves.size, block // waves.size
    measure, pair, strip, front, first, last, slot = _enter(waves, p, stripe, number - stripe, lane)
    if first < last:
        for step in range(first, last + waves.warp - 1):
            above = _from_previous_lane(front[-1])
            if first <= step - lane < last:
                front = _step(waves, (measure, pair, strip), front, step - lane, above, lane)
    _leave(waves, slot, front)
