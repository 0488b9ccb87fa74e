"""Slide shapelets along series, with one shapelet in each lane.

Shapelets come in *banks*, whose shapelets look at the same windows. For a window w, scaled by g,
the squared distance to a shapelet s is ‖gw‖² − 2g⟨w, s⟩ + ‖s‖². So a bank works out the first term
and g once for each window, and what is left for each shapelet is a dot product. A centred shapelet
sums to zero, so the window in that product need not be centred.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from aeon_ene.engine import VECTOR_BYTES, Memory, Symbol, compiled, fold, routine, traced
from aeon_ene.measures.algebra import where

Array = Any  # an ndarray in compiled code, and a `Memory` in traced code
Bank = Any  # a record of type `BANK`

LANES = 16
MOST_CHANNELS = 3  # of a bank
_ROWS = 6 * VECTOR_BYTES // 64  # windows at once; their sums fill the registers
_FARTHEST = 1e3  # in standard units, so that one wild sample cannot drown the sums of the others
_SAME_SOURCE = 4  # shapelets that are cut from one case
_PROBES = 32  # windows of its source that a shapelet's threshold is estimated from
_FLOOR, _FLOOR_CASES = 0.1, 5

# A bank reads every `step`th sample, as the mean of `box` samples. Its windows take every
# `spacing`th of those. It has `used` channels, and `count` shapelets.
BANK = np.dtype(
    [(name, np.int64) for name in ("step", "spacing", "box", "used", "count")]
    + [("channels", np.int64, MOST_CHANNELS), ("floor", np.float64)]
)


class Form(NamedTuple):
    """How the shapelets of a member see a series."""

    width: int  # samples of each channel in a shapelet
    differenced: bool
    padded: bool  # windows may overhang the ends by half
    centred: bool
    scaled: bool


class Work(NamedTuple):
    """Room for one series."""

    sums: np.ndarray  # (channels, time): running sums, from `margin` samples before the start
    samples: Array  # as a bank reads them, a channel after another
    taps: Array  # where in `samples` the first window lies
    norms: Array  # for each window, ‖gw‖²
    gains: Array  # for each window, −2g
    margin: int


@compiled
def _room(form: Form, banks: np.ndarray, channels: int, edges: np.ndarray) -> Work:
    margin, longest = 0, 0
    for bank in banks:
        margin = max(margin, (form.width - 1) * bank.spacing * bank.step // 2 + bank.box + 2)
    for case in range(len(edges) - 1):
        longest = max(longest, edges[case + 1] - edges[case])
    size = longest + 2 * margin + LANES + _ROWS
    return Work(
        np.zeros((channels, size)),
        np.zeros(MOST_CHANNELS * size, np.float32),
        np.zeros(MOST_CHANNELS * form.width, np.int64),
        np.zeros(size, np.float32),
        np.zeros(size, np.float32),
        margin,
    )


@routine
def _accumulate(form: Form, values: np.ndarray, first: int, length: int, work: Work) -> None:
    """The running sums of a series that goes on level past both ends."""
    for channel in range(len(values)):
        series, sums, total = values[channel, first:], work.sums[channel], 0.0
        level = min(max(series[0], -_FARTHEST), _FARTHEST) if form.centred else 0.0
        for t in range(length + 2 * work.margin):
            sample = series[np.uint64(min(max(t - work.margin, 0), length - 1))]
            sample = min(max(sample, -_FARTHEST), _FARTHEST) - level
            total += sample
            sums[t + 1] = sample if form.differenced else total


@traced
def _measure(form: Form, used: Symbol, floor: Symbol, work: Work, first: Symbol) -> None:
    """Fill `norms` and `gains`, with one window in each lane."""
    zero, width = work.norms.constant(0, LANES), used.like(form.width)

    def add_channel(channel: Symbol, state: Sequence[Symbol]) -> Sequence[Symbol]:
        def sample(tap: Symbol) -> Symbol:
            return work.samples.load(first + work.taps[channel * form.width + tap], LANES)

        def add_square(tap: Symbol, total: Sequence[Symbol]) -> list[Symbol]:
            gap = sample(tap) - mean
            return [total[0] + gap * gap]

        (total,) = fold(0, width, [zero], lambda tap, total: [total[0] + sample(tap)])
        mean = where(form.centred, total / form.width, zero)
        return fold(0, width, state, add_square)

    (squares,) = fold(0, used, [zero], add_channel)
    size = (squares / (used * form.width)).sqrt()
    gain = where(form.scaled, 1 / (size + floor), zero.like(1))
    work.norms.store(first, squares * gain * gain)
    work.gains.store(first, gain * -2)


@routine
def _lay_windows(form: Form, bank: Bank, length: int, work: Work) -> int:
    """Make a bank's windows of the series in `work`, and count them. There is at least one."""
    step, box, reach = bank.step, bank.box, (form.width - 1) * bank.spacing
    slack = length - 1 if form.padded else length - 1 - reach * step
    count = max(slack, 0) // step + 1
    pitch = count + reach
    start = work.margin + (length - 1 - (pitch - 1) * step) // 2 - box // 2
    share = 1 / box
    for row in range(bank.used):
        sums, samples = work.sums[bank.channels[row]], work.samples[row * pitch :]
        before, after = sums[start:], sums[start + box :]
        if step == 1:  # the same, in a loop that vectorises
            for t in range(pitch):
                samples[t] = (after[t] - before[t]) * share
        else:
            for t in range(pitch):
                samples[t] = (after[np.uint64(t * step)] - before[np.uint64(t * step)]) * share
        for tap in range(form.width):
            work.taps[row * form.width + tap] = row * pitch + tap * bank.spacing
    for first in range(0, count, LANES):
        _measure(form, bank.used, bank.floor, work, first)
    # Whole groups of rows run past the last window. NaN loses every comparison, so they are inert.
    for window in range(count, count + _ROWS):
        work.norms[window], work.gains[window] = np.nan, 0
    return count


