"""Classifiers. Import them from `aeon_ene`."""
