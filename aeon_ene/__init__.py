"""Fast, exact distance-based time series classification for aeon and sktime.

Names load on first use, because aeon imports this package whenever it is installed.
"""

from importlib import import_module
from typing import Any

from aeon_ene import plugin
from aeon_ene.plugin import accelerate

__version__ = "0.1.0"

_HOMES = {name: home for name, (home, _) in plugin.ESTIMATORS.items()}
__all__ = ["accelerate"]
__all__ += _HOMES


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


plugin.attach_to_aeon()
