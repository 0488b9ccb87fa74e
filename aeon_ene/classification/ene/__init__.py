"""The ensemble of non-elastic and elastic distances (ENE) of Anh, Duong and Tri."""

from aeon_ene.classification.ene.classifier import ENEClassifier
from aeon_ene.classification.ene.members import PRESETS, nearest_neighbour

__all__ = ["PRESETS", "ENEClassifier", "nearest_neighbour"]
