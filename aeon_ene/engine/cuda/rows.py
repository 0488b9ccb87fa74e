"""Series that are interleaved by thread, so that a warp touches whole cache lines."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from aeon_ene.engine.jit.symbols import Symbol, fold

TURN = 4  # columns that a thread fills between two visits to memory

Front = Sequence[Symbol]


class Interleaved(NamedTuple):
    """One of `step` single-channel series whose samples alternate in memory."""

    values: Any
    start: Any
    step: Any

    def load(self, time: Symbol | int) -> Symbol:
        return self.values.load(self.start + time * self.step)

    def store(self, time: Symbol | int, value: Symbol) -> None:
        self.values.store(self.start + time * self.step, value)

    def fill_ahead(
        self,
        next_front: Callable[[Symbol, Symbol, Front], Front],
        start: Symbol,
        stop: Symbol,
        front: Front,
    ) -> tuple[Symbol, Front]:
        """As a matrix row: move a strip on by whole turns, and return where it then is.

        The few resident warps cannot hide the latency of device memory, so the row is read a turn
        ahead, up to `TURN` entries past its end. It is written at the end of a turn, which leaves
        the compiler free to overlap the turn's columns.
        """

        def turn(number: Symbol, state: Front) -> list[Symbol]:
            j, ups, front = start + TURN * number, state[:TURN], state[TURN:]
            ahead, bottoms = [self.load(j + TURN + k) for k in range(TURN)], []
            for k, up in enumerate(ups):
                front = next_front(j + k, up, front)
                bottoms.append(front[-1])
            for k, bottom in enumerate(bottoms):
                self.store(j + k, bottom)
            return [*ahead, *front]

        turns, ups = (stop - start) / TURN, [self.load(start + k) for k in range(TURN)]
        return start + TURN * turns, fold(0, turns, [*ups, *front], turn)[TURN:]
