"""Time stamps as numbers that sort. Only their order is used, never their size."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from aeon_ene.datasets.text import as_number

_CLOCK = re.compile(r"(\d+):(\d\d)(?::(\d\d))?(?:[.,](\d{1,9})\d*)?\s*([ap]m)?", re.I)
_ZONE = re.compile(r"(Z|[-+]\d\d:?\d\d)$")
_DATES = [
    *(f"%{a} %{b} %{c}" for a, b, c in ("dmY", "mdY", "Ymd", "dmy", "mdy", "ymd")),
    *("%d %b %Y", "%d %B %Y", "%d %b %y", "%b %d %Y", "%B %d %Y"),
]
_SECOND = 10**9
_DAY = 86_400 * _SECOND


class BadTimeError(ValueError):
    """The time stamp at a position of the column cannot be read."""

    def __init__(self, position: int):
        super().__init__(position)
        self.position = position


def _ticks(times: pd.Series) -> np.ndarray:
    missing = times.isna().to_numpy()
    if missing.any():
        raise BadTimeError(int(missing.argmax()))
    if times.dtype.kind in "mM" or isinstance(times.dtype, pd.PeriodDtype):
        return times.array.asi8
    return times.to_numpy()


def _clock(text: str) -> int | None:
    """Nanoseconds since midnight. Two parts with a fraction are minutes and seconds."""
    if not text:
        return 0
    if not (match := _CLOCK.fullmatch(text)):
        return None
    first, second, third, fraction, half = match.groups("")
    hours, minutes, seconds = int(first), int(second), int(third or 0)
    if fraction and not third:
        hours, minutes, seconds = 0, hours, minutes
    if half:
        hours = hours % 12 + (12 if half.lower() == "pm" else 0)
    return (3600 * hours + 60 * minutes + seconds) * _SECOND + int(fraction.ljust(9, "0"))


def _iso(texts: Sequence[str] | np.ndarray) -> np.ndarray:
    """Nanoseconds in UTC, or a ValueError."""
    dates = pd.to_datetime(np.asarray(texts, object), format="ISO8601", utc=True, cache=False)
    if dates.hasnans:
        raise ValueError("a time stamp is missing")
    return dates.as_unit("ns").asi8


def _iso_with_zones(texts: np.ndarray, width: int) -> np.ndarray:
    """Each distinct zone, of `width` characters, is read once. pandas is ten times as slow."""
    codes, zones = pd.factorize(np.array([text[-width:] for text in texts], object))
    if not all(_ZONE.fullmatch(zone) for zone in zones):
        return _iso(texts)
    shifts = _iso([f"1970-01-01T00:00{zone}" for zone in zones])
    return _iso([text[:-width] for text in texts]) + shifts[codes]


def _since_midnight(clocks: list[str]) -> np.ndarray:
    if re.fullmatch(r"\d+:\d\d:\d\d[.\d]*", clocks[0]):
        with suppress(ValueError):
            return _iso(["1970-01-01 " + clock for clock in clocks])
    codes, distinct = pd.factorize(np.array(clocks, object))
    return _ticks(pd.Series(map(_clock, distinct), dtype="Int64").take(codes)).astype(np.int64)


def _dates_and_clocks(texts: list[str]) -> list[np.ndarray]:
    """A reading for each spelling that fits all the dates. Each distinct date is parsed once."""
    cuts = [text.rfind(" ", 0, text.find(":")) + 1 if ":" in text else len(text) for text in texts]
    date_codes, dates = pd.factorize(np.array([t[:cut] for t, cut in zip(texts, cuts)], object))
    since_midnight = _since_midnight([text[cut:] for text, cut in zip(texts, cuts)])
    words = pd.Series([re.sub(r"[-/., ]+", " ", date).strip() for date in dates])
    if not words.any():
        return [since_midnight]
    parsed = [pd.to_datetime(words, format=spelling, errors="coerce") for spelling in _DATES]
    fitting = [days for days in parsed if days.notna().all()]
    # If none fits, the one that comes nearest shows which stamp is at fault.
    nearest = max(parsed, key=lambda days: days.count())
    return [
        _ticks(days.dt.as_unit("s").take(date_codes)) * _SECOND + since_midnight
        for days in fitting or [nearest]
    ]


def readings(stamps: pd.Series, time_format: str | None, decimal: str) -> list[np.ndarray]:
    """The stamps as numbers, once for each way to read them: 01/02/2024 has two."""
    if time_format is not None and stamps.dtype.kind not in "mM":
        return [_ticks(pd.to_datetime(stamps, format=time_format, errors="coerce", utc=True))]
    if stamps.dtype.kind in "iufmM" or isinstance(stamps.dtype, pd.PeriodDtype):
        return [_ticks(stamps)]
    stamps = stamps.astype(object)
    first = str(stamps.iloc[0]).strip()
    if as_number(first.replace(decimal, ".")) is not None:
        numbers = stamps.map(lambda stamp: str(stamp).replace(decimal, "."))
        return [_ticks(pd.to_numeric(numbers, errors="coerce"))]
    with suppress(ValueError, TypeError):  # the usual spelling, and much the fastest to read
        if ":" in first and (zone := _ZONE.search(first)):
            return [_iso_with_zones(stamps.to_numpy(), len(zone[0]))]
        return [_iso(stamps.to_numpy())]
    texts = [str(stamp).strip() for stamp in stamps.to_numpy()]
    if re.match(r"\d{4}-\d\d-\d\d(?!.*[ap]m$)", first, re.I):
        with suppress(BadTimeError):
            return _dates_and_clocks(texts)
        return readings(pd.Series(texts), "ISO8601", decimal)
    if re.fullmatch(r"-?\d+ days?.*|[-\d.]+ ?[mun]?s", first):
        return [_ticks(pd.to_timedelta(pd.Series(texts), errors="coerce"))]
    return _dates_and_clocks(texts)


def may_pass_midnight(stamps: pd.Series, steps: np.ndarray) -> np.ndarray:
    """Which steps between sorted stamps are over half a day, if the stamps have no date."""
    if _CLOCK.fullmatch(str(stamps.iloc[0]).strip()):
        return steps > _DAY // 2
    return np.zeros(len(steps), bool)
