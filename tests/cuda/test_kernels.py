"""The CUDA kernels against the oracle and, bit for bit, against the CPU.

The same tests run on a real GPU (``pytest -m gpu``) and in numba's simulator, which
test_simulator.py starts. The simulator gets small warps, blocks and tiles, so that short series
cross every edge.
"""

import sys

import numpy as np
import pytest
from numba import config, cuda

import aeon_ene
from aeon_ene import engine
from aeon_ene.classification.tuning import settings_grid
from aeon_ene.distances import (
    cid_distance,
    crd_distance,
    ddtw_distance,
    distance,
    nearest_neighbors,
    pairwise_distance,
)
from aeon_ene.engine.cuda import backend, device, elastic, memory, pacing, wavefront
from aeon_ene.engine.schedule import auto, devices, jobs, search
from aeon_ene.measures.catalogue import resolve

import naive

SIMULATED = bool(config.ENABLE_CUDASIM)
pytestmark = [] if SIMULATED else [pytest.mark.gpu]
if SIMULATED:  # the simulator spins while its threads wait for the GIL
    sys.setswitchinterval(1e-5)


def size(simulated, real):
    return simulated if SIMULATED else real


@pytest.fixture(autouse=True)
def launches(monkeypatch):
    """The names of the kernels that a test has launched."""
    names, launch = [], device.Gpu.launch

    def recording(gpu, function, *arguments):
        names.append(function.py_func.__name__)
        launch(gpu, function, *arguments)

    monkeypatch.setattr(device.Gpu, "launch", recording)
    monkeypatch.setattr(auto, "_history", auto._History())
    if SIMULATED:
        monkeypatch.setattr(device, "BLOCK", 4)
        monkeypatch.setattr(elastic, "MOST_THREADS", 8)
        monkeypatch.setattr(elastic, "BUSY_PAIRS", 8)
        monkeypatch.setattr(elastic, "WAVE_ROWS", 2)
        monkeypatch.setattr(elastic, "WAVE_SPAN", 5)
        monkeypatch.setattr(wavefront, "WARP", 3)
        monkeypatch.setattr(device.Gpu, "each_in", each_on_the_host())
    return names


def each_on_the_host(each_in=device.Gpu.each_in):
    """The simulator starts a thread for each index, so it gets only the last few."""

    def run(gpu, function, indices, *arguments):
        arguments = gpu.share(arguments)
        each_in(gpu, function, indices[-5:], *arguments)
        bare = device._map_arrays(lambda item: getattr(item, "_ary", item), arguments)
        function(indices.start, indices[-5:].start, *bare)

    return run


@pytest.fixture
def threads(monkeypatch):
    monkeypatch.setattr(elastic, "WAVE_PAIRS", 0)


@pytest.fixture
def waves(monkeypatch):
    monkeypatch.setattr(elastic, "WAVE_LENGTH", 1)


@pytest.fixture
def pruning(monkeypatch):
    monkeypatch.setattr(backend, "ROUNDS_SECONDS", 0)
    monkeypatch.setattr(backend, "FEWEST_CELLS", 0)
    monkeypatch.setattr(elastic, "BUSY_PAIRS", 1)
    monkeypatch.setattr(search, "FEWEST_TO_SCREEN", 4)


def check_matrix(X, Y, method, dtype=np.float64, **params):
    result = pairwise_distance(X, Y, method=method, dtype=dtype, device="cuda", **params)
    on_cpu = pairwise_distance(X, Y, method=method, dtype=dtype, **params)
    np.testing.assert_array_equal(result, on_cpu)
    expected = naive.pairwise(X[:2], (X if Y is None else Y)[:2], method, **params)
    np.testing.assert_allclose(result[:2, :2], expected, rtol=1e-9 if dtype == np.float64 else 1e-3)
    assert result.dtype == dtype


BANDS = [{}, {"window": 0.2}, {"window": 0.0}, {"itakura_max_slope": 0.9}, {"max_shift": 3}]
CASES = [
    ("dtw", 1, {}),
    ("ddtw", 2, {}),
    ("wdtw", 1, {"g": 0.1}),
    ("adtw", 1, {"warp_penalty": 0.5}),
    ("msm", 2, {"c": 0.3}),
    ("msm", 2, {"independent": False}),
    ("twe", 1, {}),
    ("erp", 7, {"g": 0.5}),
    ("lcss", 1, {}),
]


