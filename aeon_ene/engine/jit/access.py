"""How traced code reads a series, wherever it lies.

Each class has ``load(time, channel)`` and a `channels` field, which `channel_count` makes.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from aeon_ene.engine.jit.host import VECTOR_BYTES
from aeon_ene.engine.jit.symbols import Symbol, fold
from aeon_ene.engine.jit.tracing import traced, unrolled
from aeon_ene.measures.algebra import clip
from aeon_ene.measures.views import slope

MOST_UNROLLED_CHANNELS = 6


def channel_count(count: int) -> Any:
    """Few channels get a kernel of their own; all greater counts share one with a loop."""
    return unrolled(count) if count <= MOST_UNROLLED_CHANNELS else count


def _count(channels: Any) -> Any:
    return len(channels) if isinstance(channels, tuple) else channels


class Stored(NamedTuple):
    """One series of a `Collection`, from element `start` on."""

    values: Any
    start: Any
    channels: Any

    def load(self, time: Any, channel: Any = 0) -> Symbol:
        return self.values.load(self.start + time * _count(self.channels) + channel)

    def store(self, time: Any, value: Symbol) -> None:
        self.values.store(self.start + time, value)


class Interleaved(NamedTuple):
    """One of `step` single-channel series whose samples alternate in memory."""

    values: Any
    start: Any
    step: Any

    def load(self, time: Any) -> Symbol:
        return self.values.load(self.start + time * self.step)

    def store(self, time: Any, value: Symbol) -> None:
        self.values.store(self.start + time * self.step, value)


class Packed(NamedTuple):
    """A series in each lane, laid out [time][channel][lane] from time −1 on."""

    values: Any
    channels: Any

    def load(self, time: Any, channel: Any = 0) -> Symbol:
        lanes = VECTOR_BYTES // self.values.itemsize
        return self.values.load(((time + 1) * _count(self.channels) + channel) * lanes, lanes)

    def store(self, time: Any, value: Symbol) -> None:
        self.values.store((time + 1) * value.lanes, value)


class Planar(NamedTuple):
    """A series stored a channel at a time, `pitch` apart, with time going up or down by `step`."""

    values: Any
    start: Any
    step: Any
    pitch: Any
    channels: Any

    def load(self, time: Any, channel: Any = 0, lanes: int | None = None) -> Symbol:
        return self.values.load(self.start + time * self.step + channel * self.pitch, lanes)


class Plain(NamedTuple):
    """A caller's own array, of shape (time,) or (channels, time). Reads stay inside it."""

    array: Any
    length: Any
    channels: Any

    def load(self, time: Any, channel: Any = 0) -> Symbol:
        time = clip(self.length.like(time), 0, self.length - 1)
        index = (channel, time) if self.array.numba_type.ndim == 2 else time
        return self.array.real(index)


class Sloped(NamedTuple):
    """The derivative of another series, worked out as it is read."""

    series: Any
    channels: Any

    def load(self, time: Any, channel: Any = 0) -> Symbol:
        return slope(*(self.series.load(time + step, channel) for step in range(3)))


class LoopedPoint(NamedTuple):
    """A sample with too many channels to hold in registers."""

    series: Any
    time: Any

    def __getitem__(self, channel: Any) -> Symbol:  # type: ignore[override]
        return self.series.load(self.time, channel)

    def sum_channels(self, term: Callable[..., Symbol], points: Any) -> Symbol:
        def at(channel: Any) -> Symbol:
            return term(*(point[channel] for point in points))

        return fold(1, self.series.channels, [at(0)], lambda c, total: [total[0] + at(c)])[0]


def point(series: Any, time: Any) -> Any:
    """The sample of `series` at `time`."""
    if isinstance(series.channels, tuple):
        return tuple(series.load(time, channel) for channel in range(len(series.channels)))
    return LoopedPoint(series, time)


@traced
def read(series: Any, time: Symbol) -> Symbol:
    return series.load(time)


@traced
def sample(series: Any, time: Symbol, channel: Symbol) -> Symbol:
    return series.load(time, channel)


@traced
def write(series: Any, time: Symbol, value: Symbol) -> None:
    series.store(time, value)
