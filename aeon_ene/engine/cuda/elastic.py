"""Elastic distances on a GPU: describe the pairs, and choose a schedule for them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike

from aeon_ene.engine.backend import Array
from aeon_ene.engine.cuda import device, pair_sets, wavefront
from aeon_ene.engine.cuda.device import Gpu
from aeon_ene.engine.cuda.pacing import LAUNCH_SECONDS
from aeon_ene.engine.cuda.pair_sets import PairSet, Side
from aeon_ene.engine.cuda.rows import TURN
from aeon_ene.engine.cuda.threads import pair_threads
from aeon_ene.engine.data.collection import Collection
from aeon_ene.engine.data.helpers import ceil_div
from aeon_ene.engine.data.job import Job
from aeon_ene.engine.data.tiles import Tile
from aeon_ene.engine.jit.access import channel_count
from aeon_ene.engine.jit.tracing import unrolled
from aeon_ene.engine.kernels.shapes import Shapes, kernel_form, shapes_of

# For each multiprocessor:
MOST_THREADS = 1024  # twice what is resident, which evens out the ends of a launch
BUSY_PAIRS = 512
WAVE_PAIRS = 64  # with fewer, a thread for each leaves most of the device idle

WAVE_LENGTH = 128  # with shorter series, filling and draining a warp costs more than that
WAVE_ROWS, WAVE_SPAN = 8, 1024
STRIP_BYTES = 128  # of each matrix column in a thread's registers
_NO_CUTOFF = np.full(1, np.inf)


def strip_rows(job: Job, channels: int, dtype: DTypeLike) -> int:
    """Tall strips save memory traffic, but need registers and waste cells at a band's edges."""
    measure = job.metric.measure
    rows = STRIP_BYTES // np.dtype(dtype).itemsize
    if measure.table or measure.gap or not measure.least_cost(1):  # these hold more for each row
        rows //= 2
    rows = rows // channels if isinstance(channel_count(channels), tuple) else rows // 4
    width = job.band_size[0] // job.x.longest
    while rows > 8 and rows > width // 4:
        rows //= 2
    return max(rows, 2)


def _side(series: Collection, cases: np.ndarray, lengths: np.ndarray, step: int) -> Side:
    keys = np.searchsorted(lengths, np.arange(lengths[0], lengths[-1] + 1)) * step
    return Side(series.layout, cases, keys, int(lengths[0]))


