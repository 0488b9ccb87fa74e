"""Shapelet candidates: subsequences of one channel of the training series."""

from typing import NamedTuple

import numpy as np

from aeon_ene.engine import Collection, Patterns
from aeon_ene.estimators.cases import z_normalised

SHORTEST = 3
_DILATED_LENGTHS = 3, 5, 7, 9, 11, 17, 25


class Candidates(NamedTuple):
    """Each is `length` samples of training series `case`, `dilation` apart, from `start` on."""

    case: np.ndarray
    start: np.ndarray
    length: np.ndarray
    dilation: np.ndarray
    normalised: np.ndarray

    def select(self, chosen: np.ndarray) -> "Candidates":
        return Candidates(*(field[chosen] for field in self))

    def cut(self, series: Collection) -> Patterns:
        starts = np.cumsum(self.length) - self.length
        centred, (means, variances) = np.empty(self.length.sum()), np.empty((2, len(starts)))
        for length in np.unique(self.length):
            group, steps = np.flatnonzero(self.length == length), np.arange(length)
            first = series.starts[self.case[group]] + self.start[group]
            values = series.values[first[:, None] + steps * self.dilation[group, None]]
            values = np.where(self.normalised[group, None], z_normalised(values), values)
            means[group], variances[group] = values.mean(axis=1), values.var(axis=1)
            centred[starts[group, None] + steps] = values - means[group, None]
        normalised = self.normalised.astype(np.int64)
        return Patterns(centred, starts, self.length, self.dilation, normalised, means, variances)


def count_all(lengths: np.ndarray, longest: int) -> int:
    sizes = np.arange(SHORTEST, longest + 1)
    return int((lengths.sum() - len(lengths) * (sizes - 1)).sum())


def every_subsequence(lengths: np.ndarray, longest: int) -> Candidates:
    """The paper's candidates, by case, then length, then start."""
    rows = [
        (case, start, length, 1, True)
        for case, size in enumerate(lengths.tolist())
        for length in range(SHORTEST, longest + 1)
        for start in range(size - length + 1)
    ]
    return Candidates(*map(np.array, zip(*rows, strict=True)))


def sampled(
    lengths: np.ndarray,
    y: np.ndarray,
    longest: int,
    count: int,
    dilated: bool,
    random: np.random.RandomState,
) -> Candidates:
    """Equally many from each class: like the paper's, or short, dilated and half of them raw."""
    chances = 1 / np.bincount(y)[y]
    case = random.choice(len(y), count, p=chances / chances.sum())
    if dilated:
        length = random.choice([n for n in _DILATED_LENGTHS if n <= longest], count)
        widest = (longest - 1) // (length - 1)
        dilation = np.minimum(((widest + 1.0) ** random.uniform(size=count)).astype(int), widest)
        normalised = random.uniform(size=count) < 0.5
    else:
        length = random.randint(SHORTEST, longest + 1, count)
        dilation, normalised = np.ones(count, int), np.ones(count, bool)
    start = random.randint(0, lengths[case] - (length - 1) * dilation)
    return Candidates(case, start, length, dilation, normalised)
