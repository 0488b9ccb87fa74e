"""Data sets as the UCR and UEA archives hold them: a file ``NAME_TRAIN`` and one ``NAME_TEST``."""

import re
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np

from aeon_ene.datasets.series import Series, stacked
from aeon_ene.datasets.text import as_number, listed, spelling_in
from aeon_ene.datasets.ts import read_ts
from aeon_ene.datasets.tsv import LAYOUT, read_tsv

_READERS = {".ts": read_ts, ".tsv": read_tsv}


class Split(NamedTuple):
    X: Series
    y: np.ndarray


def read_split(path: Path) -> Split:
    """The series and labels of one file. Missing values are left for the classifier to judge."""
    read = _READERS[path.suffix.lower()]
    try:
        lines = enumerate(path.read_text("utf-8-sig").split("\n"), 1)
        series, labels = read(entry for entry in lines if entry[1].strip())
        if not labels:
            raise ValueError("it has no cases")
    except (OSError, ValueError) as error:
        raise ValueError(f"cannot read {path}: {error}") from None
    return Split(stacked(series), np.array(labels))


def _has_index(split: Split) -> bool:
    """Whether the labels all differ, and are numbers or stand before what could be labels."""
    labels = split.y.tolist()
    if len(set(labels)) < len(labels):
        return False
    second = {case[0, 0] for case in split.X}
    could_be_labels = 2 <= len(second) <= len(labels) / 2 and all(v % 1 == 0 for v in second)
    return could_be_labels or None not in map(as_number, labels)


def _check_columns(train: Split, test: Split) -> None:
    """Faults of ``.tsv`` files that only the two together show."""
    # One file alone may have a single case of each class, as Fungi's training file has.
    if _has_index(train) and _has_index(test):
        second = [case[0, 0] for split in (train, test) for case in split.X]
        labels_come_second = "0" in train.y and all(value % 1 == 0 for value in second)
        if len(train.y) > 4 or labels_come_second:
            raise ValueError(f"no label occurs twice, so the first column is an index; {LAYOUT}")
    lengths = [max(case.shape[1] for case in split.X) for split in (train, test)]
    both_equal = isinstance(train.X, np.ndarray) and isinstance(test.X, np.ndarray)
    if both_equal and abs(lengths[0] - lengths[1]) == 1:
        raise ValueError(
            f"TRAIN has {lengths[0]} values in each line and TEST has {lengths[1]}, so one of "
            f"them has a column too many, such as an index; {LAYOUT}"
        )


def _matched(name: str, train: Split, test: Split) -> Split:
    """`test` with its labels spelled as in `train`, if the two can belong together."""
    if len(train.X[0]) != len(test.X[0]):
        raise ValueError(f"TRAIN has {len(train.X[0])} channels and TEST has {len(test.X[0])}")
    classes = np.unique(train.y).tolist()
    spellings = {label: spelling_in(classes, label) for label in np.unique(test.y).tolist()}
    unseen = [label for label, spelling in spellings.items() if spelling is None]
    if len(unseen) == len(spellings):
        raise ValueError(
            f"they share no label: TRAIN has {listed(classes)} and TEST has {listed(unseen)}"
        )
    if unseen:
        warnings.warn(f"{name}: TEST has labels that TRAIN lacks: {listed(unseen)}", stacklevel=2)
    both_equal = isinstance(train.X, np.ndarray) and isinstance(test.X, np.ndarray)
    lengths = train.X[0].shape[1], test.X[0].shape[1]
    if both_equal and lengths[0] != lengths[1]:
        message = f"{name}: series have {lengths[0]} values in TRAIN, but {lengths[1]} in TEST"
        warnings.warn(message, stacklevel=2)
    return Split(test.X, np.array([spellings[label] or label for label in test.y.tolist()]))


def name_of(train_path: Path) -> str:
    return train_path.stem.removesuffix("_TRAIN")


def read_splits(train_path: Path) -> tuple[Split, Split]:
    """A training file and the test file beside it, checked against each other."""
    name = name_of(train_path)
    test_path = train_path.with_stem(f"{name}_TEST")
    train, test = read_split(train_path), read_split(test_path)
    try:
        if train_path.suffix == ".tsv":
            _check_columns(train, test)
        return train, _matched(name, train, test)
    except ValueError as error:
        raise ValueError(f"cannot read {train_path} with {test_path.name}: {error}") from None


def train_file(folder: Path, name: str) -> Path | None:
    """The training file of a data set, in a folder of its own or directly in `folder`."""
    for place in folder / name, folder:
        for suffix in _READERS:
            if (path := place / f"{name}_TRAIN{suffix}").is_file():
                return path
    return None


def dataset_names(folder: Path) -> list[str]:
    """The data sets in a folder, or in folders of their own below it. It warns of near misses."""
    near: dict[str, Path] = {}
    for path in sorted([*folder.glob("*"), *folder.glob("*/*"), *folder.glob("*/*/*")]):
        split = re.fullmatch(r"(.+)[_-](train|test)(\.\w+)+", path.name, re.I)
        hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if (split or path.suffix.lower() in _READERS) and not hidden:
            near.setdefault(split[1] if split else path.stem, path.relative_to(folder))
    names = sorted(name for name in near if train_file(folder, name))
    # The UEA archive also has a file for each channel, in the data set's folder.
    skipped = [path for name, path in near.items() if not {name, path.parts[0]} & {*names}]
    if skipped:
        warnings.warn(
            f"skipped {listed(skipped, most=len(skipped))}: a data set is NAME_TRAIN.ts or .tsv "
            f"with NAME_TEST beside it, in {folder} or in a folder NAME there",
            stacklevel=2,
        )
    return names
