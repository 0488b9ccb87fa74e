"""The UCR archive's ``.tsv`` format.

It has no header to check against, so the usual ways to save it wrongly are each looked for.
"""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from aeon_ene.datasets.series import without_end_padding
from aeon_ene.datasets.text import as_number, tidy
from aeon_ene.datasets.ts import NumberedLines

LAYOUT = "each line is a label and then numbers such as -1.5, separated by tabs, with no header"
_LABEL_HEADINGS = {"label", "labels", "class", "classes", "target", "category", "unnamed: 0"}


class Line(NamedTuple):
    number: int
    label: str
    series: np.ndarray  # (1, time), without its padding
    fields: int  # after the label, padding included


def _line(number: int, text: str) -> Line:
    label, *fields = (field.strip().strip('"') for field in text.split("\t"))
    if not fields:
        raise ValueError("it has no tab")
    if not label:
        raise ValueError("its label is empty")
    series = without_end_padding(np.array([[field or "nan" for field in fields]], float))
    if not series.size:
        raise ValueError("it has no values")
    # Some files of the archive write the label 1 as 1.0e+00.
    if re.fullmatch(r"[-+]?\d+\.\d*(e[-+]?\d+)?", label, re.I) and float(label).is_integer():
        label = str(int(float(label)))
    return Line(number, tidy(label), series, len(fields))


def _rises_evenly(line: Line) -> bool:
    """As times do, though they may have been rounded."""
    steps = np.diff(line.series[0])
    return len(steps) > 2 and steps[0] > 0 and np.allclose(steps, steps[0], rtol=0.05, atol=0)


def _is_header(first: Line, others: list[Line]) -> bool:
    """Whether the first line holds column numbers or times, under a label that is no class."""
    counts = Counter(line.label for line in others)
    if not others or first.label in counts:
        return False
    if first.label.casefold() in _LABEL_HEADINGS:
        return True
    values = first.series[0]
    if len(values) < 2 or not (np.diff(values) > 0).all():
        return False
    if as_number(first.label) is None and all(as_number(label) is not None for label in counts):
        return True
    counts_up = (np.diff(values) == 1).all()
    only_ramp = _rises_evenly(first) and not any(map(_rises_evenly, others))
    return bool(counts_up or only_ramp) and (values[0] == 0 or min(counts.values()) > 1)


def _numbers_every_column(line: Line) -> bool:
    """The header that pandas writes for an array of labels and values."""
    return line.label == "0" and line.series[0].tolist() == list(range(1, line.fields + 1))


def _has_label_last(lines: list[Line]) -> bool:
    """Whether the first column varies like a sample, while the last one repeats like a label."""
    counts = Counter(line.label for line in lines)
    numbers = [as_number(label) for label in counts]
    if None in numbers or min(counts.values()) > 1:
        return False
    if len(counts) > len(lines) / 2 and any(number % 1 for number in numbers if number):
        return True
    last = {line.series[0, -1] for line in lines}
    before_last = {line.series[0, -2:][0] for line in lines}
    few = 2 <= len(last) <= min(len(counts), len(before_last)) / 2
    return few and all(value % 1 == 0 for value in last)


def _check_lengths(lines: list[Line]) -> None:
    """Series that differ in length are padded, or else most lines differ from each other."""
    if len({line.series.size for line in lines}) == 1:
        return
    tally = Counter(line.fields for line in lines)
    usual = max(tally, key=lambda fields: (tally[fields], fields))
    if tally[usual] < len(lines) / 2:
        return
    for line in lines:
        if line.fields < usual or line.series.size > usual:
            cause = "is cut short" if line.fields < usual else "has too many"
            raise ValueError(
                f"line {line.number} {cause}: it has {line.fields} values, and other lines have "
                f"{usual}; if the series do differ in length, pad the shorter ones with NaN"
            )


def read_tsv(numbered: NumberedLines) -> tuple[list[np.ndarray], list[str]]:
    """The series and labels in the lines of a file."""
    lines = []
    for number, text in numbered:
        try:
            lines.append(_line(number, text))
        except ValueError as error:
            raise ValueError(f"line {number}: {error}; {LAYOUT}") from None
    if not lines:
        return [], []
    first, *others = lines
    only_ramp = _numbers_every_column(first) and not any(map(_numbers_every_column, others))
    if only_ramp or _is_header(first, others):
        raise ValueError(f"line {first.number} looks like a header; {LAYOUT}")
    if _has_label_last(lines):
        raise ValueError(
            "its first column does not look like labels; if the label is in the last column, "
            f"move it to the first: {LAYOUT}"
        )
    _check_lengths(lines)
    return [line.series for line in lines], [line.label for line in lines]
