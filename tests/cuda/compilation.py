"""Compile for sm_90 exactly the kernels that a call would launch, with no GPU or driver.

Run as a script, it prints the cost of a cell in the inner loop of each thread-per-pair kernel.
"""

import re
import shutil
import subprocess
import tempfile
from collections import Counter
from contextlib import contextmanager, nullcontext
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple
from unittest.mock import patch

import numba
import numpy as np
from numba import cuda

from aeon_ene.distances import pairwise_distance
from aeon_ene.engine.cuda import arrays, device, threads
from aeon_ene.engine.schedule import auto


class Compiled(NamedTuple):
    name: str
    ptx: str
    task: tuple


def to_ptx(function, signature):
    hopper = SimpleNamespace(compute_capability=(9, 0))
    with patch.object(cuda.dispatcher, "get_current_device", lambda: hopper):
        return cuda.compile_ptx(function, signature, cc=(9, 0), device=False, abi="numba")[0]


_ptx_once = cache(to_ptx)


@contextmanager
def compiling():
    """Inside the block a launch only compiles. Yields the kernels, by name and signature."""
    kernels = {}

    def launch(gpu, function, blocks, threads, task):
        key = function, numba.typeof(task)
        if key not in kernels:
            kernels[key] = Compiled(function.__name__, _ptx_once(function.py_func, key[1:]), task)

    stand_ins = {
        "active": lambda gpu: nullcontext(),
        "budget": lambda gpu: 1 << 30,
        "empty": lambda gpu, size, dtype: np.zeros(size, dtype),
        "upload": lambda gpu, value: value,
        "share": lambda gpu, value: value,
        "download": lambda gpu, value: value,
        "wait": lambda gpu: None,
        "launch": launch,
    }
    with patch.object(cuda, "gpus", [SimpleNamespace(MULTIPROCESSOR_COUNT=132)]):
        gpu = device.Gpu(0)
    with (
        patch.multiple(device.Gpu, **stand_ins),
        patch.object(device, "open_gpu", lambda index: gpu),
        patch.object(arrays, "open_gpu", lambda index: gpu),
        patch.object(auto, "_marker", lambda kernels: None),
    ):
        yield kernels.values()


def tool(name):
    """A program of the CUDA toolkit, from NVIDIA's wheels or the PATH."""
    in_wheels = Path(np.__file__).parent.parent.glob(f"nvidia/*/bin/{name}")
    return next(map(str, in_wheels), None) or shutil.which(name)


@cache
def assemble(ptx):
    """What ptxas reports, and the disassembly if nvdisasm is there."""
    with tempfile.TemporaryDirectory() as folder:
        source, binary = Path(folder, "kernel.ptx"), Path(folder, "kernel.cubin")
        source.write_text(ptx)

        def run(*command):
            return subprocess.run(command, capture_output=True, text=True, check=True)

        limit = [f"-maxrregcount={threads.MOST_REGISTERS}"] if "_pair_threads" in ptx else []
        report = run(tool("ptxas"), "-v", "-arch=sm_90", *limit, source, "-o", binary).stderr
        return report, tool("nvdisasm") and run(tool("nvdisasm"), "-c", binary).stdout


def inner_loops(disassembly):
    """The opcodes of each loop that holds no other loop."""
    opcodes, labels, spans = [], {}, []
    for line in disassembly.splitlines():
        if label := re.match(r"(\.L_\w+):", line):
            labels[label[1]] = len(opcodes)
        elif code := re.match(r"\s+/\*\w+\*/\s+(?:@!?U?P\w+\s+)?(\w+)", line):
            opcodes.append(code[1])
            target = re.search(r"BRA.*\((\.L_\w+)\)", line)
            if target and target[1] in labels:
                spans.append((labels[target[1]], len(opcodes)))
    inner = [s for s in spans if not any(o != s and s[0] <= o[0] and o[1] <= s[1] for o in spans)]
    return [Counter(opcodes[start:stop]) for start, stop in inner]


def cell_cost(kernel, disassembly=None):
    """Instructions for each cell in the leanest loop that stores matrix rows, and its opcodes."""
    rows = len(kernel.task[-1])
    loops = inner_loops(disassembly or assemble(kernel.ptx)[1])
    sweeps = [c for c in loops if c["LDG"] and c["STG"] and c.total() > 3 * rows * c["STG"]]
    leanest = min(sweeps, key=lambda loop: loop.total() / loop["STG"])
    return leanest.total() / (leanest["STG"] * rows), leanest


def thread_kernel(method, dtype, channels=1, **params):
    X = np.zeros((100, channels, 512))
    with compiling() as kernels:
        pairwise_distance(X, X, method=method, dtype=dtype, device="cuda", **params)
    (kernel,) = (kernel for kernel in kernels if kernel.name == "_pair_threads")
    return kernel


if __name__ == "__main__":
    print(
        "| Kernel | Rows in a strip | Registers | Instructions for each cell |\n"
        + "| --- " * 4
        + "|"
    )
    for method, dtype, params in [
        ("dtw", "float32", {}),
        ("dtw", "float32", {"window": 0.1}),
        ("dtw", "float64", {}),
        *((method, "float32", {}) for method in ("wdtw", "adtw", "msm", "twe", "erp", "lcss")),
    ]:
        kernel = thread_kernel(method, dtype, **params)
        registers = re.search(r"Used (\d+) registers", assemble(kernel.ptx)[0])[1]
        name = f"{method.upper()}, {dtype}" + ", 10% band" * bool(params)
        print(
            f"| {name} | {len(kernel.task[-1])} | {registers} | {cell_cost(kernel)[0]:.1f} |",
            flush=True,
        )
