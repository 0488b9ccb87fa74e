"""What every reader does with names, labels and numbers that come as text."""

import unicodedata
from collections.abc import Iterable, Sequence
from math import isfinite


def tidy(text: object) -> str:
    """Without outer spaces, and with each accent in one form: these cannot be seen in a file."""
    return unicodedata.normalize("NFC", str(text).strip())


def as_number(text: str) -> float | None:
    """The finite number that `text` spells, if it spells one."""
    try:
        number = float(text)
    except ValueError:
        return None
    return number if isfinite(number) else None


def meaning(label: str) -> float | str:
    """Equal for two spellings of what may be one label: 1 and 1.0, or Walk and walk."""
    number = as_number(label)
    return label.casefold() if number is None else number


def spelling_in(known: Sequence[str], label: str) -> str | None:
    """`label` as it is spelled in `known`; None if it is not there, or could be one of several."""
    if label in known:
        return label
    alike = [other for other in known if meaning(other) == meaning(label)]
    return alike[0] if len(alike) == 1 else None


def listed(names: Iterable[object], most: int = 8) -> str:
    """The first few names, for a message."""
    quoted = [repr(str(name)) for name in names]
    if len(quoted) > most:
        return f"{', '.join(quoted[:most])} and {len(quoted) - most} more"
    return ", ".join(quoted)
