"""For every interval of time, how many cases have a nearest neighbour of their own class on it.

Squared differences are rounded to integers, on a grid about 2⁻⁵⁰ of the greatest distance at
usual sizes. Running sums are then exact, so an interval's distance is the difference of two of
them, the same on every device. The low bits of a *key* hold the candidate's index and whether it
shares the query's class; one minimum over the keys thus finds the neighbour, lets the lowest
index win a tie, and tells whether the neighbour is right.
"""

from typing import Any, NamedTuple

import numpy as np

from aeon_ene.engine import jobs, workers
from aeon_ene.engine.collection import Collection
from aeon_ene.engine.compiling import kernel
from aeon_ene.engine.cpu.packing import lane_buffer
from aeon_ene.engine.devices import Device, find_gpu
from aeon_ene.engine.host import VECTOR_BYTES
from aeon_ene.engine.statistics import add_square
from aeon_ene.engine.symbols import Symbol, fold
from aeon_ene.engine.tracing import traced
from aeon_ene.measures.algebra import minimum

STARTS = 4  # that share each load of the ends
_LANES = VECTOR_BYTES // 8
# Keys lie between these. As float64 bit patterns they are then normal numbers in the same order,
# which matters because AVX2 has a minimum for floats but none for 64-bit integers.
_LEAST_KEY, _EXCLUDED = 1 << 52, 1 << 61


class Sums(NamedTuple):
    """Running sums of a batch of queries against all cases, laid out [query][block][case][lane]."""

    series: Any
    labels: Any
    scale: float  # from a squared difference to an integer
    unit: int  # of a key, above its low bits
    lanes: int
    blocks: int
    first_query: int
    table: Any
    low_bits: Any  # of the key of each query and case


@kernel
def accumulate(first: int, last: int, sums: Sums) -> None:
    """Entry t of a pair is the sum over the samples before t."""
    series, cases = sums.series, len(sums.labels)
    for pair in range(first, last):
        q, c = pair // cases, pair % cases
        x, y, total = series.starts[sums.first_query + q], series.starts[c], 0
        query = sums.first_query + q
        own = _EXCLUDED if c == query else 2 * c + (sums.labels[c] == sums.labels[query])
        sums.low_bits[pair] = _LEAST_KEY + own
        for block in range(sums.blocks):
            place = ((q * sums.blocks + block) * cases + c) * sums.lanes
            for lane in range(sums.lanes):
                sums.table[place + lane], t, step = total, block * sums.lanes + lane, 0.0
                if t < series.lengths[c]:
                    for k in range(t * series.channels, (t + 1) * series.channels):
                        step = add_square(step, series.values[x + k], series.values[y + k])
                total += int(step * sums.scale) * sums.unit


@traced
def right_neighbours(sums: Sums, q: Symbol, start: Symbol, stop: Symbol, lanes: Any) -> Any:
    """1 or 0 for the intervals [start + r, stop + lane), for each r below `STARTS`."""
    cases, width = sums.labels.size, len(lanes) or None

    def column(t: Symbol) -> Symbol:
        block = t / sums.lanes
        return (q * sums.blocks + block) * cases * sums.lanes + (t - block * sums.lanes)

    starts, stops = column(start), column(stop)

    def candidate(c: Symbol, least: Any) -> list[Symbol]:
        ends = sums.table.load(stops + c * sums.lanes, width) + sums.low_bits[q * cases + c]
        keys = [ends - sums.table[starts + c * sums.lanes + r] for r in range(STARTS)]
        return [minimum(key.reinterpret(), best) for key, best in zip(keys, least, strict=True)]

    nobody = sums.table.constant(2 * _EXCLUDED, width).reinterpret()
    return tuple(key.reinterpret() & 1 for key in fold(0, cases, [nobody] * STARTS, candidate))


@traced
def _tally(counts: Any, start: Symbol, stop: Symbol, flags: Any) -> None:
    for r, flag in enumerate(flags):
        counts.store((start + r, stop), counts.load((start + r, stop), flag.lanes) + flag)


@kernel
def _count_query(sums: Sums, lanes: Any, counts: Any, halt: Any) -> None:
    for stop in range(0, sums.blocks * sums.lanes, sums.lanes):
        for start in range(0, 0 if halt[0] else stop + sums.lanes, STARTS):
            _tally(counts, start, stop, right_neighbours(sums, 0, start, stop, lanes))


def _count(shared: tuple[Collection, Any, Device], queries: range, halt: Any) -> np.ndarray:
    series, labels, device = shared
    cases, blocks = len(series), series.longest // _LANES + 1
    unit = 1 << (2 * cases).bit_length()
    cube = series.cube()
    farthest = 4.001 * float(np.square(cube - cube.mean(axis=0)).sum(axis=(1, 2)).max())
    scale = 2.0 ** np.floor(np.log2(_EXCLUDED / unit / max(farthest, 1e-250)))
    sums = Sums(series.store, labels, scale, unit, _LANES, blocks, 0, None, None)
    if gpu := find_gpu(device):
        from aeon_ene.engine.cuda.intervals import count_on_gpu

        return count_on_gpu(gpu, sums, queries, halt)
    counts = np.zeros((blocks * _LANES,) * 2, np.int32)
    # Aligned, so that no load of the ends straddles a cache line.
    table = lane_buffer(blocks * cases, 1, np.int64)
    sums = sums._replace(table=table, low_bits=np.empty(cases, np.int64))
    for query in queries:
        if not halt[0]:
            sums = sums._replace(first_query=query)
            accumulate(0, cases, sums)
            _count_query(sums, (False,) * _LANES, counts, halt)
    return counts


def interval_hits(series: Collection, labels: np.ndarray, device: Any, n_jobs: Any) -> np.ndarray:
    """Entry [a, b], for b ≥ a, counts the right leave-one-out neighbours on samples a to b."""
    cases, length = len(series), series.longest
    work = cases**2 * length**2 / 8  # a key costs about a quarter of a DTW cell
    place, n_jobs = jobs.local_plan(device, work, n_jobs)
    jobs.require_memory(
        4 * length**2 * (2 * workers.thread_count(n_jobs) + 2),
        f"scoring every interval of {length:,} samples",
        "downsample the series",
    )
    step = -(-cases // (workers.capacity(n_jobs) * (16 if place.kind == "cpu" else 1)))
    batches = [range(first, min(first + step, cases)) for first in range(0, cases, step)]
    shared = series, labels.astype(np.int64), place
    total = sum(
        part for _, part in workers.run(_count, shared, batches, len(batches), n_jobs, work)
    )
    return np.triu(total[:length, 1 : length + 1])  # type: ignore[index]