def _responses(work: Work, group: Symbol, taps: Symbol, weights: Memory) -> list[Symbol]:
    """For `_ROWS` windows, the squared distances to a block of shapelets, less ‖s‖²."""
    first = group * _ROWS

    def add_tap(tap: Symbol, dots: Sequence[Symbol]) -> list[Symbol]:
        shapelets, place = weights.load(tap * LANES, LANES), first + work.taps[tap]
        return [dot + shapelets * work.samples[place + row] for row, dot in enumerate(dots)]

    dots = fold(0, taps, [weights.constant(0, LANES)] * _ROWS, add_tap)
    return [dot * work.gains[first + r] + work.norms[first + r] for r, dot in enumerate(dots)]


@traced
def _extremes(
    work: Work, count: Symbol, taps: Symbol, weights: Memory, norms: Memory, out: Memory
) -> None:
    """The least and the greatest distance from each shapelet of a block to a window."""

    def pool(group: Symbol, state: Sequence[Symbol]) -> list[Symbol]:
        least, greatest = state
        for response in _responses(work, group, taps, weights):
            least, greatest = response.minimum(least), response.maximum(greatest)
        return [least, greatest]

    initial = [out.constant(np.inf, LANES), out.constant(-np.inf, LANES)]
    for side, extreme in enumerate(fold(0, (count + _ROWS - 1) / _ROWS, initial, pool)):
        out.store(side * LANES, (extreme + norms.load(0, LANES)).maximum(0).sqrt())


@traced
def _matches(
    work: Work, count: Symbol, taps: Symbol, weights: Memory, thresholds: Memory, out: Memory
) -> None:
    """The root of the mean amount by which the windows come within each shapelet's threshold."""

    def pool(group: Symbol, state: Sequence[Symbol]) -> list[Symbol]:
        responses, threshold = _responses(work, group, taps, weights), thresholds.load(0, LANES)
        return [sum(((threshold - response).maximum(0) for response in responses), state[0])]

    (total,) = fold(0, (count + _ROWS - 1) / _ROWS, [out.constant(0, LANES)], pool)
    out.store(0, (total / count).sqrt())


