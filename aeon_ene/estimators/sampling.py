"""Samples and parts of a training set that keep the proportions of its classes."""

import numpy as np


def _by_class(y: np.ndarray, random: np.random.RandomState) -> np.ndarray:
    shuffled = random.permutation(len(y))
    return shuffled[np.argsort(y[shuffled], kind="stable")]


def stratified_parts(y: np.ndarray, count: int, random: np.random.RandomState) -> list[np.ndarray]:
    """Deal the cases, class by class, into parts. A class may be smaller than `count`."""
    order = _by_class(y, random)
    return [np.sort(order[part::count]) for part in range(count)]


def stratified_sample(y: np.ndarray, size: int | None, random: np.random.RandomState) -> np.ndarray:
    """`size` cases in the classes' proportions, or more if that is needed to have every class."""
    if size is None or size >= len(y):
        return np.arange(len(y))
    order = _by_class(y, random)
    first = np.unique(y[order], return_index=True)[1]
    others, spare = np.delete(order, first), max(size - len(first), 0)
    spaced = ((np.arange(spare) + 0.5) * len(others) / max(spare, 1)).astype(int)
    return np.sort(np.concatenate([order[first], others[spaced]]))
