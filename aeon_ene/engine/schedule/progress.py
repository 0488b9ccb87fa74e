"""Progress: a bar on a terminal or in a notebook, and plain lines in a log."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Step = TypeVar("Step")

LEAST_STEPS = 20  # that a long job is cut into while its progress is shown
_SECONDS_BETWEEN_LINES = 10

_label: ContextVar[str | None] = ContextVar("progress label", default=None)


@contextmanager
def showing_progress(label: str | None) -> Iterator[None]:
    """Show the progress of each job inside the block, if there is a `label`."""
    token = _label.set(label or _label.get())
    try:
        yield
    finally:
        _label.reset(token)


def current_label() -> str | None:
    return _label.get()


def _as_lines(steps: Iterable[Step], label: str, total: int) -> Iterator[Step]:
    """A line for each quarter of the steps, and others while a quarter takes long."""
    reported, quarters = time.monotonic(), 0
    for done, step in enumerate(steps, 1):
        yield step
        if 4 * done // total > quarters or time.monotonic() - reported > _SECONDS_BETWEEN_LINES:
            print(f"{label}: {100 * done // total}% ({done}/{total})", file=sys.stderr, flush=True)
            reported, quarters = time.monotonic(), 4 * done // total


def progress_bar(steps: Iterable[Step], label: str, total: int) -> Iterator[Step]:
    """Iterate over `total` steps, and show on standard error how many are done."""
    if not (sys.stderr.isatty() or "ipykernel" in sys.modules):
        return _as_lines(steps, label, total)
    from tqdm.auto import tqdm

    return iter(tqdm(steps, label, total, leave=None))
