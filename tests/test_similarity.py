"""The compiled views and the ridge under ENEPlus, against their definitions."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from aeon_ene.similarity import blend
from aeon_ene.similarity.batch import Intake
from aeon_ene.similarity.kernels import codes
from aeon_ene.similarity.recipe import RECIPE
from aeon_ene.similarity.ridge import Ridge, groups_by_size
from aeon_ene.similarity.supervision import Supervision

import naive


def windows_of(series, form, bank):
    """Every window of a bank, from the series extended level at both ends."""
    length, step, box = series.shape[1], bank["step"], bank["box"]
    long = np.pad(series[bank["channels"][: bank["used"]]], ((0, 0), (500, 500)), "edge")
    if form.differenced:
        long = np.diff(long, prepend=long[:, :1])
    span = (form.width - 1) * bank["spacing"] * step
    count = max(length - 1 - span * (not form.padded), 0) // step + 1
    first = 500 + (length - 1 - span - (count - 1) * step) // 2 - box // 2
    for start in first + step * np.arange(count):
        times = start + bank["spacing"] * step * np.arange(form.width)
        window = np.array([long[:, t : t + box].mean(axis=1) for t in times]).T
        window -= form.centred * window.mean(axis=1, keepdims=True)
        size = np.sqrt(np.mean(window**2)) + bank["floor"] if form.scaled else 1
        yield window.ravel() / size


@pytest.mark.parametrize(
    "name", [name for name in RECIPE if name.endswith(("extremes", "matches"))]
)
@pytest.mark.parametrize("channels", [1, 3])
def test_shapelet_profiles_are_pooled_distances_to_windows(name, channels):
    intake, random = Intake(None, 110, False), np.random.RandomState(0)
    sample = intake(naive.walks(0, 5, 110, channels) / 5)
    view = RECIPE[name].view(sample, np.ones(channels), random)
    queries = [naive.walks(size, 1, size, channels)[0] / 5 for size in (1, 9, 117)]
    owners = np.repeat(view.banks, view.banks["count"] // 16)
    for query, profile in zip(queries, view(intake(queries)), strict=True):
        for block in 0, len(owners) // 2, len(owners) - 1:
            windows = np.array(list(windows_of(query, view.form, owners[block])))
            shapelets = view.weights[block, : windows.shape[1]].T.astype(float)
            squares, norms = cdist(windows, shapelets, "sqeuclidean"), (shapelets**2).sum(axis=1)
            expected = np.maximum(view.offsets[block] + norms - squares, 0).mean(axis=0)
            if view.extremes:
                expected = np.append(squares.min(axis=0), squares.max(axis=0))
            found = profile.reshape(len(owners), -1)[block]
            np.testing.assert_allclose(found**2, expected, rtol=1e-4, atol=2e-4)


@pytest.mark.parametrize(("queries", "references", "size"), [(1, 1, 1), (7, 17, 33), (23, 40, 500)])
def test_distances_between_codes_are_exact(queries, references, size):
    profiles = np.random.default_rng(0).standard_cauchy((queries + references, size)).astype("f4")
    coded, norms = codes.encode(profiles, np.zeros(size, "f4"), np.ones(size, "f4"))
    literal = np.clip(codes.STEPS * profiles / (1 + profiles**2) ** 0.25, -127, 127)
    assert np.abs(coded[:, :size] - literal).max() < 0.501
    book, expected = codes.codebook(coded[queries:], norms[queries:]), cdist(coded, coded) ** 2
    found = codes.squared_distances(coded[:queries], norms[:queries], *book, False)
    np.testing.assert_array_equal(found, np.rint(expected[:queries, queries:]))
    found = codes.squared_distances(*codes.decode(book), *book, True)
    np.testing.assert_array_equal(found, np.rint(expected[queries:, queries:]))


def test_peaks_are_the_extremes_of_moving_means():
    batch = Intake(None, 20, False)(naive.walks(0, 2, 20, 2))
    view = RECIPE["peaks"].view(batch, np.ones(2), None)
    means = [np.convolve(batch.cube[1, 1], np.ones(w) / w, "valid") for w in view.widths]
    np.testing.assert_allclose(view(batch)[1, 1], np.ravel([(m.max(), m.min()) for m in means]))


random = np.random.default_rng(0)
points, labels = random.normal(size=(30, 4)), random.integers(3, size=30)
KERNEL = 1 / (1 + cdist(points, points, "sqeuclidean"))
GROUPINGS = [np.arange(30), random.integers(12, size=30), np.arange(30) % 2]


def refitted(references, known, penalty):
    """Each group's scores from weighted least squares without it, with the kernel's norm."""
    features, scores = KERNEL[:, references], np.empty_like(known.targets)
    for group in set(known.groups):
        weighted = features.T * known.weights * (known.groups != group)
        normal = weighted @ features + penalty * features[references]
        coefficients = np.linalg.solve(normal, weighted @ known.targets)
        scores[known.groups == group] = features[known.groups == group] @ coefficients
    return scores


@pytest.mark.parametrize("groups", GROUPINGS)
@pytest.mark.parametrize("weights", [None, random.integers(4, size=30).astype(float)])
@pytest.mark.parametrize("step", [1, 4])
def test_left_out_scores_equal_refitting_without_each_group(groups, weights, step):
    known, references = Supervision.of_classes(labels, groups, weights), np.arange(0, 30, step)
    ridge, penalties = Ridge(KERNEL[:, references], references, known), np.array([1e-3, 0.5])
    expected = [refitted(references, known, penalty) for penalty in penalties]
    np.testing.assert_allclose(ridge.left_out(np.arange(30), penalties), expected, atol=1e-6)


@pytest.mark.parametrize("groups", GROUPINGS)
def test_so_do_those_that_weigh_the_members(groups):
    known = Supervision.of_classes(labels, groups)
    found = blend._left_out(KERNEL, 0.1, known.targets, groups_by_size(groups))
    np.testing.assert_allclose(found, refitted(np.arange(30), known, 0.1), atol=1e-6)
