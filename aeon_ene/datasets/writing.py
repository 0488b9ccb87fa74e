"""Files out: whole or not at all, and with users' text kept from running in a spreadsheet."""

import os
import re
import uuid
from pathlib import Path

from aeon_ene.datasets.text import as_number

# Where a spreadsheet may start a cell, whichever separator it has been set to.
_CELL_START = r"(?:^|(?<=[;\t\r\n]))"
_FORMULA = r"""(?=[ "]*[=+\-@])"""


def write_whole(path: Path, content: str | bytes) -> None:
    """Readers see the old file or the new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def as_cell(text: str) -> str:
    """`text` with an apostrophe before what would run as a formula. A number such as -1 cannot."""
    if as_number(text) is not None:
        return text
    return re.sub(_CELL_START + _FORMULA, "'", text)


def from_cell(cell: str) -> str:
    """The text that `as_cell` was given."""
    return re.sub(f"{_CELL_START}'{_FORMULA}", "", cell)
