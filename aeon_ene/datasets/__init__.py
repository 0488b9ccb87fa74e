"""Files and frames in.

Every estimator imports this package, so what needs pandas loads on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from aeon_ene.datasets.tables import Table, read_table

__all__ = ["Table", "read_table"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("aeon_ene.datasets.tables"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
