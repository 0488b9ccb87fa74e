"""From a CSV file, a Parquet file or a DataFrame to a frame with tidy column names."""

import csv
import gzip
import re
import warnings
import zlib
from collections import Counter
from collections.abc import Collection, Iterable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple

import pandas as pd

from aeon_ene.datasets.text import as_number, listed, tidy

MISSING = ("", *"NA N/A n/a #N/A <NA> NaN nan NAN -nan null NULL None ?".split())
UNNAMED = "Unnamed: "  # and its position, as pandas calls a column that has no name
_SEPARATORS = ",;\t|"
_LINES_ABOVE_HEADER = 100  # at most
_SAMPLE_CHARACTERS = 100_000


class Sheet(NamedTuple):
    """The index of `frame` is each row's number as its user counts, from the top of a file."""

    frame: pd.DataFrame
    decimal: str


class Wanted(NamedTuple):
    """The columns that the user has named, which also tell the header from a title above it."""

    texts: list[str]
    time: str | None
    channels: list[str]
    wide: bool

    @property
    def names(self) -> list[str]:
        return [*self.texts, *self.channels, *([self.time] if self.time else [])]


def find_column(names: Collection[str], wanted: object) -> str | None:
    """The column of that name, or else the only one whose name differs just in case."""
    name = tidy(wanted)
    if name in names:
        return name
    alike = [other for other in names if other.casefold() == name.casefold()]
    return alike[0] if len(alike) == 1 else None


def _names(columns: Iterable[object]) -> list[str]:
    names = [tidy(name) or f"{UNNAMED}{position}" for position, name in enumerate(columns)]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"its header has several columns named {listed(repeated)}")
    return names


def _open(path: Path) -> IO[str]:
    if path.suffix.lower() == ".gz":
        return gzip.open(path, "rt", encoding="utf-8-sig")
    return path.open(encoding="utf-8-sig")


