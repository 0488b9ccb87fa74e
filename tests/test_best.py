"""The k best, by insertion, by a heap and by sorting, against a stable sort."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aeon_ene.engine.kernels.best import (
    NO_INDEX,
    admit_rows,
    admit_rows_on_host,
    empty_best,
    merge,
)

ROWS = 3
SPREADS = {
    "smooth": lambda random, shape: random.normal(size=shape),
    "tied": lambda random, shape: random.integers(0, 3, shape).astype(float),
    "equal": lambda random, shape: np.ones(shape),
    "skewed": lambda random, shape: np.exp(100 * random.normal(size=shape)),
    "partly missing": lambda random, shape: random.choice([0, 1e-320, 1, np.inf, np.nan], shape),
}


def by_rows(best, block, ids):
    skip = np.full(ROWS, -1)
    admit_rows(0, ROWS, best, 0, block.ravel(), (len(ids), 1), ids, skip)


def by_matrix(best, block, ids):
    admit_rows_on_host(0, ROWS, best, 0, block.T.ravel(), (1, ROWS), ids, np.full(ROWS, -1))


def by_merging_a_copy(best, block, ids):
    copy = type(best)(*map(np.copy, best))
    by_matrix(copy, block, ids)
    merge(best, np.arange(ROWS), copy)


@pytest.mark.parametrize("enter", [by_rows, by_matrix, by_merging_a_copy])
@pytest.mark.parametrize("spread", SPREADS)
@given(seed=st.integers(0, 2**32), k=st.sampled_from([1, 5, 33, 150, 500]), tiles=st.integers(1, 4))
def test_the_best_are_those_of_a_stable_sort(enter, spread, seed, k, tiles):
    random = np.random.default_rng(seed)
    matrix, best = SPREADS[spread](random, (ROWS, 400)), empty_best(ROWS, k)
    for ids in np.array_split(random.permutation(400), tiles):
        enter(best, matrix[:, ids], ids)
    for row, distances, indices in zip(matrix, *best):
        order = np.argsort(row, kind="stable")[: min(k, (~np.isnan(row)).sum())]
        assert indices.tolist() == order.tolist() + [NO_INDEX] * (k - len(order))
        assert distances.tolist() == row[order].tolist() + [np.inf] * (k - len(order))


@pytest.mark.parametrize("k", [2, 40])
def test_a_skipped_column_stays_out(k):
    matrix, ids, skip = np.tile(np.arange(50.0), 2), np.arange(50), np.array([0, 1])
    for enter in admit_rows, admit_rows_on_host:
        best = empty_best(3, k)
        enter(0, 2, best, 1, matrix, (50, 1), ids, skip)
        assert best.indices[:, :2].tolist() == [[NO_INDEX] * 2, [1, 2], [0, 2]]
