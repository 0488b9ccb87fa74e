"""Clusterers, which `aeon_ene` exports, and the silhouette to judge their clusters by."""

from aeon_ene.clustering.silhouette import silhouette_samples, silhouette_score

__all__ = ["silhouette_samples", "silhouette_score"]
