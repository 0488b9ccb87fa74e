"""From what a caller passes to a checked `Collection`, or to an error that names the cause."""

import reprlib
import warnings
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from aeon_ene.engine.data.collection import Collection
from aeon_ene.engine.kernels.layout import LARGEST_VALUE

LONGEST_SERIES = 16_000_000  # float32 lanes hold column numbers exactly up to 2**24

# Series of one sample are refused from this many channels on, and warned of below it.
_MANY_CHANNELS = 4
# Real data can have more channels than samples, but then seldom so few samples.
_SUSPICIOUS_LENGTH = 32

Samples = Any  # a NumPy array or a `GpuArray`
Cases = Any  # (cases, channels, time) samples, or a list of (channels, time) samples


def precision(dtype: DTypeLike) -> np.dtype:
    if np.dtype(dtype) not in LARGEST_VALUE:
        raise ValueError(f"dtype must be float64 or float32, got {np.dtype(dtype)}")
    return np.dtype(dtype)


class BadCaseError(ValueError):
    """A case holds a value that no distance can use."""

    def __init__(self, case: int, name: str, fault: str):
        super().__init__(case, name, fault)
        self.case = case

    def __str__(self) -> str:
        return "case {} of {} {}".format(*self.args)

    def renumbered(self, case: int) -> "BadCaseError":
        return BadCaseError(int(case), *self.args[1:])


class GpuArray:
    """What can be known of a caller's GPU array without touching CUDA."""

    def __init__(self, source: Any):
        interface = getattr(source, "__cuda_array_interface__", None)
        self.source, self.shape = source, tuple(interface["shape"] if interface else source.shape)
        self.dtype = np.dtype(interface["typestr"] if interface else source.dtype)
        self.ndim = len(self.shape)
        placed = hasattr(type(source), "__dlpack_device__")
        self.gpu = source.__dlpack_device__()[1] if placed else None


def on_device(data: object) -> bool:
    """Whether `data` is a GPU array, or a list that starts with one."""
    if isinstance(data, list | tuple) and data:
        data = data[0]
    markers = "__cuda_array_interface__", "__cuda_ndarray__"
    return isinstance(data, GpuArray) or any(hasattr(data, marker) for marker in markers)


def _from_objects(array: np.ndarray, name: str) -> np.ndarray:
    """As float64, with NaN for None."""
    if array.ndim == 0 and not isinstance(array.item(), Real):
        found = type(array.item()).__name__
        raise TypeError(f"{name} must hold real numbers, in a dense array or a list; got {found}")
    for value in array.flat:
        if value is not None and not isinstance(value, Real):
            raise TypeError(
                f"{name} must hold real numbers, with NaN for any that are missing; "
                f"got {reprlib.repr(value)}"
            )
    return array.astype(np.float64)


def numeric(data: Any, name: str) -> Samples:
    """A NumPy array or a `GpuArray` of real numbers."""
    if np.ma.is_masked(data):
        data = data.astype(float).filled(np.nan)
    array = data
    if type(data) is not np.ndarray:
        array = GpuArray(data) if on_device(data) else np.asarray(data)
    if array.dtype == object:  # as a frame of nullable columns gives
        array = _from_objects(array, name)
    if isinstance(array, GpuArray) and array.dtype == np.float16:
        raise TypeError(f"{name} is a GPU array of float16; convert it to float32")
    if array.dtype.kind not in "fiub":
        raise TypeError(f"{name} must hold real numbers, got dtype {array.dtype}")
    return array


def as_series(data: object, name: str) -> Samples:
    """One series, of shape (time,) or (channels, time)."""
    series = numeric(data, name)
    if series.ndim not in (1, 2):
        raise ValueError(
            f"{name} must have shape (time,) or (channels, time), got {tuple(series.shape)}"
        )
    return series


def shape_of(series: Samples) -> tuple[int, int]:
    """(channels, time) of a series."""
    return (series.shape[0] if series.ndim == 2 else 1), series.shape[-1]


def _is_list_of_series(data: Any) -> bool:
    objects = isinstance(data, np.ndarray) and data.dtype == object and data.ndim == 1
    listed = objects or (not isinstance(data, np.ndarray | str) and isinstance(data, Sequence))
    return listed and len(data) > 0 and hasattr(data[0], "__len__")


def as_cases(data: Any, name: str) -> Cases:
    """A list of series, or an array of one to three dimensions."""
    if _is_list_of_series(data):
        return [as_series(case, f"case {i} of {name}") for i, case in enumerate(data)]
    array = numeric(data, name)
    if not 1 <= array.ndim <= 3:
        raise ValueError(
            f"{name} must be an array of 1 to 3 dimensions or a list of series, "
            f"got shape {tuple(array.shape)}"
        )
    return array


def is_multivariate(cases: Cases) -> bool:
    if isinstance(cases, list):
        return shape_of(cases[0])[0] > 1
    return cases.ndim == 3 and cases.shape[1] > 1


