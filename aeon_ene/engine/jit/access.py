"""Accessors: how traced code reads a series, wherever it lies."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from aeon_ene.engine.jit.channels import ChannelSum, Term, add_up
from aeon_ene.engine.jit.host import VECTOR_BYTES
from aeon_ene.engine.jit.symbols import Index, Symbol
from aeon_ene.engine.jit.tracing import Array, Unrolled, Value, traced, unrolled
from aeon_ene.measures.algebra import Point, clip
from aeon_ene.measures.views import slope

MOST_UNROLLED_CHANNELS = 6

Channels = tuple | Index  # from `channel_count`; a tuple stands for its length


class Series(Protocol):
    """What every accessor has."""

    @property
    def channels(self) -> Channels: ...

    def load(self, time: Index, channel: Index = 0) -> Symbol: ...


class Writable(Series, Protocol):
    def store(self, time: Index, value: Symbol, channel: Index = 0) -> None: ...


def channel_count(count: int) -> Unrolled | int:
    """Few channels get a kernel of their own; all greater counts share one with a loop."""
    return unrolled(count) if count <= MOST_UNROLLED_CHANNELS else count


def _count(channels: Channels) -> Index:
    return len(channels) if isinstance(channels, tuple) else channels


class Stored(NamedTuple):
    """A series laid out [time][channel], as in a `Collection`, from element `start` on."""

    values: Array
    start: Value
    channels: Channels

    def load(self, time: Index, channel: Index = 0) -> Symbol:
        return self.values.load(self.start + time * _count(self.channels) + channel)

    def store(self, time: Index, value: Symbol, channel: Index = 0) -> None:
        self.values.store(self.start + time * _count(self.channels) + channel, value)


class Packed(NamedTuple):
    """A series in each lane, laid out [time][channel][lane] from time −1 on."""

    values: Array
    channels: Channels

    def _place(self, time: Index, channel: Index) -> Index:
        return (time + 1) * _count(self.channels) + channel

    def load(self, time: Index, channel: Index = 0) -> Symbol:
        lanes = VECTOR_BYTES // self.values.itemsize
        return self.values.load(self._place(time, channel) * lanes, lanes)

    def store(self, time: Index, value: Symbol, channel: Index = 0) -> None:
        self.values.store(self._place(time, channel) * (value.lanes or 1), value)


class Planar(NamedTuple):
    """A series stored a channel at a time, `pitch` apart, with time going up or down by `step`."""

    values: Array
    start: Value
    step: Value
    pitch: Value
    channels: Channels

    def load(self, time: Index, channel: Index = 0, lanes: int | None = None) -> Symbol:
        return self.values.load(self.start + time * self.step + channel * self.pitch, lanes)


class Plain(NamedTuple):
    """A caller's own array, of shape (time,) or (channels, time). Reads stay inside it."""

    array: Array
    length: Value
    channels: Value

    def load(self, time: Index, channel: Index = 0) -> Symbol:
        time = clip(self.length.like(time), 0, self.length - 1)
        index = (channel, time) if self.array.numba_type.ndim == 2 else time
        return self.array.real(index)


class Sloped(NamedTuple):
    """The derivative of another series, worked out as it is read."""

    series: Series
    channels: Channels

    def load(self, time: Index, channel: Index = 0) -> Symbol:
        return slope(*(self.series.load(time + step, channel) for step in range(3)))


class LoopedPoint(NamedTuple):
    """A sample with too many channels to hold in registers."""

    series: Series
    time: Index

    def __getitem__(self, channel: Index) -> Symbol:  # type: ignore[override]
        return self.series.load(self.time, channel)

    def sum_channels(self, term: Term, points: Sequence[Point]) -> Symbol:
        assert isinstance(self.series.channels, Symbol)
        return add_up([ChannelSum(term, points)], self.series.channels)[0]


def point(series: Series, time: Index) -> Point:
    """The sample of `series` at `time`."""
    if isinstance(series.channels, tuple):
        return tuple(series.load(time, channel) for channel in range(len(series.channels)))
    return LoopedPoint(series, time)


@traced
def read(series: Series, time: Symbol) -> Symbol:
    return series.load(time)


@traced
def sample(series: Series, time: Symbol, channel: Symbol) -> Symbol:
    return series.load(time, channel)


@traced
def write(series: Writable, time: Symbol, value: Symbol) -> None:
    series.store(time, value)
