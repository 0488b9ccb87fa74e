"""Move series into lanes: from one run of memory each to [element][lane]."""

from ctypes import addressof, c_char
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from aeon_ene.engine.jit.compiling import kernel, routine
from aeon_ene.engine.jit.host import VECTOR_BYTES
from aeon_ene.engine.jit.symbols import Memory, Symbol, fold
from aeon_ene.engine.jit.tracing import traced
from aeon_ene.engine.kernels.layout import OVERREAD


def lane_count(dtype: DTypeLike) -> int:
    return VECTOR_BYTES // np.dtype(dtype).itemsize


def lane_buffer(length: int, channels: int, dtype: DTypeLike) -> np.ndarray:
    """Zeroed room for a `Packed` series, aligned so that no vector straddles a cache line."""
    size = (length + OVERREAD) * channels * VECTOR_BYTES
    spare = np.zeros(size + 64, np.uint8)
    start = -addressof(c_char.from_buffer(spare.data)) % 64
    return spare[start : start + size].view(dtype)


def nothing_held(dtype: DTypeLike) -> np.ndarray:
    """What `pack` remembers of an empty buffer."""
    return np.full(lane_count(dtype) + 1, -1)


class LaneBuffer(NamedTuple):
    """The last two arguments of `pack`."""

    values: np.ndarray
    held: np.ndarray


def empty_lanes(length: int, channels: int, dtype: DTypeLike) -> LaneBuffer:
    return LaneBuffer(lane_buffer(length, channels, dtype), nothing_held(dtype))


def padded(values: np.ndarray, size: int) -> np.ndarray:
    """The last value repeats to fill the last block, as the last series does in `pack`."""
    result = np.empty(size, values.dtype)
    result[: len(values)], result[len(values) :] = values, values[-1]
    return result


def _transpose(rows: list[Symbol]) -> list[Symbol]:
    """A square of vectors, by swapping its off-diagonal blocks of side 1, 2, 4 and so on."""
    side, block = len(rows), 1
    while block < side:
        low = [k + (side - block if k & block else 0) for k in range(side)]
        high = [k + block for k in low]
        rows = [
            rows[r & ~block].shuffle(rows[r | block], high if r & block else low)
            for r in range(side)
        ]
        block *= 2
    return rows


@traced
def _gather(values: Memory, starts: Memory, size: Symbol, target: Memory, skip: Symbol) -> None:
    lanes, side = VECTOR_BYTES // target.itemsize, min(32 // target.itemsize, 16)

    def group(g: Symbol, _: object) -> list[Symbol]:
        sources = [starts[g * side + lane] for lane in range(side)]

        def square(s: Symbol, _: object) -> list[Symbol]:
            rows = _transpose([values.load(start + s * side, side) for start in sources])
            for k, row in enumerate(rows):
                target.store((skip + s * side + k) * lanes + g * side, row)
            return []

        return list(fold(0, (size + side - 1) / side, [], square))

    fold(0, size.like(lanes // side), [], group)


@traced
def _spread(values: Memory, start: Symbol, size: Symbol, target: Memory, skip: Symbol) -> None:
    lanes = VECTOR_BYTES // target.itemsize

    def element(k: Symbol, _: object) -> list[Symbol]:
        target.store((skip + k) * lanes, target.constant(values[start + k], lanes))
        return []

    fold(0, size, [], element)


@routine
def pack(
    values: np.ndarray,
    starts: np.ndarray,
    first: int,
    length: int,
    channels: int,
    target: np.ndarray,
    held: np.ndarray,
) -> None:
    """Fill the lanes of `target` with the series at ``starts[first:]``, the last one repeating.

    `held` has an entry for each lane and one more, and remembers what `target` contains.
    """
    lanes = len(held) - 1
    fresh, alike = held[lanes] < length, True
    for lane in range(lanes):
        start = starts[min(first + lane, len(starts) - 1)]
        fresh |= start != held[lane]
        alike &= start == starts[first]
        held[lane] = start
    if fresh:
        held[lanes] = length
        if alike:
            _spread(values, held[0], length * channels, target, channels)
        else:
            _gather(values, held, length * channels, target, channels)


@traced
def load_lanes(values: Memory, index: Symbol, like: Memory) -> Symbol:
    """A vector from ``values[index]`` on, with the lanes and element type of `like`."""
    lanes = VECTOR_BYTES // like.itemsize
    return like.constant(values.load(index, lanes), lanes)


@traced
def store_lanes(values: Memory, index: Symbol, vector: Symbol) -> None:
    values.store(index, vector)


@kernel
def _list_pairs(
    height: int, width: int, lanes: int, upper: bool, rows: np.ndarray, columns: np.ndarray
) -> None:
    """List whole blocks first, each row against the same columns, so that those are packed once."""
    p, blocked = 0, width - width % lanes
    for first in range(0, blocked, lanes):
        for r in range(first if upper else height):
            for c in range(first, first + lanes):
                rows[p], columns[p] = r, c
                p += 1
    for c in range(width):
        top = 0 if c >= blocked else c - c % lanes if upper else height
        for r in range(top, c if upper else height):
            rows[p], columns[p] = r, c
            p += 1


def pairs_in_blocks(height: int, width: int, lanes: int, upper: bool) -> np.ndarray:
    """The rows and the columns of a matrix's pairs, or of those above its diagonal."""
    pairs = np.empty((2, height * (height - 1) // 2 if upper else height * width), np.int64)
    _list_pairs(height, width, lanes, bool(upper), pairs[0], pairs[1])
    return pairs
