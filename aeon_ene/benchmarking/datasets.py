"""Find data sets by name, and split them for an experiment."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import aeon.datasets
import numpy as np
from aeon.benchmarking.resampling import stratified_resample_data_indices

from aeon_ene.datasets.archive import name_of, read_splits, train_file
from aeon_ene.datasets.series import Series
from aeon_ene.estimators.sampling import stratified_parts
from aeon_ene.transformations.gaps import GapFiller

BUNDLED = Path(aeon.datasets.__file__).parent / "data"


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

    def has_gaps(self) -> bool:
        return any(np.isnan(case).any() for X in (self.X_train, self.X_test) for case in X)

    def filled(self) -> "Dataset":
        """With padding trimmed and gaps interpolated."""
        if not self.has_gaps():
            return self
        fill = GapFiller().fit_transform
        return self._replace(X_train=fill(self.X_train), X_test=fill(self.X_test))


def locate(name: str, folder: Path | None) -> Path | None:
    """The training file of a data set, or None for one that aeon can download."""
    if folder is None and Path(name).is_dir():
        own = Path(name).resolve()
        if found := train_file(own, own.name):
            return found
    if found := train_file(folder or BUNDLED, name):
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
    train_split, test_split = read_splits(train)
    return Dataset(name_of(train), *train_split, *test_split)


def splits(data: Dataset, resamples: int, folds: int | None) -> Iterator[Dataset]:
    """The default split and then aeon's seeded resamples; or folds over all the cases."""
    X, y = [*data.X_train, *data.X_test], np.concatenate([data.y_train, data.y_test])

    equal = len({case.shape for case in X}) == 1

    def cases(chosen: np.ndarray) -> Series:
        part = [X[index] for index in chosen]
        return np.array(part) if equal else part

    def split(train: np.ndarray, test: np.ndarray) -> Dataset:
        return Dataset(data.name, cases(train), y[train], cases(test), y[test])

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
