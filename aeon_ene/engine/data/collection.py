"""A checked collection of series in one flat array, and the forms derived from it."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import DTypeLike

from aeon_ene.engine.data import forms
from aeon_ene.engine.data.helpers import cached_attribute
from aeon_ene.engine.kernels.layout import OVERREAD, Layout
from aeon_ene.engine.kernels.statistics import bits_table
from aeon_ene.measures.lockstep import Lockstep
from aeon_ene.measures.views import SLOPE_SPAN

_Arrays = TypeVar("_Arrays")


class HostMemory:
    """The CPU's `Workspace`. A collection lives in this, or in a GPU's."""

    def empty(self, size: int, dtype: DTypeLike) -> np.ndarray:
        return np.empty(size, dtype)

    def zeros(self, size: int, dtype: DTypeLike) -> np.ndarray:
        return np.zeros(size, dtype)

    def upload(self, value: _Arrays) -> _Arrays:
        return value

    def download(self, value: _Arrays) -> _Arrays:
        return value

    def each(self, function: Callable[..., None], count: int, *arguments: object) -> None:
        """Run ``function(first, last, *arguments)`` over the indices below `count`."""
        function(0, count, *arguments)


HOST = HostMemory()


_Method = TypeVar("_Method", bound=Callable[..., object])


def _remembered(method: _Method) -> _Method:
    @wraps(method)
    def lookup(self: "Collection", *arguments: Hashable) -> object:
        key = method.__name__, *arguments
        if key not in self._forms:
            self._forms[key] = method(self, *arguments)
        return self._forms[key]

    return cast(_Method, lookup)


class Collection:
    """Series laid out [time][channel], each after one sample of zeros.

    `values` may be on a GPU; `starts` and `lengths` are always NumPy arrays. `magnitude`
    bounds the absolute values. A collection does not change once it is filled.
    """

    def __init__(
        self, lengths: np.ndarray, channels: int, dtype: DTypeLike = np.float64, memory: Any = HOST
    ):
        self.lengths, self.channels, self.memory = lengths, channels, memory
        self.starts = np.empty_like(lengths)
        self.shortest, self.longest = forms.lay_out(lengths, channels, self.starts)
        # Lanes read every series up to the length of the longest.
        size = int(self.starts[-1]) + (self.longest + OVERREAD) * channels
        self.values = memory.zeros(size, dtype)
        self.magnitude = 0.0
        self._forms: dict[Hashable, object] = {}

    def __len__(self) -> int:
        return len(self.lengths)

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_forms": {}}

    @property
    def ragged(self) -> bool:
        return self.shortest != self.longest

    @property
    def on_host(self) -> bool:
        return isinstance(self.memory, HostMemory)

    @property
    def layout(self) -> Layout:
        return Layout(self.values, self.starts, self.lengths, self.channels)

    @cached_attribute
    def order(self) -> np.ndarray:
        """The cases from shortest to longest, so that neighbouring lanes finish together."""
        return np.argsort(self.lengths, kind="stable") if self.ragged else np.arange(len(self))

    def cube(self) -> np.ndarray:
        """A (cases, time, channels) view of equal-length series on the host."""
        shape = len(self), self.longest + 1, self.channels
        return self.values[: shape[0] * shape[1] * shape[2]].reshape(shape)[:, 1:]

    def _derive(
        self,
        fill: Callable[..., None],
        lengths: np.ndarray,
        channels: int,
        dtype: DTypeLike,
        *arguments: object,
    ) -> "Collection":
        target = Collection(lengths, channels, dtype, self.memory)
        target.magnitude = self.magnitude
        self.memory.each(fill, len(self), self.layout, target.layout, *arguments)
        return target

    def take(self, cases: np.ndarray) -> "Collection":
        """A compact copy of some cases."""
        target = Collection(self.lengths[cases], self.channels, self.values.dtype, self.memory)
        target.magnitude = self.magnitude
        source = self.layout._replace(starts=self.starts[cases], lengths=target.lengths)
        self.memory.each(forms.copy, len(cases), source, target.layout)
        return target

    def cast(self, dtype: DTypeLike) -> "Collection":
        return self if dtype == self.values.dtype else self._cast(np.dtype(dtype))

    @_remembered
    def _cast(self, dtype: np.dtype) -> "Collection":
        return self._derive(forms.copy, self.lengths, self.channels, dtype)

    @_remembered
    def derivative(self) -> "Collection":
        lengths = self.lengths - (SLOPE_SPAN - 1)
        slopes = self._derive(forms.differentiate, lengths, self.channels, np.float64)
        slopes.magnitude = 1.5 * self.magnitude
        if self.on_host:  # far tighter where the data has an offset
            slopes.magnitude = float(max(slopes.values.max(), -slopes.values.min()))
        return slopes

    @_remembered
    def split(self) -> "Collection":
        """Channel c of case i as the univariate case i × channels + c."""
        return self._derive(forms.split, self.lengths.repeat(self.channels), 1, self.values.dtype)

    @_remembered
    def ranges(self, span: int) -> "Collection":
        """Of one channel, the least and the greatest of every `span` samples, as two channels.

        The samples that are left over join the last span.
        """
        return self._derive(forms.ranges, self.lengths // span, 2, self.values.dtype, span)

    @_remembered
    def levels(self, n_bins: int) -> "Collection":
        """Each channel quantised on its own range."""
        return self._derive(forms.quantise, self.lengths, self.channels, np.int8, n_bins)

    @_remembered
    def complexity(self) -> np.ndarray:
        result = self.memory.zeros(len(self), np.float64)
        self.memory.each(forms.complexities, len(self), self.layout, result)
        return self.memory.download(result)

    @_remembered
    def entropy(self, n_bins: int) -> np.ndarray:
        result = self.memory.zeros(len(self), np.float64)
        counts = self.memory.zeros(len(self) * n_bins, np.int32)
        levels, table = self.levels(n_bins).layout, bits_table(self.longest)
        self.memory.each(forms.entropies, len(self), levels, n_bins, table, counts, result)
        return self.memory.download(result)

    def statistic(self, measure: Lockstep) -> np.ndarray:
        """The number for each case that a lock-step measure asks for."""
        if measure.entropy_bins:
            return self.entropy(measure.entropy_bins)
        return self.complexity() if measure.reads_complexity else np.zeros(len(self))

    @_remembered
    def typical_step(self) -> float:
        """The median over cases of the root mean square difference of consecutive samples."""
        return float(np.median(self.complexity() / np.sqrt(self.lengths * self.channels)))
