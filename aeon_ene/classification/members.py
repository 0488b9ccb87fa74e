# TEMPORARY
from aeon_ene.classification.ene import PRESETS, nearest_neighbour  # noqa: F401
