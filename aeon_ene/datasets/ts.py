"""aeon's ``.ts`` format, with each case checked against the file's own header."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from aeon_ene.datasets.text import listed, spelling_in, tidy

NumberedLines = Iterator[tuple[int, str]]


class Header(NamedTuple):
    """What a file declares. A size of None is left open."""

    labels: list[str]
    channels: int | None
    equal_length: bool
    length: int | None


def _tags(lines: NumberedLines) -> dict[str, list[str]]:
    """The words after each tag. It takes the lines up to and with ``@data``."""
    tags: dict[str, list[str]] = {}
    for _, line in lines:
        tag, *words = tidy(line).split()
        if tag.lower() == "@data" and not words:
            return tags
        tags[tag.lower()] = words
    raise ValueError("it has no line '@data' below its header")


def _header(tags: dict[str, list[str]]) -> Header:
    def flag(tag: str, default: bool) -> bool:
        if tag.lower() not in tags:
            return default
        word = "".join(tags[tag.lower()][:1]).lower()
        if word not in ("true", "false"):
            raise ValueError(f"{tag} must be true or false, got {word!r}")
        return word == "true"

    def size(tag: str) -> int | None:
        word = "".join(tags.get(tag.lower(), []))
        return int(word) if word.isdecimal() and int(word) > 0 else None

    if flag("@timeStamps", False):
        raise ValueError("it has timestamps; save the values alone, with '@timeStamps false'")
    if flag("@targetLabel", False) or not flag("@classLabel", False):
        raise ValueError("it has no class labels: its header lacks '@classLabel true LABEL ...'")
    channels = size("@dimensions") or size("@dimension")  # aeon writes the singular
    if channels is None and flag("@univariate", False):
        channels = 1
    equal_length = flag("@equalLength", True)
    length = size("@seriesLength") if equal_length else None
    return Header(tags["@classlabel"][1:], channels, equal_length, length)


def _has_decimal_commas(cases: list[str]) -> bool:
    """Whether the values are all pairs such as ``-0,05``, some of which no integers would give."""
    channels = [channel for case in cases for channel in case.split(":")[:-1]]
    pair = r" *-?(?:0|[1-9]\d*),\d+"
    if not all(re.fullmatch(f"{pair}(?:,{pair})*", channel) for channel in channels):
        return False
    return any(re.search(r",0\d|-0,", channel) for channel in channels)


def _case(line: str) -> tuple[np.ndarray, str]:
    *texts, label = line.split(":")
    if not texts:
        raise ValueError("it has no colon and label at its end; it may be cut short")
    if not label.strip():
        raise ValueError("its label is empty")
    channels = [np.array(text.replace("?", "nan").split(","), float) for text in texts]
    if len({len(channel) for channel in channels}) > 1:
        raise ValueError(f"its channels differ in length: {[len(c) for c in channels]}")
    return np.array(channels), " ".join(tidy(label).split())


def _check_shape(case: np.ndarray, first: np.ndarray, header: Header) -> None:
    channels, length = case.shape
    if header.channels is not None and channels != header.channels:
        raise ValueError(f"it has {channels} channels, but the header declares {header.channels}")
    if channels != len(first):
        raise ValueError(f"it has {channels} channels, but the first case has {len(first)}")
    if header.length is not None and length != header.length:
        hint = "; write decimals with a point, not a comma" if length > 1.5 * header.length else ""
        raise ValueError(f"it has {length} values, but @seriesLength is {header.length}{hint}")
    if header.equal_length and length != first.shape[1]:
        raise ValueError(
            f"it has {length} values, but the first case has {first.shape[1]}, "
            "and the header lacks '@equalLength false'"
        )


def _declared_labels(first_lines: dict[str, int], declared: list[str]) -> dict[str, str]:
    """Each label of the cases as the header spells it, and in lower case, as aeon reads it."""
    words = list(dict.fromkeys(word.lower() for word in declared))
    exact = f" {' '.join(declared)} "
    spelled_apart = [label for label in first_lines if f" {label} " in exact]
    if len({label.lower() for label in spelled_apart}) < len(spelled_apart):
        raise ValueError("two of its class labels differ only in case, which .ts ignores")

    # A label with spaces is several words of the header, and no other label may claim those.
    unclaimed = exact.lower()
    spellings: dict[str, str] = {}
    for label in sorted(first_lines, key=len, reverse=True):
        spelling = spelling_in(words, label.lower()) or label.lower()
        if spelling not in spellings.values():
            if f" {spelling} " not in unclaimed:
                raise ValueError(
                    f"line {first_lines[label]}: its label {label!r} is not among those of "
                    f"@classLabel: {listed(declared)}"
                )
            unclaimed = unclaimed.replace(f" {spelling} ", "  ", 1)
        spellings[label] = spelling
    return spellings


def read_ts(lines: NumberedLines) -> tuple[list[np.ndarray], list[str]]:
    """The series and labels in the lines of a file."""
    lines = (entry for entry in lines if not entry[1].lstrip().startswith("#"))
    header = _header(_tags(lines))
    cases = dict(lines)
    if _has_decimal_commas(list(cases.values())):
        raise ValueError("its numbers have decimal commas; write them with points, such as -1.5")
    series: list[np.ndarray] = []
    labels: list[str] = []
    first_lines: dict[str, int] = {}
    for number, line in cases.items():
        try:
            case, label = _case(line)
            _check_shape(case, series[0] if series else case, header)
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None
        series.append(case)
        labels.append(label)
        first_lines.setdefault(label, number)
    spellings = _declared_labels(first_lines, header.labels)
    return series, [spellings[label] for label in labels]
