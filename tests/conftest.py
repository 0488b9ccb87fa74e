import os
import subprocess
import sys
import textwrap

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure(config):
    # aeon's bands depend on how they were first compiled, so the oracle gets a cache of its own.
    os.environ.setdefault("NUMBA_CACHE_DIR", str(config.rootpath / ".pytest_cache" / "numba"))
    import aeon.testing.testing_config

    aeon.testing.testing_config.MULTITHREAD_TESTING = True


def pytest_ignore_collect(collection_path, config):
    """The GPU's tests are all in one file, which needs none of the other extras."""
    if config.option.markexpr == "gpu" and collection_path.name.startswith("test_"):
        return collection_path.name != "test_kernels.py"
    return None


def pytest_collection_modifyitems(items):
    needy = [item for item in items if item.get_closest_marker("gpu")]
    if needy:
        from numba import config

        from aeon_ene.engine.cuda.device import available

        if config.ENABLE_CUDASIM or not available():
            for item in needy:
                item.add_marker(pytest.mark.skip(reason="needs a real CUDA device"))


@pytest.fixture
def python(tmp_path):
    """Run a script in a fresh interpreter, outside the checkout, and return what it prints."""

    def run(script, **environment):
        path = tmp_path / "script.py"
        path.write_text(textwrap.dedent(script))
        done = subprocess.run(
            [sys.executable, path],
            capture_output=True,
            text=True,
            cwd=tmp_path,
            env=os.environ | environment,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run
