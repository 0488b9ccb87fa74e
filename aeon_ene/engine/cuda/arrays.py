"""Fill a collection from arrays that are already on a GPU."""

from typing import Any

import numpy as np
from numba import cuda

from aeon_ene.engine.cuda.device import Gpu
from aeon_ene.engine.data.collection import Collection
from aeon_ene.engine.data.intake import Cases, GpuArray, check_magnitudes
from aeon_ene.engine.jit.access import sample
from aeon_ene.engine.jit.compiling import kernel, routine
from aeon_ene.engine.kernels.plain import plain


@routine
def _copy_series(series: Any, values: Any, start: int) -> float:
    """Returns the greatest magnitude, or NaN if there is one."""
    source, magnitude = plain(series), 0.0
    for t in range(source.length):
        for c in range(source.channels):
            value = values[start + t * source.channels + c] = sample(source, t, c)
            if abs(value) > magnitude or value != value:
                magnitude = abs(value)
    return magnitude


@kernel
def _copy_cases(first: int, last: int, cases: Any, target: Any, magnitudes: Any) -> None:
    for case in range(first, last):
        magnitudes[case] = _copy_series(cases[case], target.values, target.starts[case])


@kernel
def _copy_one(first: int, last: int, series: Any, case: int, target: Any, magnitudes: Any) -> None:
    magnitudes[case] = _copy_series(series, target.values, target.starts[case])


def _view(gpu: Gpu, array: Any) -> Any:
    if not isinstance(array, GpuArray):
        return array.astype(np.float64)
    if hasattr(array.source, "__cuda_ndarray__"):
        return array.source
    with gpu.active():
        return cuda.as_cuda_array(array.source)


def collect_on_device(
    cases: Cases, lengths: np.ndarray, channels: int, name: str, index: int | None
) -> Collection:
    """Only the greatest magnitude of each case comes back to the host, to be checked."""
    holder = (cases[0] if isinstance(cases, list) else cases).gpu
    if index is not None and holder not in (None, index):
        raise ValueError(f"{name} is on GPU {holder}, but device is 'cuda:{index}'")
    gpu = Gpu(index if holder is None else holder)
    collection = Collection(lengths, channels, np.float64, gpu)
    target, magnitudes = gpu.upload(collection.store), gpu.empty(len(lengths), np.float64)
    if getattr(cases, "ndim", 0) > 1:
        gpu.each(_copy_cases, len(lengths), _view(gpu, cases), target, magnitudes)
    else:
        for case, series in enumerate(cases if isinstance(cases, list) else [cases]):
            gpu.each(_copy_one, 1, _view(gpu, series), case, target, magnitudes)
    greatest = gpu.download(magnitudes)
    check_magnitudes(greatest, name)
    collection.magnitude = float(greatest.max())
    return collection
