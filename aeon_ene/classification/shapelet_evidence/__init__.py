"""The shapelet ensemble: `candidates` are matched, and `trees` or a `forest` make each `source`."""

from aeon_ene.classification.shapelet_evidence.classifier import ShapeletEvidenceClassifier

__all__ = ["ShapeletEvidenceClassifier"]