@pytest.mark.parametrize(("method", "channels", "params"), CASES)
def test_a_thread_for_each_pair(method, channels, params, threads, launches):
    for band in BANDS[: 5 if method == "dtw" else 4]:  # the oracle has max_shift only for DTW
        X, Y = (naive.walks(seed, size(5, 70), (6, size(40, 150)), channels) for seed in (0, 1))
        check_matrix(X, Y, method, **params, **band)
    assert "_pair_threads" in launches and "wave" not in launches


@pytest.mark.parametrize(("method", "channels", "params"), CASES)
def test_wavefront(method, channels, params, waves, launches):
    for band in BANDS[: size(2 + 2 * (method in ("dtw", "erp")), 4)]:
        X = naive.walks(2, 2, size((7, 17), (200, 2200)), channels)
        check_matrix(X, naive.walks(3, 1, size(15, 1100), channels), method, **params, **band)
    assert "wave" in launches and "_pair_threads" not in launches


@pytest.mark.parametrize("length", [1, 31, 32, 33, 130])
def test_float32_at_the_edges_of_a_strip(length, threads):
    check_matrix(naive.walks(4, size(6, 300), length), None, "dtw", np.float32)


@pytest.mark.parametrize("length", size([1, 5, 6, 7], [1, 255, 256, 257, 1024, 1025]))
def test_float32_at_the_edges_of_a_stripe(length, waves):
    check_matrix(naive.walks(4, 2, length), None, "dtw", np.float32)


@pytest.mark.parametrize("method", naive.LOCKSTEP)
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_lockstep(method, dtype):
    X, Y = naive.walks(5, size(3, 150), 20, 2), naive.walks(6, size(6, 131), 20, 2)
    X[2] = 1
    check_matrix(X, Y, method, dtype, **({"alpha": 2.3} if method == "crd" else {}))


@pytest.mark.parametrize("method", ["dtw", "lcss", "crd"])
@pytest.mark.parametrize("leave_out", [False, True])
def test_neighbours_are_the_cpus_in_small_tiles(method, leave_out, threads, launches, monkeypatch):
    monkeypatch.setattr(jobs, "GPU_TILE_PAIRS", size(100, 20000))
    X = np.round(naive.walks(7, size(19, 500), 12), 1)
    X[5], X[11] = X[2], X[2]
    data = (X,) if leave_out else (X[:6] + 0.1, X)
    found = nearest_neighbors(*data, method=method, n_neighbors=2, device="cuda")
    np.testing.assert_array_equal(found, nearest_neighbors(*data, method=method, n_neighbors=2))
    assert "each_admit_rows" in launches


@pytest.mark.parametrize(
    ("method", "length", "channels", "params"),
    [
        ("dtw", 20, 1, {"window": 0.2}),
        ("dtw", (10, 30), 1, {}),
        ("dtw", 20, 1, {"itakura_max_slope": 0.5}),
        ("wdtw", 20, 1, {}),
        ("msm", 12, 2, {}),
    ],
)
@pytest.mark.parametrize("leave_out", [False, True])
def test_a_pruned_search(method, length, channels, params, leave_out, pruning, monkeypatch):
    monkeypatch.setattr(jobs, "GPU_TILE_PAIRS", size(500, 40000))
    X = [np.round(x, 1) for x in naive.walks(22, size(30, 700), length, channels)]
    X[5], X[11] = X[2], X[2]
    data = (X,) if leave_out else ([x + 0.1 for x in X[:6]], X)
    options = {"method": method, "n_neighbors": 2, **params}
    found = nearest_neighbors(*data, device="cuda", **options)
    np.testing.assert_array_equal(found, nearest_neighbors(*data, **options))


@pytest.mark.parametrize("method", ["dtw", "cid"])
def test_groups_are_left_out(method, pruning):
    job = engine.Job(resolve(method, {}), engine.collect(naive.walks(30, size(20, 400), 14), "X"))
    groups = np.arange(len(job.x)) % 3
    found = engine.nearest(job, 2, engine.Runtime("cuda"), groups)
    np.testing.assert_array_equal(found, engine.nearest(job, 2, engine.Runtime(), groups))


def test_interval_scores_beside_an_outlier():
    X, y = naive.two_classes(31, size(6, 60), 12)
    X[1, 0, 5] = 1e9
    models = [aeon_ene.EAIWClassifier(normalise=False, device=d).fit(X, y) for d in ("cpu", "cuda")]
    np.testing.assert_array_equal(*(model.weights_ for model in models))