def _joined(shapes: Sequence[Shapes]) -> Shapes:
    """The shapes of several settings in one set of arrays. A GPU gets () for no tables."""

    def join(arrays: list[np.ndarray], starts: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        offsets = np.cumsum([0, *map(len, arrays)])
        return np.concatenate(arrays), np.concatenate([s + o for s, o in zip(starts, offsets)])

    bands = join([s.bands for s in shapes], [s.band_starts for s in shapes])
    if shapes[0].tables is None:
        return Shapes(*bands, (), bands[1])
    return Shapes(*bands, *join([s.tables for s in shapes], [s.table_starts for s in shapes]))


class ElasticKernel:
    """Computes pairs from within one tile, under the settings of `jobs`, in one precision."""

    def __init__(
        self,
        gpu: Gpu,
        jobs: Sequence[Job],
        cases: tuple[np.ndarray, np.ndarray],
        dtype: DTypeLike,
        halt: np.ndarray,
    ):
        self.gpu, self.dtype, self.halt, self.settings = gpu, dtype, halt, len(jobs)
        self.job = job = max(jobs, key=lambda job: job.cells)
        self.cells = sum(job.cells for job in jobs) / len(jobs)
        self.lanes = gpu.processors * BUSY_PAIRS
        x, y, (rows, columns) = job.x.cast(dtype), job.y.cast(dtype), cases
        ns, ms = np.unique(job.x.lengths[rows]), np.unique(job.y.lengths[columns])
        self.n, self.m = int(ns[-1]), int(ms[-1])
        lengths = ns.repeat(len(ms)), np.tile(ms, len(ns))
        measures = [kernel_form(job.metric.measure, x.channels, dtype) for job in jobs]
        pairs = PairSet(
            form=pair_sets.RECTANGLE,
            measure=measures[0],
            parameters=np.array([[*pair_sets.floats_in(m), 0] for m in measures], dtype),
            points=channel_count(x.channels),
            x=_side(x, rows, ns, len(ms)),
            y=_side(y, columns, ms, 1),
            shapes=_joined([shapes_of(job.metric, *lengths, dtype) for job in jobs]),
            cutoffs=_NO_CUTOFF,
            out=(),
        )
        self.pairs = gpu.share(pairs)

    def matrices(self, tile: Tile) -> Array:
        pairs = self.pairs._replace(out=self.gpu.empty(self.settings * tile.size, self.dtype))
        count = tile.size
        if tile.diagonal:
            pairs = pairs._replace(form=pair_sets.TRIANGLE)
            count = pair_sets.triangle_size(len(tile.rows))
        self._run(pairs, self.settings * count)
        return pairs.out

    def listed(self, rows: Array, columns: Array, cutoffs: Array) -> Array:
        pairs = self.pairs._replace(
            form=pair_sets.LIST,
            x=self.pairs.x._replace(cases=rows),
            y=self.pairs.y._replace(cases=columns),
            cutoffs=cutoffs if self.job.metric.measure.accumulates else _NO_CUTOFF,
            out=self.gpu.empty(len(rows), self.dtype),
        )
        self._run(self.gpu.share(pairs), len(rows))
        return pairs.out

    def _run(self, pairs: PairSet, count: int) -> None:
        in_a_launch = self.gpu.rate(self.dtype) * LAUNCH_SECONDS / 4 / self.job.cells
        few = min(count, in_a_launch) < self.gpu.processors * WAVE_PAIRS
        if few and min(self.n, self.m) >= WAVE_LENGTH:
            self._waves(pairs, count)
        else:
            self._threads(pairs, count)

    def _threads(self, pairs: PairSet, count: int) -> None:
        gpu, pitch = self.gpu, 1 + self.m + TURN
        most = max(min(count, gpu.processors * MOST_THREADS, gpu.budget() // (8 * pitch)), 1)
        block = min(most, device.BLOCK)
        rows = gpu.empty(ceil_div(most, block) * block * pitch, self.dtype)
        strip = unrolled(strip_rows(self.job, pairs.x.series.channels, self.dtype))
        pace = gpu.pace((type(pairs.measure), pairs.points, strip), self.dtype)
        for run in gpu.paced(pace, count, self.cells, self.halt, pairs.form == pair_sets.LIST):
            task = pairs, run.start, run.stop, rows, strip
            gpu.launch(pair_threads, ceil_div(min(most, len(run)), block), block, task)

    def _waves(self, pairs: PairSet, count: int) -> None:
        gpu, warp, pitch = self.gpu, wavefront.WARP, self.m + 2
        height = max(WAVE_ROWS // pairs.x.series.channels, 2)
        stripes, tiles = ceil_div(self.n, warp * height), self.m // WAVE_SPAN + 1
        front_size = stripes * warp * (height + 1)
        most = max(min(count, gpu.budget() // (8 * (pitch + front_size))), 1)
        scratch = [gpu.empty(most * size, self.dtype) for size in (pitch, front_size)]
        pace = gpu.pace((wavefront.wave, type(pairs.measure), pairs.points), self.dtype)
        cells = warp * height * min(WAVE_SPAN, self.m) * pairs.x.series.channels  # of a block
        for first in range(0, count, most):
            chunk, layout = min(most, count - first), (unrolled(height), warp, WAVE_SPAN)
            waves = wavefront.Waves(pairs, first, chunk, *layout, stripes, pitch, *scratch)
            gpu.each(wavefront.begin, chunk, waves)
            for number in range(stripes + tiles - 1):
                if number % 64 == 63:  # keep the queue short enough for Ctrl-C
                    gpu.wait()
                lowest, highest = max(number - tiles + 1, 0), min(number, stripes - 1)
                for run in gpu.paced(pace, chunk * (highest - lowest + 1), cells, self.halt):
                    task = waves, number, lowest * chunk + run.start
                    gpu.launch(wavefront.wave, len(run), warp, task)
            if self.halt[0]:
                return
            gpu.each(wavefront.end, chunk, waves)


class ListKernel:
    """The GPU's `Pairs`. A search lists many pairs of one query, so that goes along the columns."""

    def __init__(self, gpu: Gpu, job: Job, tile: Tile, dtype: DTypeLike, halt: np.ndarray):
        self.swapped, cases = job.metric.symmetric, (tile.rows, tile.columns)
        if self.swapped:
            job, cases = Job(job.metric, job.y, job.x, job.dtype), (tile.columns, tile.rows)
        self.kernel = ElasticKernel(gpu, [job], cases, dtype, halt)
        self.dtype, self.lanes = dtype, self.kernel.lanes

    def __call__(self, rows: Array, columns: Array, cutoffs: Array) -> Array:
        if self.swapped:
            return self.kernel.listed(columns, rows, cutoffs)
        return self.kernel.listed(rows, columns, cutoffs)
