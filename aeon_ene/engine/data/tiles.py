"""A tile: the rectangle of a job's pairs that one task works on."""

from dataclasses import dataclass, replace

import numpy as np

from aeon_ene.engine.data.helpers import cached_attribute
from aeon_ene.engine.data.job import Job


@dataclass(frozen=True, eq=False)
class Tile:
    """Queries `rows` against references `columns`, each a run of its collection's `order`.

    A mirrored tile also answers for its columns. A *slot* numbers the rows and then, unless
    they are the same cases, the columns.
    """

    rows: np.ndarray
    columns: np.ndarray
    top: int  # where the runs begin
    left: int
    itself: np.ndarray  # for each row, the column that is the same case, or −1
    mirrored: bool
    renamed: np.ndarray | None = None  # see `names`
    groups: np.ndarray | None = None  # of each slot; a search leaves out pairs within one

    @property
    def diagonal(self) -> bool:
        return self.mirrored and bool(self.itself[0] >= 0)

    @property
    def size(self) -> int:
        return len(self.rows) * len(self.columns)

    @property
    def column_slot(self) -> int:
        return 0 if self.diagonal else len(self.rows)

    @cached_attribute
    def cases(self) -> np.ndarray:
        """The case in each slot."""
        return self.rows if self.diagonal else np.concatenate([self.rows, self.columns])

    @property
    def names(self) -> np.ndarray:
        """The index that the caller knows each slot by."""
        return self.cases if self.renamed is None else self.renamed

    @property
    def queries(self) -> np.ndarray:
        """The cases whose neighbours this tile looks for. They have the first slots."""
        return self.cases if self.mirrored else self.rows

    def cut_out(self, job: Job) -> tuple[Job, "Tile"]:
        """The same work, on copies of only this tile's series."""
        references = None if self.diagonal else job.y.take(self.columns)
        metric = replace(job.metric, derivative=False)
        rows, columns = np.arange(len(self.rows)), np.arange(len(self.columns))
        tile = Tile(rows, columns, 0, 0, self.itself, self.mirrored, self.names, self.groups)
        return Job(metric, job.x.take(self.rows), references, job.dtype), tile
