"""Our estimators, as attributes of aeon's public modules."""

from importlib import import_module
from types import ModuleType

from aeon_ene.plugin.registry import ESTIMATORS


def list_estimators(module: ModuleType) -> None:
    """``all_estimators`` finds whatever ``dir`` shows in a public aeon module."""
    homes = {name: home for name, (home, host) in ESTIMATORS.items() if host == module.__name__}

    def lookup(name: str) -> type:
        if name not in homes:
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
        return getattr(import_module(homes[name]), name)

    vars(module).update(__getattr__=lookup, __dir__=lambda: sorted({*vars(module), *homes}))
