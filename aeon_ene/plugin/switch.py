"""`accelerate`: one switch for this process, and for those that it starts."""

import os
import sys
from collections.abc import Callable

from aeon_ene.plugin.hook import FLAG, accelerated, attach_to_aeon, warn_if_unsupported


class _Setting:
    """Gives a child process its parent's setting, as the child unpickles it.

    The environment would not do: a fork server's children get the one that the server began with.
    """

    def __reduce__(self) -> tuple[Callable[[bool], "_Setting"], tuple[bool]]:
        return _follow, (accelerated(),)


def _follow(active: bool) -> _Setting:
    if active:
        os.environ[FLAG] = "1"
    else:
        os.environ.pop(FLAG, None)
    attach_to_aeon()
    return _Setting()


def _switch(active: bool) -> None:
    from multiprocessing import current_process

    if active == accelerated():
        return
    # Each new Process copies this dict, and is then pickled for its child.
    vars(current_process())["_config"]["aeon_ene"] = _follow(active)
    # joblib keeps its worker processes between calls, and they would keep the old setting.
    pool = sys.modules.get("joblib.externals.loky.reusable_executor")
    if executor := getattr(pool, "_executor", None):
        executor.shutdown()


class accelerate:
    """Run aeon's distances, paths and averages, and the estimators built on them, on this engine.

    It takes effect at once, in this process and in those started from it, such as joblib's
    workers. It lasts until `undo`, or until the end of a ``with`` block. On a version of aeon
    that it does not support, it warns and changes nothing.

    Examples
    --------
    >>> import numpy as np
    >>> from aeon.distances import distance
    >>> with accelerate():
    ...     distance(np.arange(3.0), np.arange(4.0), "dtw")
    1.0
    """

    def __init__(self) -> None:
        warn_if_unsupported(stacklevel=2)
        self._was_active = accelerated()
        _switch(True)

    def undo(self) -> None:
        """Go back to how things were before this call."""
        _switch(self._was_active)

    def __enter__(self) -> "accelerate":
        return self

    def __exit__(self, *_: object) -> None:
        self.undo()
