"""Search equals float64 brute force, whatever it prunes."""

import threading
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from aeon_ene import engine
from aeon_ene.alignment import as_in_aeons_distances
from aeon_ene.classification.tuning import settings_grid
from aeon_ene.distances import nearest_neighbors, pairwise_distance
from aeon_ene.engine import Runtime
from aeon_ene.engine.cpu import coarse, corners, elastic, sieve
from aeon_ene.engine.cpu.backend import CpuBackend
from aeon_ene.engine.data import margins
from aeon_ene.engine.schedule import chain, grid, jobs, search, workers
from aeon_ene.engine.schedule.tiling import TileLimits, Tiling
from aeon_ene.estimators.cases import Cases
from aeon_ene.measures.catalogue import resolve

import naive


@pytest.fixture(scope="module", autouse=True)
def prune_even_small_jobs():
    with pytest.MonkeyPatch.context() as patch:
        names = "fewest_cells cells_in_a_summary fewest_tile_cells fewest_screened_cells"
        eager = dict.fromkeys(names.split(), 0)
        patch.setattr(CpuBackend, "traits", CpuBackend.traits._replace(**eager))
        patch.setattr(search, "FEWEST_TO_SCREEN", 0)
        patch.setattr(chain, "FEWEST_SCREENED_CELLS", 0)
        patch.setattr(sieve, "TRIALS_IN_A_LIST", 0)
        patch.setattr(sieve, "SHORTEST_TO_COARSEN", 0)
        patch.setattr(sieve, "_SAVED", 1e9)
        patch.setattr(corners, "SMALLEST_CORNER", 8)
        patch.setattr(workers, "SMALL_JOB", 0)
        yield


def awkward(kind, seed, count, length, channels=1):
    """Collections on which a careless screen or bound picks the wrong neighbour."""
    X, random = naive.walks(seed, count, length, channels), np.random.default_rng(seed)
    if kind == "near ties":
        return [X[i % 3] + 1e-8 * random.normal(size=X[i % 3].shape) + i % 2 for i in range(count)]
    if kind == "duplicates":
        return [X[i] for i in random.integers(0, 5, count)]
    if kind == "rounded":
        return [np.round(x / 10, 1) for x in X]
    if kind == "mixed scales":
        return [x * 10.0 ** random.integers(-30, 13) for x in X]
    if kind == "flat":
        return [np.full_like(x, i % 3) for i, x in enumerate(X)]
    scale, offset = kind
    return [x * scale + offset for x in X]


kinds = st.sampled_from(
    ["near ties", "duplicates", "rounded", "mixed scales", "flat"]
    + [(1, 0), (1, 3e3), (1, 1e6), (1e-30, 0), (1e-9, 0), (1e12, 0), (1e30, 0)]
)
bands = st.sampled_from(
    [{}, {"window": 0.0}, {"window": 0.15}, {"itakura_max_slope": 0.4}, {"max_shift": 2}]
)


def check(X, queries, k, method, n_jobs=1, **params):
    matrix = pairwise_distance(queries or X, X, method=method, **params)
    data = (queries, X) if queries else (X,)
    found = nearest_neighbors(*data, method=method, n_neighbors=k, n_jobs=n_jobs, **params)
    np.testing.assert_array_equal(found, naive.neighbours(matrix, k, leave_out=not queries))


@pytest.mark.parametrize(
    ("method", "lengths", "channels", "params"),
    [
        ("dtw", [30, 70, (8, 30), (60, 150)], 1, {}),
        ("ddtw", [25], 2, {}),
        ("ddtw", [25], 1, {"cost_exponent": 0.5}),
        ("wdtw", [30, (8, 30)], 1, {"g": 0.3}),
        ("adtw", [30], 1, {"cost_exponent": 1}),
        ("msm", [30], 3, {"c": 0.1}),
        ("twe", [30], 1, {}),
        ("erp", [30, (8, 30)], 1, {"g": 0.3}),
        ("lcss", [30], 1, {}),
        ("crd", [30], 1, {}),
    ],
)
@settings(max_examples=120)
@given(data=st.data(), kind=kinds, seed=st.integers(0, 10**6), k=st.integers(1, 3))
def test_search_equals_brute_force(method, lengths, channels, params, data, kind, seed, k):
    band = data.draw(bands) if method in naive.ELASTIC else {}
    series = awkward(kind, seed, 70, data.draw(st.sampled_from(lengths)), channels)
    queries = series[: data.draw(st.sampled_from([0, 0, 1, 35]))]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jobs, "CPU_TILE_PAIRS", data.draw(st.sampled_from([400, 10**6])))
        n_jobs = data.draw(st.sampled_from([1, 1, 2]))
        check(series[len(queries) :], queries, k, method, n_jobs, **params, **band)


