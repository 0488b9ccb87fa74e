"""What happens to each aeon module that the import hook watches, once it has loaded."""

import os
import sys
import warnings
from types import ModuleType

from _aeon_ene_autoload import Finder

from aeon_ene.plugin import patches
from aeon_ene.plugin.entries import register_distances, register_expected_results
from aeon_ene.plugin.listing import list_estimators
from aeon_ene.plugin.results import accept_local_results

FLAG = "AEON_ENE_ACCELERATE"  # in the environment, so that child processes inherit it
_SERIES = "1.6"  # the versions of aeon whose private names we know

_ADDITIONS = {
    patches.TABLES: register_distances,
    "aeon.benchmarking.results_loaders": accept_local_results,
    "aeon.testing.expected_results.expected_distance_results": register_expected_results,
}


def accelerated() -> bool:
    return os.environ.get(FLAG) == "1"


def _version() -> str:
    import aeon

    return getattr(aeon, "__version__", "of an unknown version")


def _supported() -> bool:
    return _version().startswith(f"{_SERIES}.")


def warn_if_unsupported(stacklevel: int) -> None:
    if not _supported():
        warnings.warn(
            f"accelerate() has no effect: aeon-ene supports aeon {_SERIES}, but this is aeon "
            f"{_version()}; upgrade aeon-ene, or install aeon=={_SERIES}.*",
            RuntimeWarning,
            stacklevel=stacklevel + 1,
        )


def attach(module: ModuleType) -> None:
    """Add our entries to one of the aeon modules that `Finder` watches. It may be repeated."""
    if _supported():
        _ADDITIONS.get(module.__name__, list_estimators)(module)
        patches.apply(accelerated())
    elif accelerated():
        warn_if_unsupported(1)


def attach_to_aeon() -> None:
    """Attach to the modules that are loaded, and to the rest as they load."""
    if not any(isinstance(finder, Finder) for finder in sys.meta_path):
        sys.meta_path.insert(0, Finder())
    for name in Finder.watched & sys.modules.keys():
        attach(sys.modules[name])
