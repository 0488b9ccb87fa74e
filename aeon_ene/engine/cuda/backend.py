"""Compute the tiles of a job on a GPU. Only a tile's own series are ever on the device."""

from typing import Any

import numpy as np

from aeon_ene.engine.cuda import lockstep, wavefront
from aeon_ene.engine.cuda.device import BLOCK, Gpu
from aeon_ene.engine.cuda.pairs import Pairs, pair_threads
from aeon_ene.engine.data.collection import Collection, Store
from aeon_ene.engine.data.margins import screen_margin
from aeon_ene.engine.data.tiles import Job, Tile
from aeon_ene.engine.jit.access import channel_count
from aeon_ene.engine.jit.tracing import unrolled
from aeon_ene.engine.kernels.best import Best, empty_best
from aeon_ene.engine.kernels.shapes import kernel_form, shapes_of
from aeon_ene.engine.kernels.statistics import bits_table
from aeon_ene.engine.kernels.sweep import READ_AHEAD

MOST_THREADS = 1 << 17  # about twice what an H100 keeps resident with these strips
# With fewer pairs, a thread for each leaves most of the device idle; with shorter series,
# filling and draining a warp costs more than that.
WAVE_PAIRS, WAVE_LENGTH = 8192, 128
WAVE_ROWS, WAVE_SPAN = 8, 1024
STRIP_BYTES = 128  # of each matrix column in a thread's registers
FEWEST_TO_SCREEN = 256  # references in a tile


def strip_rows(job: Job, channels: int, dtype: Any) -> int:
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


