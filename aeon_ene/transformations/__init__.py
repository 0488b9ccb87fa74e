"""Transformers. Import them from `aeon_ene`."""