def lengths_and_channels(cases: Cases, name: str) -> tuple[np.ndarray, int]:
    """The length of each case, and the number of channels that all must share."""
    if isinstance(cases, list):
        shapes, count = [shape_of(case) for case in cases], len(cases)
    else:
        shapes = [(cases.shape[1] if cases.ndim == 3 else 1, cases.shape[-1])]
        count = cases.shape[0] if cases.ndim > 1 else 1
    if count == 0:
        raise ValueError(f"{name} has no cases")
    for case, (channels, length) in enumerate(shapes):
        if channels == 0 or length == 0:
            raise ValueError(f"case {case} of {name} is empty")
        if channels != shapes[0][0]:
            fault = f"case {case} of {name} has {channels} channels, but case 0 has {shapes[0][0]}"
            if length == shapes[0][1]:
                fault += "; a series has the shape (channels, time), so perhaps transpose each"
            raise ValueError(fault)
        if length > LONGEST_SERIES:
            raise ValueError(
                f"case {case} of {name} has {length:,} samples; the limit is {LONGEST_SERIES:,}"
            )
    lengths = np.empty(count, np.int64)
    lengths[:] = [length for _, length in shapes]
    return lengths, shapes[0][0]


def check_axes(
    cases: Cases, name: str, remedy: str = "(cases, channels, time); pass X.transpose(0, 2, 1)"
) -> None:
    """Refuse, or warn of, series that seem to have time in the channel axis.

    tslearn and pandas hold it there. An elastic measure would have nothing to warp, and would give
    the Euclidean distance.
    """
    if isinstance(cases, list):
        shapes = [shape_of(case) for case in cases]
        channels, longest = min(shapes)[0], max(length for _, length in shapes)
    else:
        channels, longest = cases.shape[1] if cases.ndim == 3 else 1, cases.shape[-1]
    if not 0 < longest <= min(channels // 2, _SUSPICIOUS_LENGTH):
        return
    samples = "one sample" if longest == 1 else f"{longest} samples"
    message = (
        f"{name} has {channels} channels of {samples} each, so time seems to be in the channel "
        f"axis. The shape must be {remedy} to transpose it"
    )
    if longest == 1 and channels >= _MANY_CHANNELS:
        raise ValueError(message)
    warnings.warn(message, UserWarning, stacklevel=5)


def _padding(missing: np.ndarray) -> int:
    """How many samples at the end of a series are missing, if no others are; and otherwise 0."""
    count = int(np.argmin(np.flip(missing.all(axis=0))))
    return count if missing.sum() == count * len(missing) else 0


def _missing_values_fault(case: np.ndarray | None) -> str:
    missing = np.atleast_2d(False if case is None else np.isnan(case))
    if missing.all():
        return "contains NaN and nothing else; drop it"
    if padding := _padding(missing):
        return (
            f"contains NaN in its last {padding} samples, which is padding. Trim it, and pass a "
            "list of series of unequal length; aeon_ene.GapFiller does that"
        )
    if len(missing) > missing.shape[1] and _padding(missing.T):
        return (
            "contains NaN in its last channels, which looks like the padding of a series of shape "
            "(time, channels). Transpose each series, and trim it with aeon_ene.GapFiller"
        )
    return "contains NaN; put aeon_ene.GapFiller in front, to fill gaps and trim padding"


def check_magnitudes(magnitudes: np.ndarray, name: str, cases: Cases = None) -> None:
    """Refuse the first case whose greatest absolute value, or NaN, no distance can use."""
    limit = LARGEST_VALUE[np.dtype(np.float64)]
    for case in np.flatnonzero(~(magnitudes <= limit))[:1].tolist():
        fault = f"has a value of magnitude {magnitudes[case]:g}; the limit is {limit:g}, so rescale"
        if np.isnan(magnitudes[case]):
            fault = _missing_values_fault(None if cases is None else cases[case])
        raise BadCaseError(case, name, "contains infinity" if np.isinf(magnitudes[case]) else fault)


def check_values(values: np.ndarray, cases: Cases, name: str) -> float:
    """The greatest magnitude in `values`, which holds the samples of `cases`, if it is usable."""
    magnitude = max(float(values.max()), -float(values.min()))
    if not magnitude <= LARGEST_VALUE[np.dtype(np.float64)]:
        check_magnitudes(np.array([np.abs(case).max() for case in cases], float), name, cases)
    return magnitude


def collect_on_host(cases: Cases, name: str) -> Collection:
    """Copy and check the cases."""
    lengths, channels = lengths_and_channels(cases, name)
    collection = Collection(lengths, channels)
    if isinstance(cases, list):
        for case, start, length in zip(cases, collection.starts.tolist(), lengths.tolist()):
            collection.values[start : start + length * channels] = case.T.ravel()
    else:
        cases = cases.reshape(len(lengths), channels, -1)
        collection.cube()[...] = cases.transpose(0, 2, 1)
    collection.magnitude = check_values(collection.values, cases, name)
    return collection