@compiled
def scan(
    values: np.ndarray,
    edges: np.ndarray,
    form: Form,
    banks: np.ndarray,
    weights: np.ndarray,
    offsets: np.ndarray,
    extremes: bool,
    halt: np.ndarray,
) -> np.ndarray:
    """The profile of each series of a `Batch`: its extremes, or else its matches.

    `weights` has the shape (blocks, taps, lanes). `offsets` holds ‖s‖² for extremes, and the
    threshold less that for matches.
    """
    work = _room(form, banks, len(values), edges)
    out = np.zeros((len(edges) - 1, len(weights), 2 * LANES if extremes else LANES), np.float32)
    for case in range(len(out)):
        length, block = edges[case + 1] - edges[case], 0
        _accumulate(form, values, edges[case], length, work)
        for bank in banks:
            if halt[0]:
                return out
            count, taps = _lay_windows(form, bank, length, work), bank.used * form.width
            for _ in range(bank.count // LANES):
                if extremes:
                    _extremes(work, count, taps, weights[block], offsets[block], out[case, block])
                else:
                    _matches(work, count, taps, weights[block], offsets[block], out[case, block])
                block += 1
    return out


@routine
def _insert(ordered: np.ndarray, count: int, value: float) -> None:
    while count > 0 and ordered[count - 1] > value:
        ordered[count] = ordered[count - 1]
        count -= 1
    ordered[count] = value


@routine
def _cut(form: Form, used: int, work: Work, window: int, shapelet: np.ndarray) -> float:
    """Copy out a window as the form sees it, and return its squared norm."""
    for first in range(0, used * form.width, form.width):
        mean = 0.0
        for tap in range(first, first + form.width):
            shapelet[tap] = work.samples[window + work.taps[tap]]
            mean += shapelet[tap] / form.width if form.centred else 0.0
        for tap in range(first, first + form.width):
            shapelet[tap] = (shapelet[tap] - mean) * work.gains[window] / -2
    return work.norms[window]


@routine
def _threshold(
    work: Work, count: int, taps: int, shapelet: np.ndarray, share: float, ordered: np.ndarray
) -> float:
    """The response to a shapelet that about `share` of the windows in `work` fall below."""
    probes = min(count, _PROBES)
    for probe in range(probes):
        window, dot = (2 * probe + 1) * count // (2 * probes), 0.0
        for tap in range(taps):
            dot += shapelet[tap] * work.samples[np.uint64(window + work.taps[tap])]
        _insert(ordered, probe, dot * work.gains[window] + work.norms[window])
    rank = share * (probes - 1)
    below, above = ordered[int(rank)], ordered[min(int(rank) + 1, probes - 1)]
    return below + (above - below) * (rank - int(rank))


@compiled
def draw(
    values: np.ndarray,
    edges: np.ndarray,
    form: Form,
    banks: np.ndarray,
    chances: np.ndarray,
    extremes: bool,
    weights: np.ndarray,
    offsets: np.ndarray,
) -> None:
    """Cut shapelets from a `Batch`: fill `weights`, `offsets` and the banks' floors.

    `chances` has three uniform numbers for each shapelet: for its case, place and threshold.
    """
    work, cases, number = _room(form, banks, len(values), edges), len(edges) - 1, 0
    shapelet, ordered = np.zeros(weights.shape[1]), np.zeros(_PROBES)
    for bank in banks:
        taps, count = bank.used * form.width, 0
        if form.scaled:  # the floor keeps nearly flat windows from being scaled up into noise
            unscaled = Form(form.width, form.differenced, form.padded, form.centred, False)
            for k in range(_FLOOR_CASES):
                case = int(chances[number + k, 0] * cases)
                length, size = edges[case + 1] - edges[case], 0.0
                _accumulate(form, values, edges[case], length, work)
                count = _lay_windows(unscaled, bank, length, work)
                for window in range(count):
                    size += np.sqrt(work.norms[window] / taps) / count
                _insert(ordered, k, size)
            bank.floor = _FLOOR * ordered[_FLOOR_CASES // 2] + 1e-6
        for k in range(bank.count):
            source, place, share = chances[number, 0], chances[number, 1], chances[number, 2]
            if k % _SAME_SOURCE == 0:
                case = int(source * cases)
                length = edges[case + 1] - edges[case]
                _accumulate(form, values, edges[case], length, work)
                count = _lay_windows(form, bank, length, work)
            block, lane = divmod(number, LANES)
            offset = _cut(form, bank.used, work, int(place * count), shapelet)
            if not extremes:
                offset = _threshold(work, count, taps, shapelet, share / 3, ordered)
            offsets[block, lane] = offset
            for tap in range(taps):
                weights[block, tap, lane] = shapelet[tap]
            number += 1
