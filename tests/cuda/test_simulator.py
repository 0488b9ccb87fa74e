"""Run test_kernels.py in numba's CUDA simulator, which has to be chosen before numba loads."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

SHARES = ["a_thread_for_each_pair", "wavefront", "not a_thread_for_each_pair and not wavefront"]


@pytest.mark.parametrize("share", SHARES)
def test_kernels_in_the_simulator(share):
    tests = Path(__file__).with_name("test_kernels.py")
    done = subprocess.run(
        [
            sys.executable,
            "-m",
            "pytest",
            "-qx",
            "-n0",
            "-p",
            "no:cacheprovider",
            tests,
            "-k",
            share,
        ],
        capture_output=True,
        text=True,
        env=os.environ | {"NUMBA_ENABLE_CUDASIM": "1"},
    )
    assert done.returncode == 0 and " passed" in done.stdout, done.stdout[-4000:] + done.stderr
