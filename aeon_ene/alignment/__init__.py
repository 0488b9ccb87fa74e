"""Warping paths, and the averages that are built on them."""

from aeon_ene.alignment.averages import AeonAverager, aeon_average, barycenter
from aeon_ene.alignment.descent import Average
from aeon_ene.alignment.path import NoPathError, alignment_path
from aeon_ene.alignment.rounding import as_in_aeons_distances, has_aeons_bits

__all__ = [
    "AeonAverager",
    "Average",
    "NoPathError",
    "aeon_average",
    "alignment_path",
    "as_in_aeons_distances",
    "barycenter",
    "has_aeons_bits",
]
