"""Warping paths, and the averages that are built on them."""

from aeon_ene.alignment.averages import aeon_average, barycenter
from aeon_ene.alignment.descent import Average, petitjean_step
from aeon_ene.alignment.path import NoPathError, alignment_path

__all__ = [
    "Average",
    "NoPathError",
    "aeon_average",
    "alignment_path",
    "barycenter",
    "petitjean_step",
]