def test_the_near_ties_would_catch_a_screen_without_a_margin(monkeypatch):
    monkeypatch.setattr(search, "screen_margin", lambda job: margins.Margin())
    series = awkward("near ties", 0, 60, 30)
    with pytest.raises(AssertionError):
        check(series[1::2], series[::2], 1, "dtw")


def test_queries_of_another_length_and_every_neighbour():
    X, queries = list(naive.walks(0, 40, 30)), list(naive.walks(1, 5, 22))
    for k in 1, 40:
        check(X, queries, k, "dtw", window=0.1)


@pytest.mark.parametrize("own", [False, True])
def test_hundreds_of_neighbours_among_ties(own, monkeypatch):
    monkeypatch.setattr(jobs, "CPU_TILE_PAIRS", 10_000)
    X = awkward("rounded", 7, 400, 8)
    for k in 100, 300:
        check(X, [] if own else X[:9], k, "dtw")


def test_the_sieve_rules_out_pairs_whose_ends_differ():
    X = engine.collect(naive.walks(8, 40, 128), "X")
    job, (rows, columns) = engine.Job(resolve("dtw", {}), X), np.triu_indices(40, 1)
    bounds = corners.CornerBounds(job, np.float64, 32)(rows, columns, None)
    assert np.median(bounds / engine.matrix(job, Runtime())[rows, columns]) > 0.4


def test_the_coarse_bound_is_tight_on_steps_and_close_on_smooth_series():
    rows, columns = np.triu_indices(20, 1)
    walks, no_cutoffs = naive.walks(8, 20, 30), np.full(len(rows), np.inf)
    smooth = np.sin(np.linspace(0, 1, 403) * walks[:, :, -1:] + walks[:, :, :1])
    for X, least in (walks.repeat(coarse.SPAN, axis=2), 0.999999), (smooth, 0.7):
        job = engine.Job(resolve("dtw", {}), engine.collect(X, "X"))
        bounds = coarse.CoarseBounds(job, np.float64, np.zeros(1, bool))(rows, columns, no_cutoffs)
        shares = bounds / engine.matrix(job, Runtime())[rows, columns]
        assert np.median(shares) > least and shares.max() <= 1


@pytest.mark.parametrize("method", ["dtw", "msm"])
def test_measures_that_round_as_aeons_float32_are_searched_exactly(method):
    metric = as_in_aeons_distances(resolve(method, {}), 1, np.float32)
    job = engine.Job(metric, engine.collect(naive.walks(2, 60, 30).astype(np.float32), "X"))
    expected = naive.neighbours(engine.matrix(job, Runtime()), 1, leave_out=True)
    np.testing.assert_array_equal(engine.nearest(job, 1, Runtime()), expected)


def test_search_in_float32():
    X = list(naive.walks(2, 60, 30))
    check(X, [], 2, "dtw", window=0.2, dtype=np.float32)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@settings(max_examples=150)
@given(
    kind=kinds,
    band=bands,
    seed=st.integers(0, 10**6),
    lengths=st.sampled_from([(5, 5), (9, 9), (150, 150), (64, 90), ((3, 200), (40, 90))]),
    params=st.sampled_from([{}, {"cost_exponent": 1}, {"cost_exponent": 0.5}]),
)
def test_a_bound_never_exceeds_its_distance(dtype, kind, band, seed, lengths, params):
    sides = [awkward(kind, seed + side, 12, length) for side, length in enumerate(lengths)]
    if kind == "near ties":  # shifted copies, whose distances are nearest to their bounds
        sides[0] = [np.roll(y, 3) + 1 for y in sides[1]]
    job = engine.Job(resolve("dtw", params | band), *(engine.collect(s, "X") for s in sides), dtype)
    assume(max(job.x.magnitude, job.y.magnitude) < 1e15)
    assume("itakura_max_slope" not in band or min(job.x.shortest, job.y.shortest) > 3)
    (tile,) = Tiling(job, TileLimits(1000, 1000, 1000), mirrored=False)
    bounds, _, pitch = search.estimates_of(CpuBackend(np.zeros(1, bool)), job, tile, dtype)
    distances = engine.matrix(job, Runtime())[tile.rows][:, tile.columns]
    assert (bounds.reshape(12, pitch)[:, :12] <= distances).all()
    pairs = tile.rows.repeat(12), np.tile(tile.columns, 12), distances.ravel().astype(float)
    assert (corners.CornerBounds(job, dtype, 16)(*pairs) <= pairs[2]).all()
    if min(job.x.shortest, job.y.shortest) >= coarse.SPAN:
        assert (coarse.CoarseBounds(job, dtype, np.zeros(1, bool))(*pairs) <= pairs[2]).all()


