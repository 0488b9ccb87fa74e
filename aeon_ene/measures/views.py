"""Views: what a measure looks at in place of the raw samples."""

from aeon_ene.measures.algebra import Number

SLOPE_SPAN = 3  # samples that one value of the derivative needs


def slope(before: Number, now: Number, after: Number) -> Number:
    """Keogh and Pazzani's estimate of the derivative."""
    return ((now - before) + (after - before) / 2) / 2
