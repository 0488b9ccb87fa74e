"""Registers aeon-ene with aeon when aeon loads, in every process, with no import by the user.

``aeon_ene_autoload.pth`` imports this module as the interpreter starts, so it imports nothing
that is not loaded already. Set ``AEON_ENE_AUTOLOAD=0`` to switch it off.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any


class _Loader:
    """Loads a module as usual, and then hands it to the plugin."""

    def __init__(self, spec: "Any"):
        self.spec, self.loader = spec, spec.loader

    def __getattr__(self, name: str) -> "Any":
        return getattr(self.loader, name)

    def exec_module(self, module: "ModuleType") -> None:
        self.spec.loader = module.__loader__ = self.loader
        self.loader.exec_module(module)
        try:
            from aeon_ene.plugin import attach

            attach(module)
        except Exception as error:  # whatever has changed, aeon itself must still import
            import warnings

            warnings.warn(f"aeon-ene could not register with aeon: {error!r}", stacklevel=2)


class Finder:
    """Waits for the aeon modules that the plugin adds to."""

    watched = frozenset(
        {
            "aeon.benchmarking.results_loaders",
            "aeon.distances._distance",
            "aeon.classification.dictionary_based",
            "aeon.classification.distance_based",
            "aeon.classification.shapelet_based",
            "aeon.clustering",
            "aeon.regression.distance_based",
            "aeon.testing.expected_results.expected_distance_results",
            "aeon.transformations.collection",
        }
    )

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        if name not in self.watched:
            return None
        for finder in sys.meta_path:
            find = None if finder is self else getattr(finder, "find_spec", None)
            if spec := find and find(name, path, target):
                spec.loader = _Loader(spec)
                return spec
        return None


if os.environ.get("AEON_ENE_AUTOLOAD") != "0":
    sys.meta_path.insert(0, Finder())