@pytest.mark.parametrize("method", ["dtw", "lcss", "cid"])
@pytest.mark.parametrize("own", [False, True])
def test_a_radius_and_a_list_of_pairs_agree_with_the_matrix(method, own, monkeypatch):
    monkeypatch.setattr(jobs, "CPU_TILE_PAIRS", 400)
    X = engine.collect(naive.walks(6, 50, 30 if method == "cid" else (20, 40)), "X")
    job = engine.Job(resolve(method, {}), X, None if own else X.take(np.arange(10, 45)))
    matrix = engine.matrix(job, Runtime())
    radius = np.sort(matrix, axis=None)[300]
    rows, columns = np.nonzero((matrix <= radius) & ~(own & np.eye(*matrix.shape, dtype=bool)))
    expected = rows, columns, matrix[rows, columns]
    np.testing.assert_array_equal(engine.within(job, radius, Runtime(n_jobs=2)), expected)
    listed = engine.pairs(job, rows[::-1], columns[::-1], Runtime(n_jobs=2), radius)
    np.testing.assert_array_equal(listed, expected[2][::-1])


@pytest.mark.parametrize(("method", "k"), [("dtw", 1), ("dtw", 3), ("cid", 2), ("cid", 40)])
@pytest.mark.parametrize("pairs", [400, 10**6])
def test_a_query_is_left_out_with_its_group(method, k, pairs, monkeypatch):
    monkeypatch.setattr(jobs, "CPU_TILE_PAIRS", pairs)
    job = engine.Job(resolve(method, {}), engine.collect(awkward("duplicates", 9, 90, 30), "X"))
    groups = np.minimum(np.random.default_rng(0).integers(0, 30, 90), 20)
    matrix = np.where(groups[:, None] == groups, np.inf, engine.matrix(job, Runtime()))
    found = engine.nearest(job, k, Runtime(), groups)
    np.testing.assert_array_equal(found, naive.neighbours(matrix, k))


def test_a_map_keeps_the_order_of_its_items():
    second_done = threading.Event()

    def task(_, item, runtime):
        second_done.wait(10) if item == 0 else second_done.set()
        return item

    assert list(engine.map(task, None, range(9), Runtime(n_jobs=2), 1e9)) == list(range(9))


def test_most_references_may_be_single_samples():
    X = [*naive.walks(0, 30, 1), *naive.walks(1, 5, 40)]
    check(X, list(naive.walks(2, 9, 30)), 1, "dtw", window=0.1)


@pytest.mark.parametrize("length", [60, (50, 150)])
def test_a_band_rules_out_most_pairs(length, monkeypatch):
    counts, compute = [], elastic.PairKernel.__call__

    def counting(kernel, rows, *others):
        counts.append(len(rows))
        return compute(kernel, rows, *others)

    monkeypatch.setattr(elastic.PairKernel, "__call__", counting)
    nearest_neighbors(
        naive.walks(3, 50, length), naive.walks(4, 400, length), method="dtw", window=0.1
    )
    assert 50 <= sum(counts) < 0.2 * 50 * 400


@pytest.mark.parametrize("method", ["dtw", "wddtw", "msm", "twe", "erp", "lcss", "euclidean"])
@pytest.mark.parametrize(
    ("kind", "length", "n_jobs"),
    [((1, 0), 70, 1), ("rounded", 21, 2), ("duplicates", (9, 30), 1), ("near ties", 40, 1)],
)
def test_a_grid_equals_a_search_for_each_setting(method, kind, length, n_jobs):
    series = awkward(kind, 5, 25, length)
    cases = Cases(np.array(series) if isinstance(length, int) else series)
    metrics = [resolve(method, setting) for setting in settings_grid(method, cases.X)]
    expected = [
        naive.neighbours(jobs.matrix(cases.job(metric), Runtime()), 1, True)[1][:, 0]
        for metric in metrics
    ]
    found = grid.leave_one_out(cases.job(metrics[0]), metrics, Runtime("cpu", n_jobs))
    np.testing.assert_array_equal(found, expected)


def test_a_grid_leaves_groups_out():
    job = engine.Job(resolve("dtw", {}), engine.collect(awkward("duplicates", 3, 40, 30), "X"))
    metrics, groups = [resolve("dtw", {"max_shift": r}) for r in range(20)], np.arange(40) % 4
    searches = (engine.nearest(replace(job, metric=m), 1, Runtime(), groups) for m in metrics)
    expected = [best.indices[:, 0] for best in searches]
    np.testing.assert_array_equal(engine.grid(job, metrics, Runtime(), groups), expected)
