"""The CUDA back end. Importing any module below this one imports ``numba.cuda``."""
