"""Regressors. Import them from `aeon_ene`."""
