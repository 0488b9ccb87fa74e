"""From squared distances to similarities, in one pass over a matrix."""

import numpy as np

from aeon_ene.engine import kernel


@kernel
def add_member(
    squares: np.ndarray,
    unit: float,
    narrowness: float,
    gain: float,
    similarities: np.ndarray,
    remoteness: np.ndarray,
) -> None:
    """Add one member's share, from its squared distances, to both totals. All three are flat."""
    inverse = 1 / unit
    for k in range(len(squares)):
        ratio = squares[k] * inverse
        similarities[k] += gain / (1 + narrowness * ratio)
        remoteness[k] += ratio