def test_bounds_spare_the_gpu_most_pairs(pruning, monkeypatch):
    counts, listed = [], elastic.ElasticKernel.listed

    def counting(kernel, rows, *others):
        counts.append(len(rows))
        return listed(kernel, rows, *others)

    monkeypatch.setattr(elastic.ElasticKernel, "listed", counting)
    X, Y = naive.walks(3, size(5, 500), 30), naive.walks(4, size(150, 4000), 30)
    nearest_neighbors(X, Y, method="dtw", window=0.1, device="cuda")
    assert len(X) <= sum(counts) < 0.3 * len(X) * len(Y)


def test_a_pruned_search_of_long_series(pruning, waves, launches):
    X, Y = naive.walks(23, 1, size(9, 600)), naive.walks(24, 5, size(9, 600))
    found = nearest_neighbors(X, Y, method="dtw", device="cuda")
    np.testing.assert_array_equal(found, nearest_neighbors(X, Y, method="dtw"))
    assert {"wave", "each_enqueue"} <= set(launches)


@pytest.mark.parametrize("method", ["ddtw", "wdtw", "erp", "lcss"])
@pytest.mark.parametrize("pruned", [False, True])
def test_a_grid_of_settings(method, pruned, threads, launches, request):
    if pruned:
        request.getfixturevalue("pruning")
    X = naive.walks(25, size(7, 90), size(10, 40))
    metrics = [resolve(method, s) for s in settings_grid(method, X)[:: size(23, 3)]]
    job = engine.Job(metrics[0], engine.collect(X, "X"))
    groups = np.arange(len(X)) // 2 if method == "erp" else None
    found = engine.grid(job, metrics, engine.Runtime("cuda"), groups)
    np.testing.assert_array_equal(found, engine.grid(job, metrics, engine.Runtime(), groups))
    assert "each_enqueue" in launches if pruned else launches.count("_pair_threads") == 1


@pytest.mark.parametrize("method", ["dtw", "cid"])
def test_a_radius_and_a_list_of_pairs(method, pruning):
    job = engine.Job(resolve(method, {}), engine.collect(naive.walks(26, size(9, 200), 14), "X"))
    radius = np.quantile(engine.matrix(job, engine.Runtime()), 0.2)
    rows, columns, distances = expected = engine.within(job, radius, engine.Runtime())
    np.testing.assert_array_equal(engine.within(job, radius, engine.Runtime("cuda")), expected)
    found = engine.pairs(job, rows, columns, engine.Runtime("cuda"))
    np.testing.assert_array_equal(found, distances)


def test_a_model_keeps_its_references_and_its_buffers(pruning, monkeypatch):
    X, y = naive.two_classes(27, size(40, 4000), 20)
    model = aeon_ene.FastKNeighborsClassifier(device="cuda").fit(X, y)
    model.predict(X[:3])
    allocated, sent = [], []
    allocate, copy_of = cuda.device_array, memory.Pool.copy_of
    monkeypatch.setattr(cuda, "device_array", lambda *a: allocated.append(a) or allocate(*a))
    monkeypatch.setattr(memory.Pool, "copy_of", lambda p, a: sent.append(a.size) or copy_of(p, a))
    np.testing.assert_array_equal(model.predict(X[:3]), y[:3])
    assert not allocated and 0 < sum(sent) < X.size / 2


def test_launches_follow_the_measured_time():
    pace = pacing.Pace(1e9)
    for rate in 1e11, 1e7:
        for _ in range(6):
            pace.record(pace.cells, pace.cells / rate, pruned=False)
        assert pace.cells / rate == pytest.approx(pacing.LAUNCH_SECONDS)
    pace.record(pace.cells, 1e-6, pruned=True)
    assert pace.cells / rate == pytest.approx(pacing.LAUNCH_SECONDS)


@pytest.mark.parametrize(
    ("schedule", "method"), [("threads", "dtw"), ("waves", "dtw"), ("threads", "crd")]
)
def test_a_tile_in_many_launches(schedule, method, launches, request, monkeypatch):
    request.getfixturevalue(schedule)
    slow = pacing.Pace(1e4)
    monkeypatch.setattr(slow, "record", lambda *_: None)
    monkeypatch.setattr(device.Gpu, "pace", lambda *_: slow)
    check_matrix(naive.walks(28, 3, 12), None, method)
    assert max(map(launches.count, ["_pair_threads", "wave", "joint_entropies"])) >= 4


def test_the_screen_leaves_near_ties_to_float64(threads, pruning):
    base = naive.walks(8, 1, 12)
    references = base + 1 + 1e-9 * naive.walks(9, size(12, 400), 12)
    found = nearest_neighbors(base, references, method="dtw", device="cuda")
    matrix = pairwise_distance(base, references, method="dtw")
    np.testing.assert_array_equal(found, naive.neighbours(matrix, 1))


