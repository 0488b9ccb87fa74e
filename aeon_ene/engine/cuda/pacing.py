"""Size launches by how long earlier ones took.

A running kernel cannot be stopped by Ctrl-C, and Windows resets a card that is busy for two
seconds. Cards differ a hundredfold in float64, and measures tenfold, so no fixed size suits all.
"""

LAUNCH_SECONDS = 0.2
_MOST_GROWTH = 4
_CAUTION = 6  # a kernel that has not been timed is taken to be this much slower than DTW


class Pace:
    """How many cells one kernel gets for a launch."""

    def __init__(self, cells_per_second: float):
        self.cells = cells_per_second * LAUNCH_SECONDS / _CAUTION

    def tells(self, cells: float) -> bool:
        """Whether a launch is large enough for its time to say something."""
        return cells > self.cells / 4

    def record(self, cells: float, seconds: float, pruned: bool) -> None:
        """A launch that could abandon its pairs says nothing of how quick the next will be."""
        fitting = cells * LAUNCH_SECONDS / max(seconds, 1e-9)
        self.cells = min(fitting, self.cells if pruned else self.cells * _MOST_GROWTH)
