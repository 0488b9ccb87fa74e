"""The table of equivalents in docs/switching.md, evaluated against tslearn and dtaidistance."""

import re
from pathlib import Path

import dtaidistance.dtw_ndim
import numpy as np
import pytest
import tslearn.metrics
import tslearn.neighbors
from tslearn.utils import to_time_series_dataset

from aeon_ene import FastKNeighborsClassifier, GapFiller, distances

import naive

PAGE = (Path(__file__).parent.parent / "docs" / "switching.md").read_text("utf-8")
ROWS = re.findall(r"^\| `(.+)` \| `(.+)` \|$", PAGE.partition("## Equivalents")[2], re.M)
NAMES = {
    **vars(distances),
    "FastKNeighborsClassifier": FastKNeighborsClassifier,
    "dtaidistance": dtaidistance,
    "np": np,
    "tslearn": tslearn,
    "e": 0.3,
    "p": 0.4,
}
RAGGED = [case[:, :length] for case, length in zip(naive.walks(0, 5, 20, 2), [20, 14, 17, 20, 9])]


def test_the_table_is_found():
    assert len(ROWS) == 8


@pytest.mark.parametrize(("theirs", "ours"), ROWS, ids=[theirs for theirs, _ in ROWS])
@pytest.mark.parametrize(("n", "m", "r"), [(100, 100, 29), (30, 30, 0), (30, 23, 2), (23, 30, 2)])
def test_an_equivalent(theirs, ours, n, m, r):
    x, y = naive.walks(1, 1, n)[0, 0], naive.walks(2, 1, m)[0, 0]
    turned = [np.ascontiguousarray(case.T) for case in RAGGED]
    held = to_time_series_dataset(turned) if theirs.startswith("tslearn") else turned
    expected = eval(theirs, NAMES | {"x": x, "y": y, "r": r, "X": held})
    X = GapFiller().fit_transform(to_time_series_dataset(turned).transpose(0, 2, 1))
    found = eval(ours, NAMES | {"x": x, "y": y, "r": r, "X": X})
    if hasattr(found, "fit"):
        train, queries, labels = naive.walks(3, 12, n), naive.walks(4, 8, n), np.arange(12)
        expected = expected.fit(train.transpose(0, 2, 1), labels).predict(
            queries.transpose(0, 2, 1)
        )
        found = found.fit(train, labels).predict(queries)
    np.testing.assert_allclose(found, expected, rtol=1e-10)


def test_tslearns_shape_is_refused():
    with pytest.raises(ValueError, match="transpose"):
        distances.pairwise_distance(naive.walks(0, 3, 20).transpose(0, 2, 1), method="dtw")