@pytest.mark.parametrize("place", [np.asarray, cuda.to_device])
def test_a_job_beyond_the_devices_memory_is_tiled(place, threads, monkeypatch):
    X, Y = naive.walks(10, 20, 12), naive.walks(11, 23, 12)
    sizes, empty = [], device.Gpu.empty
    monkeypatch.setattr(device.Gpu, "budget", lambda gpu: 900)
    monkeypatch.setattr(
        device.Gpu, "empty", lambda gpu, n, dtype: sizes.append(n) or empty(gpu, n, dtype)
    )
    for function, data in (pairwise_distance, (X[:3], Y)), (nearest_neighbors, (X,)):
        found = function(*map(place, data), method="ddtw", device="cuda")
        np.testing.assert_array_equal(found, function(*data, method="ddtw"))
    assert max(sizes) < X.size


@pytest.mark.parametrize("method", ["ddtw", "cid", "crd", "msm"])
def test_device_arrays_stay_on_the_device(method, threads, monkeypatch):
    X, Y = naive.walks(12, 3, 30, 2), naive.walks(13, 4, 30, 2).astype(np.float32)
    fetched, download = [], device.Gpu.download
    monkeypatch.setattr(
        device.Gpu,
        "download",
        lambda gpu, array: fetched.append(array.size) or download(gpu, array),
    )
    result = pairwise_distance(cuda.to_device(X), [cuda.to_device(y) for y in Y], method=method)
    np.testing.assert_array_equal(result, pairwise_distance(X, Y, method=method))
    assert max(fetched) == result.size


def test_device_arrays_are_checked_and_mix_with_host_arrays(threads):
    X = naive.walks(14, 3, 9)[:, 0]
    assert distance(cuda.to_device(X[0]), X[1], "dtw") == distance(X[0], X[1], "dtw")
    X[2, 4] = np.nan
    with pytest.raises(ValueError, match="case 2 of X contains NaN"):
        pairwise_distance(cuda.to_device(X), method="dtw")


@pytest.mark.gpu
@pytest.mark.parametrize("library", ["cupy", "torch"])
def test_arrays_of_other_libraries(library):
    module, X = pytest.importorskip(library), naive.walks(15, 40, 50, 2)
    resident = module.asarray(X) if library == "cupy" else module.as_tensor(X, device="cuda")
    result = pairwise_distance(resident[:, :, ::2], method="dtw")
    np.testing.assert_array_equal(result, pairwise_distance(X[:, :, ::2], method="dtw"))


@pytest.mark.gpu
def test_a_tensor_that_a_side_stream_is_still_writing():
    torch, X = pytest.importorskip("torch"), naive.walks(15, 40, 50)
    source = torch.as_tensor(X, device="cuda")
    expected, tensor = pairwise_distance(source, method="dtw"), torch.zeros_like(source)
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(500_000_000)
        tensor.copy_(source)
        np.testing.assert_array_equal(pairwise_distance(tensor, method="dtw"), expected)


@pytest.mark.gpu
def test_an_array_on_the_last_gpu_is_worked_on_there():
    X, last = naive.walks(15, 4, 9), len(cuda.gpus) - 1
    with cuda.gpus[last]:
        resident = cuda.to_device(X)
    assert engine.collect(engine.as_cases(resident, "X"), "X").memory.index == last
    found = pairwise_distance(resident, method="dtw")
    np.testing.assert_array_equal(found, pairwise_distance(X, method="dtw"))


@pytest.mark.skipif(SIMULATED, reason="the simulator compiles nothing")
def test_a_later_process_loads_its_kernels_from_disk(python):
    script = """
        from aeon_ene.distances import pairwise_distance
        from aeon_ene.engine.cuda.threads import pair_threads
        print(pairwise_distance([[0, 0], [3, 3]], method="dtw", device="cuda")[0, 1])
        print(sum(pair_threads.stats.cache_hits.values()))
    """
    assert [python(script) for _ in range(2)][1].split() == ["18.0", "1"]


def test_auto_takes_the_gpu_once_it_repays_its_start(threads, launches, monkeypatch):
    X = naive.walks(16, 3, 9)
    expected = pairwise_distance(X, method="dtw", device="auto")
    assert not launches
    slow = auto.Workload(cpu_seconds=1.1 * auto.COMPILE_KERNELS, gpu_cells=1, kernels="any")
    monkeypatch.setattr(jobs, "matrix_workload", lambda job: slow)
    np.testing.assert_array_equal(pairwise_distance(X, method="dtw", device="auto"), expected)
    assert "_pair_threads" in launches


