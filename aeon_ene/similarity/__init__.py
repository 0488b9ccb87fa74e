"""The views, kernels and ridge under ENEPlus."""
