"""The schedule for few or long pairs: warps move along the anti-diagonals of each matrix.

A warp takes a *stripe* of rows, a strip in the registers of each thread. Thread t runs t columns
behind thread 0, and takes the cell above its strip from its neighbour. Stripes are cut into
tiles of columns, and launch w runs every tile with stripe + tile = w, so one long pair fills
many blocks. Between launches, a stripe's fronts and the row below it wait in device memory.
"""

from typing import Any, NamedTuple

from numba import config, cuda

from aeon_ene.engine.cuda.device import launchable
from aeon_ene.engine.cuda.pairs import Pairs, is_wanted, pair_at, record, record_unwanted
from aeon_ene.engine.jit.access import Stored, read, sample, write
from aeon_ene.engine.jit.compiling import kernel, routine
from aeon_ene.engine.jit.symbols import Memory, Symbol
from aeon_ene.engine.jit.tracing import ONE, traced
from aeon_ene.engine.kernels.sweep import borders, finish, first_front, load_strip, next_front

WARP = 32


class Waves(NamedTuple):
    pairs: Pairs
    part: int
    strip: Any
    warp: int  # threads in a stripe
    span: int  # columns in a tile
    stripes: int  # of the longest query
    pitch: int  # of `rows`: the border value, the row from column −1 on
    rows: Any
    fronts: Any


@routine
def _locate(waves: Waves, p: int) -> Any:
    pairs = waves.pairs
    c, q = p // pairs.height, p % pairs.height
    row = Stored(waves.rows, p * waves.pitch + 2, ONE)
    return q, c, pair_at(pairs, q, c, waves.part, row)


@routine
def _columns(waves: Waves, pair: Any, stripe: int) -> tuple[int, int]:
    """The columns that the rows of a stripe have between them."""
    height = waves.warp * len(waves.strip)
    top, bottom = stripe * height, min((stripe + 1) * height, pair.n) - 1
    return int(sample(pair.band, top, 0)), min(int(sample(pair.band, bottom, 1)), pair.m)


@kernel
def begin(first: int, last: int, waves: Waves) -> None:
    """Write the border row of each pair."""
    for p in range(first, last):
        _, _, pair = _locate(waves, p)
        origin, side, top, outside = borders(waves.pairs.measure, pair)
        write(pair.row, -2, side)
        write(pair.row, -1, origin)
        end = _columns(waves, pair, 0)[1]
        for j in range(pair.m):
            write(pair.row, j, top if j < end else outside)


@kernel
def end(first: int, last: int, waves: Waves) -> None:
    """Add the last cell of each pair to its distance."""
    pairs = waves.pairs
    for p in range(first, last):
        q, c, pair = _locate(waves, p)
        if is_wanted(pairs, q, c):
            distance = finish(pairs.measure, pair, read(pair.row, pair.m - 1), pairs.far)
            earlier = pairs.out[q * pairs.width + c]
            record(pairs, q, c, earlier + distance if waves.part else distance)
        else:
            record_unwanted(pairs, q, c)


@traced
def _outside(measure: Any, like: Symbol) -> Symbol:
    return like.like(measure.outside)


@traced
def _like(model: Symbol, cells: Any) -> tuple[Symbol, ...]:
    """Nothing on a device; the simulator passes float32 through Python, which widens it."""
    return tuple(map(model.like, cells))


@traced
def _restore(fronts: Memory, start: Symbol, strip: Any) -> tuple[Symbol, ...]:
    return tuple(fronts[start + k] for k in range(len(strip) + 1))


@traced
def _keep(fronts: Memory, start: Symbol, front: Any) -> None:
    for k, cell in enumerate(front):
        fronts.store(start + k, cell)


@kernel
def _enter(waves: Waves, p: int, stripe: int, tile: int, lane: int) -> Any:
    """A thread's pair, strip, front, columns [first, last) and place in `fronts`."""
    q, c, pair = _locate(waves, p)
    slot = ((p * waves.stripes + stripe) * waves.warp + lane) * (len(waves.strip) + 1)
    top = (stripe * waves.warp + lane) * len(waves.strip)
    strip = load_strip(pair, min(top, pair.n), waves.strip)
    front, first, last = _restore(waves.fronts, slot, waves.strip), 0, 0
    if stripe * waves.warp * len(waves.strip) < pair.n and is_wanted(waves.pairs, q, c):
        start, stop = _columns(waves, pair, stripe)
        first, last = max(start, tile * waves.span), min(stop, (tile + 1) * waves.span)
        if start // waves.span == tile:
            side = read(pair.row, -2)
            beside = side if start == 0 else _outside(waves.pairs.measure, side)
            corner = read(pair.row, start - 1) if lane == 0 else beside
            front = first_front(corner, beside, waves.strip)
            if lane == 0:
                write(pair.row, start - 1, beside)
    return pair, strip, front, first, last, slot


@kernel
def _step(waves: Waves, pair: Any, strip: Any, front: Any, j: int, above: Any, lane: int) -> Any:
    far = waves.pairs.far
    up = read(pair.row, j) if lane == 0 else _like(far, (above,))[0]
    front = next_front(waves.pairs.measure, pair, strip, j, up, _like(far, front), True)
    if lane == waves.warp - 1:
        write(pair.row, j, front[-1])
    return front


@kernel
def _leave(waves: Waves, slot: int, front: Any) -> None:
    _keep(waves.fronts, slot, front)


if config.ENABLE_CUDASIM:  # the simulator has no shuffles

    @cuda.jit(device=True)
    def _from_previous_lane(value: Any) -> Any:
        board, lane = cuda.shared.array(WARP, "float64"), cuda.threadIdx.x
        board[lane] = value
        cuda.syncthreads()
        value = board[max(lane - 1, 0)]
        cuda.syncthreads()
        return value

else:

    @cuda.jit(device=True)
    def _from_previous_lane(value: Any) -> Any:
        return cuda.shfl_up_sync(0xFFFFFFFF, value, 1)


@launchable
def wave(task: Any) -> None:
    """A block of one warp for each pair and each stripe from `lowest` on."""
    waves, number, lowest = task
    count, lane = waves.pairs.height * waves.pairs.width, cuda.threadIdx.x
    p, stripe = cuda.blockIdx.x % count, lowest + cuda.blockIdx.x // count
    pair, strip, front, first, last, slot = _enter(waves, p, stripe, number - stripe, lane)
    if first < last:
        for step in range(first, last + waves.warp - 1):
            above = _from_previous_lane(front[-1])
            if first <= step - lane < last:
                front = _step(waves, pair, strip, front, step - lane, above, lane)
    _leave(waves, slot, front)
