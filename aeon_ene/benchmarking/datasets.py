"""Find and read data sets, and split them for an experiment."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import aeon.datasets
import numpy as np
from aeon.benchmarking.resampling import stratified_resample_data_indices

from aeon_ene.classification.validation import stratified_parts
from aeon_ene.estimators.cases import Series, select

BUNDLED = Path(aeon.datasets.__file__).parent / "data"
_SUFFIXES = ".ts", ".tsv"


class Dataset(NamedTuple):
    """A named train and test split."""

    name: str
    X_train: Series
    y_train: np.ndarray
    X_test: Series
    y_test: np.ndarray

    def digest(self) -> str:
        """A hash of the values and labels, which identifies the data whatever its name."""
        state = hashlib.sha256()
        for X, y in (self.X_train, self.y_train), (self.X_test, self.y_test):
            state.update(repr(np.asarray(y).tolist()).encode())
            for case in X:
                state.update(repr(np.shape(case)).encode() + np.asarray(case, "<f8").tobytes())
        return state.hexdigest()


def _tsv_case(line: str) -> tuple[str, np.ndarray]:
    label, *fields = (field.strip().strip('"') for field in line.rstrip().split("\t"))
    if not fields:
        raise ValueError("it has no tab")
    if not label:
        raise ValueError("its label is empty")
    values = np.array([float(field or "nan") for field in fields])
    (present,) = np.nonzero(~np.isnan(values))
    # The archive pads short series with NaN, and some of its files write the label 1 as 1.0e+00.
    if re.fullmatch(r"[-+]?\d+\.\d*(e[-+]?\d+)?", label, re.I) and float(label).is_integer():
        label = str(int(float(label)))
    return label, values[None, : present.max(initial=-1) + 1]


def _read_tsv(path: Path) -> tuple[Any, np.ndarray]:
    rows = []
    for number, line in enumerate(path.read_text("utf-8-sig").splitlines(), 1):
        try:
            rows += [_tsv_case(line)] if line.strip() else []
        except ValueError as error:
            layout = "each line is a label and then numbers such as -1.5, separated by tabs"
            raise ValueError(f"line {number}: {error}; {layout}, with no header") from None
    return [series for _, series in rows], np.array([label for label, _ in rows])


def _read_ts(path: Path) -> tuple[Any, np.ndarray]:
    with TemporaryDirectory() as folder:  # aeon's reader takes a blank line for a case
        lines = filter(str.strip, path.read_text("utf-8-sig").splitlines(keepends=True))
        (clean := Path(folder, "data.ts")).write_text("".join(lines), "utf-8")
        X, y, header = aeon.datasets.load_from_ts_file(str(clean), return_meta_data=True)
    if not header["classlabel"]:
        raise ValueError("it has no class labels")
    if header["timestamps"]:  # aeon's reader drops the signs and the whole numbers of these
        raise ValueError("it has timestamps; save the values alone, with '@timeStamps false'")
    if len(set(header["class_values"])) < len(header["class_values"]):
        raise ValueError("two of its class labels differ only in case, which .ts ignores")
    return X, np.char.strip(y.astype(str))


def read_split(path: Path) -> tuple[Series, np.ndarray]:
    """The series and labels of one file. Missing values are left for the classifier to judge."""
    try:
        X, y = (_read_ts if path.suffix == ".ts" else _read_tsv)(path)
        if not len(y):
            raise ValueError("it has no cases")
    except (OSError, ValueError) as error:
        raise ValueError(f"cannot read {path}: {error}") from None
    return (np.array(X) if len({case.shape for case in X}) == 1 else list(X)), y


def _train_file(folder: Path, name: str) -> Path | None:
    places = (
        place / f"{name}_TRAIN{suffix}" for place in (folder / name, folder) for suffix in _SUFFIXES
    )
    return next((path for path in places if path.is_file()), None)


def dataset_names(folder: Path) -> list[str]:
    """The data sets in a folder, or in folders of their own below it."""
    paths = [*folder.glob("*_TRAIN.ts*"), *folder.glob("*/*_TRAIN.ts*")]
    names = {path.stem.removesuffix("_TRAIN") for path in paths}
    return sorted(name for name in names if _train_file(folder, name))


def locate(name: str, folder: Path | None) -> Path | None:
    """The training file of a data set, or None for one that aeon can download."""
    if folder is None and Path(name).is_dir():
        own = Path(name).resolve()
        if found := _train_file(own, own.name):
            return found
    if found := _train_file(folder or BUNDLED, name):
        return found
    if folder is not None:
        raise FileNotFoundError(f"{folder} has no {name}_TRAIN.ts or .tsv, nor has {folder / name}")
    archive = aeon.datasets.tsc_datasets
    if name not in {*archive.univariate, *archive.multivariate}:
        raise FileNotFoundError(
            f"{name!r} is neither in the UCR and UEA archives nor a folder with {Path(name).name}"
            "_TRAIN.ts or .tsv; give the folder that holds it with --data"
        )
    return None


def load_dataset(name: str, folder: str | Path | None = None) -> Dataset:
    """A data set from ``NAME_TRAIN`` and ``NAME_TEST`` files, in ``.ts`` or the UCR's ``.tsv``.

    Without a `folder`, `name` is the path of the data set's own folder, or names one that aeon
    bundles or can download.
    """
    train = locate(name, None if folder is None else Path(folder))
    if train is None:
        splits = (aeon.datasets.load_classification(name, split) for split in ("train", "test"))
        return Dataset(name, *next(splits), *next(splits))
    name = train.stem.removesuffix("_TRAIN")
    return Dataset(name, *read_split(train), *read_split(train.with_stem(f"{name}_TEST")))


def splits(data: Dataset, resamples: int, folds: int | None) -> Iterator[Dataset]:
    """The default split and then aeon's seeded resamples; or folds over all the cases."""
    X, y = [*data.X_train, *data.X_test], np.concatenate([data.y_train, data.y_test])

    def split(train: np.ndarray, test: np.ndarray) -> Dataset:
        parts = select(X, train), select(X, test)
        stacked = (np.array(part) if len({x.shape for x in X}) == 1 else part for part in parts)
        return Dataset(data.name, next(stacked), y[train], next(stacked), y[test])

    if folds:
        if folds > len(y):
            raise ValueError(f"{data.name} has {len(y)} cases, too few for {folds} folds")
        for held in stratified_parts(y, folds, np.random.RandomState(0)):
            yield split(np.delete(np.arange(len(y)), held), held)
        return
    yield data
    if resamples > 1 and set(data.y_train) != set(data.y_test):
        raise ValueError(f"resampling {data.name} needs the same classes in both of its splits")
    for seed in range(1, resamples):
        yield split(*stratified_resample_data_indices(data.y_train, data.y_test, seed))
