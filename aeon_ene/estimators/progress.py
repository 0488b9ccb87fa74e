"""How a verbose estimator shows its progress."""

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager
from typing import NamedTuple, TypeVar

from aeon_ene.engine import progress_bar, showing_progress

Step = TypeVar("Step")


class Progress(NamedTuple):
    """Bars that start with `label`; with no label, nothing is shown."""

    label: str | None = None

    def stage(self, name: str) -> AbstractContextManager[None]:
        """Inside the block, each of the engine's jobs draws a bar."""
        return showing_progress(f"{self.label} {name}" if self.label else None)

    def steps(self, steps: Collection[Step], name: str) -> Iterator[Step]:
        """Iterate, under a bar for the steps and another for the engine's tiles."""
        if not self.label:
            yield from steps
            return
        with showing_progress("distances"):
            yield from progress_bar(steps, f"{self.label} {name}", len(steps))