def _rows(lines: Iterable[str], separator: str) -> Iterable[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _find_header(lines: list[str], wanted: list[str]) -> tuple[int, str]:
    """The first line that has the most of the wanted names, and the separator that shows them."""
    wanted = [tidy(name).casefold() for name in wanted]
    candidates = []
    for number, line in enumerate(lines[:_LINES_ABOVE_HEADER]):
        for separator in _SEPARATORS if line.strip(_SEPARATORS + " \n") else "":
            (fields,) = _rows([line], separator)
            found = len({tidy(field).casefold() for field in fields}.intersection(wanted))
            candidates.append(((found, -number, len(fields)), number, separator))
        if candidates and max(candidates)[0][0] == len(set(wanted)):
            break
    if not candidates:
        raise ValueError("it is empty")
    return max(candidates, key=lambda candidate: candidate[0])[1:]


def _decimal_mark(fields: list[str]) -> str:
    """A comma if numbers have one, unless it could as well stand between thousands."""
    with_comma = [field for field in fields if re.fullmatch(r"[-+]?\d*,\d+([eE][-+]?\d+)?", field)]
    if not with_comma:
        return "."
    if all(re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", field) for field in with_comma):
        raise ValueError(
            f"the comma in {with_comma[0]!r} may mark decimals or thousands; "
            "set decimal to ',', or save the numbers without thousands separators"
        )
    return ","


def _short_rows(path: Path, separator: str, above: int, width: int, rows: int) -> list[str]:
    """A description of each row that ends early, which pandas fills up with missing values."""
    with _open(path) as file:
        lines = islice(file, above, None)
        count = next(lines).count(separator)
        count += sum(text.count(separator) for text in iter(partial(file.read, 2**20), ""))
    if count == (rows + 1) * (width - 1):
        return []
    with _open(path) as file:
        numbered = enumerate(_rows(islice(file, above, None), separator), above + 1)
        _, header = next(numbered)
        named = max(position for position, name in enumerate(header, 1) if name.strip())
        return [
            f"row {number}, which starts with {fields[0]!r}, is cut short: "
            f"it has {len(fields)} fields, and the header has {named}"
            for number, fields in numbered
            if len(fields) < named and "".join(fields).strip()
        ]


def _read_csv(path: Path, wanted: Wanted, decimal: str | None) -> Sheet:
    with _open(path) as file:
        lines = [*file.readlines(_SAMPLE_CHARACTERS), *islice(file, 3)]
    above, separator = _find_header(lines, wanted.names)
    header, *sample = _rows(lines[above:], separator)
    names = _names(header)
    as_text = {find_column(names, name) for name in wanted.texts} & {*names}
    cells = [
        (name, field.strip())
        for row in sample
        for name, field in zip(names, row)
        if name not in as_text and field.strip()
    ]
    read = {find_column(names, name) for name in wanted.names} if wanted.channels else {*names}
    with_comma = [field for name, field in cells if "," in field and name in read]
    decimal = decimal or _decimal_mark(with_comma)
    # pandas is much slower at finding out that a column is text than at being told so.
    time = find_column(names, wanted.time) if wanted.time else None
    first_time = next((field for name, field in cells if name == time), "0")
    if as_number(first_time.replace(decimal, ".")) is None:
        as_text.add(time)

    with _open(path) as file, warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # text in a channel is named later
        warnings.simplefilter("error", pd.errors.ParserWarning)
        for _ in range(above):
            file.readline()
        try:
            frame = pd.read_csv(
                file,
                sep=separator,
                decimal=decimal,
                header=0,
                names=names,
                index_col=False,
                dtype=dict.fromkeys(as_text, object),
                keep_default_na=False,
                na_values={name: [""] if name in as_text else MISSING for name in names},
                skipinitialspace=True,
                skip_blank_lines=False,  # so that rows keep their numbers
            )
        except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
            raise ValueError(
                f"its rows do not fit its header of {len(names)} columns ({str(error).strip()}); "
                f"a value with {separator!r} in it needs quotes"
            ) from None
    frame.index += above + 2
    last = next((name for name in reversed(names) if not name.startswith(UNNAMED)), names[-1])
    if frame[last].isna().any():
        short = _short_rows(path, separator, above, len(names), len(frame))
        if short and not wanted.wide:
            raise ValueError(short[0])
        if len(short) == 1 and len(frame) > 4:  # where several are short, so are their series
            raise ValueError(f"{short[0]}; if its series is that short, add the empty fields")
    return Sheet(frame, decimal)


def _from_frame(frame: pd.DataFrame, wanted: list[str]) -> pd.DataFrame:
    """With those levels of its index that are asked for as columns."""
    if frame.columns.nlevels > 1:
        raise ValueError("its columns have several levels; give each column one name")
    columns = {tidy(name) for name in frame.columns}
    absent = [tidy(name) for name in wanted if not find_column(columns, name)]
    levels = [name for name in frame.index.names if name is not None and find_column(absent, name)]
    if levels:
        frame = frame.reset_index(levels)
    frame = frame.copy(deep=False)
    frame.columns, frame.index = _names(frame.columns), pd.RangeIndex(len(frame))
    return frame


def _without_empty_rows(frame: pd.DataFrame) -> pd.DataFrame:
    starts_empty = frame.iloc[:, 0].isna()
    if not starts_empty.any():
        return frame
    suspects = frame[starts_empty]
    empty = suspects.index[suspects.isna().all(axis=1)]
    return frame.drop(index=empty) if len(empty) else frame


def read_sheet(source: Path | pd.DataFrame, wanted: Wanted, decimal: str | None) -> Sheet:
    if isinstance(source, Path) and source.suffix.lower() not in (".parquet", ".pq"):
        try:
            frame, decimal = _read_csv(source, wanted, decimal)
        except UnicodeError as error:
            raise ValueError(f"it is not UTF-8 text; save it as CSV UTF-8 ({error})") from None
        except (csv.Error, EOFError, zlib.error) as error:
            raise ValueError(f"it is not a whole CSV file: {error}") from None
    elif isinstance(source, Path):
        repeated = [name for name in wanted.texts if name != wanted.time]  # so quicker as codes
        frame = pd.read_parquet(source, "pyarrow", read_dictionary=repeated)
        frame = _from_frame(frame, wanted.names)
    else:
        frame = _from_frame(source, wanted.names)
    if frame.empty or (frame := _without_empty_rows(frame)).empty:
        raise ValueError("it has no rows of data")
    return Sheet(frame, decimal or ".")
