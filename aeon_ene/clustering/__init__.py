"""Clusterers. Import them from `aeon_ene`."""
