"""What a back end does for the scheduler. `cpu` and `cuda` implement it."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

from numpy.typing import DTypeLike

from aeon_ene.engine.data.job import Job
from aeon_ene.engine.data.tiles import Tile
from aeon_ene.engine.kernels.bounds import Estimates, Estimator

Array = Any  # in a back end's memory: a NumPy array, or a numba device array
Arrays = TypeVar("Arrays")  # an array, or tuples of arrays and numbers


class Workspace(Protocol):
    """Where a back end keeps its arrays, and how it runs a shared kernel over them."""

    def empty(self, size: int, dtype: DTypeLike) -> Array: ...

    def zeros(self, size: int, dtype: DTypeLike) -> Array: ...

    def upload(self, value: Arrays) -> Arrays:
        """Host arrays as arrays that a kernel may change. On the host they are not copied."""

    def download(self, value: Arrays, /) -> Arrays: ...

    def each(self, function: Callable[..., None], count: int, *arguments: object) -> None:
        """Run ``function(first, last, *arguments)`` over the indices below `count`.

        NumPy arrays among the arguments are for reading only.
        """


class Traits(NamedTuple):
    """What the search has to know of a back end."""

    sequential: bool  # `each` runs in order, on NumPy arrays, so a pair can serve both its ends
    fewest_cells: (
        int  # in a pair of one channel; below it, ranking a pair costs as much as computing it
    )
    cells_in_a_summary: int  # for each sample of a query; its row must have more, to repay it
    fewest_tile_cells: float  # below it, the rounds cost more than the whole tile
    fewest_screened_cells: float  # in a tile, to repay a second round of set-up
    batch_cells: float  # below it, a tile is best computed for many settings at once


class Pairs(Protocol):
    """Computes lists of pairs of one job in one precision."""

    dtype: DTypeLike
    lanes: int  # how many pairs it takes to keep the back end busy

    def __call__(self, rows: Array, columns: Array, cutoffs: Array) -> Array:
        """The distance of each pair. One that is above its cutoff may come back as infinity."""


class Backend(Protocol):
    """It serves one task, and returns early from everything once that is halted.

    It fills one matrix for a pair; `schedule/channels.py` adds the measures that need more.
    """

    @property
    def workspace(self) -> Workspace: ...

    @property
    def traits(self) -> Traits: ...

    @property
    def halted(self) -> bool: ...

    def load(self, job: Job, tile: Tile) -> tuple[Job, Tile]:
        """The same work, with the series in the workspace. The other methods take these."""

    def matrices(self, jobs: Sequence[Job], tile: Tile) -> Array:
        """The flat [job][row][column] distances, for jobs that differ only in their settings."""

    def estimates(self, estimator: Estimator, tile: Tile) -> Estimates:
        """A lower bound and a rank for every pair."""

    def pairs(self, job: Job, tile: Tile, dtype: DTypeLike) -> Pairs:
        """For an elastic measure, and pairs from within the tile."""
