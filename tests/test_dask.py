"""Results on a cluster of separate processes equal the local ones."""

import os
import signal
import sys

import cloudpickle
import dask.array as da
import joblib
import numpy as np
import pytest
from dask.base import tokenize
from distributed import Client, LocalCluster, WorkerPlugin

import aeon_ene
from aeon_ene import engine
from aeon_ene.distances import distance, nearest_neighbors, pairwise_distance
from aeon_ene.engine import collect
from aeon_ene.engine.cuda import device
from aeon_ene.engine.schedule import jobs, workers

import naive

X, y = naive.two_classes(0, 96, 40)
queries = naive.walks(1, 50, 40)


class Log(WorkerPlugin):
    """Notes the key of each task that a worker runs, and of each value that it comes to hold."""

    name = "log"

    def setup(self, worker):
        self.ran, self.held = worker.ran, worker.held = [], []

    def transition(self, key, start, finish, **_):
        if finish == "memory":
            self.held.append(str(key))
        if finish == "executing":
            self.ran.append(str(key))


@pytest.fixture(scope="module")
def client():
    options = {"threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"}
    with LocalCluster(n_workers=2, processes=True, **options) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture(autouse=True)
def share_out_small_jobs(monkeypatch):
    monkeypatch.setattr(workers, "SMALL_JOB", 0)


def key_of(series):
    collection = collect(series, "X")
    return f"aeon_ene-{tokenize(collection.values, collection.lengths, collection.channels)}"


def test_tiles_go_to_every_worker_and_the_training_set_goes_once(client):
    cloudpickle.register_pickle_by_value(sys.modules[__name__])
    client.register_plugin(Log())
    expected = pairwise_distance(X, method="dtw"), nearest_neighbors(queries, X, method="ddtw")
    with joblib.parallel_config(backend="dask"):
        np.testing.assert_array_equal(pairwise_distance(X, method="dtw"), expected[0])
        for _ in range(20):  # as Dask does every two seconds; the drops are asynchronous
            client.amm.run_once()
            client.run(os.getpid)
        np.testing.assert_array_equal(nearest_neighbors(queries, X, method="ddtw"), expected[1])
    for ran, held in client.run(lambda dask_worker: (dask_worker.ran, dask_worker.held)).values():
        assert sum("run_remotely" in key for key in ran) >= 2
        assert held.count(key_of(X)) == 1 and held.count(key_of(queries)) <= 1


@pytest.mark.parametrize(
    "model",
    [
        aeon_ene.ENEClassifier(rule="cawpe", window="auto", device="auto"),
        aeon_ene.ENEPlusClassifier(["warped", "shapes"]),
        aeon_ene.FastKMeans(2, distance="dtw", n_init=1, max_iter=3, random_state=0),
        aeon_ene.EAIWClassifier(),
        aeon_ene.ShapeletEvidenceClassifier(n_shapelets=30, n_estimators=5),
        aeon_ene.SampledKMeans(2, "dtw", partition_size=30),
    ],
    ids=lambda model: type(model).__name__,
)
def test_ensembles(client, model):
    expected = model.clone().fit(X, y).predict_proba(queries)
    with joblib.parallel_config(backend="dask"):
        np.testing.assert_array_equal(model.fit(X, y).predict_proba(queries), expected)


def test_a_dask_array_of_queries_is_predicted_lazily_by_blocks(client):
    model = aeon_ene.ENEClassifier().fit(X, np.array(["slow", "fast"])[y])
    blocks = da.from_array(queries, chunks=((20, 0, 30), 1, 16))
    for method in "predict", "predict_proba":
        lazy = model.predict_blocks(blocks, method)
        assert lazy.chunks[0] == (20, 0, 30)
        np.testing.assert_array_equal(lazy.compute(), getattr(model, method)(queries))
    np.testing.assert_array_equal(
        model.predict_blocks(blocks[:, 0]).compute(), model.predict(queries)
    )


def test_k_means_on_a_dask_array(client):
    local = aeon_ene.SampledKMeans(2, partition_size=32).fit(X)
    spread = aeon_ene.SampledKMeans(2).fit(da.from_array(X[:, 0], chunks=(32, 10)))
    np.testing.assert_array_equal(spread.cluster_centers_, local.cluster_centers_)
    np.testing.assert_array_equal(spread.labels_, local.labels_)
    np.testing.assert_array_equal(
        spread.predict_blocks(da.from_array(X, 40)).compute(), local.labels_
    )


def test_an_idle_block_leaves_no_task_waiting(client):
    """An adaptive cluster scales down only when the scheduler has nothing left to run."""

    def waiting(dask_scheduler):
        states = {task.state for task in dask_scheduler.tasks.values()}
        return states - {"memory", "released", "forgotten"}

    with joblib.parallel_config(backend="dask"):
        pairwise_distance(X, method="dtw")
        assert any(key.startswith("held-") for key in map(str, client.who_has()))
        assert not client.run_on_scheduler(waiting)


def test_workers_on_one_node_take_different_seats(client):
    def seat(_, item, runtime):
        return os.getpid(), workers.current_seat()

    with joblib.parallel_config(backend="dask"):
        seats = dict(engine.map(seat, None, range(12), engine.Runtime(), 1e9))
    assert sorted(seats.values()) == [0, 1]


@pytest.mark.skipif(device.available(), reason="needs a machine without a GPU")
def test_a_client_leaves_the_gpu_to_the_workers(client, monkeypatch):
    """The workers have no GPU either, so they are told to use their CPU in its place."""

    def without_a_gpu(restore=False):
        from aeon_ene.engine.schedule import devices

        real = vars(devices).setdefault("real_find_gpu", devices.find_gpu)
        devices.find_gpu = real if restore else lambda device: None

    monkeypatch.setattr(workers, "SMALL_JOB", 1e12)
    model = aeon_ene.FastElasticEnsemble(["dtw", "euclidean"], proportion_of_param_options=0.03)
    expected = model.clone().fit(X, y).predict(queries)
    client.run(without_a_gpu)
    try:
        with joblib.parallel_config(backend="dask"):
            assert distance(X[0], X[1], "dtw", device="cuda") == distance(X[0], X[1], "dtw")
            found = model.set_params(device="cuda").fit(X, y).predict(queries)
    finally:
        client.run(without_a_gpu, restore=True)
    np.testing.assert_array_equal(found, expected)


def test_a_worker_killed_midway_changes_nothing(client, monkeypatch):
    expected, merged, merge = nearest_neighbors(X, method="dtw"), [], jobs.merge
    victim = next(iter(client.run(os.getpid).values()))

    def merge_and_kill(*arguments):
        merged.append(merge(*arguments))
        if len(merged) == 3:
            os.kill(victim, getattr(signal, "SIGKILL", signal.SIGTERM))

    monkeypatch.setattr(jobs, "merge", merge_and_kill)
    monkeypatch.setattr(jobs, "CPU_TILE_PAIRS", 100)
    with joblib.parallel_config(backend="dask"):
        np.testing.assert_array_equal(nearest_neighbors(X, method="dtw"), expected)
    client.wait_for_workers(2)
    assert len(merged) > 20 and victim not in client.run(os.getpid).values()
