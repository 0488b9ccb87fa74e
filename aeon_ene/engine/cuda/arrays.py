"""A caller's arrays that are already on a GPU. They are read where they lie, a tile at a time."""

import numpy as np
from numba import cuda

from aeon_ene.engine.backend import Array
from aeon_ene.engine.cuda.device import Gpu, open_gpu
from aeon_ene.engine.data.collection import Collection
from aeon_ene.engine.data.forms import Layout
from aeon_ene.engine.data.intake import Cases, GpuArray, check_magnitudes
from aeon_ene.engine.jit.access import sample
from aeon_ene.engine.jit.compiling import kernel, routine
from aeon_ene.engine.kernels.plain import plain
from aeon_ene.measures.views import SLOPE_SPAN


@routine
def _read(series: Array, k: int, target: Layout, magnitudes: Array) -> None:
    """Copy a series to case k of `target`; or, if `target` has no channels, only measure it."""
    source, magnitude = plain(series), 0.0
    for t in range(source.length):
        for c in range(source.channels):
            value = sample(source, t, c)
            if target.channels:
                target.values[target.starts[k] + t * source.channels + c] = value
            if abs(value) > magnitude or value != value:
                magnitude = abs(value)
    magnitudes[k] = magnitude


@kernel
def _read_cases(
    first: int, last: int, source: Array, cases: Array, target: Layout, magnitudes: Array
) -> None:
    for k in range(first, last):
        _read(source[cases[k]], k, target, magnitudes)


@kernel
def _read_one(first: int, last: int, series: Array, target: Layout, magnitudes: Array) -> None:
    _read(series, first, target, magnitudes)


def _view(gpu: Gpu, array: GpuArray | np.ndarray) -> Array:
    if not isinstance(array, GpuArray):
        return array.astype(np.float64)
    if hasattr(array.source, "__cuda_ndarray__"):
        return array.source
    with gpu.active():
        return cuda.as_cuda_array(array.source)


def _holder(array: GpuArray) -> int | None:
    """The GPU that an array is on, if it says."""
    memory = getattr(array.source, "gpu_data", None)  # of a numba array
    return array.gpu if memory is None else int(memory.context.device.id)


class Borrowed(Collection):
    """It has no values of its own. `take` makes a collection that has."""

    def __init__(self, source: Array | list[Array], lengths: np.ndarray, channels: int, gpu: Gpu):
        self.source, self.lengths, self.channels, self.memory = source, lengths, channels, gpu
        self.shortest, self.longest = int(lengths.min()), int(lengths.max())
        self.dropped = 0  # samples of each series, if this is the derivative of the source

    def _fill(self, cases: np.ndarray, target: Layout) -> Array:
        """Returns the greatest magnitude of each case, or NaN if it has one."""
        gpu, magnitudes = self.memory, self.memory.empty(len(cases), np.float64)
        if not isinstance(self.source, list):
            gpu.each(_read_cases, len(cases), self.source, cases, target, magnitudes)
            return magnitudes
        target = gpu.share(target)
        for k, case in enumerate(cases.tolist()):
            gpu.each_in(_read_one, range(k, k + 1), self.source[case], target, magnitudes)
        return magnitudes

    def magnitudes(self) -> np.ndarray:
        nowhere = Layout(np.zeros(1), np.zeros(1, np.int64), np.zeros(1, np.int64), 0)
        return self.memory.download(self._fill(np.arange(len(self)), nowhere))

    def take(self, cases: np.ndarray) -> Collection:
        lengths = self.lengths[cases] + self.dropped
        series = Collection(lengths, self.channels, np.float64, self.memory)
        series.magnitude = self.magnitude
        self._fill(cases, series.layout)
        return series.derivative() if self.dropped else series

    def derivative(self) -> "Borrowed":
        dropped = SLOPE_SPAN - 1
        slopes = Borrowed(self.source, self.lengths - dropped, self.channels, self.memory)
        slopes.magnitude, slopes.dropped = self.magnitude, dropped
        return slopes


def collect_on_device(
    cases: Cases, lengths: np.ndarray, channels: int, name: str, index: int | None
) -> Collection:
    """Only the greatest magnitude of each case comes back to the host, to be checked."""
    arrays = cases if isinstance(cases, list) else [cases]
    holders = {_holder(a) for a in arrays if isinstance(a, GpuArray)} - {None}
    if len(holders) > 1:
        raise ValueError(f"the cases of {name} are on different GPUs; move them to one")
    holder = holders.pop() if holders else index
    if index not in (None, holder):
        raise ValueError(f"{name} is on GPU {holder}, but device is 'cuda:{index}'")
    gpu = open_gpu(holder)
    views = [_view(gpu, array) for array in arrays]
    gpu.wait()  # PyTorch does not say which stream may still be writing a tensor
    series = Borrowed(views[0] if getattr(cases, "ndim", 0) > 1 else views, lengths, channels, gpu)
    magnitudes = series.magnitudes()
    check_magnitudes(magnitudes, name)
    series.magnitude = float(magnitudes.max())
    return series
