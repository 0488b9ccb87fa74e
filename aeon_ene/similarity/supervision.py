"""What is known about the training cases besides their values, and samples that respect it."""

from typing import NamedTuple

import numpy as np

_SAMPLE = 256  # cases that suffice to set units and to compare members
_FOR_EACH_CLASS = 4  # or this many for each class, if that is more


def _ranks(strata: np.ndarray, random: np.random.RandomState) -> np.ndarray:
    """Each case's place in a shuffle of its stratum. A fraction breaks ties between strata."""
    draws = random.uniform(size=len(strata))
    order, ranks = np.lexsort((draws, strata)), np.empty(len(strata))
    ranks[order] = np.arange(len(strata)) - np.searchsorted(strata[order], strata[order])
    return ranks + draws


class Supervision(NamedTuple):
    """One row for each case."""

    targets: np.ndarray  # (cases, outputs), less the score that stands for knowing nothing
    strata: np.ndarray  # the class, or 0 where there are none
    groups: np.ndarray  # cases with one number are left out together
    weights: np.ndarray

    @classmethod
    def of_classes(
        cls, codes: np.ndarray, groups: np.ndarray, weights: np.ndarray | None = None
    ) -> "Supervision":
        count = codes.max() + 1
        targets = (codes[:, None] == np.arange(count)) - 1 / count
        return cls(targets, codes, groups, _scaled(weights, len(codes)))

    @classmethod
    def of_values(
        cls, values: np.ndarray, groups: np.ndarray, weights: np.ndarray | None
    ) -> "Supervision":
        strata = np.zeros(len(values), int)
        return cls(values[:, None], strata, groups, _scaled(weights, len(values)))

    @classmethod
    def of_nothing(cls, count: int) -> "Supervision":
        return cls(np.empty((count, 0)), np.zeros(count, int), np.arange(count), np.ones(count))

    def take(self, cases: np.ndarray) -> "Supervision":
        return Supervision(*(column[cases] for column in self))

    def judges(self) -> np.ndarray:
        """The cases that can test a fit: they have weight, and their class has another group."""
        used = self.weights > 0
        pairs = np.unique(self.strata[used] * (self.groups.max() + 1) + self.groups[used])
        counts = np.bincount(pairs // (self.groups.max() + 1), minlength=self.strata.max() + 1)
        return used & (counts[self.strata] > 1)

    def balanced(self, size: int | None, random: np.random.RandomState) -> np.ndarray:
        """`size` cases that have weight, shared as equally as can be among all the classes."""
        used = np.flatnonzero(self.weights)
        if size is None or size >= len(used):
            return used
        ranks = _ranks(self.strata[used], random)
        return used[np.sort(np.argsort(ranks)[: max(size, np.count_nonzero(ranks < 1))])]

    def small_sample(self, random: np.random.RandomState) -> np.ndarray:
        return self.balanced(max(_SAMPLE, _FOR_EACH_CLASS * (self.strata.max() + 1)), random)

    def typical(self, random: np.random.RandomState) -> np.ndarray:
        """A small sample that no one class, such as a sensor at rest, makes up nearly all of."""
        sample = self.small_sample(random)
        sizes = np.sort(np.unique(self.strata[sample], return_counts=True)[1])
        if len(sizes) == 1:
            return sample
        return sample[_ranks(self.strata[sample], random) < max(3 * sizes[-2], 16)]


def _scaled(weights: np.ndarray | None, count: int) -> np.ndarray:
    """Weights whose mean is 1, over the cases that have any."""
    if weights is None:
        return np.ones(count)
    weights = weights / weights.max()
    return weights / weights[weights > 0].mean()
