"""Every kernel compiles for sm_90, keeps its values in registers, and keeps its precision."""

import re

import numba
import numpy as np
import pytest
from numba import config, cuda, types

from aeon_ene import EAIWClassifier, ShapeletEvidenceClassifier
from aeon_ene.distances import (
    cid_distance,
    crd_distance,
    ddtw_distance,
    nearest_neighbors,
    pairwise_distance,
)
from aeon_ene.engine.schedule import search

import naive
from compilation import assemble, cell_cost, compiling, inner_loops, thread_kernel, to_ptx, tool

if config.ENABLE_CUDASIM:
    pytest.skip("the simulator cannot compile", allow_module_level=True)

from numba.cuda.cudadrv import nvvm

from aeon_ene.engine.cuda import backend

pytestmark = pytest.mark.skipif(
    not (nvvm.is_available() and tool("ptxas") and tool("nvdisasm")),
    reason="needs NVVM, ptxas and nvdisasm from the CUDA toolkit",
)


def leaves(kind):
    if isinstance(kind, types.BaseTuple):
        return [leaf for item in kind for leaf in leaves(item)]
    return [kind]


def check(kernels, float32=False):
    for kernel in kernels:
        # The simulator takes any argument, but a launch can pass only these.
        passable = types.Array | types.Integer | types.Float | types.Boolean
        assert all(isinstance(leaf, passable) for leaf in leaves(numba.typeof(kernel.task)))
        report, disassembly = assemble(kernel.ptx)
        if kernel.name == "_pair_threads":  # it may spill the band, but not in its main loop
            if not isinstance(kernel.task[0].points, tuple):  # a loop over channels is innermost
                continue
            main = cell_cost(kernel, disassembly)[1]
            assert main["LDL"] + main["STL"] <= main.total() / 10, main
        else:
            assert set(re.findall(r"(\d+) bytes spill", report)) == {"0"}, (kernel.name, report)
        if float32 and kernel.name in ("_pair_threads", "wave", "each_sums"):
            loops = inner_loops(disassembly)
            assert any(loop["FADD"] for loop in loops)
            doubles = [
                op for loop in loops for op in loop if op in ("DADD", "DMUL", "DFMA", "DSETP")
            ]
            assert not doubles, kernel.name
    return {kernel.name for kernel in kernels}


MEASURES = [
    *((method, 1, {}) for method in ("dtw", "wdtw", "adtw", "msm", "twe", "erp", "lcss")),
    ("dtw", 1, {"cost_exponent": 0.5}),
    ("dtw", 3, {"window": 0.1}),
    ("msm", 2, {"independent": False}),
    ("twe", 6, {}),
    ("erp", 9, {}),
]


@pytest.mark.parametrize(
    ("method", "channels", "params", "dtype"),
    [(*case, np.float32) for case in MEASURES] + [(*case, np.float64) for case in MEASURES[::4]],
)
def test_both_schedules(method, channels, params, dtype):
    X = np.zeros((100, channels, 256))
    with compiling() as kernels:
        for rows in X, X[:1]:
            pairwise_distance(rows, X, method=method, dtype=dtype, device="cuda", **params)
    assert check(kernels, dtype == np.float32) >= {
        "_pair_threads",
        "wave",
        "each_begin",
        "each_end",
    }


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_lockstep_and_the_reduction(dtype):
    with compiling() as kernels:
        for method in naive.LOCKSTEP:
            nearest_neighbors(np.zeros((9, 2, 30)), method=method, dtype=dtype, device="cuda")
    assert check(kernels, dtype == np.float32) >= {
        "each_sums",
        "joint_entropies",
        "each_admit_rows",
    }


def test_the_rounds_of_a_search(monkeypatch):
    monkeypatch.setattr(search.Search, "_listed", lambda _: 1)
    monkeypatch.setattr(backend, "ROUNDS_SECONDS", 0)
    with compiling() as kernels:
        nearest_neighbors(
            naive.walks(0, 9, 60), naive.walks(1, 90, 60), method="dtw", device="cuda"
        )
    rounds = "summarise estimate_each open_with_likeliest enqueue draw enter_results"
    assert check(kernels) >= {f"each_{name}" for name in rounds.split()}


def test_intervals_and_shapelets():
    X, y = naive.two_classes(0, 8, 12)
    with compiling() as kernels:
        EAIWClassifier(normalise=True, device="cuda").fit(X, y)
        ShapeletEvidenceClassifier(n_shapelets=5, n_estimators=2, device="cuda").fit(X, y)
    assert check(kernels) >= {"each_accumulate", "count_intervals", "each_match_each"}


class Resident(np.ndarray):
    """Passes for a numba device array."""

    __cuda_ndarray__ = True
    _numba_type_ = property(lambda self: numba.typeof(np.asarray(self)))


def test_preparing_device_arrays():
    X = np.zeros((3, 2, 30), np.float32).view(Resident)
    with compiling() as kernels:
        for method in "cid", "crd", "ddtw", "msm":
            pairwise_distance(X[:, :, ::2], list(X[:, :, :15]), method=method, dtype="f4")
    prepared = "read_cases read_one copy differentiate split quantise complexities entropies"
    assert {name.replace("__", "_") for name in check(kernels)} >= {
        f"each_{n}" for n in prepared.split()
    }


@pytest.mark.parametrize(("dtype", "most"), [("float32", 4.7), ("float64", 9.5)])
def test_a_dtw_cell_takes_few_instructions(dtype, most):
    """The least is 4 in float32, and 8 in float64, where a minimum takes three."""
    assert 4 <= cell_cost(thread_kernel("dtw", dtype))[0] <= most


@pytest.mark.parametrize("series", [types.float32[:, ::1], types.float64[:, :, :]])
def test_distances_in_a_users_kernel(series):
    def three_distances(X, scratch, out):
        i = cuda.grid(1)
        out[i, 0] = cid_distance(X[i], X[0])
        out[i, 1] = crd_distance(X[i], X[0], alpha=2, scratch=cuda.local.array(64, np.int32))
        out[i, 2] = ddtw_distance(X[i], X[0], 0.2, None, scratch[i])
        out[i, 3] = ddtw_distance(X[i], X[0], scratch=scratch[i])

    ptx = to_ptx(three_distances, (series, types.float64[:, ::1], types.float64[:, ::1]))
    assert "fma.rn.f64" in ptx and "registers" in assemble(ptx)[0]