class CudaBackend:
    """Has the two functions of the `cpu` module."""

    def __init__(self, gpu: Gpu):
        self.gpu = gpu

    def _fetch(self, collection: Collection, cases: np.ndarray, parts: int = 1) -> Store:
        series = (cases[:, None] * parts + np.arange(parts)).ravel()
        if collection.on_host:
            return self.gpu.upload(collection.take(series).store)
        chosen = {"starts": collection.starts[series], "lengths": collection.lengths[series]}
        return self.gpu.upload(collection.store._replace(**chosen))

    def _lockstep(self, job: Job, tile: Tile) -> Any:
        gpu, measure, rows, columns = self.gpu, job.metric.measure, tile.rows, tile.columns
        out = gpu.zeros(len(rows) * len(columns), job.dtype)
        if measure.statistic == "entropy":
            q, c = job.x.levels(measure.n_bins), job.y.levels(measure.n_bins)
            sides = self._fetch(q, rows), self._fetch(c, columns)
            task = *sides, measure.n_bins, bits_table(q.longest), out
            gpu.cover(lockstep.joint_entropies, out.size, task)
        x, y, _ = job.parts(job.dtype)
        statistics = job.x.statistic(measure)[rows], job.y.statistic(measure)[columns]
        sides = self._fetch(x, rows), self._fetch(y, columns)
        threads = len(rows) * -(-len(columns) // lockstep.REFERENCES)
        gpu.each(lockstep.sums, threads, measure, *sides, *statistics, out)
        return out

    def _pairs(self, job: Job, tile: Tile, dtype: Any, screen: Any, limits: Any) -> Pairs:
        (x, y, parts), height, width = job.parts(dtype), len(tile.rows), len(tile.columns)
        ns, row_keys = np.unique(job.x.lengths[tile.rows], return_inverse=True)
        ms, column_keys = np.unique(job.y.lengths[tile.columns], return_inverse=True)
        shapes = shapes_of(job.metric, ns.repeat(len(ms)), np.tile(ms, len(ns)), dtype)
        pairs = Pairs(
            measure=kernel_form(job.metric.measure, x.channels, dtype),
            points=channel_count(x.channels),
            parts=parts,
            x=self._fetch(x, tile.rows, parts),
            y=self._fetch(y, tile.columns, parts),
            height=height,
            width=width,
            shapes=shapes if job.metric.measure.table else shapes._replace(tables=()),
            row_keys=row_keys * len(ms),
            column_keys=column_keys,
            diagonal=int(tile.diagonal),
            screen=np.zeros(1, np.float32) if screen is None else screen,
            limits=np.full(height + width, np.inf) if limits is None else limits,
            far=np.dtype(dtype).type(np.inf),
            out=self.gpu.empty(height * width, dtype),
        )
        return self.gpu.upload(pairs)

    def _elastic(
        self, job: Job, tile: Tile, dtype: Any, halt: Any, screen: Any = None, limits: Any = None
    ) -> Any:
        gpu, pairs = self.gpu, self._pairs(job, tile, dtype, screen, limits)
        n, m = int(job.x.lengths[tile.rows].max()), int(job.y.lengths[tile.columns].max())
        count = pairs.height * pairs.width
        fitting = gpu.budget() // ((max(n, m) + wavefront.WARP * WAVE_ROWS) * 2 * 8)
        if count < WAVE_PAIRS and min(n, m) >= WAVE_LENGTH and count <= fitting:
            self._waves(pairs, n, m, halt)
            return pairs.out
        threads = max(min(count, MOST_THREADS, 2 * fitting), 1)
        block = min(threads, BLOCK)
        rows = gpu.empty(threads // block * block * (1 + m + READ_AHEAD), dtype)
        strip = unrolled(strip_rows(job, pairs.x.channels, dtype))
        gpu.launch(pair_threads, threads // block, block, (pairs, rows, strip))
        return pairs.out

    def _waves(self, pairs: Pairs, n: int, m: int, halt: np.ndarray) -> None:
        gpu, count, dtype = self.gpu, pairs.height * pairs.width, pairs.out.dtype
        warp, height = wavefront.WARP, max(WAVE_ROWS // pairs.x.channels, 2)
        stripes, tiles = -(-n // (warp * height)), m // WAVE_SPAN + 1
        rows = gpu.empty(count * (m + 2), dtype)
        fronts = gpu.empty(count * stripes * warp * (height + 1), dtype)
        for part in range(pairs.parts):
            layout = unrolled(height), warp, WAVE_SPAN, stripes, m + 2
            waves = wavefront.Waves(pairs, part, *layout, rows, fronts)
            gpu.each(wavefront.begin, count, waves)
            for number in range(stripes + tiles - 1):
                if number % 256 == 255:  # keep the queue short enough for Ctrl-C
                    gpu.wait()
                if halt[0]:
                    return
                lowest, highest = max(number - tiles + 1, 0), min(number, stripes - 1)
                blocks = count * (highest - lowest + 1)
                gpu.launch(wavefront.wave, blocks, warp, (waves, number, lowest))
            gpu.each(wavefront.end, count, waves)

    def _distances(self, job: Job, tile: Tile, halt: np.ndarray) -> Any:
        if job.metric.band:
            return self._elastic(job, tile, job.dtype, halt)
        return self._lockstep(job, tile)

    def _reduce(self, tile: Tile, best: Best, distances: Any) -> Best:
        resident = self.gpu.upload(best)
        tile.admit(self.gpu, resident, distances, (len(tile.columns), 1), tile.cases)
        return self.gpu.download(resident)

    def matrix(self, job: Job, tile: Tile, halt: np.ndarray) -> np.ndarray:
        flat = self.gpu.download(self._distances(job, tile, halt))
        return flat.reshape(len(tile.rows), len(tile.columns))

    def nearest(self, job: Job, tile: Tile, best: Best, halt: np.ndarray) -> Best:
        """Screens in float32 where it can; only the k best of each seeker leave the device."""
        plenty = len(tile.columns) >= FEWEST_TO_SCREEN * best.indices.shape[1]
        margin = screen_margin(job) if plenty and job.metric.band else None
        if margin is None:
            return self._reduce(tile, best, self._distances(job, tile, halt))
        screen = self._elastic(job, tile, np.float32, halt)
        kth = self._reduce(tile, empty_best(*best.indices.shape), screen).distances[:, -1]
        limits = np.full(len(tile.rows) + len(tile.columns), -np.inf)
        limits[: len(kth)] = margin.widen(np.minimum(kth, best.distances[:, -1]))
        if tile.diagonal:
            limits[len(kth) :] = limits[: len(kth)]
        return self._reduce(tile, best, self._elastic(job, tile, np.float64, halt, screen, limits))
