"""What each distance is: its parameters, recurrence, border, view and bounds.

Nothing here knows about vectors, threads or devices. `catalogue` lists the measures by name.
The names below are what a measure of your own is written with; see docs/measures.md.
"""

from aeon_ene.measures.algebra import (
    clip,
    maximum,
    minimum,
    norm,
    over_channels,
    power,
    sqrt,
    square,
    squared,
    where,
)
from aeon_ene.measures.recurrence import Recurrence, Site

__all__ = [
    "Recurrence",
    "Site",
    "clip",
    "maximum",
    "minimum",
    "norm",
    "over_channels",
    "power",
    "sqrt",
    "square",
    "squared",
    "where",
]