def test_auto_weighs_threads_precision_and_earlier_jobs(monkeypatch):
    gpu = device.open_gpu()
    job = auto.Workload(cpu_seconds=0.5, gpu_cells=gpu.rate(np.float32) / 10, kernels="unseen")
    choices = [auto.prefers_gpu(job, 1) for _ in range(60)]
    assert not choices[0] and any(choices)
    auto._history.loaded.add("unseen")
    assert auto.prefers_gpu(job, 1) and not auto.prefers_gpu(job, 64)
    monkeypatch.setattr(gpu, "_double_ratio", 64)
    assert not auto.prefers_gpu(job, 1) and auto.prefers_gpu(job._replace(dtype=np.float32), 1)


def test_auto_sees_what_pruning_saves(launches):
    X = naive.walks(29, 2000, 150) + 100 * np.arange(2000)[:, None, None]
    found = nearest_neighbors(X, X, method="dtw", device="auto")[1]
    assert not launches and (found[:, 0] == np.arange(2000)).all()


def test_a_card_that_the_compiler_cannot_serve(monkeypatch):
    def refuse(*_):
        raise RuntimeError("compute_52 is not supported")

    monkeypatch.setattr(device, "_opened", {})
    monkeypatch.setattr(devices, "_broken", set())
    monkeypatch.setattr(device.Gpu, "launch", refuse)
    monkeypatch.setattr(jobs, "matrix_workload", lambda job: auto.Workload(1e6, 1))
    assert pairwise_distance([[0, 0], [3, 3]], method="dtw", device="auto")[0, 1] == 18
    with pytest.raises(RuntimeError, match="GPU 0 cannot run a kernel.*compute_52"):
        pairwise_distance([[0, 0], [3, 3]], method="dtw", device="cuda")


def test_a_gpu_that_is_not_there():
    with pytest.raises(ValueError, match="cuda:99"):
        pairwise_distance(naive.walks(0, 2, 5), method="dtw", device="cuda:99")


def test_distances_in_a_users_kernel():
    @cuda.jit
    def three_distances(X, y, scratch, out):
        i = cuda.grid(1)
        if i < len(X):
            out[i, 0] = cid_distance(X[i], y)
            out[i, 1] = crd_distance(X[i], y, 16, 3.0, scratch[i])
            out[i, 2] = ddtw_distance(X[i], y, 0.2, None, scratch[i])

    X, y, out = naive.walks(17, 5, 21, 2), naive.walks(18, 1, 21, 2)[0], np.zeros((5, 3))
    three_distances[1, 8](X, y, cuda.device_array((5, 3 * 21 + 8)), out)
    expected = [
        [naive.cid(x, y), naive.crd(x, y), naive.distance(x, y, "ddtw", window=0.2)] for x in X
    ]
    np.testing.assert_allclose(out, expected, rtol=1e-9)


ESTIMATORS = [
    aeon_ene.ENEClassifier(rule="cawpe"),
    aeon_ene.FastElasticEnsemble(["dtw", "euclidean"], proportion_of_param_options=0.03),
    aeon_ene.FastKNeighborsRegressor(n_neighbors=2),
    aeon_ene.EAIWClassifier(),
    aeon_ene.ShapeletEvidenceClassifier(n_shapelets=12, n_estimators=5),
    aeon_ene.SampledKMeans(2, "dtw"),
    aeon_ene.ENEPlusClassifier(),
    aeon_ene.FastKMeans(2, distance="dtw", n_init=1, max_iter=3, random_state=0),
]


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda e: type(e).__name__)
def test_estimators_fit_on_the_gpu_and_predict_anywhere(estimator, threads, launches):
    X, queries = naive.walks(19, size(6, 60), 12), naive.walks(20, size(3, 40), 12)
    y, method = (
        np.arange(len(X)) % 3,
        "predict_proba" if hasattr(estimator, "predict_proba") else "predict",
    )
    expected = getattr(estimator.clone().fit(X, y), method)(queries)
    model = estimator.clone().set_params(device="cuda:0").fit(X, y)
    np.testing.assert_allclose(getattr(model, method)(queries), expected, atol=1e-9)
    assert launches
    launches.clear()
    model.set_params(device="cpu")
    np.testing.assert_allclose(getattr(model, method)(queries), expected, atol=1e-9)
    assert not launches


def test_aeons_knn_takes_the_device_in_its_distance_params(launches):
    from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier

    X, y = naive.walks(21, 4, 10), np.array([0, 1, 0, 1])
    knn = KNeighborsTimeSeriesClassifier("cid", {"device": "cuda"}).fit(X, y)
    assert list(knn.predict(X[:2])) == [0, 1] and launches
