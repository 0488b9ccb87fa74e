"""The rows of a sheet, gathered into recordings. Every fault is named by recording and column."""

from itertools import pairwise

import numpy as np
import pandas as pd

from aeon_ene.datasets import times
from aeon_ene.datasets.sheets import MISSING, Sheet
from aeon_ene.datasets.text import tidy

_JUMP = 1.9  # times the usual step; one lost row makes it 2
_SAMPLED_STEPS = 10_000  # at least, for the usual step
_SWAP_MARKS = str.maketrans(",.", ".,")


def _distinct_texts(column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Each row's code, or -1 if it is empty; and the texts, in order of first appearance."""
    codes, values = pd.factorize(column)
    tidied = np.array([tidy(value) or None for value in values], object)
    merged, texts = pd.factorize(tidied)
    if len(texts) < len(values):
        codes = np.append(merged, -1)[codes]
    return codes, texts.astype(str)


class Recordings:
    """`codes` has each row's recording, as an index of `ids`.

    Without an id column, the rows are all one recording, or in wide form one each.
    """

    def __init__(self, sheet: Sheet, id: str | None, wide: bool):
        self.frame, self.decimal = sheet
        count = len(self.frame)
        if id is None:
            self.codes = np.arange(count) if wide else np.zeros(count, int)
            self.ids = np.arange(count if wide else 1).astype(str)
        else:
            self.codes, self.ids = _distinct_texts(self.frame[id])
            if self.codes.min() < 0:
                row = self.frame.index[self.codes.argmin()]
                raise ValueError(f"row {row} names no recording: its column {id!r} is empty")
        self.bounds = np.append(0, np.bincount(self.codes).cumsum())
        # Grouped by recording, and otherwise as they came. One key sorts faster than a stable sort.
        self.order = np.arange(count)
        if (self.codes[1:] < self.codes[:-1]).any():
            self.order = np.sort(self.codes * count + self.order) % count
        self.first_rows = self.order[self.bounds[:-1]]
        self.jumps = 0  # steps in time that are so long that rows may be missing

    def fault(self, row: int, column: str, problem: str) -> ValueError:
        """The error for the cell at a position of the frame."""
        recording = str(self.ids[self.codes[row]])
        place = f"recording {recording!r}, column {column!r}, row {self.frame.index[row]}"
        return ValueError(f"{place}: {problem}")

    def _cell(self, row: int, column: str) -> str:
        value = self.frame[column].iloc[row]
        return "an empty cell" if pd.isna(value) else repr(str(value))

    def one_text_each(self, column: str, role: str) -> np.ndarray:
        """The label or the group of each recording."""
        codes, texts = _distinct_texts(self.frame[column])
        if codes.min() < 0:
            raise self.fault(int(codes.argmin()), column, f"its {role} is empty")
        own = codes[self.first_rows]
        differs = codes != own[self.codes]
        if differs.any():
            row = int(differs.argmax())
            both = f"{str(texts[own[self.codes[row]]])!r} and {str(texts[codes[row]])!r}"
            raise self.fault(row, column, f"a recording has one {role}, but this one has {both}")
        return texts[own]

    def describes_recordings(self, column: str) -> bool:
        """Whether a column, such as a subject's name or age, never changes within a recording."""
        cells = self.frame[column]
        for rows in slice(self.bounds[1]), slice(None):  # most channels show it in the first one
            codes = pd.factorize(cells.take(self.order[rows]))[0]
            recordings = self.codes[self.order[rows]]
            if ((codes[1:] != codes[:-1]) & (recordings[1:] == recordings[:-1])).any():
                return False
        # One number throughout is more likely a channel at rest.
        return cells.dtype.kind not in "iuf" or cells.nunique() != 1

    def numbers(self, column: str) -> np.ndarray:
        """A channel as float64, with NaN where a value is missing."""
        cells = self.frame[column]
        if cells.dtype.kind not in "biuf":
            cells = self._parsed(column)
        values = cells.to_numpy(np.float64, na_value=np.nan)
        infinite = np.isinf(values)
        if infinite.any():
            problem = "a value is infinite; leave the cell empty if it is missing"
            raise self.fault(int(infinite.argmax()), column, problem)
        return values

    def _parsed(self, column: str) -> pd.Series:
        def spelled_for_pandas(cell: object) -> object:
            if isinstance(cell, int | float):
                return cell
            text = str(cell).strip().replace("\N{MINUS SIGN}", "-")
            if text in MISSING:
                return np.nan
            return text.translate(_SWAP_MARKS) if self.decimal == "," else text

        cells = self.frame[column].astype(object).map(spelled_for_pandas, na_action="ignore")
        numbers = pd.to_numeric(cells, errors="coerce")
        unread = (numbers.isna() & cells.notna()).to_numpy()
        if unread.any():
            row = int(unread.argmax())
            raise self.fault(
                row,
                column,
                f"{self._cell(row, column)} is not a number such as -1234{self.decimal}5; correct "
                "it, set decimal, or if this column is not a channel, name it under ignore",
            )
        return numbers

    def sort_by_time(self, column: str, time_format: str | None) -> None:
        """Put the rows of each recording in `order` by their time stamps."""
        stamps = self.frame[column]
        try:
            first, *others = times.readings(stamps, time_format, self.decimal)
        except times.BadTimeError as error:
            raise self.fault(
                error.position,
                column,
                f"{self._cell(error.position, column)} cannot be read as a time; write them all "
                "as numbers or like 2024-01-31 12:00:00, or set time_format",
            ) from None
        ticks = first[self.order]
        inside = np.ones(len(ticks) - 1, bool)  # the steps that stay within one recording
        inside[self.bounds[1:-1] - 1] = False
        if (inside & (ticks[1:] < ticks[:-1])).any():
            for start, stop in pairwise(self.bounds.tolist()):
                self.order[start:stop] = self.order[start:stop][ticks[start:stop].argsort()]
            ticks = first[self.order]

        def refuse(faulty: np.ndarray, problem: str) -> None:
            if (faulty := faulty & inside).any():
                rows = self.order[faulty.argmax() :][:2]
                before, after = (self._cell(row, column) for row in rows)
                raise self.fault(rows.max(), column, problem.format(before, after))

        steps = np.diff(ticks)
        refuse(steps == 0, "the time stamp {} is repeated")
        refuse(
            times.may_pass_midnight(stamps, steps),
            "{} and {} have no date, and the recording may pass midnight; add the dates",
        )
        for other in others:
            refuse(
                np.diff(other[self.order]) < 0,
                "the order of {} and {} depends on whether the day or the month comes first; "
                "set time_format, such as '%d/%m/%Y %H:%M'",
            )
        if inside.any():
            first_steps = slice(len(self.ids) + _SAMPLED_STEPS)
            usual = np.median(steps[first_steps][inside[first_steps]])
            self.jumps = int(np.count_nonzero((steps > _JUMP * usual) & inside))

    def series(self, channels: list[str]) -> np.ndarray | list[np.ndarray]:
        """Long form: each recording as (channels, time), in one array if they are equally long."""
        lengths = np.diff(self.bounds)
        if lengths.min() == lengths.max():
            cube = np.empty((len(lengths), len(channels), lengths[0]))
            for index, name in enumerate(channels):
                cube[:, index] = self.numbers(name)[self.order].reshape(len(lengths), -1)
            return cube
        values = np.array([self.numbers(name)[self.order] for name in channels])
        return [values[:, start:stop].copy() for start, stop in pairwise(self.bounds.tolist())]
